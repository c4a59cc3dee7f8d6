"""Making a damaged container whole and consistent in one commit. What is missing then, an ingest makes again."""

from collections import Counter
from dataclasses import dataclass, field

import pyarrow as pa

from ingest.runtime.engine import batched
from ingest.store.commit import Commit
from ingest.store.damage import damage_in
from ingest.store.files import MIRROR, Files, copy_of
from ingest.store.keys import FILE, copy_keys, mend_keys
from ingest.store.manifest import MANIFEST
from ingest.store.migration import leave_format_1
from ingest.store.rescue import Rescued, rescue
from ingest.store.rows import OUTDATED
from ingest.store.salvage import Salvage
from ingest.store.schema import KEYWORD_TABLES, SPARE
from ingest.store.sources import outdate_sources
from ingest.store.store import Store
from ingest.store.upkeep import erase_strays

TEXT_TABLES = ("sources", *KEYWORD_TABLES)
ROWS_AT_ONCE = 20_000


@dataclass
class Mended:
    found: list[str] = field(default_factory=list)
    done: list[str] = field(default_factory=list)
    lost: list[str] = field(default_factory=list)
    incomplete: bool = False  # rows are missing that an ingest can make again


def mend(store: Store) -> Mended:
    """The caller holds the ingest lock."""
    files = store.files
    with store.locked() as check:
        damage = damage_in(store, thorough=True)
        mended, parts = Mended([one.finding for one in damage]), {one.part for one in damage}
        if parts - {FILE}:
            files.remove(MIRROR)  # a table may go back to an earlier version, and its numbers be used again
            stored, copy = files.read(MANIFEST), files.read(copy_of(MANIFEST))
            rescued = rescue(store)
            commit = Commit(store, rescued.manifest, check)
            _mend_journal(commit, rescued, mended)
            if MANIFEST in parts:
                way = "the journal and the tables" if rescued.pieced else "its other copy"
                mended.done.append(f"Restored the manifest from {way}.")
            _mend_tables(commit, files, set(commit.manifest.tables) if rescued.pieced else parts, rescued, mended)
            commit.conclude()
            store.publish(commit, stored, copy)
    if FILE not in parts:
        copy_keys(store)
    elif mend_keys(store):
        mended.done.append("Restored the keys from their other copy.")
    else:
        mended.lost.append("The keys are lost, and none of them opens the server. Run `wire keys create` again.")
    if parts - {FILE}:
        erase_strays(store)
    return mended


def _mend_journal(commit: Commit, rescued: Rescued, mended: Mended) -> None:
    for kind, items in rescued.journal.items():
        commit.record_whole(kind, items)
    leave_format_1(commit)
    kept = ", ".join(f"{kind}: {len(items)}" for kind, items in rescued.journal.items())
    mended.done.append(f"Wrote the journal and the manifest anew ({kept}).")
    mended.lost += rescued.losses


def _mend_tables(commit: Commit, files: Files, damaged: set[str], rescued: Rescued, mended: Mended) -> None:
    """Tables that lost rows, or came from another version, may disagree with the others until they are reconciled."""
    doubtful = set()
    for name, state in [(name, state) for name, state in commit.manifest.tables.items() if name in damaged]:
        left = Salvage(files, state.folder, state.version)
        commit.drop(name)
        if left.rows:
            commit.create(name, pa.RecordBatchReader.from_batches(left.table.schema, left.batches()))
        mended.done.append(f"Wrote the table {name} anew, with {commit.manifest.rows(name)} rows; it had {state.rows}.")
        if (left.version, commit.manifest.rows(name)) != (state.version, state.rows):
            doubtful.add(name)
    if not (doubtful or rescued.pieced):
        return
    commit.catch_up()
    before = rescued.manifest.counts.sources
    _reconcile(commit)
    if rescued.pieced or doubtful.intersection(TEXT_TABLES):
        commit.catch_up()
        outdate_sources(commit)
        commit.manifest.counts.unread += max(before - commit.manifest.rows("sources"), 0)
    mended.incomplete = True


def _reconcile(commit: Commit) -> None:
    """Keep the sources that have all their entries, and only those rows that belong to such an entry."""
    before = commit.before
    entries = [row for table in KEYWORD_TABLES for row in before.rows(table, ["id", "source", "key"])]
    held = Counter(row["source"] for row in entries)
    keys = {row["id"]: row["key"] for row in entries}
    whole = {name for name, one in before.sources.items() if held[name] == one.entries and one.first_id in keys}
    keys = {row["id"]: row["key"] for row in entries if row["source"] in whole}

    commit.delete("sources", {"name": before.sources.keys() - whole})
    for table in (*KEYWORD_TABLES, "warnings"):
        commit.delete(table, {"source": set(before.column(table, "source")) - whole})
    for table, spare in SPARE.items():  # embedding is most of an ingest's cost
        loose = [row["id"] for row in before.rows(table, ["id", "key"]) if keys.get(row["id"]) != row["key"]]
        for ids in batched(loose, ROWS_AT_ONCE):
            commit.add(spare, before.arrow(table, where={"id": ids}))
            commit.delete(table, {"id": ids})
    loose = [row["id"] for row in before.rows("rivals", ["id", "key"]) if keys.get(row["id"]) != row["key"]]
    commit.delete("rivals", {"id": loose})
    for column in ("from_id", "to_id"):
        commit.delete("edges", {column: set(before.column("edges", column)) - keys.keys()})
    commit.delete("edges", {"owner": set(before.column("edges", "owner")) - whole - {"", OUTDATED}})
    for table in ("declared", "related"):  # so every source is related again; the edges that are left stand meanwhile
        commit.drop(table)
    commit.manifest.resolved = ""
