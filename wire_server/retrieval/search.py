"""wire_search: rank, follow the graph, shorten the weaker matches, and say what the reader should know."""

import functools
from dataclasses import dataclass, field
from itertools import islice

from ingest.errors import ModelError
from ingest.keywords import is_exact, keywords, query_keywords
from ingest.models.cache import RERANK_MODEL
from ingest.models.vectors import Floats
from ingest.store.manifest import Manifest
from ingest.store.rows import Entry
from ingest.store.snapshot import Snapshot
from wire_server.retrieval import ranking
from wire_server.retrieval.encoders import Encoders
from wire_server.retrieval.excerpts import excerpts
from wire_server.retrieval.following import choose_copies, current_first, hop
from wire_server.retrieval.graph import graph_of
from wire_server.retrieval.presenting import disk_notes, present
from wire_server.retrieval.ranking import Candidate, best_first, rank
from wire_server.retrieval.selecting import select_sources
from wire_server.tools.arguments import SearchArguments
from wire_server.tools.results import Match, SearchResult

DEEPEST = 1000  # matches that paging can reach
WHOLE_FROM = 0.8  # of the best score: such a match is never shortened
EXCERPT_SIZE = 600  # characters; shorter excerpts cut through the evidence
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


def search(snapshot: Snapshot, arguments: SearchArguments, encoders: Encoders, rerank: bool = False) -> SearchResult:
    query = Query(arguments.query, snapshot.manifest, encoders)
    sources, notes = select_sources(snapshot, arguments.source, arguments.tags, arguments.since, arguments.before)
    if sources == set() or arguments.offset >= DEEPEST:
        return SearchResult(matches=[], note=" ".join(notes) or f"Paging ends at {DEEPEST} matches. Narrow the query.")
    graph, end = graph_of(snapshot), arguments.offset + arguments.limit

    def best_of(source: str) -> str | None:
        return next((found.id for found in rank(snapshot, query.words, lambda: query.vector, {source}, 1)), None)

    ranked = rank(snapshot, query.words, lambda: query.vector, sources, end)
    choose_copies(ranked, snapshot, graph)
    head = ranked[: ranking.RESCORED]
    entries = snapshot.by_id([candidate.id for candidate in head])
    ranking.add_phrase_scores(head, snapshot, arguments.query)
    ranking.add_neighbour_scores(head, entries)
    if rerank and head:
        _rerank(query, head, entries)
    ranked = hop(best_first(ranked), graph, sources)
    shown: dict[str, str] = {}
    chosen = list(islice(current_first(ranked, graph, sources, shown, best_of), arguments.offset, end))
    entries |= snapshot.by_id([candidate.id for candidate in chosen if candidate.id not in entries])

    detailed, top = arguments.response_format == "detailed", max((candidate.score for candidate in ranked), default=0)
    whole = [detailed or c.score >= WHOLE_FROM * top or c.id in shown.values() for c in chosen]
    listed = [entries[candidate.id] for candidate in chosen]
    sizes = [len(entry.text) if keep else EXCERPT_SIZE for entry, keep in zip(listed, whole, strict=True)]
    matches = []
    for candidate, entry, excerpt in zip(chosen, listed, excerpts(listed, sizes, query.words), strict=True):
        fields = present(snapshot, entry, detailed, candidate.copies.values(), shown)
        fields |= {"content": excerpt, "excerpt": True} if excerpt else {}
        parts = {name: round(value, 3) for name, value in candidate.parts.items()} if detailed else None
        matches.append(Match(**fields, score=round(max(candidate.score, 0) / max(top, 1), 2), score_parts=parts))
    if snapshot.manifest.counts.sources and _is_weak(query, head, entries):
        notes.append("Nothing matched well: the container may hold nothing on this. Try other words, or wire_explore.")
    keyword_only = query.vector is None and bool(snapshot.manifest.counts.sources)
    note = " ".join([*notes, *query.notes, *disk_notes(snapshot, listed)])
    return SearchResult(matches=matches, keyword_only=keyword_only or None, note=note or None)


def _rerank(query: Query, head: list[Candidate], entries: dict[str, Entry]) -> None:
    pairs = [(query.text, f"{entries[candidate.id].context}\n{entries[candidate.id].body}") for candidate in head]
    try:
        ranking.add_reranker_scores(head, query.encoders.get(RERANK_MODEL).score(pairs)[:, 0].tolist())
    except ModelError as error:
        query.notes.append(f"The matches were not reranked. {error}")


def _is_weak(query: Query, head: list[Candidate], entries: dict[str, Entry]) -> bool:
    """Scores are relative to the best match, so this looks at the cosine and the words themselves."""
    cosines = [candidate.cosine for candidate in head if candidate.cosine is not None]
    if cosines and query.manifest.model:
        floor = query.encoders.get(query.manifest.model).card.unrelated
        if (max(cosines) - floor) / (1 - floor) >= WEAK_SIMILARITY:
            return False
    if any("identifier" in candidate.parts for candidate in head):
        return False
    words = {word for word in query.words if not is_exact(word)}
    held = (words.intersection(keywords(f"{entries[c.id].context} {entries[c.id].text}")) for c in head[:5])
    return all(len(found) <= WEAK_COVERAGE * len(words) for found in held)
