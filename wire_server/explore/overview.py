"""wire_explore's schema mode."""

from collections import Counter
from collections.abc import Iterable
from itertools import islice

from ingest.api.reading import Snapshot, standing_of
from ingest.api.text import shorten
from wire_server.explore.entities import Kind
from wire_server.explore.status import status
from wire_server.tools.results import EntityRow, EntityType, ExploreResult, FieldSummary, FileProblem

MOST_FIELDS, MOST_TAGS, MOST_PROBLEMS = 40, 30, 8
SAMPLES = 2
ADVICE = "For a type's ranges and common values, give entityType. For rows, add filters, query, orderBy or groupBy."


def overview(snapshot: Snapshot, kinds: dict[str, Kind], offset: int, limit: int) -> ExploreResult:
    state, sources = status(snapshot, ""), snapshot.sources.values()
    dates = [source.date for source in sources if source.date]
    standings = Counter(standing_of(snapshot, source.name).kind for source in sources)
    more = max(map(len, (state.failed, state.skipped, state.warnings))) > MOST_PROBLEMS
    return ExploreResult(
        description=state.description,
        entity_types=[_briefly(kind) for kind in islice(kinds.values(), offset, offset + limit)],
        total_count=len(kinds),
        folders=_shortened(snapshot.manifest.counts.folders.items()),
        tags=_shortened(Counter(tag for source in sources for tag in source.tags).most_common(MOST_TAGS)),
        date_range={"from": min(dates), "to": max(dates)} if dates else None,
        relationships=state.relationship_types or None,
        audit=state.audit,
        standings={kind: count for kind, count in standings.items() if kind != "current"} or None,
        files={"ingested": state.sources, "skipped": len(state.skipped), "failed": len(state.failed)}
        | ({"onlyInCloud": state.only_in_cloud} if state.only_in_cloud else {}),
        failed=_first(state.failed),
        skipped=_first(state.skipped),
        warnings=_first(state.warnings),
        note=ADVICE + (" `wire status` lists every skipped and failed file." if more else ""),
    )


def _shortened(counts: Iterable[tuple[str, int]]) -> dict[str, int] | None:
    return {shorten(name, 100): count for name, count in counts} or None


def _first(problems: list[FileProblem]) -> list[FileProblem] | None:
    return [
        FileProblem(source=shorten(p.source, 200), reason=shorten(p.reason, 300)) for p in problems[:MOST_PROBLEMS]
    ] or None


def _briefly(kind: Kind) -> EntityType:
    if kind.table and kind.source:  # from what was noted at ingest, without reading its rows
        fields = [FieldSummary(name=column["name"], type=column["type"]) for column in kind.table["columns"]]
        return EntityType(
            name=kind.name, count=kind.table["rows"], source=kind.source.name, fields=fields[:MOST_FIELDS]
        )
    columns = kind.load()
    fields = [FieldSummary(name=name, type=held) for name, held in columns.types.items()]
    return EntityType(name=kind.name, count=len(columns), fields=fields[:MOST_FIELDS])


def describe(kind: Kind) -> ExploreResult:
    columns = kind.load()
    samples = [
        EntityRow(id=row_id, entity_type=kind.name, source=source, fields={n: _sample(v) for n, v in cells.items()})
        for row_id, source, cells in columns.rows(0, SAMPLES, list(columns.types)[:MOST_FIELDS])
    ]
    fields = [FieldSummary(name=name, type=held, **columns.summary(name)) for name, held in columns.types.items()]
    source = kind.source.name if kind.source else None
    return ExploreResult(
        entity_types=[
            EntityType(name=kind.name, count=len(columns), source=source, fields=fields, samples=samples or None)
        ],
        note=" ".join(columns.units(list(columns.types))) or None,
    )


def _sample(value: object) -> object:
    return shorten(value, 150) if isinstance(value, str) else value[:5] if isinstance(value, list) else value
