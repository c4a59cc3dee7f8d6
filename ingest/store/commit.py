"""Changes to several tables that become visible together, or not at all."""

import secrets
from collections import Counter
from typing import Any

import pyarrow as pa

from ingest.runtime.errors import BusyError
from ingest.runtime.ids import digest
from ingest.store.files import Check
from ingest.store.indexes import build_indexes
from ingest.store.lance import Where, condition, impossible
from ingest.store.manifest import Manifest, TableState
from ingest.store.rows import Row
from ingest.store.schema import schema_of
from ingest.store.snapshot import Snapshot

MAIN_FOLDERS = 30


class Commit:
    """Tables move ahead of the manifest, where no reader looks. What a crash leaves there, the next commit undoes."""

    def __init__(self, database: Any, before: Snapshot, check: Check) -> None:
        self.before = before
        self.manifest: Manifest = before.manifest.model_copy(deep=True)
        self.check = check
        self._database = database
        self._open: dict[str, Any] = {}

    def table(self, name: str) -> Any:
        self.check()
        if name not in self._open:
            state = self.manifest.tables[name]
            table = self._database.open_table(state.folder)
            if table.version != state.version:
                table.restore(state.version)
                state.version = table.version
            self._open[name] = table
        return self._open[name]

    def add(self, name: str, rows: list[Row] | pa.Table) -> None:
        if not len(rows):
            return
        data = pa.Table.from_pylist(rows, schema_of(name, rows)) if isinstance(rows, list) else rows
        if name in self.manifest.tables:
            self._moved(name, self.table(name).add(data).version, len(data))
        else:
            self.create(name, data)

    def delete(self, name: str, where: Where) -> None:
        # A delete that finds nothing would still cost a version.
        if name not in self.manifest.tables or impossible(where):
            return
        table = self.table(name)
        if table.search().where(condition(where)).select([next(iter(where))]).limit(1).to_arrow().num_rows:
            result = table.delete(condition(where))
            self._moved(name, result.version, -result.num_deleted_rows)

    def create(self, name: str, data: pa.Table | pa.RecordBatchReader) -> None:
        """A table in a new folder. Upkeep erases the folder that it replaces."""
        self.check()
        folder = f"{name}-{secrets.token_hex(4)}"
        table = self._open[name] = self._database.create_table(folder, data)
        state = self.manifest.tables[name] = TableState(folder=folder, version=0, rows=table.count_rows())
        build_indexes(name, table, state)
        state.version = table.version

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

    def count_sources(self) -> None:
        """Keep the figures that the server greets with, so that it need not open a table for them."""
        if "sources" not in self._open:
            return
        table = self._open["sources"].search().select(["name", "embeddable", "revision"]).limit(None).to_arrow()
        folders = Counter("/".join(name.split("/")[:-1][:2]) for name in sorted(table["name"].to_pylist()))
        counts = self.manifest.counts
        counts.sources, counts.embeddable = table.num_rows, sum(table["embeddable"].to_pylist())
        counts.revision = digest(*sorted(table["revision"].to_pylist()))
        counts.folders = {folder: count for folder, count in folders.most_common(MAIN_FOLDERS) if folder}


def overtaken() -> BusyError:
    return BusyError("Another writer changed the container during this commit, which was dropped whole. Try again.")
