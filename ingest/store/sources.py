"""Putting sources in and taking them out, with everything that hangs on them."""

from collections.abc import Collection, Sequence

import pyarrow as pa

from ingest.store.commit import Commit
from ingest.store.rows import Entries, Row, Source


def put_sources(commit: Commit, sources: Sequence[tuple[Source, Entries]]) -> None:
    """Replace these sources. Text that any source has held keeps its vectors, so edits and renames cost little."""
    chunks = [row for _, prepared in sources for row in prepared.chunks]
    records = [prepared.records for _, prepared in sources if prepared.records is not None]
    embeddable = list(chunks)
    for source, prepared in sources:
        for table in prepared.tables:
            if table["embedded"]:
                rows = prepared.records.slice(table["first"] - source.chunks, table["rows"])
                embeddable += rows.select(["id", "source", "key"]).to_pylist()
    reused = {
        "vectors": _reused(commit, "vectors", "vector", embeddable),
        "sentences": _reused(commit, "sentences", "vectors", chunks),
    }
    drop_sources(commit, [source.name for source, _ in sources], staying={row["id"] for row in chunks})
    commit.add("sources", [source.row() for source, _ in sources])
    commit.add("chunks", chunks)
    if records:
        commit.add("records", pa.concat_tables(records))
    for table_name, rows in reused.items():
        commit.add(table_name, rows)


def _reused(commit: Commit, table: str, column: str, entries: list[Row]) -> list[Row]:
    held = commit.before.rows(table, ["key", column], {"key": {entry["key"] for entry in entries}})
    known = {row["key"]: row[column] for row in held}
    return [
        {**{n: e[n] for n in ("id", "source", "key")}, column: known[e["key"]]} for e in entries if e["key"] in known
    ]


def drop_sources(commit: Commit, names: Collection[str], staying: Collection[str] = ()) -> None:
    """`staying` are entries about to be put back, whose cached judgments still hold."""
    names = commit.before.column("sources", "name", {"name": names})
    gone = set(commit.before.column("chunks", "id", {"source": names})).difference(staying)
    commit.delete("sources", {"name": names})
    for table in ("chunks", "records", "vectors", "sentences", "references", "related"):
        commit.delete(table, {"source": names})
    for column in ("from_source", "to_source", "owner"):
        commit.delete("edges", {column: names})
    for column in ("one_id", "other_id"):
        commit.delete("judgments", {column: gone})
