"""Putting freshly read sources into the store. One that came out as it was keeps all that hangs on it."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ingest.read.links import follow_chunks
from ingest.read.prepare import Prepared
from ingest.store.commit import Commit
from ingest.store.rows import Row, Source
from ingest.store.snapshot import Snapshot
from ingest.store.sources import put_sources, rewrite_sources


def store_read(commit: Commit, read: Sequence[tuple[Source, Prepared]]) -> set[str]:
    """Gives the names of those that came out as they were."""
    held = commit.before.sources
    again = [(new, prepared) for new, prepared in read if new.name in held and held[new.name].digest == new.digest]
    stored: dict[str, list[Row]] = {source.name: [] for source, _ in again}
    for row in sorted(commit.before.rows("chunks", where={"source": stored.keys()}), key=lambda row: row["index"]):
        stored[row["source"]].append(row)
    same = {new.name for new, prepared in again if _unchanged(commit.before, new, prepared, stored[new.name])}
    recut = {new.name: _entries(prepared) for new, prepared in again if new.name not in same}
    put_sources(commit, [(source, prepared) for source, prepared in read if source.name not in same])
    rewrite_sources(commit, [_restamped(held[new.name], new) for new, _ in again if new.name in same])
    spans = {row["key"]: row["spans"] for rows in stored.values() for row in rows}
    chunks = (row for _, prepared in again for row in prepared.chunks)
    # A chunk's key counts its sentences, but does not say where they end.
    commit.delete(
        "sentences", {"id": [row["id"] for row in chunks if spans.get(row["key"], row["spans"]) != row["spans"]]}
    )
    follow_chunks(commit, recut)
    return same


def _entries(prepared: Prepared) -> Callable[[], list[Row]]:
    return lambda: [*prepared.chunks, *(prepared.records.select(["id", "text"]).to_pylist() if prepared.tables else ())]


def _restamped(old: Source, new: Source) -> Source:
    return replace(old, stamp=new.stamp, path=new.path)


def _unchanged(snapshot: Snapshot, new: Source, prepared: Prepared, chunks: list[Row]) -> bool:
    old = replace(_restamped(snapshot.sources[new.name], new), revision=new.revision, ingested_at=new.ingested_at)
    if old != new or chunks != prepared.chunks:
        return False
    where = {"source": [new.name]}
    return not new.records or snapshot.arrow("records", where=where).sort_by("index").equals(prepared.records)
