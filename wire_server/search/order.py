"""One query's passages in the order of its matches: ranked, rescored, then moved by the graph and by standing."""

from collections.abc import Iterator
from dataclasses import dataclass

from ingest.api.reading import Floats, graph_of
from ingest.api.runtime import ModelError
from ingest.api.store import RERANK_MODEL
from wire_server.search import ranking
from wire_server.search.currency import later_side_first, raise_preferred, stale_last
from wire_server.search.disputes import raise_disputes
from wire_server.search.filters import Scope
from wire_server.search.graph_boost import choose_copies, current_first, hop
from wire_server.search.labels import is_label
from wire_server.search.names import named_by
from wire_server.search.pool import Pool
from wire_server.search.query import Query
from wire_server.search.ranking import Candidate, best_first, rank

DEPTH = 40  # passages whose statements are weighed


@dataclass
class Ranking:
    query: Query
    vector: Floats | None  # by the sentence model
    cosines: dict[str, Floats]  # of that vector with the best passages' sentences
    ranked: list[Candidate]  # by score; the pool holds the first DEPTH
    labels: list[Candidate]  # those left out for saying nothing


def ranking_of(query: Query, pool: Pool, scope: Scope, wanted: int, rerank: bool = False) -> Ranking:
    snapshot, graph = pool.snapshot, graph_of(pool.snapshot)
    vector = ranking.helpers.submit(query.sentence_vector)
    ranked = rank(snapshot, query.words, lambda: query.vector, scope.sources, wanted, scope.ids)
    choose_copies(ranked, snapshot, graph)
    ranked, labels = _without_labels(ranked, pool, query, max(wanted, DEPTH))
    head = ranked[: ranking.RESCORED]
    indexed = {candidate.id: pool.passages[candidate.id].indexed for candidate in head}
    ranking.add_phrase_scores(head, indexed, query.text)
    cosines = pool.similarities([candidate.id for candidate in ranked[:DEPTH]], vector.result())
    ranking.add_sentence_scores(ranked[:DEPTH], cosines)
    ranking.add_neighbour_scores(head, pool.entries)
    if rerank and head:
        _rerank(query, head, pool)
    raise_preferred(ranked, snapshot)
    ranked = _with_named(ranked, pool, query, scope)
    if graph.counts.get("contradicts"):
        raise_disputes(snapshot, best_first(ranked), graph, vector.result())
    reached = [c for c in hop(best_first(ranked), graph, scope.sources) if scope.holds(c.id, c.source)]
    return Ranking(
        query, vector.result(), cosines, _without_labels(reached, pool, query, max(wanted, DEPTH))[0], labels
    )


def in_order(found: Ranking, pool: Pool, scope: Scope, shown: dict[str, str]) -> Iterator[Candidate]:
    """`shown` is filled with the passage that stands for each superseding edge."""
    snapshot, graph, query = pool.snapshot, graph_of(pool.snapshot), found.query

    def best_of(source: str) -> str | None:
        ranked = rank(snapshot, query.words, lambda: query.vector, {source}, 1)
        return next((best.id for best in _without_labels(ranked, pool, query, 1)[0]), None)

    ordered = current_first(found.ranked, graph, scope.sources, shown, best_of)
    allowed = (candidate for candidate in ordered if scope.holds(candidate.id, candidate.source))
    return later_side_first(stale_last(allowed, snapshot, graph, query.text), snapshot, graph)


def _without_labels(
    ranked: list[Candidate], pool: Pool, query: Query, wanted: int
) -> tuple[list[Candidate], list[Candidate]]:
    """The rest, and the labels. It reads only as far as it takes to have the `wanted` number."""
    kept: list[Candidate] = []
    labels: list[Candidate] = []
    sources = pool.snapshot.sources
    while len(kept) < wanted and (some := ranked[len(kept) + len(labels) :][: wanted - len(kept) + len(labels)]):
        pool.fetch(candidate.id for candidate in some)
        for candidate in some:
            is_alone = sources[candidate.source].entries == 1
            says_nothing = "name" not in candidate.parts and is_label(pool.entries[candidate.id], is_alone, query.words)
            (labels if says_nothing else kept).append(candidate)
    return kept + ranked[len(kept) + len(labels) :], labels


def _with_named(ranked: list[Candidate], pool: Pool, query: Query, scope: Scope) -> list[Candidate]:
    """The best passage of a file goes first where the query is its name."""
    top = max((candidate.score for candidate in ranked), default=0)
    for name in named_by(pool.snapshot, query.text):
        best = next((c for c in best_first(ranked) if name in c.copies.values()), None)
        first = pool.snapshot.sources[name].first_id
        if best is None and scope.holds(first, name):
            ranked.append(best := Candidate(first, name, first, copies={first: name}))
        if best is not None:
            best.id, best.source = next(place for place in best.copies.items() if place[1] == name)
            best.parts["name"] = top + ranking.IDENTIFIER_BONUS
    return ranked


def _rerank(query: Query, head: list[Candidate], pool: Pool) -> None:
    entries = [pool.entries[candidate.id] for candidate in head]
    pairs = [(query.text, f"{entry.context}\n{entry.body}") for entry in entries]
    try:
        ranking.add_reranker_scores(head, query.encoders.get(RERANK_MODEL).score(pairs)[:, 0].tolist())
    except ModelError as error:
        query.notes.append(f"The matches were not reranked. {error}")
