"""wire_search: the matches of each query in turn, then the reply made of them, and what the reader should know."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

from ingest.api.reading import Snapshot
from wire_server.render.provenance import disk_notes
from wire_server.render.state import cloud_notes
from wire_server.search.encoders import Encoders
from wire_server.search.exact import Holder, Literal
from wire_server.search.filters import Scope, scope_of
from wire_server.search.misses import miss_notes
from wire_server.search.order import Ranking, in_order, ranking_of
from wire_server.search.pool import Pool
from wire_server.search.query import Query
from wire_server.search.ranking import Candidate
from wire_server.search.reply import Chosen, Reply
from wire_server.tools.arguments import SearchArguments
from wire_server.tools.results import SearchResult

DEEPEST = 1000  # matches that paging can reach, without `exact`


def search(snapshot: Snapshot, arguments: SearchArguments, encoders: Encoders, rerank: bool = False) -> SearchResult:
    scope, notes = scope_of(snapshot, arguments)
    literal, holders = Literal(arguments.exact) if arguments.exact else None, list[Holder]()
    if literal and scope.sources != set():
        holders = [one for one in literal.holders(snapshot, scope.sources) if scope.holds(one.id, one.source)]
        scope = Scope({holder.source for holder in holders}, {holder.id for holder in holders})
        notes += [] if holders else [literal.absence(arguments.is_filtered)]
    total = len(holders) if literal else None
    if scope.sources == set() or (arguments.offset >= DEEPEST and not literal):
        note = " ".join(notes) or f"Paging ends at {DEEPEST} matches. Narrow the query."
        return SearchResult(matches=[], total_count=total, note=note)

    pool, end = Pool(snapshot, verbatim=bool(literal)), arguments.offset + arguments.limit
    queries = [Query(text, snapshot.manifest, encoders) for text in (arguments.query, *arguments.more_queries)]
    rankings = [ranking_of(query, pool, scope, 1 if literal else end, rerank) for query in queries]
    replacements: dict[str, str] = {}
    ordered = _in_turn([in_order(found, pool, scope, replacements) for found in rankings], rankings)
    chosen = list(islice(_with_every(holders, ordered) if literal else ordered, arguments.offset, end))
    pool.fetch(one.candidate.id for one in chosen)

    matches, leads = Reply(pool, scope, arguments, literal, replacements).compose(rankings, chosen)
    if len(queries) > arguments.limit and not arguments.offset:
        notes.append(f"limit leaves no match for queryIndex {arguments.limit} and later. Raise it to {len(queries)}.")
    if snapshot.sources and not literal and (misses := miss_notes(rankings, pool, scope)):
        notes += [*misses, *cloud_notes(snapshot)]
    notes += dict.fromkeys(note for query in queries for note in query.notes)
    shown = [*(one.candidate.id for one in chosen), *(lead.id for lead in leads)]
    notes += disk_notes(snapshot, [pool.entries[entry_id].source for entry_id in shown if entry_id in pool.entries])
    return SearchResult(
        matches=matches,
        leads=leads or None,
        keyword_only=(queries[0].vector is None and bool(snapshot.manifest.counts.sources)) or None,
        total_count=total,
        note=" ".join(notes) or None,
    )


def _in_turn(orders: Sequence[Iterator[Candidate]], rankings: Sequence[Ranking]) -> Iterator[Chosen]:
    """Each query's best, then each one's next. A passage stands once, under the first query to reach it."""
    tops = [max((candidate.score for candidate in found.ranked), default=0) for found in rankings]
    firsts = [next(order, None) for order in orders]
    waiting = {number: chain([first], orders[number]) for number, first in enumerate(firsts) if first}
    given: set[str] = set()
    while waiting:
        for number, order in list(waiting.items()):
            if candidate := next((one for one in order if one.id not in given), None):
                given.add(candidate.id)
                also = [n for n, first in enumerate(firsts) if n != number and first and first.id == candidate.id]
                yield Chosen(candidate, number, tops[number], tuple(also))
            else:
                del waiting[number]


def _with_every(holders: Sequence[Holder], ranked: Iterator[Chosen]) -> Iterator[Chosen]:
    """Each holder of a literal once, copies too: those that the query ranks, then the others in their files' order."""
    left = {holder.id: holder.source for holder in holders}
    unranked = (Chosen(Candidate(holder.id, holder.source, holder.id), 0, 1) for holder in holders)
    for one in chain(ranked, unranked):
        for entry_id in (one.candidate.id, *one.candidate.copies):
            if source := left.pop(entry_id, None):
                yield one._replace(candidate=replace(one.candidate, id=entry_id, source=source, copies={}))
