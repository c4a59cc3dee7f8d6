"""A container as one commit left it."""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any, Protocol, TypeVar

import numpy as np
import pyarrow as pa
from lancedb.query import MatchQuery

from ingest.models.vectors import Floats, unpack
from ingest.runtime.ids import id_prefix, prefix_of
from ingest.store.indexes import INDEX_FROM, PARTITION_SIZE
from ingest.store.lance import Where, condition, impossible
from ingest.store.manifest import Manifest
from ingest.store.rows import Edge, Entry, Problem, Row, Source
from ingest.store.schema import ENTRY_COLUMNS, KEYWORD_TABLES

T = TypeVar("T")

IN_MEMORY = 4096  # rows
PROBED_VECTORS = 12_288  # about this many are compared in a search of the index, whatever its size


class Tables(Protocol):
    @property
    def database(self) -> Any: ...
    def remember(self, name: str, version: object, build: Callable[[], T]) -> T: ...


class Snapshot:
    def __init__(self, store: Tables, manifest: Manifest) -> None:
        self.manifest = manifest
        self._store = store
        self._own: dict[tuple[str, object], Any] = {}

    def derived(self, name: str, tables: Sequence[str], build: Callable[[], T]) -> T:
        """A value worked out from these tables, kept until one of them changes."""
        states = (self.manifest.tables.get(table) for table in tables)
        return self.kept(name, tuple(state and (state.folder, state.version) for state in states), build)

    def kept(self, name: str, version: object, build: Callable[[], T]) -> T:
        """The store remembers only one version, and readers of two commits at once must not take it from each other."""
        if (name, version) not in self._own:
            self._own[name, version] = self._store.remember(name, version, build)
        value: T = self._own[name, version]
        return value

    def _table(self, name: str) -> Any:
        state = self.manifest.tables[name]
        return self.derived(
            f"table {name}", [name], lambda: self._store.database.open_table(state.folder, version=state.version)
        )

    def _query(self, table: str, columns: Sequence[str] | None, where: Where) -> Any:
        query = self._table(table).search().limit(None)
        query = query.select(list(columns)) if columns else query
        return query.where(condition(where)) if where else query

    def arrow(self, table: str, columns: Sequence[str] | None = None, where: Where | None = None) -> pa.Table:
        if not self.manifest.rows(table) or impossible(where or {}):
            return pa.table({column: [] for column in columns or ()})
        return self._query(table, columns, where or {}).to_arrow()

    def rows(self, table: str, columns: Sequence[str] | None = None, where: Where | None = None) -> list[Row]:
        return list(self.arrow(table, columns, where).to_pylist())

    def _with_ids(self, table: str, columns: Sequence[str], ids: Collection[str]) -> list[Row]:
        """A search asks several times, and each query costs milliseconds, so a small table is kept in memory."""
        if not ids or not 0 < self.manifest.rows(table) <= IN_MEMORY:
            return self.rows(table, columns, {"id": ids})

        def load() -> tuple[pa.Table, dict[str, int]]:
            whole = self.arrow(table).combine_chunks()
            return whole, {entry_id: at for at, entry_id in enumerate(whole["id"].to_pylist())}

        whole, places = self.derived(f"all {table}", [table], load)
        wanted = pa.array([places[entry_id] for entry_id in set(ids) if entry_id in places], pa.int64())
        return list(whole.select(list(columns)).take(wanted).to_pylist())

    def column(self, table: str, name: str, where: Where | None = None) -> list[Any]:
        return list(self.arrow(table, [name], where)[name].to_pylist())

    def batches(self, table: str) -> pa.RecordBatchReader:
        return self._query(table, None, {}).to_batches()

    @property
    def sources(self) -> dict[str, Source]:
        def read() -> dict[str, Source]:
            return {row["name"]: Source(**row) for row in sorted(self.rows("sources"), key=lambda row: row["name"])}

        return self.derived("sources", ["sources"], read)

    def source_of(self, entry_id: str) -> Source | None:
        """Also of an entry that is gone."""
        by_prefix = self.derived("prefixes", ["sources"], lambda: {id_prefix(n): s for n, s in self.sources.items()})
        return by_prefix.get(prefix_of(entry_id))

    @property
    def problems(self) -> list[Problem]:
        def read() -> list[Problem]:
            return sorted((Problem(**row) for row in self.rows("problems")), key=lambda problem: problem.source)

        return self.derived("problems", ["problems"], read)

    def edges(self, where: Where | None = None) -> list[Edge]:
        return [Edge(**row) for row in self.rows("edges", where=where)]

    def entries(self, where: Where, tables: Sequence[str] = KEYWORD_TABLES) -> list[Entry]:
        found = [Entry.from_row(row) for table in tables for row in self.rows(table, ENTRY_COLUMNS[table], where)]
        return sorted(found, key=lambda entry: (entry.source, entry.index))

    def by_id(self, ids: Collection[str]) -> dict[str, Entry]:
        found: dict[str, Entry] = {}
        for table in KEYWORD_TABLES:
            rows = self._with_ids(table, ENTRY_COLUMNS[table], set(ids) - found.keys())
            found |= {row["id"]: Entry.from_row(row) for row in rows}
        return found

    def keywords_of(self, ids: Collection[str]) -> dict[str, str]:
        """The words that the entries are indexed by, in their order."""
        found: dict[str, str] = {}
        for table in KEYWORD_TABLES:
            found |= {
                row["id"]: row["keywords"] for row in self._with_ids(table, ["id", "keywords"], set(ids) - found.keys())
            }
        return found

    def sentence_vectors(self, entries: Collection[Entry]) -> dict[str, Floats]:
        """A row for each of an entry's statements, where the relating stage has reached it."""
        counts = {entry.id: count for entry in entries if (count := len(entry.statements))}
        rows = self._with_ids("sentences", ["id", "vectors"], counts.keys())
        return {row["id"]: unpack(row["vectors"], counts[row["id"]]) for row in rows}

    def matching(
        self, table: str, words: Sequence[str], limit: int, where: Where | None = None, every: bool = False
    ) -> list[Row]:
        """The id, source, key and BM25 `score` of the entries that hold any of the words, or `every` one."""
        if not words or not self.manifest.rows(table) or impossible(where or {}):
            return []
        match = MatchQuery(" ".join(words), "keywords", operator="AND" if every else "OR")
        query = self._table(table).search(match).select(["id", "source", "key", "_score"]).limit(limit)
        found = (query.where(condition(where)) if where else query).to_arrow()
        return _best_first(found.rename_columns({"_score": "score"}).to_pylist())

    def vectors(self, where: Where | None = None) -> tuple[pa.Table, Floats]:
        table = self.arrow("vectors", ["id", "source", "key", "vector"], where)
        if not table.num_rows:
            return table, np.zeros((0, 0), dtype=np.float32)
        table = table.sort_by("id")  # ties then fall the same way, however the rows lie on disk
        flat = table["vector"].combine_chunks().flatten().to_numpy()
        return table.drop_columns("vector").combine_chunks(), flat.reshape(table.num_rows, -1)

    def nearest(
        self, targets: Floats, limit: int, sources: Collection[str] | None = None, exact_up_to: int = INDEX_FROM
    ) -> Iterator[list[Row]]:
        """For each target, the id, source, key and cosine `score` of the nearest entries."""
        where = {} if sources is None else {"source": sources}
        held = self.manifest.rows("vectors") if sources is None else sum(self.sources[s].embeddable for s in sources)
        if held > exact_up_to:
            yield from (self._probe(target, limit, where) for target in targets)
            return
        rows, matrix = self.vectors(where) if where else self.derived("vectors", ["vectors"], self.vectors)
        if not len(matrix):
            yield from ([] for _ in targets)
            return
        for start in range(0, len(targets), 256):
            block = targets[start : start + 256]
            # One target goes without BLAS, whose idle threads would spin against the model's.
            for scores in block @ matrix.T if len(block) > 1 else np.einsum("td,nd->tn", block, matrix):
                close = np.flatnonzero(
                    scores >= np.partition(scores, -min(limit, len(scores)))[-min(limit, len(scores))]
                )
                best = close[np.argsort(-scores[close], kind="stable")[:limit]]
                yield rows.take(best).append_column("score", pa.array(scores[best])).to_pylist()

    def _probe(self, target: Floats, limit: int, where: Where) -> list[Row]:
        query = self._table("vectors").search(target).distance_type("cosine").limit(limit)
        query = query.minimum_nprobes(PROBED_VECTORS // PARTITION_SIZE).maximum_nprobes(0)
        query = query.refine_factor(1)  # the index's rounded vectors find the candidates, and the real ones order them
        query = query.select(["id", "source", "key", "_distance"])
        rows = (query.where(condition(where)) if where else query).to_list()
        return _best_first([{"score": 1 - row.pop("_distance"), **row} for row in rows])


def _best_first(rows: list[Row]) -> list[Row]:
    """LanceDB's order of ties changes with upkeep."""
    return sorted(rows, key=lambda row: (-row["score"], row["id"]))
