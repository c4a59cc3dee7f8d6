"""wire_explore: an overview, one entity, or rows."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from ingest.api.facts import FACT_PREFIX
from ingest.api.reading import Snapshot, change_of, graph_of, last_change, standing_of
from ingest.api.runtime import BadRequestError, NotFoundError
from ingest.api.store import Entry, Source
from ingest.api.text import plain, shorten
from wire_server.audit.progress import audit_state
from wire_server.conflicts.items import item_named
from wire_server.explore.columns import Columns
from wire_server.explore.conflicts import add_places, places_of
from wire_server.explore.entities import SOURCES_OF_TERM, TERM_PREFIX, Kind, kind_named, kinds_in, term_mentions
from wire_server.explore.overview import describe, overview
from wire_server.explore.places import holding, places_in, portions
from wire_server.search.exact import Literal
from wire_server.search.filters import find_entry, find_source, select_sources
from wire_server.tools.arguments import ExploreArguments
from wire_server.tools.results import EntityRow, ExploreResult

_ROW_ARGUMENTS = (
    "entity_type",
    "query",
    "exact",
    "filters",
    "fields",
    "order_by",
    "group_by",
    "source",
    "limit",
    "offset",
)
TAKES = {"schema": ("entity_type", "limit", "offset"), "get": ("id", "entity_type", "fields", "limit", "offset")}
OUTLINE_LIMIT = 100
NESTED_SIZE = 14_000  # characters of outline or mentions in one reply
MENTIONS_IN_ROW = 10


def mode_of(arguments: ExploreArguments) -> str:
    if arguments.mode or arguments.id:
        return arguments.mode or "get"
    given = {name for name in arguments.model_fields_set if getattr(arguments, name) not in ([], "")} - {
        "response_format"
    }
    return "schema" if given <= {"entity_type"} else "list"


def explore(
    snapshot: Snapshot, arguments: ExploreArguments, returned: Callable[[], Mapping[str, int]]
) -> ExploreResult:
    mode, kinds = mode_of(arguments), kinds_in(snapshot, returned)
    arguments.refuse_unused(mode, TAKES.get(mode, _ROW_ARGUMENTS))
    kind = kind_named(kinds, arguments.entity_type) if arguments.entity_type else None
    if mode == "schema":
        arguments.mode = "schema"  # the next page's arguments would otherwise ask for rows
        if kind:
            arguments.refuse_unused("schema with entityType", ["entity_type"])
        if not kind:
            return overview(snapshot, kinds, arguments.offset, arguments.limit)
        described = describe(kind)
        described.note = " ".join(filter(None, [*_not_current(snapshot, kind), described.note])) or None
        return described
    if mode == "get":
        if not arguments.id:
            raise arguments.refusal("Mode get needs id: a source's name, or the id of a row.")
        return _get(snapshot, kinds, arguments, arguments.id)
    if mode == "text" and not (arguments.query or arguments.exact):
        raise arguments.refusal("Mode text needs query: the keywords to look for.")
    of_one_type = (
        arguments.filters or arguments.order_by or arguments.group_by or set(arguments.fields) - {"id", "source"}
    )
    if arguments.exact and kind and kind.is_fix_list:
        raise arguments.refusal("exact does not go with the fix list. Give query instead.")
    if arguments.exact:
        return _holding_rows(snapshot, kind or kinds["Document"], arguments, Literal(arguments.exact))
    everywhere = arguments.query and not of_one_type
    order = [kinds["Term"], kinds["Document"], *(k for k in kinds.values() if k.table), kinds["Relationship"]]
    return _rows(snapshot, [kind] if kind else order if everywhere else [kinds["Document"]], arguments)


def _holding_rows(snapshot: Snapshot, kind: Kind, arguments: ExploreArguments, literal: Literal) -> ExploreResult:
    sources, notes = select_sources(snapshot, arguments.source)
    holders = literal.holders(snapshot, sources)
    narrowed = replace(kind, load=lambda: holding(kind.load(), kind.name, literal, holders))
    if kind.name != "Document" or arguments.group_by:
        return _rows(snapshot, [narrowed], arguments)
    columns, fields = _selected(snapshot, narrowed, arguments, sources)
    by_source = portions(holders)
    documents = columns.rows(0, len(columns), fields if arguments.fields else [])
    listed = [(name, cells, portion) for name, _, cells in documents for portion in by_source[name]]
    page = listed[arguments.offset : arguments.offset + arguments.limit]
    places = places_in(snapshot, literal, [portion for _, _, portion in page])
    rows = [
        EntityRow(id=name, entity_type=kind.name, source=name, fields={**cells, "mentions": mentions})
        for (name, cells, _), mentions in zip(page, places, strict=True)
    ]
    if arguments.response_format == "detailed":
        _locate(snapshot, rows)
    _label(snapshot, rows)
    if len(listed) > len(documents):
        notes.append(f"Documents that hold it: {len(documents)}. One with many places goes on in further rows.")
    if not listed and snapshot.sources and not notes:
        notes.append(literal.absence(bool(arguments.source or arguments.filters or arguments.query)))
    return ExploreResult(rows=rows, total_count=len(listed), note=" ".join(notes) or None)


def _rows(snapshot: Snapshot, kinds: list[Kind], arguments: ExploreArguments) -> ExploreResult:
    sources, notes = select_sources(snapshot, arguments.source)
    rows: list[EntityRow] = []
    total = 0
    for kind in kinds:
        if kind.table and arguments.query and len(kinds) > 1 and not kind.find(Columns.of([], [], {}), arguments.query):
            continue  # spares reading a table that holds none of it
        columns, fields = _selected(snapshot, kind, arguments, sources)
        page = columns.rows(max(arguments.offset - total, 0), arguments.limit - len(rows), fields)
        rows += [
            EntityRow(id=row_id, entity_type=kind.name, source=source, fields=cells) for row_id, source, cells in page
        ]
        total += len(columns)
        notes += columns.units(fields) if page and len(kinds) == 1 else []
    for row in rows:
        if "sources" in row.fields and row.entity_type == "Term":
            row.fields["sources"] = row.fields["sources"][:SOURCES_OF_TERM]
            if arguments.query and row is rows[0]:
                row.fields["mentions"] = _mentions(snapshot, row.id, slice(MENTIONS_IN_ROW), sources)
    if kinds[0].is_fix_list and not arguments.group_by and "places" in (arguments.fields or ["places"]):
        notes += add_places(snapshot, rows, arguments.response_format == "detailed")
    if arguments.response_format == "detailed":
        _locate(snapshot, rows)
    _label(snapshot, rows)
    notes += _not_current(snapshot, kinds[0]) if arguments.group_by else []
    if not total and snapshot.sources and not notes:
        notes.append("No row matches. entityType alone shows a type's values, and wire_search goes by meaning.")
    if (kinds[0].name == "Relationship" or kinds[0].is_fix_list) and (state := audit_state(snapshot)).rounds_left != 0:
        notes.append(state.summary)
    return ExploreResult(rows=rows, total_count=total, note=" ".join(notes) or None)


def _selected(
    snapshot: Snapshot, kind: Kind, arguments: ExploreArguments, sources: set[str] | None
) -> tuple[Columns, list[str]]:
    columns = kind.load().where(*((one.field, one.operator, one.value) for one in arguments.filters))
    if arguments.query:
        columns = columns.in_order_of(kind.find(columns, arguments.query))
    if sources is not None and kind.name == "Relationship":
        columns = columns.among(
            "id", [link.edge.id for name in sources for link in graph_of(snapshot).links_of_source(name)]
        )
    elif sources is not None and kind.has_sources:
        columns = columns.where(("sources", "in", sorted(sources)))
    elif sources is not None:
        columns = columns.among("source", sorted(sources))
    fields = _fields(columns, ["id" if kind.is_fix_list and name == "places" else name for name in arguments.fields])
    if arguments.group_by:
        if "source" in arguments.group_by and "source" not in columns.types:
            with_source = columns.table.append_column(f"value {len(columns.types)}", columns.table["source"])
            columns = replace(columns, table=with_source, types={**columns.types, "source": "text"})
        columns = columns.grouped(arguments.group_by, fields if arguments.fields or kind.table else [])
        fields = list(columns.types)
    if order := arguments.order_by:
        summed = arguments.group_by and f"sum_{order.field}" in columns.types
        columns = columns.ordered(f"sum_{order.field}" if summed else order.field, order.direction == "desc")
    return columns, fields


def _fields(columns: Columns, asked: Sequence[str]) -> list[str]:
    """Every row has its id and source anyway."""
    return (
        [columns.field(name) for name in asked if name in columns.types or name not in ("id", "source")]
        if asked
        else list(columns.types)
    )


def _label(snapshot: Snapshot, rows: list[EntityRow]) -> None:
    """A record from a file that is not current says so, as does such a document whatever fields were asked for."""
    for row in rows:
        if row.source in snapshot.sources and row.entity_type != "Relationship":
            kind, reason = standing_of(snapshot, row.source)
            if kind != "current" and not (row.entity_type == "Document" and "standing" in row.fields):
                row.provenance = {**(row.provenance or {}), "standing": kind, "standingReason": reason}


def _not_current(snapshot: Snapshot, kind: Kind) -> list[str]:
    """For what sums up a table, and so has no row to label."""
    if kind.source and (standing := standing_of(snapshot, kind.source.name)).kind != "current":
        return [f"{standing.kind.upper()}: the file of this table is not current. Its Document row says why."]
    return []


def _locate(snapshot: Snapshot, rows: list[EntityRow]) -> None:
    records = snapshot.by_id([row.id for row in rows if "~" in row.id])
    for row in rows:
        if source := snapshot.sources.get(row.source or ""):
            place = records[row.id].place if row.id in records else {}
            changed = change_of(snapshot, row.id, source.name) if row.id in records else last_change(snapshot, source)
            row.provenance = {
                **place,
                **({"changedAt": changed.day, "changedBy": changed.by} if changed.day else {}),
                **({"path": source.path} if source.path else {}),
                "ingestedAt": source.ingested_at,
            }


def _get(snapshot: Snapshot, kinds: dict[str, Kind], arguments: ExploreArguments, given: str) -> ExploreResult:
    kind, row_id = _identify(snapshot, kinds, given)
    if arguments.entity_type and kind_named(kinds, arguments.entity_type).name != kind.name:
        raise BadRequestError(f"{shorten(given, 100)} is of type {kind.name}. Leave entityType out.")
    nested = kind.nested
    columns = kind.load().among("id", [row_id])
    _, source, cells = columns.rows(0, 1, _fields(columns, [name for name in arguments.fields if name != nested]))[0]
    row = EntityRow(
        id=row_id, entity_type=kind.name, source=source, fields={} if arguments.fields == [nested] else cells
    )
    if arguments.response_format == "detailed":
        _locate(snapshot, [row])
    _label(snapshot, [row])
    if not nested or (arguments.fields and nested not in arguments.fields):
        return ExploreResult(rows=[row], total_count=1)
    limit = arguments.limit if "limit" in arguments.model_fields_set else OUTLINE_LIMIT
    window = slice(arguments.offset, arguments.offset + limit + 1)
    if kind.is_fix_list:
        items = places_of(snapshot, item_named(snapshot, row_id), arguments.response_format == "detailed")[window]
    elif kind.name == "Document":
        items = _outline(snapshot, snapshot.sources[row_id])[window]
    else:
        items = _mentions(snapshot, row_id, window)
    if "sources" in row.fields and kind.has_sources:
        row.fields["sources"] = row.fields["sources"][:SOURCES_OF_TERM]
    count = min(len(items), limit)
    while count > 1 and len(str(items[:count])) > NESTED_SIZE:
        count -= 1
    row.fields[nested] = items[:count]
    if count == len(items):
        return ExploreResult(rows=[row], total_count=1)
    following = arguments.offset + count
    return ExploreResult(
        rows=[row], total_count=1, next_offset=following, note=f"Its {nested} go on. {arguments.continued(following)}"
    )


def _identify(snapshot: Snapshot, kinds: dict[str, Kind], given: str) -> tuple[Kind, str]:
    if given in graph_of(snapshot).by_id:
        return kinds["Relationship"], given
    if source := find_source(snapshot, given):
        return kinds["Document"], source.name
    if not snapshot.source_of(given):
        if term := term_mentions(snapshot).get(TERM_PREFIX + given.removeprefix(TERM_PREFIX).casefold()):
            return kinds["Term"], TERM_PREFIX + term["name"]
        if given.startswith(FACT_PREFIX) and (item := item_named(snapshot, given)).disputes:
            return next(kind for kind in kinds.values() if kind.is_fix_list), item.fact.id
        if given.startswith((FACT_PREFIX, TERM_PREFIX, "edge-")):
            raise NotFoundError(
                f"There is no entity {shorten(given, 100)} any more. List them again with entityType and query."
            )
    entry, _ = find_entry(snapshot, given)
    if entry.table is None:
        return kinds["Document"], entry.source
    table = snapshot.sources[entry.source].tables[entry.table]
    return next(k for k in kinds.values() if k.source and k.source.name == entry.source and k.table == table), entry.id


def _outline(snapshot: Snapshot, source: Source) -> list[dict[str, Any]]:
    """A line for each section, with the id of its first entry; and one for each table."""
    outline = []
    for _, grouped in groupby(
        snapshot.entries({"source": [source.name]}, ["chunks"]), lambda entry: entry.headings or entry.id
    ):
        first, *rest = grouped
        section = {"section": " > ".join(first.headings) or first.summary, "id": first.id, "chunks": 1 + len(rest)}
        outline.append({**section, **first.place})
    firsts = snapshot.entries(
        {"source": [source.name], "index": [table["first"] for table in source.tables]}, ["records"]
    )
    return outline + [
        {"section": t["name"] or source.title, "id": e.id, "records": t["rows"]}
        for t, e in zip(source.tables, firsts, strict=True)
    ]


def _mentions(snapshot: Snapshot, term_id: str, window: slice, sources: set[str] | None = None) -> list[dict[str, Any]]:
    term = term_mentions(snapshot)[term_id.casefold()]
    places = sorted(term["places"].items(), key=lambda place: place[1])
    ids = [entry_id for entry_id, source in places if sources is None or source in sources][window]
    entries = snapshot.by_id(ids)
    return [
        {"id": i, "source": entries[i].source, **entries[i].place, "quote": _quote(entries[i], term["name"])}
        for i in ids
    ]


def _quote(entry: Entry, name: str) -> str:
    sentences = [plain(entry.text[span.start : span.end]) for span in [*entry.statements, *entry.spans]]
    sentence = next((text for text in sentences if name.casefold() in text.casefold()), entry.summary)
    start = max(sentence.casefold().find(name.casefold()) - 100, 0)
    return shorten(("…" if start else "") + sentence[start:], 220)
