"""Keeping the store quick and small: indexes, compaction and erasing what no commit needs."""

from datetime import timedelta

from ingest.store.commit import Commit, overtaken
from ingest.store.files import MIRROR, Files
from ingest.store.indexes import build_indexes
from ingest.store.journal import erase_segments, stored_segments
from ingest.store.manifest import TableState
from ingest.store.mirror import write_mirror
from ingest.store.schema import SPARE
from ingest.store.store import Store

MOST_COMMITS = 20  # a thousand small commits make search some twenty times slower
FRAGMENT_ROWS = 32_768  # full fragments are left alone, so compaction costs what has changed
REMOTE_GRACE = timedelta(minutes=10)  # on object storage a writer can stall between deciding and erasing
LOCAL_GRACE = timedelta(milliseconds=1)  # readers start again; LanceDB warns about none at all


def upkeep(store: Store, thorough: bool = False) -> None:
    """Tidy the tables that need it. `thorough` is for the end of an ingest, when no more is about to come."""
    share = 0.02 if thorough else 0.5

    def due(state: TableState) -> bool:
        return state.commits >= MOST_COMMITS or (state.changed > share * state.rows and (thorough or state.rows > 500))

    for name in [name for name, state in store.manifest().tables.items() if due(state)]:
        with store.commit() as commit:  # one each, so that a waiting note gets its turn
            if name in commit.manifest.tables:
                _optimize(commit, name, store.files)
    if thorough and any(_strays(store)):
        erase_strays(store)


def refresh_mirror(store: Store) -> None:
    """For the holder of the ingest lock, when its work is done."""
    store.read(lambda snapshot: write_mirror(store.files, snapshot.manifest, snapshot.arrow))


def _optimize(commit: Commit, name: str, files: Files) -> None:
    state = commit.manifest.tables[name]
    tags = f"tables/{state.folder}.lance/_refs"
    with commit.table(name) as table:
        # This commit may yet fail, so the published version must outlive it. Only a tag assures that: LanceDB counts
        # a version's age after compacting, however long that took. A crash leaves the tag for the next upkeep.
        files.remove(tags)
        table.tags.create("published", commit.before.manifest.tables[name].version)
        table.optimize(
            cleanup_older_than=REMOTE_GRACE if files.remote else LOCAL_GRACE,
            delete_unverified=not files.remote,
            compaction_options={"target_rows_per_fragment": FRAGMENT_ROWS},
        )
        commit.check()
        files.remove(tags)
        build_indexes(name, table, state)
        if table.count_rows() != state.rows:
            raise overtaken()
        state.version, state.commits, state.changed = table.version, 0, 0
    commit.sync(name)


def _strays(store: Store) -> tuple[set[str], set[str]]:
    """The table folders and the journal's files that the manifest does not name."""
    manifest = store.manifest()
    folders = {name for name in store.files.names("tables") if name.endswith(".lance")}
    return (
        folders - {f"{state.folder}.lance" for state in manifest.tables.values()},
        stored_segments(store.files).difference(*manifest.journal.values()),
    )


def erase_strays(store: Store) -> None:
    """What a crash or a rewrite left behind."""
    with store.commit() as commit:
        folders, segments = _strays(store)
        commit.manifest.serial += 1  # once the manifest has moved on, no stalled writer can publish them
    for folder in folders:
        store.files.remove(f"tables/{folder}")
    erase_segments(store.files, segments.difference(*commit.manifest.journal.values()))


def purge(store: Store) -> None:
    """Write everything anew and erase the old: deleted rows linger in data files, indexes, versions and segments."""
    with store.commit() as commit:
        for name in list(commit.manifest.tables):
            commit.drop(name)
            if commit.before.manifest.rows(name) and name not in SPARE.values():
                commit.create(name, commit.before.batches(name))
        for kind in commit.before.manifest.journal:
            commit.record_whole(kind, commit.before.journal(kind))
    store.files.remove(MIRROR)
    erase_strays(store)
