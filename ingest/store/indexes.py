"""Which indexes a table has."""

from typing import Any

from ingest.store.lance import index_kinds
from ingest.store.manifest import TableState
from ingest.store.schema import ID_INDEXED, KEYWORD_TABLES

INDEX_FROM = 8192  # vectors; fewer are searched exactly, in memory
PARTITION_SIZE = 512
SMALL_TABLE = 2000  # rows; scanning fewer is quicker than an index of ids

# Words arrive already split, folded and stemmed: see ingest.text.keywords.
KEYWORDS = {
    "base_tokenizer": "whitespace",
    "lower_case": False,
    "stem": False,
    "remove_stop_words": False,
    "ascii_folding": False,
    "max_token_length": None,
}


def build_indexes(name: str, table: Any, state: TableState) -> None:
    kinds, indexed = index_kinds(), {index.columns[0] for index in table.list_indices()}
    if name in KEYWORD_TABLES and "keywords" not in indexed:
        table.create_index("keywords", config=kinds.FTS(**KEYWORDS))
    if name in ID_INDEXED and state.rows > SMALL_TABLE:
        for column in {"id", "source"} - indexed:
            table.create_index(column, config=kinds.BTree())
    # The default, IvfPq, finds fewer than half of the nearest vectors. Partitions are drawn again as the table doubles.
    if name == "vectors" and state.rows > max(INDEX_FROM, 2 * state.indexed):
        config = kinds.IvfSq(distance_type="cosine", num_partitions=state.rows // PARTITION_SIZE, sample_rate=64)
        table.create_index("vector", config=config)
        state.indexed = state.rows
