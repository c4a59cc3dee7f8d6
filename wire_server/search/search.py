"""wire_search: rank, follow the graph, shorten the weaker matches, and say what the reader should know."""

import functools
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from ingest.api.reading import Floats, Snapshot, graph_of
from ingest.api.runtime import ModelError
from ingest.api.store import RERANK_MODEL, SENTENCE_MODEL, Entry, Manifest
from ingest.api.text import query_keywords
from wire_server.render.provenance import disk_notes, present
from wire_server.search import ranking
from wire_server.search.currency import later_side_first, raise_preferred, stale_last
from wire_server.search.disputes import disputes_of, quoted_in, raise_disputes
from wire_server.search.encoders import Encoders
from wire_server.search.excerpts import excerpts
from wire_server.search.filters import select_changed, select_sources
from wire_server.search.graph_boost import choose_copies, current_first, hop
from wire_server.search.ranking import Candidate, best_first, rank
from wire_server.tools.arguments import SearchArguments
from wire_server.tools.results import Match, SearchResult

DEEPEST = 1000  # matches that paging can reach
STRONG = 0.6  # of the best score
STRONG_SIZE, WEAK_SIZE = 900, 300  # characters of a match other than the best
WEAK_SIMILARITY = 0.3  # on a scale from unrelated texts, 0, to the same text, 1
WEAK_COVERAGE = 0.5


@dataclass
class Query:
    text: str
    manifest: Manifest
    encoders: Encoders
    notes: list[str] = field(default_factory=list)

    @functools.cached_property
    def words(self) -> list[str]:
        return query_keywords(self.text)

    @functools.cached_property
    def vector(self) -> Floats | None:
        if not (self.manifest.model and self.manifest.rows("vectors")):
            self.notes += (
                ["No passage has a vector yet, so this answer goes by keyword."] if self.manifest.counts.sources else []
            )
            return None
        try:
            return self.encoders.get(self.manifest.model).embed_query(self.text)
        except ModelError as error:
            self.notes.append(f"This answer goes by keyword. {error}")
            return None

    def sentence_vector(self) -> Floats | None:
        try:
            return self.encoders.get(SENTENCE_MODEL).embed_query(self.text) if self.manifest.scores_sentences else None
        except ModelError:
            return None


def search(snapshot: Snapshot, arguments: SearchArguments, encoders: Encoders, rerank: bool = False) -> SearchResult:
    query = Query(arguments.query, snapshot.manifest, encoders)
    sources, notes = select_sources(snapshot, arguments.source, arguments.tags, arguments.since, arguments.before)
    changed = None
    if arguments.changed_since and sources != set():
        sources, changed, notes_on_changes = select_changed(snapshot, sources, arguments.changed_since)
        notes += notes_on_changes
    if sources == set() or arguments.offset >= DEEPEST:
        return SearchResult(matches=[], note=" ".join(notes) or f"Paging ends at {DEEPEST} matches. Narrow the query.")
    graph, end = graph_of(snapshot), arguments.offset + arguments.limit

    def best_of(source: str) -> str | None:
        return next((found.id for found in rank(snapshot, query.words, lambda: query.vector, {source}, 1)), None)

    sentence_vector = ranking.helpers.submit(query.sentence_vector)
    ranked = rank(snapshot, query.words, lambda: query.vector, sources, end, changed)
    choose_copies(ranked, snapshot, graph)
    head = ranked[: ranking.RESCORED]
    entries = snapshot.by_id([candidate.id for candidate in head])
    indexed = snapshot.keywords_of(entries.keys())
    coverage = ranking.coverage(indexed, query.words)
    similarities = _similarities(snapshot, entries, sentence_vector.result()) if coverage < ranking.PARAPHRASED else {}
    ranking.add_phrase_scores(head, indexed, arguments.query)
    ranking.add_sentence_scores(head, similarities)
    ranking.add_neighbour_scores(head, entries)
    ranking.lower_title_pages(head, entries)
    if rerank and head:
        _rerank(query, head, entries)
    raise_preferred(ranked, snapshot)
    if graph.counts.get("contradicts"):
        raise_disputes(snapshot, best_first(ranked), graph, sentence_vector.result())
    ranked = hop(best_first(ranked), graph, sources)
    shown: dict[str, str] = {}
    ordered: Iterator[Candidate]
    ordered = (c for c in current_first(ranked, graph, sources, shown, best_of) if changed is None or c.id in changed)
    ordered = later_side_first(stale_last(ordered, snapshot, graph, arguments.query), snapshot, graph)
    chosen = list(islice(ordered, arguments.offset, end))
    entries |= snapshot.by_id([candidate.id for candidate in chosen if candidate.id not in entries])

    detailed, top = arguments.response_format == "detailed", max((candidate.score for candidate in ranked), default=0)
    listed = [entries[candidate.id] for candidate in chosen]

    def room(candidate: Candidate) -> float:
        if detailed or candidate.score >= top or candidate.id in shown.values():
            return math.inf
        return STRONG_SIZE if candidate.score >= STRONG * top else WEAK_SIZE

    sizes = [room(candidate) for candidate in chosen]
    disputed = {e.id: quoted_in(e, [link.quotes[0] for link in disputes_of(graph, e.id, e.source)]) for e in listed}
    matches = []
    for candidate, entry, excerpt in zip(
        chosen, listed, excerpts(listed, sizes, query.words, similarities, disputed), strict=True
    ):
        fields = present(snapshot, entry, detailed, candidate.copies.values(), shown)
        fields |= {"content": excerpt, "excerpt": True} if excerpt else {}
        parts = {name: round(value, 3) for name, value in candidate.parts.items()} if detailed else None
        matches.append(Match(**fields, score=round(max(candidate.score, 0) / max(top, 1), 2), score_parts=parts))
    if snapshot.manifest.counts.sources and coverage <= WEAK_COVERAGE and _is_far(query, head):
        notes.append("Nothing matched well: the container may hold nothing on this. Try other words, or wire_explore.")
    keyword_only = query.vector is None and bool(snapshot.manifest.counts.sources)
    note = " ".join([*notes, *query.notes, *disk_notes(snapshot, listed)])
    return SearchResult(matches=matches, keyword_only=keyword_only or None, note=note or None)


def _similarities(snapshot: Snapshot, entries: dict[str, Entry], vector: Floats | None) -> dict[str, Floats]:
    """The cosine with each of the entries' sentences, where the relating stage has embedded them."""
    if vector is None:
        return {}
    return {i: (rows * vector).sum(axis=1) for i, rows in snapshot.sentence_vectors(entries.values()).items()}


def _rerank(query: Query, head: list[Candidate], entries: dict[str, Entry]) -> None:
    pairs = [(query.text, f"{entries[candidate.id].context}\n{entries[candidate.id].body}") for candidate in head]
    try:
        ranking.add_reranker_scores(head, query.encoders.get(RERANK_MODEL).score(pairs)[:, 0].tolist())
    except ModelError as error:
        query.notes.append(f"The matches were not reranked. {error}")


def _is_far(query: Query, head: list[Candidate]) -> bool:
    """Scores are relative to the best match, so this looks at the cosines themselves."""
    cosines = [candidate.cosine for candidate in head if candidate.cosine is not None]
    if cosines and query.manifest.model:
        floor = query.encoders.get(query.manifest.model).card.unrelated
        if (max(cosines) - floor) / (1 - floor) >= WEAK_SIMILARITY:
            return False
    return not any("identifier" in candidate.parts for candidate in head)
