"""Keeping the store quick and small: indexes, compaction and erasing what no commit needs."""

from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any

from lancedb.index import FTS, BTree, IvfSq

from ingest.store.commit import Commit, overtaken
from ingest.store.manifest import TableState
from ingest.store.schema import ID_INDEXED, KEYWORD_TABLES
from ingest.store.snapshot import INDEX_FROM, PARTITION_SIZE

if TYPE_CHECKING:
    from ingest.store.store import Store

MOST_COMMITS = 20  # a thousand small commits make search some twenty times slower
FRAGMENT_ROWS = 32_768  # full fragments are left alone, so compaction costs what has changed
SMALL_TABLE = 2000  # rows; scanning fewer is quicker than an index of ids
REMOTE_GRACE = timedelta(minutes=10)  # on object storage a writer can stall between deciding and erasing

# Words arrive already split, folded and stemmed: see ingest.text.keywords.
KEYWORDS = FTS(
    base_tokenizer="whitespace",
    lower_case=False,
    stem=False,
    remove_stop_words=False,
    ascii_folding=False,
    max_token_length=None,
)


def build_indexes(name: str, table: Any, state: TableState) -> None:
    indexed = {index.columns[0] for index in table.list_indices()}
    if name in KEYWORD_TABLES and "keywords" not in indexed:
        table.create_index("keywords", config=KEYWORDS)
    if name in ID_INDEXED and state.rows > SMALL_TABLE:
        for column in {"id", "source"} - indexed:
            table.create_index(column, config=BTree())
    # The default, IvfPq, finds fewer than half of the nearest vectors. Partitions are drawn again as the table doubles.
    if name == "vectors" and state.rows > max(INDEX_FROM, 2 * state.indexed):
        config = IvfSq(distance_type="cosine", num_partitions=state.rows // PARTITION_SIZE, sample_rate=64)
        table.create_index("vector", config=config)
        state.indexed = state.rows


def upkeep(store: "Store", thorough: bool = False) -> None:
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


def _strays(store: "Store") -> set[str]:
    folders = {name for name in store.files.names("tables") if name.endswith(".lance")}
    return folders - {f"{state.folder}.lance" for state in store.manifest().tables.values()}


def erase_strays(store: "Store") -> None:
    """Table folders that a crash or a rewrite left behind."""
    with store.commit() as commit:
        strays = _strays(store)
        commit.manifest.serial += 1  # once the manifest has moved on, no stalled writer can publish them
    with store.explained():
        for folder in strays:
            store.files.remove(f"tables/{folder}")


def purge(store: "Store") -> None:
    """Write every table anew and erase the old ones: deleted rows linger in data files, indexes and old versions."""
    with store.commit() as commit:
        for name, state in commit.before.manifest.tables.items():
            commit.drop(name)
            if state.rows:
                commit.create(name, commit.before.batches(name))
    erase_strays(store)
