"""Matches and leads within a reply's room, which goes to the statements that are likeliest to answer."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ingest.api.reading import graph_of
from wire_server.render.provenance import present
from wire_server.search.disputes import disputes_of, quoted_in
from wire_server.search.evidence import Key, chances_for_all
from wire_server.search.exact import Literal
from wire_server.search.excerpts import excerpt, whole
from wire_server.search.filters import Scope
from wire_server.search.labels import is_asked_for
from wire_server.search.leads import Leads
from wire_server.search.order import Ranking
from wire_server.search.pool import Pool
from wire_server.search.ranking import Candidate
from wire_server.search.spending import Spending
from wire_server.tools.arguments import SearchArguments
from wire_server.tools.results import Lead, Match

# Characters of JSON, metadata included. The default reply has up to about 6,000.
FIRST_PAGE, EACH_MATCH, EACH_FURTHER_QUERY = 2250, 750, 500
LEAST_ROOM = 1200  # on the first page, for further statements, however long the matches are
AROUND_CONTENT = 30  # what the marks and breaks of a match's content take
NOT_CURRENT = 0.3  # of a statement's chance to be a lead


class Chosen(NamedTuple):
    candidate: Candidate
    query: int
    top: float  # the best score for that query
    also: tuple[int, ...] = ()  # the other queries that it is the best for


class Reply:
    """`replacements` maps a superseding edge to the passage that is listed for it."""

    def __init__(
        self,
        pool: Pool,
        scope: Scope,
        arguments: SearchArguments,
        literal: Literal | None,
        replacements: Mapping[str, str],
    ) -> None:
        self._pool, self._scope, self._arguments, self._literal = pool, scope, arguments, literal
        self._replacements, self._leads = replacements, Leads(pool, scope)
        self._detailed, self._is_first = arguments.response_format == "detailed", not arguments.offset

    def compose(self, rankings: Sequence[Ranking], chosen: Sequence[Chosen]) -> tuple[list[Match], list[Lead]]:
        matches, ids = [self._match(one) for one in chosen], [one.candidate.id for one in chosen]
        own = [[one.candidate for one in chosen if one.query == number] for number in range(len(rankings))]
        chances = chances_for_all(rankings, own, self._pool, self._scope if self._is_first else None)
        for key in [key for key in chances if key[0] not in ids and not self._leads.is_current(key)]:
            chances[key] *= NOT_CURRENT

        spending, as_written = self._opened(matches, chances)
        spending.spend(ids, self._lead_cost)
        linked = {*self._replacements.values(), max(chances, key=chances.__getitem__, default=("", 0))[0]}
        if self._is_first:
            linked.update(candidates[0].id for candidates in own if candidates)
        for match in matches:
            entry = self._pool.entries[match.id]
            if match.id in as_written:
                match.content = entry.text if self._detailed or self._literal else whole(entry)
            else:
                match.content, is_cut = excerpt(self._pool, match.id, spending.shown[match.id], match.id in linked)
                match.excerpt = is_cut or None
        if not (self._arguments.leads and self._is_first and matches):
            return matches, []
        if not self._literal:
            self._add_labels(spending, rankings[0], self._pool.entries[ids[0]].source)
        return matches, self._leads.listed(spending, ids, spending.leads if self._detailed else linked)

    def _match(self, one: Chosen) -> Match:
        """Its content is written later."""
        candidate, entry = one.candidate, self._pool.entries[one.candidate.id]
        fields = present(self._pool.snapshot, entry, self._detailed, candidate.copies.values(), self._replacements)
        return Match(
            **{**fields, "content": ""},
            score=round(max(candidate.score, 0) / max(one.top, 1), 2),
            score_parts={name: round(value, 3) for name, value in candidate.parts.items()} if self._detailed else None,
            query_index=one.query if self._arguments.more_queries else None,
            also_best_for=list(one.also) or None,
        )

    def _opened(self, matches: list[Match], chances: Mapping[Key, float]) -> tuple[Spending, set[str]]:
        """With all that must be shown paid for; and the matches that stay as they are written."""
        hits, pool = self._hits(matches), self._pool
        first_page = FIRST_PAGE + EACH_FURTHER_QUERY * len(self._arguments.more_queries)
        room = EACH_MATCH * len(matches) + (first_page if self._is_first else 0)
        spending, as_written = Spending(pool, chances, room), set[str]()
        spending.room -= sum(len(match.model_dump_json(exclude_none=True)) for match in matches)
        for match in matches:
            entry, statements, starts = pool.entries[match.id], pool.statements(match.id), hits.get(match.id, [])
            holding = [n for at in starts for n, one in enumerate(statements) if one.start <= at < one.end]
            is_best = self._is_first and match is matches[0]
            if self._detailed or is_best or entry.table is not None or len(holding) < len(starts):
                as_written.add(match.id)
                spending.show_whole(match.id, len(whole(entry)))
            elif match.id in self._replacements.values():
                spending.show(match.id, range(len(statements)))
            disputes = disputes_of(graph_of(pool.snapshot), entry.id, entry.source)
            disputed = quoted_in(entry, [link.quotes[0] for link in disputes])
            spending.show(match.id, [*holding, *(at for at, one in enumerate(statements) if one.number in disputed)])
            spending.open(match.id)
            for rival in match.hints.disputed_by or ():
                spending.hear(rival.quote)
        spending.room = max(spending.room - AROUND_CONTENT * len(matches), LEAST_ROOM if self._is_first else 0)
        return spending, as_written

    def _hits(self, matches: list[Match]) -> dict[str, list[int]]:
        """Where the literal starts in each match. Each is given these places' lines too."""
        if not self._literal:
            return {}
        found = self._literal.hits(self._pool.snapshot, [self._pool.entries[match.id] for match in matches])
        for match, (entry, starts) in zip(matches, found, strict=True):
            source = self._pool.snapshot.sources[entry.source]
            match.exact_lines = [line for at in starts if (line := entry.line_at(at))] or None
            match.exact_fields = (entry.id == source.first_id and self._literal.in_fields(source)) or None
        return {entry.id: starts for entry, starts in found}

    def _lead_cost(self, key: Key) -> int | None:
        lacks_literal = self._literal and not self._literal.pattern.search(self._pool.text(*key))
        return None if lacks_literal or not self._is_first else self._leads.cost(key)

    def _add_labels(self, spending: Spending, found: Ranking, source: str) -> None:
        """A status or a header is no match, but that of the best match's document may be what was asked for."""
        for entry in (self._pool.entries[label.id] for label in found.labels if label.source == source):
            if is_asked_for(entry, found.query.words) and (statements := self._pool.statements(entry.id)):
                spending.show(entry.id, range(len(statements)))
                spending.leads = {entry.id: 0} | spending.leads
