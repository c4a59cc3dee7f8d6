"""Raising the disputes that a query is about. One sentence of a chunk is disputed, and the chunk may rank low."""

from collections.abc import Collection

from ingest.api.reading import Floats, Graph, Link, Snapshot
from ingest.api.store import Entry, Span
from ingest.api.text import readable
from wire_server.search.ranking import Candidate

LEAST_SHARE = 0.15  # of the best score
UNRELATED = 0.2  # the cosine of a query and a sentence on another matter
LEADING, AS_CLOSE = 5, 0.4  # a disputed sentence needs this share of the best cosine in that many first matches
WEIGHT = 2.0
MOST_RAISED = 3
BELOW_BEST = 0.99


def raise_disputes(snapshot: Snapshot, ranked: list[Candidate], graph: Graph, query: Floats | None) -> None:
    """Only one side of each, since it carries the other's quote. `query` is a vector of the sentence model."""
    if query is None or not ranked:
        return
    best = ranked[0].score
    near = [candidate for candidate in ranked if candidate.score >= LEAST_SHARE * best]
    disputes = [(one, link) for one in near for link in disputes_of(graph, one.id, one.source)]
    leading = [candidate.id for candidate in ranked[:LEADING]]
    entries = snapshot.by_id({*leading, *(entry_id for one, link in disputes for entry_id in (one.id, link.other[0]))})
    cosines = {i: (rows * query).sum(axis=1) for i, rows in snapshot.sentence_vectors(entries.values()).items()}
    closest = max((float(cosines[i].max()) for i in leading if i in cosines), default=0)
    least = max(UNRELATED, AS_CLOSE * closest)

    def gain(candidate: Candidate, link: Link) -> float:
        sides = zip((candidate.id, link.other[0]), link.quotes, strict=True)
        quoted = [cosines[i][at] for i, quote in sides if i in cosines for at in quoted_in(entries[i], [quote])]
        return WEIGHT * best * (float(max(quoted, default=0)) - least)

    gains = [(gain(candidate, link), candidate, link) for candidate, link in disputes]
    raised: set[str] = set()
    shown: set[str] = set()
    for amount, candidate, link in sorted(gains, key=lambda one: -(one[0] + one[1].score)):
        if amount > 0 and link.edge.id not in shown and len(raised) < MOST_RAISED:
            raised.add(candidate.id)
            shown.update(one.edge.id for one in disputes_of(graph, candidate.id, candidate.source))
            if (amount := min(amount, BELOW_BEST * best - candidate.score)) > 0:
                candidate.parts["dispute"] = amount


def disputes_of(graph: Graph, entry_id: str, source: str) -> list[Link]:
    return [link for link in graph.links(entry_id, source) if link.edge.type == "contradicts"]


def quoted_in(entry: Entry, quotes: Collection[str]) -> list[int]:
    """The numbers of its statements that these quotes of edges are made of, or were cut from."""

    wanted = [text for quote in quotes if (text := readable(quote).rstrip("…"))]

    def is_quoted(span: Span) -> bool:
        text = readable(entry.text[span.start : span.end])
        return bool(text) and any(text in quote or quote in text for quote in wanted)

    return [at for at, span in enumerate(entry.statements) if wanted and is_quoted(span)]
