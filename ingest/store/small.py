"""Filtering a table that is held in memory, and searching it by keyword, as LanceDB would."""

import functools
import sys
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ingest.store.lance import Where
from ingest.store.rows import Row
from ingest.text.bm25 import Bm25

SATURATION = 1.2  # LanceDB's k1, so that a container ranks alike at any size


def holding(table: pa.Table, where: Where) -> pa.ChunkedArray:
    """For each row, whether it meets the condition."""
    tests = (pc.is_in(table[name], pa.array(list(values), table[name].type)) for name, values in where.items())
    return functools.reduce(pc.and_, tests)


class KeywordIndex:
    COLUMNS = ("id", "source", "key", "keywords")

    def __init__(self, table: pa.Table) -> None:
        table = table.sort_by("id")  # the order of ties
        self._rows = table.drop_columns("keywords").combine_chunks()
        self._index = Bm25([list(map(sys.intern, text.split())) for text in table["keywords"].to_pylist()], SATURATION)

    def matching(self, words: Sequence[str], limit: int, where: Where | None) -> list[Row]:
        scores = self._index.scores(words)
        found = np.flatnonzero(scores * holding(self._rows, where).to_numpy() if where else scores)
        best = found[np.argsort(-scores[found], kind="stable")[:limit]]
        return list(self._rows.take(best).append_column("score", pa.array(scores[best])).to_pylist())
