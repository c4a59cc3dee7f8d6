"""What cannot be made again from the files: notes, verdicts, marks, the audit and settings, kept apart from the tables.

Each kind is a mapping, stored as segments that never change. A segment holds one commit's changes, or the whole
mapping. Its name holds its checksum, and it is written twice. The manifest lists the segments that count.
"""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from ingest.runtime.errors import DamagedError
from ingest.runtime.ids import digest
from ingest.store.files import Files, copy_of
from ingest.store.rows import stored_json

Items = dict[str, Any]  # among changes, None deletes a key

FOLDER = "journal"
NOTES, VERDICTS, SETTINGS = "notes", "verdicts", "settings"
FINDINGS, ROUNDS, MARKS = "findings", "rounds", "marks"
MOST_SEGMENTS = 32  # then the next one holds the whole mapping
NAME = re.compile(r"(?P<kind>[a-z]+)-(?P<serial>\d{10,})-(?P<checksum>[a-z2-7]{16})\.json")


class Segment(NamedTuple):
    whole: bool
    items: Items


def places_of(name: str) -> tuple[str, str]:
    return f"{FOLDER}/{name}", copy_of(f"{FOLDER}/{name}")


def write_segment(files: Files, kind: str, serial: int, segment: Segment) -> str:
    data = json.dumps(segment._asdict()).encode()
    name = f"{kind}-{serial:010}-{digest(data)}.json"
    for place in places_of(name):
        files.write(place, data, None)
    return name


def intact(files: Files, place: str) -> bytes | None:
    stored = files.read(place)
    return stored.data if stored and place.endswith(f"-{digest(stored.data)}.json") else None


def read_segment(files: Files, name: str) -> Segment:
    for place in places_of(name):
        if data := intact(files, place):
            return Segment(**json.loads(data))
    raise DamagedError(files.uri, f"both copies of {FOLDER}/{name} are unreadable")


def applied(items: Mapping[str, Any], segments: Iterable[Segment]) -> Items:
    merged = dict(items)
    for segment in segments:
        if segment.whole:
            merged.clear()
        for key, value in segment.items.items():
            if value is None:
                merged.pop(key, None)
            else:
                merged[key] = value
    return merged


def stored_segments(files: Files) -> set[str]:
    """Every file in the journal's folders, whether or not a manifest lists it."""
    return {*files.names(FOLDER), *files.names(copy_of(FOLDER))}


def erase_segments(files: Files, names: Iterable[str]) -> None:
    for name in names:
        for place in places_of(name):
            files.delete(place)


def held_in_tables(kind: str, rows_of: Callable[[str], list[dict[str, Any]]]) -> Items:
    """Format 1 had no journal. Its notes lay in the rows of their sources, and its verdicts in a table."""
    if kind == NOTES:
        return {row["name"]: stored_json(row["details"])["note"] for row in rows_of("sources") if not row["root"]}
    if kind == VERDICTS:
        return {row["key"]: {"verdict": row["verdict"], "at": row["at"]} for row in rows_of("verdicts")}
    return {}
