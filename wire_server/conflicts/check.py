"""The check for CI: which open conflicts a baseline lacks.

It goes by the statements' words, so neither a moved line, a renamed file nor a container built afresh fails it.
"""

from collections import Counter, defaultdict
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from ingest.api.reading import Snapshot
from ingest.api.runtime import BadRequestError, WireError
from ingest.api.text import readable
from wire_server.audit.progress import audit_state
from wire_server.conflicts.items import Item, ranked
from wire_server.conflicts.listing import conflict_of
from wire_server.render.provenance import disk_notes
from wire_server.render.state import pending_work, state_notes
from wire_server.tools.fix_list import Conflict, ConflictCheck

DEFAULT_BASELINE = Path(".wire-baseline.json")


class KnownPlace(BaseModel):
    source: str  # only for whoever reads the file
    lines: list[str]


class Baseline(BaseModel):
    wire_baseline: Literal[1]
    conflicts: list[list[KnownPlace]]


def check(snapshot: Snapshot, file: Path | None, update: bool) -> ConflictCheck:
    _refuse_unready(snapshot)
    listed = [item for item, _ in ranked(snapshot, {})]
    items = [item for item in listed if not item.holding]
    if update:
        _write(file or DEFAULT_BASELINE, items)
    file = file or (DEFAULT_BASELINE if DEFAULT_BASELINE.exists() else None)
    known = _Known(_read(file).conflicts if file else [])
    new = [known.marked(conflict_of(snapshot, item, 0), item) for item in items if not known.has(item)]
    to_edit = sum(len(item.to_edit) for item in listed)
    return ConflictCheck(new=new, known=len(items) - len(new), lines_to_edit=to_edit, audit=audit_state(snapshot))


def _refuse_unready(snapshot: Snapshot) -> None:
    """Such a container would pass without having been looked at."""
    if not snapshot.sources or pending_work(snapshot.manifest):
        raise WireError(f"Nothing was checked: run wire ingest first. {' '.join(state_notes(snapshot))}")
    if stale := disk_notes(snapshot, snapshot.sources):
        raise WireError(f"Nothing was checked. {stale[0]}")


def _places(item: Item) -> list[KnownPlace]:
    places = (place.location for place in item.places if place.in_force)
    known = [KnownPlace(source=one.source, lines=list(dict.fromkeys(map(readable, one.lines)))) for one in places]
    return sorted(known, key=lambda place: (place.source, place.lines))


class _Known:
    def __init__(self, conflicts: list[list[KnownPlace]]) -> None:
        self._holders: dict[str, set[int]] = defaultdict(set)  # by line, the conflicts that have it
        self._most: dict[str, int] = {}  # places that had each line
        for number, places in enumerate(conflicts):
            for line, count in Counter(line for place in places for line in place.lines).items():
                self._most[line] = max(count, self._most.get(line, 0))
                self._holders[line].add(number)

    def marked(self, conflict: Conflict, item: Item) -> Conflict:
        for shown, place in zip(conflict.places, item.places, strict=True):
            shown.is_new = self._most.keys().isdisjoint(map(readable, place.location.lines)) or None
        return conflict

    def has(self, item: Item) -> bool:
        """Each of its pairs was one conflict then, and none of its statements has spread to further places."""
        for dispute in item.disputes:
            one, other = ({n for line in end.lines for n in self._holders[readable(line)]} for end in dispute.ends)
            if one.isdisjoint(other):
                return False
        counts = Counter(line for place in _places(item) for line in place.lines)
        return all(count <= self._most.get(line, count) for line, count in counts.items())


def _read(file: Path) -> Baseline:
    try:
        return Baseline.model_validate_json(file.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        raise BadRequestError(f"There is no baseline {file}. To write it, add --update.") from None
    except (ValidationError, UnicodeError):
        raise BadRequestError(
            f"{file} is no baseline, or is damaged. Name another file, or delete it and add --update."
        ) from None


def _write(file: Path, items: list[Item]) -> None:
    """Sorted, so that it changes only where the conflicts do."""
    if file.exists() and file.stat().st_size and b'"wire_baseline"' not in file.read_bytes():
        raise BadRequestError(f"{file} exists and is no baseline, so it was left alone. Choose another name.")
    conflicts = sorted(map(_places, items), key=lambda places: [(place.source, place.lines) for place in places])
    text = Baseline(wire_baseline=1, conflicts=conflicts).model_dump_json(indent=1)
    file.write_text(f"{text}\n", encoding="utf-8", newline="\n")
