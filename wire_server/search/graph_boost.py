"""What the graph adds to a ranking: one hop from the best matches, and replacements ahead of what they replace."""

from collections.abc import Callable, Collection, Iterator

from ingest.api.reading import Graph, Link, Snapshot, standing_of
from ingest.api.store import Edge
from wire_server.render.provenance import is_preferred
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

        preferences = {
            (entry_id, name): (
                (outdated := snapshot.sources[name].digest in retired_files),
                outdated and entry_id not in retired,
                standing_of(snapshot, name).kind != "current",
                not is_preferred(snapshot, name),
                -len(graph.links(entry_id, name)),
                name,
            )
            for entry_id, name in candidate.copies.items()
        }
        candidate.id, candidate.source = min(preferences, key=preferences.__getitem__)


def hop(ranked: list[Candidate], graph: Graph, sources: Collection[str] | None) -> list[Candidate]:
    """Raise what elaborates or disputes the best matches, fetching it if the query missed it."""
    by_id = {entry_id: candidate for candidate in ranked for entry_id in candidate.copies}
    best_in = {candidate.source: candidate for candidate in reversed(ranked)}
    raised: dict[str, tuple[Candidate, float]] = {}
    for match in ranked[:HOP_FROM]:
        links = [link for link in graph.links(match.id, match.source) if sources is None or link.other[1] in sources]
        if "dispute" in match.parts:  # it is here for the other side's quote, which it carries
            links = []
        gains = [(other, pull * max(match.score - other.score, 0)) for other, pull in _reached(links, by_id, best_in)]
        for other, gain in sorted(gains, key=lambda pair: -(pair[0].score + pair[1]))[:HOP_FAN]:
            if gain > raised.get(other.id, (other, 0.0))[1]:
                raised[other.id] = other, gain
    candidates = {candidate.id: candidate for candidate in ranked}
    for other, gain in raised.values():
        other.parts["graph"] = gain
        candidates[other.id] = other
    return best_first(candidates.values())


def _reached(
    links: list[Link], by_id: dict[str, Candidate], best_in: dict[str, Candidate]
) -> Iterator[tuple[Candidate, float]]:
    """The passages at the far ends, each with its pull. One that the query missed is added to `by_id`."""
    for link in links:
        other_id, other_source = link.other
        elaborates = link.edge.type == "elaborates"
        if elaborates and link.outgoing:
            if other_id in by_id:
                yield by_id[other_id], HOP_BACK_PULL
        elif elaborates and link.edge.finder not in ("claims", "audit") and other_source in best_in:
            # A title or a link stands for a whole source, so its best passage for this query is the one to bring.
            yield best_in[other_source], HOP_PULL
        elif elaborates or link.edge.type == "contradicts":
            fetched = Candidate(other_id, other_source, other_id, copies={other_id: other_source})
            yield by_id.setdefault(other_id, fetched), HOP_PULL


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
