"""Plain copies of a small container's tables, so that a process that only reads starts without LanceDB.

A copy is named after its table's version. One that is missing or damaged is no fault: the table is read instead.
"""

import zlib
from collections.abc import Callable
from contextlib import suppress

import pyarrow as pa

from ingest.runtime.errors import StoreError
from ingest.store.files import MIRROR, Files
from ingest.store.manifest import Manifest
from ingest.store.schema import KEYWORD_TABLES, SPARE

IN_MEMORY = 4096  # rows
NOT_SEARCHED = {"rivals", "judgments", *SPARE.values()}


def _names(files: Files, manifest: Manifest) -> dict[str, str]:
    """By table."""
    if files.remote or any(manifest.rows(table) > IN_MEMORY for table in KEYWORD_TABLES):
        return {}
    return {
        table: f"{state.folder}-{state.version}.arrow"
        for table, state in manifest.tables.items()
        if state.rows and table not in NOT_SEARCHED
    }


def read_mirror(files: Files, manifest: Manifest, table: str) -> pa.Table | None:
    with suppress(StoreError):
        if (name := _names(files, manifest).get(table)) and (stored := files.read(f"{MIRROR}/{name}")):
            body = memoryview(stored.data)[:-4]
            if _checksum(name, body) == stored.data[-4:]:
                return pa.ipc.open_stream(body).read_all()
    return None


def write_mirror(files: Files, manifest: Manifest, read: Callable[[str], pa.Table]) -> None:
    """The caller holds the ingest lock. A full disk costs only the quick start."""
    with suppress(StoreError):
        names = _names(files, manifest)
        for outdated in set(files.names(MIRROR)).difference(names.values()) if not files.remote else ():
            files.delete(f"{MIRROR}/{outdated}")
        for table, name in names.items():
            if read_mirror(files, manifest, table) is None:
                rows, sink = read(table).combine_chunks(), pa.BufferOutputStream()
                with pa.ipc.new_stream(sink, rows.schema) as stream:
                    stream.write_table(rows)
                body = sink.getvalue().to_pybytes()
                files.write(f"{MIRROR}/{name}", body + _checksum(name, body), None)


def _checksum(name: str, body: bytes | memoryview) -> bytes:
    return zlib.crc32(body, zlib.crc32(name.encode())).to_bytes(4)
