"""What the graph adds to a ranking: one hop from the best matches, and replacements ahead of what they replace."""

from collections.abc import Callable, Collection, Iterator

from ingest.api.reading import Graph, Snapshot
from ingest.api.store import Edge
from wire_server.search.ranking import Candidate, best_first

HOP_FROM = 3  # matches
HOP_FAN = 3  # passages brought in by one match
HOP_PULL = 0.75  # how far towards that match's score they are raised
HOP_BACK_PULL = 0.5  # the same for a passage that only mentions the match


def choose_copies(ranked: list[Candidate], snapshot: Snapshot, graph: Graph) -> None:
    """Of passages that are alike, show the current one. A copy of a whole outdated file is outdated too."""
    for candidate in (candidate for candidate in ranked if len(candidate.copies) > 1):
        retired = {i for i, source in candidate.copies.items() if graph.successions(i, source)}
        retired_files = {snapshot.sources[candidate.copies[entry_id]].digest for entry_id in retired}

        def preference(copy: tuple[str, str]) -> tuple[bool, bool, bool, int, str]:
            source = snapshot.sources[copy[1]]
            outdated = source.digest in retired_files  # noqa: B023
            return outdated, outdated and copy[0] not in retired, bool(source.status), -len(graph.links(*copy)), copy[1]  # noqa: B023

        candidate.id, candidate.source = min(candidate.copies.items(), key=preference)


def hop(ranked: list[Candidate], graph: Graph, sources: Collection[str] | None) -> list[Candidate]:
    """Raise what elaborates or disputes the best matches, fetching it if the query missed it."""
    by_id = {entry_id: candidate for candidate in ranked for entry_id in candidate.copies}
    best_in = {candidate.source: candidate for candidate in reversed(ranked)}
    raised: dict[str, tuple[Candidate, float]] = {}
    for match in ranked[:HOP_FROM]:
        reached = []
        for link in graph.links(match.id, match.source):
            other_id, other_source = link.other
            if link.edge.type not in ("elaborates", "contradicts") or not (sources is None or other_source in sources):
                continue
            back = link.edge.type == "elaborates" and link.outgoing
            # A title or a link stands for a whole source, so its best passage for this query is the one to bring.
            titled = link.edge.type == "elaborates" and not back and link.edge.finder != "claims"
            other = (best_in.get(other_source) if titled else None) or by_id.get(other_id)
            if other or not back:
                other = other or by_id.setdefault(
                    other_id, Candidate(other_id, other_source, other_id, copies={other_id: other_source})
                )
                reached.append((other, (HOP_BACK_PULL if back else HOP_PULL) * max(match.score - other.score, 0)))
        for other, gain in sorted(reached, key=lambda pair: -(pair[0].score + pair[1]))[:HOP_FAN]:
            if gain > raised.get(other.id, (other, 0.0))[1]:
                raised[other.id] = other, gain
    for other, gain in raised.values():
        other.parts["graph"] = gain
    return best_first(
        list({candidate.id: candidate for candidate in [*ranked, *(other for other, _ in raised.values())]}.values())
    )


def current_first(
    ranked: list[Candidate],
    graph: Graph,
    sources: Collection[str] | None,
    shown: dict[str, str],
    best_of: Callable[[str], str | None],
) -> Iterator[Candidate]:
    """The ranking with each replacement moved ahead. `shown` is filled with the passage that stands for each edge."""
    by_id = {entry_id: candidate for candidate in ranked for entry_id in candidate.copies}
    placed: set[str] = set()

    def replacement(edge: Edge, last: Edge) -> Candidate:
        if edge.scope == last.scope == "statement":
            entry_id = last.from_id
        else:
            best = next((c for c in ranked if c.source == last.from_source), None)
            entry_id = best.id if best else best_of(last.from_source) or last.from_id
        return by_id.setdefault(entry_id, Candidate(entry_id, last.from_source, entry_id))

    def place(candidate: Candidate) -> Iterator[Candidate]:
        if candidate.id in placed:
            return
        placed.add(candidate.id)
        for edge, last in graph.successions(candidate.id, candidate.source, sources):
            if sources is None or last.from_source in sources:
                newer = replacement(edge, last)
                shown[last.id] = newer.id
                if newer.id not in placed and newer.score < candidate.score:
                    newer.parts["replaces"] = candidate.score - newer.score
                yield from place(newer)
        yield candidate

    for candidate in ranked:
        yield from place(candidate)
