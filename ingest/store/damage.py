"""Finding the parts of a container that cannot be read. Nothing here trusts a cache, or changes a file."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from ingest.runtime.errors import BusyError, DamagedError, StoreError
from ingest.store.failures import explained
from ingest.store.files import Files, copy_of
from ingest.store.journal import intact, places_of
from ingest.store.keys import FILE, all_keys, copy_is_damaged
from ingest.store.lance import connect
from ingest.store.manifest import MANIFEST, STALE, Manifest, TableState, is_stale, parse_manifest
from ingest.store.schema import validate
from ingest.store.store import Store

READ_WHOLE = 2000  # rows; of a larger table, a quick check reads one column of each file


class Damage(NamedTuple):
    part: str  # a table's name, or a file's
    finding: str


def find_damage(store: Store) -> list[Damage]:
    """Quickly. Upkeep erases files as it goes, so what is found is confirmed while no writer is at work."""
    if found := damage_in(store, thorough=False):
        with suppress(StoreError, BusyError), store.locked():  # a read-only container has no writers
            return damage_in(store, thorough=False)
    return found


def damage_in(store: Store, thorough: bool) -> list[Damage]:
    files, found = store.files, []
    manifest = copy = copied_manifest(files)
    try:
        manifest = store.manifest()
        if is_stale(manifest, copy):
            manifest = copy
            raise DamagedError(files.uri, STALE)
    except DamagedError as error:
        found.append(Damage(MANIFEST, error.finding))
    if manifest and manifest.serial:
        if manifest.format_version > 1 and not copy:
            found.append(Damage(copy_of(MANIFEST), f"its {copy_of(MANIFEST)} is missing or unreadable"))
        found += [*_in_journal(files, manifest), *_in_tables(files, manifest, thorough)]
    try:
        all_keys(store)
    except DamagedError as error:
        found.append(Damage(FILE, error.finding))
    if copy_is_damaged(store):
        found.append(Damage(FILE, f"its {copy_of(FILE)} is unreadable"))
    return found


def copied_manifest(files: Files) -> Manifest | None:
    stored = files.read(copy_of(MANIFEST))
    return parse_manifest(stored.data, files.uri) if stored else None


def _in_journal(files: Files, manifest: Manifest) -> Iterator[Damage]:
    for place in (place for names in manifest.journal.values() for name in names for place in places_of(name)):
        if not intact(files, place):
            yield Damage(place, f"its {place} is missing or unreadable")


def _in_tables(files: Files, manifest: Manifest, thorough: bool) -> Iterator[Damage]:
    database = connect(files)
    for name, state in manifest.tables.items():
        try:
            with explained(files.uri, name):
                _exercise(database, name, state, thorough)
        except DamagedError as error:
            yield Damage(name, error.finding)


def _exercise(database: Any, name: str, state: TableState, thorough: bool) -> None:
    """Open every file that a search, a write or upkeep will need."""
    table = database.open_table(state.folder, version=state.version)
    table.list_versions()
    query = table.search().limit(None)
    query = query if thorough or state.rows <= READ_WHOLE else query.select(table.schema.names[:1])
    rows = 0
    for batch in query.to_batches():
        validate(name, batch)
        rows += len(batch)
    if rows != state.rows:
        raise ValueError(f"it holds {rows} rows, not {state.rows}")
    for index in table.list_indices():
        table.prewarm_index(index.name)
