"""wire_explore's `exact`: the documents that hold a literal string, each with its places."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from ingest.api.reading import Snapshot
from ingest.api.store import Entry
from wire_server.explore.columns import Columns
from wire_server.search.exact import Holder, Literal, quote_at

PLACES_IN_ROW = 40  # a document with more goes on in further rows, so that paging reaches them all


def holding(columns: Columns, kind: str, literal: Literal, holders: Sequence[Holder]) -> Columns:
    """The rows of one type that hold it."""
    if kind == "Document":
        return columns.among("id", list({holder.source for holder in holders}))
    if kind not in ("Term", "Relationship"):
        return columns.among("id", [holder.id for holder in holders if holder.times])
    names = ["name"] if kind == "Term" else ["fromQuote", "toQuote"]
    rows = columns.rows(0, len(columns), names)
    return columns.among("id", [i for i, _, cells in rows if any(map(literal.pattern.search, cells.values()))])


def portions(holders: Sequence[Holder]) -> dict[str, list[list[Holder]]]:
    """By source, the entries of each of its rows."""
    found: dict[str, list[list[Holder]]] = {}
    for source, own in groupby(holders, lambda holder: holder.source):
        found[source], places = [[]], 0
        for holder in own:
            if places and places + holder.times > PLACES_IN_ROW:
                found[source].append([])
                places = 0
            found[source][-1].append(holder)
            places += holder.times
    return found


def places_in(snapshot: Snapshot, literal: Literal, rows: Sequence[list[Holder]]) -> list[list[dict[str, Any]]]:
    """For each row, a mention for each line. A document's first row opens with its name and fields, if they hold it."""
    entries = snapshot.by_id([holder.id for row in rows for holder in row])
    hits = {entry.id: starts for entry, starts in literal.hits(snapshot, list(entries.values()))}

    def mentions(holder: Holder) -> Iterator[dict[str, Any]]:
        entry = entries[holder.id]
        for name, quote in holder.fields.items():
            yield {"id": entry.id, "field": name, "quote": quote}
        if entry.table is not None and holder.times and not hits[entry.id]:  # in the part of a record that is cut off
            yield {"id": entry.id, **entry.place, "quote": entry.summary}
        for start in hits[entry.id]:
            yield {"id": entry.id, **_place(entry, start), "quote": quote_at(entry.text, start, len(literal.text))}

    return [[mention for holder in row for mention in mentions(holder)] for row in rows]


def _place(entry: Entry, start: int) -> dict[str, Any]:
    line = entry.line_at(start)
    return {**{name: at for name, at in entry.place.items() if name != "lines"}, "line": line} if line else entry.place
