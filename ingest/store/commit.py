"""Changes to several tables, and to the journal, that become visible together or not at all."""

import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ingest.runtime.errors import BusyError
from ingest.store.failures import explained
from ingest.store.files import Check
from ingest.store.indexes import build_indexes
from ingest.store.journal import MOST_SEGMENTS, SETTINGS, Items, Segment, applied, write_segment
from ingest.store.lance import Where, condition, impossible
from ingest.store.manifest import Manifest, TableState
from ingest.store.rows import Row
from ingest.store.schema import schema_of
from ingest.store.snapshot import Snapshot, Tables

MAIN_FOLDERS = 30


class Commit:
    """Tables move ahead of the manifest, where no reader looks. What a crash leaves there, the next commit undoes."""

    def __init__(self, store: Tables, manifest: Manifest, check: Check) -> None:
        self.before = Snapshot(store, manifest)
        self.manifest: Manifest = manifest.model_copy(deep=True)
        self.check, self.serial = check, manifest.serial + 1
        self._store, self._published = store, manifest
        self._open: dict[str, Any] = {}
        self._segments: dict[str, Segment] = {}

    def catch_up(self) -> None:
        """Let `before` show the tables as this commit has them so far."""
        self.before = Snapshot(self._store, self.manifest.model_copy(deep=True))

    @contextmanager
    def table(self, name: str) -> Iterator[Any]:
        self.check()
        with explained(self._store.files.uri, name):
            if name not in self._open:
                state = self.manifest.tables[name]
                table = self._store.database.open_table(state.folder)
                if table.version != state.version:
                    table.restore(state.version)
                    state.version = table.version
                self._open[name] = table
            yield self._open[name]

    def add(self, name: str, rows: list[Row] | pa.Table) -> None:
        if not len(rows):
            return
        data = pa.Table.from_pylist(rows, schema_of(name, rows)) if isinstance(rows, list) else rows
        if name in self.manifest.tables:
            with self.table(name) as table:
                self._moved(name, table.add(data).version, len(data))
        else:
            self.create(name, data)

    def delete(self, name: str, where: Where) -> None:
        if self._holds(name, where):
            with self.table(name) as table:
                result = table.delete(condition(where))
            self._moved(name, result.version, -result.num_deleted_rows)

    def update(self, name: str, where: Where, values: Row) -> None:
        if self._holds(name, where):
            with self.table(name) as table:
                result = table.update(condition(where), values)
            self._moved(name, result.version, 0)
            self.manifest.tables[name].changed += result.rows_updated

    def _holds(self, name: str, where: Where) -> bool:
        """A change that finds nothing would still cost a version."""
        if name not in self.manifest.tables or impossible(where):
            return False
        with self.table(name) as table:
            return bool(table.search().where(condition(where)).select([next(iter(where))]).limit(1).to_arrow().num_rows)

    def create(self, name: str, data: pa.Table | pa.RecordBatchReader) -> None:
        """A table in a new folder. Upkeep erases the folder that it replaces."""
        self.check()
        folder = f"{name}-{secrets.token_hex(4)}"
        with explained(self._store.files.uri, name):
            table = self._open[name] = self._store.database.create_table(folder, data)
            state = self.manifest.tables[name] = TableState(folder=folder, version=0, rows=table.count_rows())
            build_indexes(name, table, state)
            state.version = table.version
        self.sync(name)

    def sync(self, name: str) -> None:
        """For a table that was written anew, before the files that held its rows are erased."""
        self._store.files.sync(f"tables/{self.manifest.tables[name].folder}.lance")

    def drop(self, name: str) -> None:
        self.manifest.tables.pop(name, None)
        self._open.pop(name, None)

    def _moved(self, name: str, version: int, rows: int) -> None:
        state = self.manifest.tables[name]
        if version != state.version + 1:
            raise overtaken()
        state.version = version
        state.rows += rows
        state.commits += 1
        state.changed += abs(rows)

    def record(self, kind: str, changes: Mapping[str, Any]) -> None:
        """Change the journal. None deletes a key."""
        if changes:
            self._segments.setdefault(kind, Segment(False, {})).items.update(changes)

    def record_whole(self, kind: str, items: Items) -> None:
        """The earlier segments of this kind are then erased, and with them whatever was deleted."""
        self._segments[kind] = Segment(True, dict(items))

    def conclude(self) -> None:
        """Leave nothing to do but to store the manifest."""
        if self.manifest.state_of("sources") != self._published.state_of("sources"):
            self._count_sources()
        if self.manifest.settings() != self._published.settings():
            self.record_whole(SETTINGS, self.manifest.settings())
        for kind, segment in self._segments.items():
            earlier = self.manifest.journal.get(kind, [])
            if segment.whole or len(earlier) >= MOST_SEGMENTS:
                items = applied({} if segment.whole else self.before.journal(kind), [segment])
                segment, earlier = Segment(True, items), []
            self.check()
            name = write_segment(self._store.files, kind, self.serial, segment)
            self.manifest.journal[kind] = [*earlier, name]

    def _count_sources(self) -> None:
        """Keep the figures that the server greets with, so that it need not open a table for them."""
        counts = self.manifest.counts
        counts.sources, counts.revision = self.manifest.rows("sources"), secrets.token_hex(8)
        counts.embeddable, counts.folders = 0, {}
        if counts.sources:
            with self.table("sources") as table:
                rows = table.search().select(["name", "embeddable"]).limit(None).to_arrow()
            counts.embeddable = pc.sum(rows["embeddable"]).as_py()
            folders = pc.extract_regex(rows["name"], r"^(?P<folder>[^/]*(?:/[^/]*)?)/").drop_null()
            tally = pa.Table.from_struct_array(pc.value_counts(pc.struct_field(folders, "folder")))
            main = tally.sort_by([("counts", "descending"), ("values", "ascending")]).slice(0, MAIN_FOLDERS)
            counts.folders = {row["values"]: row["counts"] for row in main.to_pylist()}


def overtaken() -> BusyError:
    return BusyError("Another writer changed the container during this commit, which was dropped whole. Try again.")
