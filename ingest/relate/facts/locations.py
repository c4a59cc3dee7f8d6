"""Where in its file a statement stands today, and where else the same words do."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from ingest.relate.audit.quotes import quoted_lines
from ingest.relate.facts.disputes import Statement
from ingest.relate.facts.terms import terms_of
from ingest.store.findings import MOST_TWINS, header_words
from ingest.store.rows import Entry
from ingest.store.schema import KEYWORD_TABLES
from ingest.store.snapshot import Snapshot

SELF_CONTAINED = 5  # words besides stop words. Anything shorter is a copy only if all of its passage is


class Location(NamedTuple):
    id: str
    source: str
    lines: tuple[str, ...]  # as the source has them now
    line: int | None
    headings: list[str]
    place: dict[str, Any]


Located = dict[Statement, list[Location]]  # its own, then those of its copies; none if its entry is gone


def locations_of(snapshot: Snapshot, statements: Collection[Statement]) -> Located:
    """Of these, among others. They are worked out once for as long as no source changes."""
    known: Located = snapshot.derived("locations", ["sources"], dict)
    if new := [statement for statement in statements if statement not in known]:
        known |= _located(snapshot, new)
    return known


def _located(snapshot: Snapshot, statements: Sequence[Statement]) -> Located:
    entries = snapshot.by_id({statement.id for statement in statements})
    keys = {"key": {entry.key for entry in entries.values()}}
    alike: dict[str, list[str]] = defaultdict(list)
    for row in (row for table in KEYWORD_TABLES for row in snapshot.rows(table, ["id", "key"], keys)):
        alike[row["key"]].append(row["id"])
    entries |= snapshot.by_id({entry_id for ids in alike.values() for entry_id in ids} - entries.keys())
    twinned = {statement: statement.twins for statement in statements if _may_have_copies(statement)}
    in_source: dict[str, list[tuple[Entry, str]]] = defaultdict(list)
    for entry in snapshot.entries({"source": {name for twins in twinned.values() for name in twins}}):
        in_source[entry.source].append((entry, " ".join(entry.text.split())))

    def found(statement: Statement) -> list[Location]:
        if not (own := entries.get(statement.id)):
            return []
        words = [" ".join(line.split()) for line in statement.lines]
        copies = {entry_id: entries[entry_id] for entry_id in alike[own.key][: MOST_TWINS + 1]}
        for entry, text in (one for name in twinned.get(statement, ()) for one in in_source[name]):
            if all(line in text for line in words) and tuple(header_words(entry, statement.lines)) == statement.header:
                copies[entry.id] = entry
        others = [copies[entry_id] for entry_id in sorted(copies.keys() - {own.id})]
        return [_location(entry, statement) for entry in [own, *(others if len(others) < MOST_TWINS else ())]]

    return {statement: found(statement) for statement in statements}


def _may_have_copies(statement: Statement) -> bool:
    return 0 < len(statement.twins) < MOST_TWINS and len(terms_of(statement.quote).words) >= SELF_CONTAINED


def _location(entry: Entry, statement: Statement) -> Location:
    starts = {entry.text[span.start : span.end]: span.start for span in reversed(entry.parts)}
    lines = [now for line in statement.lines for now in ([line] if line in starts else quoted_lines(entry, line))]
    line = entry.line_at(starts[lines[0]]) if lines else None
    shown = tuple(dict.fromkeys(lines)) or statement.lines
    return Location(entry.id, entry.source, shown, line, entry.headings, entry.place)
