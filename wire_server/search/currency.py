"""What holds today comes first: current documents before the others, and the later side of a dispute."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from ingest.api.reading import Graph, Snapshot, change_of, marked, standing_of
from ingest.api.text import DOCUMENT
from wire_server.render.provenance import is_preferred
from wire_server.search.disputes import disputes_of
from wire_server.search.ranking import Candidate

PREFERENCE = 0.3  # of its own score
# What is not current waits for this many current matches, and then for those that come close to it. If it waited for
# all, a large folder would hide it. It never waits for a weak match that has none of the query's words.
AHEAD, CLOSE, BESIDE_THE_POINT = 3, 0.8, 0.3
ORDERED = 5  # matches among which the sides of a dispute change places
_ASKED_FOR = {
    "draft": re.compile(r"\b(?:drafts?|proposed)\b", re.I),
    "outdated": re.compile(
        rf"\b(?:outdated|archived|superseded|deprecated|(?:old|previous|former)(?: \w+){{0,2}} {DOCUMENT}s?)\b", re.I
    ),
}


def raise_preferred(ranked: list[Candidate], snapshot: Snapshot) -> None:
    for candidate in ranked if marked(snapshot) else ():
        if is_preferred(snapshot, candidate.source):
            candidate.parts["preferred"] = PREFERENCE * max(candidate.score, 0)


def stale_last(ranked: Iterable[Candidate], snapshot: Snapshot, graph: Graph, query: str) -> Iterator[Candidate]:
    """One that follows its own replacement is where it belongs."""
    waiting: list[Candidate] = []
    current, floor, placed = 0, 0.0, set[str]()

    def lowered(stale: Candidate) -> Candidate:
        if current and stale.score > floor:
            stale.parts["standing"] = floor - stale.score
        return stale

    for candidate in ranked:
        while waiting and not _goes_ahead(candidate, waiting[0], current):
            yield lowered(waiting.pop(0))
        if not _is_unwanted(snapshot, candidate.source, query):
            current, floor = current + 1, candidate.score
            placed.add(candidate.source)
            yield candidate
        elif any(last.from_source in placed for _, last in graph.successions(candidate.id, candidate.source)):
            yield candidate
        else:
            waiting.append(candidate)
    yield from map(lowered, waiting)


def _goes_ahead(candidate: Candidate, stale: Candidate, placed: int) -> bool:
    if placed >= AHEAD or ("identifier" in stale.parts and "identifier" not in candidate.parts):
        return candidate.score >= CLOSE * stale.score
    return candidate.score >= BESIDE_THE_POINT * stale.score or "keyword" in candidate.parts


def _is_unwanted(snapshot: Snapshot, source: str, query: str) -> bool:
    """It is not current, and the query asks neither for such a document nor for its year or version."""
    if (kind := standing_of(snapshot, source).kind) == "current" or _ASKED_FOR[kind].search(query):
        return False
    return set(re.findall(r"\b(?:v\d+|\d{4})\b", query.lower())).isdisjoint(re.findall(r"v?\d+", source.lower()))


def later_side_first(ranked: Iterator[Candidate], snapshot: Snapshot, graph: Graph) -> Iterator[Candidate]:
    """A person's preference decides, and else the dates, where both are known."""
    if not graph.counts.get("contradicts"):
        return ranked

    def goes_before(one: Candidate, other: Candidate) -> bool:
        if not any(link.other[0] == other.id for link in disputes_of(graph, one.id, one.source)):
            return False
        if is_preferred(snapshot, one.source) != is_preferred(snapshot, other.source):
            return is_preferred(snapshot, one.source)
        later, earlier = (
            change_of(snapshot, c.id, c.source).day or snapshot.sources[c.source].date for c in (one, other)
        )
        return later > earlier > ""

    head: list[Candidate] = []
    for candidate in islice(ranked, ORDERED):
        at = next((at for at, other in enumerate(head) if goes_before(candidate, other)), len(head))
        if at < len(head) and head[at].score > candidate.score:
            candidate.parts["later"] = head[at].score - candidate.score
        head.insert(at, candidate)
    return chain(head, ranked)
