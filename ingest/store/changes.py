"""When each entry last changed. A source's row outlives its text, since the next version is compared with it."""

import functools
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ingest.store.rows import Source, stored_json
from ingest.store.snapshot import Snapshot

CHANGES = "changes"
Way = Literal["git", "document", "seen", "file"]


class Changed(NamedTuple):
    day: str  # empty where it is unknown
    by: Way


UNKNOWN = Changed("", "file")


@dataclass(frozen=True)
class _Dates:
    digest: str
    day: str
    by: Way
    days: str  # JSON, by entry id; empty where all have the latest

    @functools.cached_property
    def by_entry(self) -> dict[str, Changed]:
        return {entry_id: Changed(*one) for entry_id, one in stored_json(self.days).items()}


def _dates(snapshot: Snapshot, source: Source) -> _Dates | None:
    def read() -> dict[str, _Dates]:
        rows = snapshot.rows(CHANGES, ["source", "digest", "day", "by", "days"])
        return {row.pop("source"): _Dates(**row) for row in rows if row["day"]}

    dates = snapshot.derived(CHANGES, [CHANGES], read).get(source.name)
    return dates if dates and dates.digest == source.digest else None


def last_change(snapshot: Snapshot, source: Source) -> Changed:
    if not source.root:
        return Changed(source.ingested_at[:10], "seen")
    return Changed(dates.day, dates.by) if (dates := _dates(snapshot, source)) else UNKNOWN


def change_of(snapshot: Snapshot, entry_id: str, name: str) -> Changed:
    source = snapshot.sources[name]
    if (dates := _dates(snapshot, source)) and dates.days:
        return dates.by_entry.get(entry_id, UNKNOWN)
    return last_change(snapshot, source)


def changed_since(snapshot: Snapshot, source: Source, day: str) -> list[str] | None:
    """The ids of its entries that changed on that day or later, or None for all."""
    if last_change(snapshot, source).day < day:
        return []
    dates = _dates(snapshot, source)
    return [i for i, (changed, _) in dates.by_entry.items() if changed >= day] if dates and dates.days else None
