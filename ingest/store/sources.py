"""Putting sources in and taking them out, with everything that hangs on them."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import pyarrow as pa

from ingest.store.commit import Commit
from ingest.store.journal import NOTES
from ingest.store.rows import Entries, Row, Source, Stamp
from ingest.store.schema import SPARE


def put_sources(commit: Commit, sources: Sequence[tuple[Source, Entries]]) -> None:
    """Replace these sources. Text that any source has held keeps its vectors, so edits and renames cost little."""
    chunks = [row for _, prepared in sources for row in prepared.chunks]
    records = [prepared.records for _, prepared in sources if prepared.records is not None]
    related = [row for source, prepared in sources if not source.keyword_only for row in prepared.chunks]
    embeddable = list(related)
    for source, prepared in sources:
        for table in prepared.tables:
            if table["embedded"]:
                rows = prepared.records.slice(table["first"] - source.chunks, table["rows"])
                embeddable += rows.select(["id", "source", "key"]).to_pylist()
    reused = {
        "vectors": _reused(commit, "vectors", "vector", embeddable),
        "sentences": _reused(commit, "sentences", "vectors", related),
        "rivals": _reused(commit, "rivals", "pieces", embeddable),
    }
    drop_sources(commit, [source.name for source, _ in sources], staying={row["id"] for row in chunks})
    commit.add("sources", [source.row() for source, _ in sources])
    commit.record(NOTES, {source.name: source.note for source, _ in sources if not source.root})
    commit.add("chunks", chunks)
    if records:
        commit.add("records", pa.concat_tables(records))
    for table_name, rows in reused.items():
        commit.add(table_name, rows)


def _reused(commit: Commit, table: str, column: str, entries: list[Row]) -> list[Row]:
    where = {"key": {entry["key"] for entry in entries}}
    tables = filter(None, (SPARE.get(table), table))
    known = {row["key"]: row[column] for name in tables for row in commit.before.rows(name, ["key", column], where)}
    return [
        {**{n: e[n] for n in ("id", "source", "key")}, column: known[e["key"]]} for e in entries if e["key"] in known
    ]


def rewrite_sources(commit: Commit, sources: Sequence[Source]) -> None:
    """Their own rows alone, where the entries stay as they are."""
    commit.delete("sources", {"name": [source.name for source in sources]})
    commit.add("sources", [source.row() for source in sources])


def outdate_sources(commit: Commit) -> None:
    """Have the next ingest read every file again, as if its reader were newer."""
    rows = [replace(source, stamp=Stamp.of(source.stamp).outdated()).row() for source in commit.before.sources.values()]
    commit.drop("sources")
    commit.add("sources", rows)
    commit.drop("problems")


def drop_sources(commit: Commit, names: Collection[str], staying: Collection[str] = ()) -> None:
    """`staying` are entries about to be put back, whose cached judgments still hold."""
    held = commit.before.rows("sources", ["name", "root"], {"name": names})
    commit.record(NOTES, {row["name"]: None for row in held if not row["root"]})
    names = [row["name"] for row in held]
    gone = set(commit.before.column("chunks", "id", {"source": names})).difference(staying)
    commit.delete("sources", {"name": names})
    # Their rows in `declared` stay for that stage, which learns from them who referred to these sources.
    for table in ("chunks", "records", "vectors", "sentences", "rivals", "related", "warnings"):
        commit.delete(table, {"source": names})
    for column in ("from_source", "to_source", "owner"):
        commit.delete("edges", {column: names})
    for column in ("one_id", "other_id"):
        commit.delete("judgments", {column: gone})
