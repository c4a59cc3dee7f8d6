"""Matches and leads within a reply's room, which goes to the statements that are likeliest to answer."""

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from ingest.api.reading import graph_of
from wire_server.render.provenance import present
from wire_server.search.disputes import disputes_of, quoted_in
from wire_server.search.evidence import Key, chances
from wire_server.search.exact import Literal
from wire_server.search.excerpts import excerpt, whole
from wire_server.search.filters import Scope
from wire_server.search.labels import is_asked_for
from wire_server.search.leads import Leads
from wire_server.search.order import DEPTH, Ranking, ranking_of
from wire_server.search.pool import Pool
from wire_server.search.ranking import Candidate
from wire_server.search.spending import Spending
from wire_server.tools.arguments import SearchArguments
from wire_server.tools.results import Lead, Match

# Characters of JSON, metadata included. The default reply has up to about 6,000.
FIRST_PAGE, EACH_MATCH, EACH_FURTHER_QUERY = 2180, 750, 750
LEAST_ROOM = 1200  # for further statements, however long the matches are
QUESTIONS_SHARE = 0.5  # of the chances, where a query asks several things; the rest is for it as a whole
NOT_CURRENT = 0.3  # of a statement's chance


class Chosen(NamedTuple):
    candidate: Candidate
    query: int
    top: float  # the best score for that query


class Reply:
    def __init__(
        self,
        pool: Pool,
        scope: Scope,
        arguments: SearchArguments,
        rankings: Sequence[Ranking],
        chosen: Sequence[Chosen],
        replacements: dict[str, str],
        literal: Literal | None,
    ) -> None:
        self._pool, self._scope, self._arguments, self._literal = pool, scope, arguments, literal
        self._ids = [one.candidate.id for one in chosen]
        self._detailed, self._is_first = arguments.response_format == "detailed", not arguments.offset
        self._leads = Leads(pool, scope)
        self._chances = self._weigh(rankings, chosen)
        self._likeliest = max(self._chances, key=self._chances.__getitem__, default=("", 0))
        room = EACH_MATCH * len(chosen) + (FIRST_PAGE + EACH_FURTHER_QUERY * (len(rankings) - 1)) * self._is_first
        self._spending = Spending(pool, self._chances, room)
        self.matches = [self._match(one, replacements) for one in chosen]
        best = {one.query: one.candidate.id for one in reversed(chosen)} if self._is_first else {}
        self._linked = {*best.values(), *replacements.values(), self._likeliest[0]}
        self._fill(set(replacements.values()))
        self.leads = self._listed_leads(rankings[0]) if arguments.leads and self._is_first else []

    def _weigh(self, rankings: Sequence[Ranking], chosen: Sequence[Chosen]) -> dict[Key, float]:
        total: dict[Key, float] = defaultdict(float)
        for number, found in enumerate(rankings):
            own = [one.candidate for one in chosen if one.query == number]
            questions = found.query.questions() if self._is_first and len(rankings) == 1 and not self._literal else []
            shares = [(found, 1 - QUESTIONS_SHARE * bool(questions))]
            shares += [
                (ranking_of(one, self._pool, self._scope, 1), QUESTIONS_SHARE / len(questions)) for one in questions
            ]
            for one, share in shares:
                passages = {c.id: c for c in [*one.ranked[: DEPTH * self._is_first], *own * (one is found)]}
                for key, chance in chances(one, [*passages.values()], self._pool, self._ids).items():
                    total[key] += share * chance
        return {key: chance * (NOT_CURRENT if self._is_stale(key) else 1) for key, chance in total.items()}

    def _is_stale(self, key: Key) -> bool:
        return key[0] not in self._ids and not self._leads.is_current(key)

    def _match(self, one: Chosen, replacements: dict[str, str]) -> Match:
        candidate, entry = one.candidate, self._pool.entries[one.candidate.id]
        return Match(
            **present(self._pool.snapshot, entry, self._detailed, candidate.copies.values(), replacements),
            score=round(max(candidate.score, 0) / max(one.top, 1), 2),
            score_parts={name: round(value, 3) for name, value in candidate.parts.items()} if self._detailed else None,
            query_index=one.query if self._arguments.more_queries else None,
        )

    def _fill(self, replacements: set[str]) -> None:
        """The best match and a replacement stay whole. The others get what their statements earn."""
        pool, spending = self._pool, self._spending
        hits = self._hits()
        as_written = set(self._ids if self._detailed else self._ids[: self._is_first])
        for match in self.matches:
            entry, statements = pool.entries[match.id], pool.statements(match.id)
            holding = [n for at in hits.get(match.id, ()) for n, s in enumerate(statements) if s.start <= at < s.end]
            if len(holding) < len(hits.get(match.id, ())) or entry.table is not None:
                as_written.add(match.id)
            if match.id in as_written or match.id in replacements:
                spending.show(match.id, range(len(statements)))
            disputes = disputes_of(graph_of(pool.snapshot), entry.id, entry.source)
            disputed = quoted_in(entry, [link.quotes[0] for link in disputes])
            spending.show(match.id, [*holding, *(at for at, s in enumerate(statements) if s.number in disputed)])
            spending.open(match.id)
            for rival in match.hints.disputed_by or ():
                spending.hear(rival.quote)
        self._write(as_written)
        size = len(json.dumps([match.data() for match in self.matches], ensure_ascii=False, separators=(",", ":")))
        spending.room = max(spending.whole_room - size, LEAST_ROOM * self._is_first)
        spending.spend(self._ids, self._lead_cost)
        self._write(as_written)

    def _write(self, as_written: set[str]) -> None:
        for match in self.matches:
            entry = self._pool.entries[match.id]
            if match.id in as_written:
                match.content = entry.text if self._detailed or self._literal else whole(entry)
            else:
                match.content, is_cut = excerpt(
                    self._pool, match.id, self._spending.shown[match.id], match.id in self._linked
                )
                match.excerpt = is_cut or None

    def _hits(self) -> dict[str, list[int]]:
        """Where the literal starts in each match. Each is given these places' lines too."""
        if not self._literal:
            return {}
        entries = [self._pool.entries[entry_id] for entry_id in self._ids]
        found = self._literal.hits(self._pool.snapshot, entries)
        for match, (entry, starts) in zip(self.matches, found, strict=True):
            source = self._pool.snapshot.sources[entry.source]
            match.exact_lines = [line for at in starts if (line := entry.line_at(at))] or None
            match.exact_fields = (entry.id == source.first_id and self._literal.in_fields(source)) or None
        return {entry.id: starts for entry, starts in found}

    def _lead_cost(self, key: Key) -> int | None:
        lacks_literal = self._literal and not self._literal.pattern.search(self._pool.text(*key))
        return None if lacks_literal or not self._is_first else self._leads.cost(key)

    def _listed_leads(self, found: Ranking) -> list[Lead]:
        """A status or a header is no match, but one of the best match's own document may be what was asked for."""
        best = [self._pool.entries[entry_id].source for entry_id in self._ids[:1] if not self._literal]
        for entry in (self._pool.entries[label.id] for label in found.labels if label.source in best):
            if is_asked_for(entry, found.query.words) and (statements := self._pool.statements(entry.id)):
                self._spending.show(entry.id, range(len(statements)))
                self._spending.leads.setdefault(entry.id, 0)
        return self._leads.listed(self._spending, self._ids, self._spending.leads if self._detailed else self._linked)
