"""The fix list as rows of wire_explore."""

from collections.abc import Mapping
from typing import Any

from ingest.api.reading import Snapshot
from ingest.api.text import keywords, query_keywords
from wire_server.conflicts.items import Item, items_of, ranked
from wire_server.conflicts.listing import about, conflict_of, list_notes
from wire_server.explore.columns import Columns
from wire_server.tools.results import EntityRow

PLACES_IN_ROW = 20


def conflict_columns(snapshot: Snapshot, counts: Mapping[str, int]) -> Columns:
    listed = ranked(snapshot, counts)
    items = [item for item, _ in listed]
    fields = {
        "state": ("text", ["settled" if item.holding else "open" for item in items]),
        "about": ("text", list(map(about, items))),
        "returned": ("integer", [returned for _, returned in listed]),
        "placeCount": ("integer", [len(item.places) for item in items]),
        "linesToEdit": ("integer", [len(item.to_edit) for item in items]),
        "sources": ("list", [sorted({place.location.source for place in item.places}) for item in items]),
    }
    return Columns.of([item.fact.id for item in items], [None] * len(items), fields)


def find_conflicts(snapshot: Snapshot, query: str) -> list[str]:
    words, found = set(query_keywords(query)), []
    for item, _ in ranked(snapshot, {}) if words else ():
        said = [about(item) or "", *(f"{place.location.source} {place.quote}" for place in item.places)]
        if words.issubset(keywords(" ".join(said))):
            found.append(item.fact.id)
    return found


def add_places(snapshot: Snapshot, rows: list[EntityRow], detailed: bool) -> list[str]:
    """Gives the notes on them."""
    by_id = {item.fact.id: item for item in items_of(snapshot)}
    items = [by_id[row.id] for row in rows]
    for row, item in zip(rows, items, strict=True):
        row.fields.pop("sources", None)  # the places name them
        row.fields["places"] = places_of(snapshot, item, detailed)[:PLACES_IN_ROW]
    is_cut = any(len(item.places) > PLACES_IN_ROW for item in items)
    return [f"A row has its first {PLACES_IN_ROW} places; its id gives all."] * is_cut + list_notes(snapshot, items)


def places_of(snapshot: Snapshot, item: Item, detailed: bool) -> list[dict[str, Any]]:
    """Flat, so that they form a table."""
    conflict = conflict_of(snapshot, item, 0)
    hidden = set() if detailed else {"path", "section_header"}
    return [
        {"version": number}
        | ({"holds": True} if version.holds else {})
        | place.model_dump(mode="json", exclude_none=True, exclude=hidden)
        for number, version in enumerate(conflict.versions, 1)
        for place in version.places
    ]
