"""Keeping the store quick and small: indexes, compaction and erasing what no commit needs."""

from datetime import datetime, timedelta

from ingest.store.commit import Commit, overtaken
from ingest.store.indexes import build_indexes
from ingest.store.manifest import TableState
from ingest.store.store import Store

MOST_COMMITS = 20  # a thousand small commits make search some twenty times slower
FRAGMENT_ROWS = 32_768  # full fragments are left alone, so compaction costs what has changed
REMOTE_GRACE = timedelta(minutes=10)  # on object storage a writer can stall between deciding and erasing


def upkeep(store: Store, thorough: bool = False) -> None:
    """Tidy the tables that need it. `thorough` is for the end of an ingest, when no more is about to come."""
    share = 0.02 if thorough else 0.5

    def due(state: TableState) -> bool:
        return state.commits >= MOST_COMMITS or (state.changed > share * state.rows and (thorough or state.rows > 500))

    for name in [name for name, state in store.manifest().tables.items() if due(state)]:
        with store.commit() as commit:  # one each, so that a waiting note gets its turn
            if name in commit.manifest.tables:
                _optimize(commit, name, store.files.remote)
    if thorough and _strays(store):
        erase_strays(store)


def _optimize(commit: Commit, name: str, remote: bool) -> None:
    table, state = commit.table(name), commit.manifest.tables[name]
    published = commit.before.manifest.tables[name].version
    born = next(version["timestamp"] for version in table.list_versions() if version["version"] == published)
    # The published version must outlive this commit, which may yet fail. Readers of older ones start again.
    age = datetime.now() - born + (REMOTE_GRACE if remote else timedelta(seconds=0.2))
    table.optimize(
        cleanup_older_than=age,
        delete_unverified=not remote,
        compaction_options={"target_rows_per_fragment": FRAGMENT_ROWS},
    )
    build_indexes(name, table, state)
    if table.count_rows() != state.rows:
        raise overtaken()
    state.version, state.commits, state.changed = table.version, 0, 0


def _strays(store: Store) -> set[str]:
    folders = {name for name in store.files.names("tables") if name.endswith(".lance")}
    return folders - {f"{state.folder}.lance" for state in store.manifest().tables.values()}


def erase_strays(store: Store) -> None:
    """Table folders that a crash or a rewrite left behind."""
    with store.commit() as commit:
        strays = _strays(store)
        commit.manifest.serial += 1  # once the manifest has moved on, no stalled writer can publish them
    with store.explained():
        for folder in strays:
            store.files.remove(f"tables/{folder}")


def purge(store: Store) -> None:
    """Write every table anew and erase the old ones: deleted rows linger in data files, indexes and old versions."""
    with store.commit() as commit:
        for name, state in commit.before.manifest.tables.items():
            commit.drop(name)
            if state.rows:
                commit.create(name, commit.before.batches(name))
    erase_strays(store)
