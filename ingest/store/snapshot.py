"""A container as one commit left it."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from operator import attrgetter
from typing import Any, Protocol, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ingest.models.vectors import Floats, unpack_all
from ingest.runtime.ids import prefix_of
from ingest.store.activity import Activity, activity_of
from ingest.store.failures import explained
from ingest.store.files import Files
from ingest.store.indexes import INDEX_FROM, PARTITION_SIZE
from ingest.store.journal import Items, applied, held_in_tables, read_segment
from ingest.store.lance import Where, condition, impossible, match
from ingest.store.manifest import Manifest
from ingest.store.mirror import IN_MEMORY, read_mirror
from ingest.store.rows import Edge, Entry, Problem, Row, Source
from ingest.store.schema import ENTRY_COLUMNS, KEYWORD_TABLES
from ingest.store.small import KeywordIndex, holding

T = TypeVar("T")

PROBED_VECTORS = 12_288  # about this many are compared in a search of the index, whatever its size


class Tables(Protocol):
    files: Files

    @property
    def database(self) -> Any: ...
    def remember(self, name: str, version: object, build: Callable[[], T]) -> T: ...
    def last(self, name: str) -> Any: ...


class Snapshot:
    def __init__(self, store: Tables, manifest: Manifest) -> None:
        self.manifest = manifest
        self._store = store
        self._own: dict[tuple[str, object], Any] = {}

    def derived(self, name: str, tables: Sequence[str], build: Callable[[], T]) -> T:
        """A value worked out from these tables, kept until one of them changes."""
        return self.kept(name, tuple(map(self.manifest.state_of, tables)), build)

    def kept(self, name: str, version: object, build: Callable[[], T]) -> T:
        """The store remembers only one version, and readers of two commits at once must not take it from each other."""
        if (name, version) not in self._own:
            self._own[name, version] = self._store.remember(name, version, build)
        value: T = self._own[name, version]
        return value

    @contextmanager
    def _table(self, name: str) -> Iterator[Any]:
        state = self.manifest.tables[name]
        with explained(self._store.files.uri, name):
            yield self.derived(
                f"table {name}", [name], lambda: self._store.database.open_table(state.folder, version=state.version)
            )

    def arrow(self, table: str, columns: Sequence[str] | None = None, where: Where | None = None) -> pa.Table:
        if not self.manifest.rows(table) or impossible(where or {}):
            return pa.table({column: [] for column in columns or ()})
        whole = self.derived(
            f"mirror of {table}", [table], lambda: read_mirror(self._store.files, self.manifest, table)
        )
        if whole is not None:
            chosen = whole.select(list(columns)) if columns else whole
            return chosen.filter(holding(whole, where)) if where else chosen
        with self._table(table) as opened:
            query = opened.search().limit(None)
            query = query.select(list(columns)) if columns else query
            return (query.where(condition(where)) if where else query).to_arrow()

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
        with self._table(table) as opened:
            return opened.search().limit(None).to_batches()

    def activity(self) -> Activity | None:
        """As of now, not of this commit."""
        return activity_of(self._store.files)

    def journal(self, kind: str) -> Items:
        """Not to be changed. Only the segments that are new since the last call are read."""
        if self.manifest.format_version == 1:
            return self.derived(f"stored {kind}", ["sources", kind], lambda: held_in_tables(kind, self.rows))
        names = self.manifest.journal.get(kind, [])

        def read() -> tuple[list[str], Items]:
            known, items = self._store.last(f"journal {kind}") or ([], {})
            if names[: len(known)] != known:
                known, items = [], {}
            return names, applied(items, (read_segment(self._store.files, name) for name in names[len(known) :]))

        return self.derived(f"journal {kind}", [kind], read)[1]

    @property
    def sources(self) -> dict[str, Source]:
        """In the order of their names."""

        def by_name() -> dict[str, Source]:
            sources = self._objects("sources", Source, ["name", "revision", "stamp", "path"])
            return {source.name: source for source in sorted(sources, key=attrgetter("name"))}

        return self.derived("sources", ["sources"], by_name)

    def _objects(self, table: str, make: Callable[..., T], telling: Sequence[str]) -> list[T]:
        """An object for each row. Rows whose `telling` columns are as in the last version seen keep theirs."""

        def build() -> dict[str, T]:
            if not self.manifest.rows(table):
                return {}
            rows, old = self.arrow(table), self._store.last(f"objects of {table}") or {}
            marks = pc.binary_join_element_wise(*(_as_text(rows[name]) for name in telling), "\0").to_numpy()
            fresh = [at for at, mark in enumerate(marks) if mark not in old]
            new = dict(zip(marks[fresh], rows.take(pa.array(fresh, pa.int64())).to_pylist(), strict=True))
            return {mark: make(**new[mark]) if mark in new else old[mark] for mark in marks}

        return list(self.derived(f"objects of {table}", [table], build).values())

    def source_of(self, entry_id: str) -> Source | None:
        """Also of an entry that is gone."""
        by_prefix = self.derived(
            "prefixes", ["sources"], lambda: {prefix_of(source.first_id): source for source in self.sources.values()}
        )
        return by_prefix.get(prefix_of(entry_id))

    @property
    def problems(self) -> list[Problem]:
        def read() -> list[Problem]:
            return sorted((Problem(**row) for row in self.rows("problems")), key=lambda problem: problem.source)

        return self.derived("problems", ["problems"], read)

    def edges(self, where: Where | None = None) -> list[Edge]:
        if where:
            return [Edge(**row) for row in self.rows("edges", where=where)]
        return self._objects(
            "edges", Edge, ["id", "owner", "finder", "scope", "confidence", "from_id", "to_id", "to_ids"]
        )

    def entries(self, where: Where, tables: Sequence[str] = KEYWORD_TABLES) -> list[Entry]:
        found = [Entry.from_row(row) for table in tables for row in self.rows(table, ENTRY_COLUMNS[table], where)]
        return sorted(found, key=lambda entry: (entry.source, entry.index))

    def by_id(self, ids: Collection[str]) -> dict[str, Entry]:
        found: dict[str, Entry] = {}
        for table in KEYWORD_TABLES:
            rows = self._with_ids(table, ENTRY_COLUMNS[table], set(ids) - found.keys())
            found |= {row["id"]: Entry.from_row(row) for row in rows}
        return found

    def with_keywords(self, ids: Collection[str]) -> list[tuple[Entry, str]]:
        """Each entry with the words that it is indexed by, in their order."""
        found: list[tuple[Entry, str]] = []
        for table in KEYWORD_TABLES:
            left = set(ids).difference(entry.id for entry, _ in found)
            for row in self._with_ids(table, [*ENTRY_COLUMNS[table], "keywords"], left):
                words = row.pop("keywords")
                found.append((Entry.from_row(row), words))
        return found

    def packed_sentences(self, ids: Collection[str]) -> dict[str, bytes]:
        return {row["id"]: row["vectors"] for row in self._with_ids("sentences", ["id", "vectors"], ids)}

    def sentence_vectors(self, entries: Collection[Entry]) -> dict[str, Floats]:
        """A row for each of an entry's statements, where the relating stage has reached it."""
        counts = {entry.id: count for entry in entries if (count := len(entry.statements))}
        packed = self.packed_sentences(counts.keys())
        return unpack_all(packed, {entry_id: counts[entry_id] for entry_id in packed})

    def matching(
        self, table: str, words: Sequence[str], limit: int, where: Where | None = None, every: bool = False
    ) -> list[Row]:
        """The id, source, key and BM25 `score` of the entries that hold any of the words, or `every` one."""
        if not words or not self.manifest.rows(table) or impossible(where or {}):
            return []
        if self.manifest.rows(table) <= IN_MEMORY and not every:
            return self.keyword_index(table).matching(words, limit, where)
        with self._table(table) as opened:
            query = opened.search(match(words, every)).select(["id", "source", "key", "_score"]).limit(limit)
            found = (query.where(condition(where)) if where else query).to_arrow()
        return _best_first(found.rename_columns({"_score": "score"}).to_pylist())

    def keyword_index(self, table: str) -> KeywordIndex:
        return self.derived(f"words of {table}", [table], lambda: KeywordIndex(self.arrow(table, KeywordIndex.COLUMNS)))

    def vectors(self, where: Where | None = None) -> tuple[pa.Table, Floats]:
        table = self.arrow("vectors", ["id", "source", "key", "vector"], where)
        if not table.num_rows:
            return table, np.zeros((0, 0), dtype=np.float32)
        table = table.sort_by("id")  # ties then fall the same way, however the rows lie on disk
        flat = table["vector"].combine_chunks().flatten().to_numpy()
        return table.drop_columns("vector").combine_chunks(), flat.reshape(table.num_rows, -1)

    def nearest(
        self,
        targets: Floats,
        limit: int,
        sources: Collection[str] | None = None,
        exact_up_to: int = INDEX_FROM,
        ids: Collection[str] | None = None,
    ) -> Iterator[list[Row]]:
        """For each target, the id, source, key and cosine `score` of the nearest entries."""
        where = {name: values for name, values in (("source", sources), ("id", ids)) if values is not None}
        held = self.manifest.rows("vectors") if sources is None else sum(self.sources[s].embeddable for s in sources)
        if (held if ids is None else len(ids)) > exact_up_to:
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
        with self._table("vectors") as opened:
            query = opened.search(target).distance_type("cosine").limit(limit)
            query = query.minimum_nprobes(PROBED_VECTORS // PARTITION_SIZE).maximum_nprobes(0)
            query = query.refine_factor(1)  # the index's rounded vectors find the candidates; the real ones order them
            query = query.select(["id", "source", "key", "_distance"])
            rows = (query.where(condition(where)) if where else query).to_list()
        return _best_first([{"score": 1 - row.pop("_distance"), **row} for row in rows])


def _as_text(column: Any) -> Any:
    return pc.binary_join(column, " ") if pa.types.is_list(column.type) else column.cast(pa.string())


def _best_first(rows: list[Row]) -> list[Row]:
    """LanceDB's order of ties changes with upkeep."""
    return sorted(rows, key=lambda row: (-row["score"], row["id"]))
