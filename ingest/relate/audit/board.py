"""Every piece that an audit may show, and the weighted pairs among them, as arrays."""

import functools
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ingest.relate.audit.pieces import size_of
from ingest.relate.audit.rivals import AT_ONCE, PIECE, RIVALS, SMALL_TABLES, TABLE, Pairing, unpaired
from ingest.relate.documents import documents_of
from ingest.relate.graph import graph_of
from ingest.runtime.engine import batched
from ingest.runtime.ids import digest, number_of
from ingest.runtime.versions import STAGES
from ingest.store.changes import CHANGES, last_change
from ingest.store.schema import SCHEMAS
from ingest.store.snapshot import Snapshot

FRAME, DATE = 78, 26  # characters of an entry in a reply, besides its id, source, section and content; and of a date
PAIRED_AFRESH = 400  # entries; in a scope this small, most of the stored rivals would lie outside it


@dataclass(frozen=True)
class Board:
    """Pieces are numbered in the order of their entries.

    Text that several entries hold is one piece, shown in the first. Each of its places is a further piece, with a mark
    of its own and no pairs, which is shown only when a finding leads to it.
    """

    ids: list[str]  # of the entries
    sources: list[str]
    frames: np.ndarray  # what showing anything of an entry costs
    marks: np.ndarray  # of the pieces
    originals: np.ndarray  # of a copy, the mark of its text; else its own
    entries: np.ndarray
    sizes: np.ndarray
    owed: np.ndarray  # it is shown once even if it has no rival
    pairs: np.ndarray  # a row of owners, and a row of their rivals
    weights: np.ndarray

    @functools.cached_property
    def _by_mark(self) -> np.ndarray:
        return np.argsort(self.marks)

    @functools.cached_property
    def _firsts(self) -> np.ndarray:
        return np.searchsorted(self.entries, np.arange(len(self.ids) + 1))

    def numbers(self, marks: np.ndarray) -> np.ndarray:
        """-1 for a mark that is not here."""
        if not len(self.marks):
            return np.full(len(marks), -1)
        numbers = self._by_mark[np.searchsorted(self.marks, marks, sorter=self._by_mark) % len(self.marks)]
        return np.where(self.marks[numbers] == marks, numbers, -1)

    def present(self, marks: np.ndarray) -> np.ndarray:
        """The numbers of those that are here."""
        numbers = self.numbers(marks)
        return numbers[numbers >= 0]

    def size_of(self, pieces: np.ndarray) -> int:
        return int(self.sizes[pieces].sum() + self.frames[np.unique(self.entries[pieces])].sum())

    def of_entry(self, piece: int) -> np.ndarray:
        """All the pieces of this one's entry."""
        entry = self.entries[piece]
        return np.arange(self._firsts[entry], self._firsts[entry + 1])


def board_of(snapshot: Snapshot, scope: Mapping[str, float] | None = None) -> Board:
    """`scope` gives the entries to keep to, each with its relevance."""
    sources, entries = _outdated(snapshot)
    version = (*map(snapshot.manifest.state_of, ("sources", "vectors", TABLE, CHANGES)), sources, entries)
    if scope is None:
        return snapshot.kept("board", version, lambda: _board(snapshot, _rows(snapshot), sources, entries, {}))

    def scoped() -> Board:
        rows = _paired(snapshot, sorted(scope), scope) if len(scope) <= PAIRED_AFRESH else _rows(snapshot)
        rows = rows.filter(pc.is_in(rows["id"], pa.array(list(scope), pa.string())))
        return _board(snapshot, rows, sources, entries, scope)

    return snapshot.kept("scoped board", (version, digest(repr(sorted(scope.items())))), scoped)


def _outdated(snapshot: Snapshot) -> tuple[frozenset[str], frozenset[str]]:
    """The sources and entries that can dispute nothing, and so are not worth reading."""
    replaced = [edge for edge in graph_of(snapshot).edges if edge.type == "supersedes"]
    sources = documents_of(snapshot).retired | {edge.to_source for edge in replaced if edge.scope == "document"}
    return sources, frozenset(entry_id for edge in replaced for entry_id in edge.to_ids)


def _rows(snapshot: Snapshot) -> pa.Table:
    """What no ingest has stored yet is worked out now."""
    if snapshot.manifest.versions.get(TABLE) != STAGES[TABLE] or not snapshot.manifest.rows(TABLE):
        return _paired(snapshot, sorted(snapshot.column("vectors", "id")))
    return pa.concat_tables([snapshot.arrow(TABLE).cast(SCHEMAS[TABLE]), _paired(snapshot, unpaired(snapshot))])


def _paired(snapshot: Snapshot, ids: list[str], among: Collection[str] | None = None) -> pa.Table:
    pairing = Pairing(snapshot, among) if ids else None
    done = (pair for some in batched(ids, AT_ONCE) if pairing for pair in pairing.paired(some, snapshot))
    rows = [{"id": entry.id, "source": entry.source, "key": entry.key, "pieces": pieces} for entry, pieces in done]
    return pa.Table.from_pylist(rows, SCHEMAS[TABLE])


def _board(
    snapshot: Snapshot, rows: pa.Table, sources: Collection[str], entries: Collection[str], scope: Mapping[str, float]
) -> Board:
    for column, outdated in (("source", sources), ("id", entries)):
        if outdated:
            rows = rows.filter(pc.invert(pc.is_in(rows[column], pa.array(list(outdated)))))
    rows = rows.sort_by([("source", "ascending"), ("id", "ascending")])
    ids, names, packed = (rows[column].to_pylist() for column in ("id", "source", "pieces"))
    pieces = np.frombuffer(b"".join(packed), PIECE)
    holders = np.repeat(np.arange(len(ids)), [len(one) // PIECE.itemsize for one in packed])
    name_sizes = {
        name: size_of(name) + DATE * bool(last_change(snapshot, snapshot.sources[name]).day) for name in set(names)
    }
    frames = np.array([FRAME + len(i) + name_sizes[name] for i, name in zip(ids, names, strict=True)], np.int32)
    frames[holders] += pieces["section"]
    rows_of_pieces, is_copy = _with_copies(pieces["mark"])
    pieces, holders = pieces[rows_of_pieces], holders[rows_of_pieces]
    originals = pieces["mark"].copy()
    marks = originals ^ (np.array([number_of(name) for name in names], np.int64)[holders] * is_copy)
    pieces["weights"][is_copy] = 0
    rivals = pc.index_in(pa.array(pieces["rivals"].ravel()), pa.array(marks)).fill_null(-1).to_numpy()
    weights = pieces["weights"].ravel().astype(np.float32)
    paired = np.flatnonzero((rivals >= 0) & (weights > 0))
    pairs, weights = np.stack([paired // RIVALS, rivals[paired]]).astype(np.int32), weights[paired]
    if scope:
        weights *= np.array([scope[entry_id] for entry_id in ids], np.float32)[holders][pairs].prod(axis=0)
    data = [name for name in name_sizes if snapshot.sources[name].records > SMALL_TABLES]
    rows_of_data = set(snapshot.column("records", "id", {"source": data}))
    owed = np.array([entry_id not in rows_of_data for entry_id in ids], bool)[holders] & ~is_copy
    return Board(ids, names, frames, marks, originals, holders, pieces["size"].copy(), owed, pairs, weights)


def _with_copies(marks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first place of each mark and every place of a repeated one, in order; and which of them are the latter."""
    _, first, which, counts = np.unique(marks, return_index=True, return_inverse=True, return_counts=True)
    places = np.concatenate([first, np.flatnonzero(counts[which] > 1)])
    order = np.argsort(places, kind="stable")
    return places[order], order >= len(first)
