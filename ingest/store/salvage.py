"""The rows that can still be read from a damaged table."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import pyarrow as pa

from ingest.runtime.errors import DamagedError, StoreError
from ingest.store.failures import explained
from ingest.store.files import Files
from ingest.store.lance import connect
from ingest.store.schema import validate

PAGE = 4096  # rows
FINEST = 1024  # a page that fails is halved until it is this small a part of the table
VERSION_END = b"LANC"


class Salvage:
    """A table at the version wanted or, failing that, at the latest one that opens."""

    def __init__(self, files: Files, folder: str, wanted: int | None = None) -> None:
        self._files, self._folder = files, folder
        self.table: Any = None
        self.version = self.rows = 0
        database = connect(files)
        for version in sorted(self._whole_versions(), key=lambda version: (version != wanted, -version)):
            with suppress(DamagedError), explained(files.uri, folder):
                table = database.open_table(folder, version=version)
                self.table, self.version, self.rows = table, version, table.count_rows()
                break

    def _whole_versions(self) -> Iterator[int]:
        """The others are deleted: nothing can be had from them, and LanceDB opens no version below a broken one."""
        folder = f"tables/{self._folder}.lance/_versions"
        for name in self._files.names(folder):
            number, _, ending = name.partition(".")
            stored = self._files.read(f"{folder}/{name}")
            if ending == "manifest" and number.isdecimal() and stored:
                if stored.data.endswith(VERSION_END):
                    yield 2**64 - 1 - int(number)  # so LanceDB names them, to list the latest first
                else:
                    with suppress(StoreError):  # read-only
                        self._files.delete(f"{folder}/{name}")

    def written(self) -> float:
        with suppress(DamagedError), explained(self._files.uri, self._folder):
            return max(float(version["timestamp"].timestamp()) for version in self.table.list_versions())
        return 0.0

    def batches(self) -> Iterator[pa.RecordBatch]:
        for start in range(0, self.rows, PAGE):
            yield from self._page(range(start, min(start + PAGE, self.rows)))

    def _page(self, offsets: range) -> list[pa.RecordBatch]:
        with suppress(DamagedError), explained(self._files.uri, self._folder):
            rows = self.table.take_offsets(list(offsets)).to_arrow()
            validate(self._folder.partition("-")[0], rows)
            return list(rows.select(self.table.schema.names).to_batches())
        if len(offsets) <= max(self.rows // FINEST, 1):
            return []
        middle = len(offsets) // 2
        return self._page(offsets[:middle]) + self._page(offsets[middle:])
