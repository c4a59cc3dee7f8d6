"""Single statements from passages beyond the matches, each with what it takes to cite and to trust it."""

import functools
import re
from collections.abc import Collection, Iterator

from ingest.api.reading import change_of, graph_of, standing_of
from ingest.api.text import readable, shorten
from wire_server.search.disputes import quoted_in
from wire_server.search.evidence import Key
from wire_server.search.excerpts import joined
from wire_server.search.filters import Scope
from wire_server.search.pool import Pool
from wire_server.search.spending import LONGEST_LEAD, Spending
from wire_server.tools.results import Lead, LeadStanding

FRAME = len('{"id":"","source":"","line":100,"text":""},')
FIELD = 14  # characters, around a further value
LONGEST_SECTION, LONGEST_QUESTION = 50, 120
OPENING = 60  # characters by which a quote is known again
_BULLET = re.compile(r"^[ >]*[-*+•] +")


class Leads:
    def __init__(self, pool: Pool, scope: Scope) -> None:
        self._pool, self._scope, self._graph = pool, scope, graph_of(pool.snapshot)
        self._kind = functools.cache(lambda source: standing_of(pool.snapshot, source).kind)
        self._day = functools.cache(lambda entry_id, source: change_of(pool.snapshot, entry_id, source).day)
        self._is_flagged = functools.cache(self._has_flags)

    def cost(self, key: Key) -> int:
        """Besides its own text."""
        entry, places = self._pool.entries[key[0]], self._with_needs(key)
        fields = [self._section(key), self._day(entry.id, entry.source), self.standing(entry.id, places)]
        rivals = sum(len(rival.model_dump_json(exclude_none=True)) for rival in self._rivals(entry.id, places))
        return FRAME + len(entry.id + entry.source) + sum([FIELD + len(value) for value in fields if value]) + rivals

    def is_current(self, key: Key) -> bool:
        return self.standing(key[0], [key[1]]) in (None, "disputed")

    def listed(self, spending: Spending, matches: Collection[str], linked: Collection[str]) -> list[Lead]:
        """A lead's replacement stands ahead of it, and what disputes it follows it."""
        leads: list[Lead] = []
        for entry_id, at in spending.leads.items():
            entry, places = self._pool.entries[entry_id], spending.shown[entry_id]
            text = joined(self._pool, entry_id, places, entry_id in linked, unwrap=True)
            statements = self._pool.statements(entry_id)
            start = max(statements[min(places)].start, entry.own_start)
            own = Lead(
                id=entry_id,
                source=self._pool.snapshot.sources[entry.source].label,
                section=self._section((entry_id, at)) or None,
                text=shorten(_BULLET.sub("", text) if len(places) == 1 else text, 2 * LONGEST_LEAD),
                line=entry.line_at(start),
                **{name: entry.place.get(name) for name in ("page", "slide", "row")},
                changed_at=self._day(entry_id, entry.source) or None,
                standing=self.standing(entry_id, places),
            )
            rivals = [rival for rival in self._rivals(entry_id, places) if rival.id not in matches]
            for lead in [*rivals, own] if own.standing == "outdated" else [own, *rivals]:
                said = (readable(other.text) for other in leads if other.id == lead.id)
                leads += [] if any(readable(lead.text)[:OPENING] in text for text in said) else [lead]
        return leads

    def standing(self, entry_id: str, places: Collection[int]) -> LeadStanding | None:
        source = self._pool.entries[entry_id].source
        if (kind := self._kind(source)) != "current":
            return kind
        if not self._is_flagged(entry_id):
            return None
        retiring = (edge for edge, _ in self._graph.successions(entry_id, source))
        if any(edge.scope != "statement" or self._is_quoted(entry_id, places, edge.to_quote) for edge in retiring):
            return "outdated"
        return "disputed" if next(self._disputes(entry_id, places), None) else None

    def _has_flags(self, entry_id: str) -> bool:
        links = self._graph.links(entry_id, self._pool.entries[entry_id].source)
        return any(link.edge.type in ("supersedes", "contradicts") for link in links)

    def _with_needs(self, key: Key) -> list[int]:
        return [key[1], *self._pool.statements(key[0])[key[1]].needs]

    def _section(self, key: Key) -> str:
        """Its heading, which may say whom it is for, unless the lead or its source's name has said as much."""
        entry = self._pool.entries[key[0]]
        heading, said = "".join(entry.headings[-1:]), f"{entry.source} {self._pool.text(*key)}".lower()
        is_said = all(word[:5] in said for word in re.findall(r"\w{3,}|\d+", heading.lower()))
        return "" if is_said else shorten(heading, LONGEST_QUESTION if "?" in heading else LONGEST_SECTION)

    def _disputes(self, entry_id: str, places: Collection[int]) -> Iterator[tuple[str, str, str]]:
        """The id, source and quote of each other side."""
        for link in self._graph.links(entry_id, self._pool.entries[entry_id].source):
            if link.edge.type == "contradicts" and self._is_quoted(entry_id, places, link.quotes[0]):
                yield *link.other, link.quotes[1]

    def _rivals(self, entry_id: str, places: Collection[int]) -> list[Lead]:
        """The statement that replaces or disputes it, so that a flag needs no second call."""
        if not self._is_flagged(entry_id):
            return []
        newer = [
            (last.from_id, last.from_source, last.from_quote)
            for edge, last in self._graph.successions(entry_id, self._pool.entries[entry_id].source)
            if edge.scope == last.scope == "statement" and self._is_quoted(entry_id, places, edge.to_quote)
        ]
        flag: LeadStanding | None = None if newer else "disputed"
        return [
            Lead(
                id=other_id,
                source=self._pool.snapshot.sources[source].label,
                text=shorten(readable(quote), LONGEST_LEAD),
                changed_at=self._day(other_id, source) or None,
                standing=flag if (kind := self._kind(source)) == "current" else kind,
            )
            for other_id, source, quote in newer or self._disputes(entry_id, places)
            if self._scope.holds(other_id, source)
        ][:1]

    def _is_quoted(self, entry_id: str, places: Collection[int], quote: str) -> bool:
        """A record, or a passage of code, counts as a whole."""
        entry, statements = self._pool.entries[entry_id], self._pool.statements(entry_id)
        return not entry.statements or not {statements[at].number for at in places}.isdisjoint(
            quoted_in(entry, [quote])
        )
