"""For each piece of text, the pieces most likely to be about the same fact. The last stage stores them."""

import functools
from collections.abc import Collection, Iterator, Sequence

import numpy as np

from ingest.embed.stage import store_values
from ingest.models.vectors import Floats
from ingest.relate.audit.likeness import Vocabulary, Worded, likeness
from ingest.relate.audit.pieces import section_of, size_of
from ingest.runtime.engine import InterruptedIngestError, batched
from ingest.runtime.versions import STAGES
from ingest.stages.run import Run
from ingest.store.rows import Entry, Row
from ingest.store.snapshot import Snapshot

TABLE = "rivals"
RIVALS = 24  # of a piece
PIECE = np.dtype(
    [("mark", "<i8"), ("size", "<i4"), ("section", "<i4"), ("rivals", "<i8", RIVALS), ("weights", "<f2", RIVALS)]
)

NEIGHBOURS, OWN_NEIGHBOURS = 128, 16  # entries of other sources, and of its own
REACH = 256  # nearest entries that those are taken from
SMALL_TABLES = 200  # a source with more rows is data: a row of it is shown only as the rival of other text
EXACT_UP_TO = 50_000  # vectors; comparing a batch with all of them is quicker than asking the index for each
AT_ONCE, KEPT_PASSAGES = 1024, 20_000  # entries
# The weight of a pair is the exponential of these, each times a likeness from 0 to 1.
TOPIC, WORDS, MEANING = 3.5, 6.0, 3.0
MOST_LIKE = 0.6  # of their words; past that, two lines are no likelier to disagree
OWN_SOURCE = 0.1  # a document seldom disagrees with itself
EVENING = 0.5
CAP, SOFT, LENGTH = 8.0, 1.0, 0.0


def store_rivals(run: Run) -> None:
    """An entry keeps its rivals while its text is unchanged, so an edit elsewhere reopens none of its pairs."""
    manifest = run.store.manifest()
    if manifest.rows(TABLE) >= manifest.rows("vectors") or manifest.pending().keys() & {"files", "vectors"}:
        return
    if manifest.versions.get(TABLE) != STAGES[TABLE]:
        return
    ids, pairing = run.store.read(lambda snapshot: (unpaired(snapshot), Pairing(snapshot)))
    for done, some in enumerate(batched(ids, AT_ONCE)):
        run.progress("Preparing the audit", done * AT_ONCE, len(ids))
        store_values(run, TABLE, "pieces", run.store.read(functools.partial(pairing.paired, some)), None)
        if run.interrupted():
            raise InterruptedIngestError


def unpaired(snapshot: Snapshot) -> list[str]:
    if snapshot.manifest.rows(TABLE) >= snapshot.manifest.rows("vectors"):
        return []
    return sorted(set(snapshot.column("vectors", "id")).difference(snapshot.column(TABLE, "id")))


class Pairing:
    def __init__(self, snapshot: Snapshot, among: Collection[str] | None = None) -> None:
        """`among` keeps the rivals to these entries."""
        self._among, self._vocabulary = among, Vocabulary(snapshot)
        self._passages: dict[str, Worded] = {}  # by key
        self._meanings = {}

    def paired(self, ids: Sequence[str], snapshot: Snapshot) -> list[tuple[Entry, bytes]]:
        """Each entry with its pieces, packed."""
        rows, targets = snapshot.vectors({"id": ids})
        entries = snapshot.by_id(ids)
        own = [entries[entry_id] for entry_id in rows["id"].to_pylist()]
        asking = [
            at for at, e in enumerate(own) if e.table is None or snapshot.sources[e.source].records <= SMALL_TABLES
        ]
        near = {
            own[at].id: list(_neighbours(own[at], found))
            for at, found in zip(asking, self._nearest(snapshot, targets[asking]), strict=True)
        }
        if len(self._passages) > KEPT_PASSAGES:
            self._passages.clear()
        wanted = {row["key"]: row["id"] for found in near.values() for row in found if row["key"] not in self._passages}
        new = [*own, *snapshot.by_id(wanted.values()).values()]
        vectors = snapshot.sentence_vectors(new)
        for entry in new:
            if entry.key not in self._passages:
                p = self._passages[entry.key] = Worded(entry, self._vocabulary)
                st = {s: n for n, s in enumerate(entry.statements)}
                m = np.zeros((len(p.pieces), 384), "f")
                for k, piece in enumerate(p.pieces):
                    for l in piece.lines:
                        if p._spans[l] in st and entry.id in vectors:
                            m[k] += vectors[entry.id][st[p._spans[l]]]
                self._meanings[entry.key] = m / np.maximum(np.linalg.norm(m, axis=1, keepdims=True), 1e-9)
        return [(entry, self._pieces(entry, near.get(entry.id, [])).tobytes()) for entry in own]

    def _nearest(self, snapshot: Snapshot, targets: Floats) -> Iterator[list[Row]]:
        if self._among is None:
            yield from snapshot.nearest(targets, REACH, exact_up_to=EXACT_UP_TO)
            return
        table, vectors = snapshot.vectors({"id": self._among})
        rows = table.to_pylist()
        for scores in targets @ vectors.T:
            yield [{**rows[at], "score": float(scores[at])} for at in np.argsort(-scores, kind="stable")[:REACH]]

    def _pieces(self, entry: Entry, near: list[Row]) -> np.ndarray:
        passage = self._passages[entry.key]
        pieces = np.zeros(len(passage.pieces), PIECE)
        pieces["mark"], pieces["section"] = passage.marks, size_of(section_of(entry))
        pieces["size"] = [size_of(passage.content([piece.mark])) for piece in passage.pieces]
        near = [row for row in near if self._passages[row["key"]].pieces]
        if not (near and passage.pieces):
            return pieces
        others = [self._passages[row["key"]] for row in near]
        counts, marks = [len(other.pieces) for other in others], np.concatenate([other.marks for other in others])
        cosines = np.array([row["score"] for row in near])
        topic = (cosines - cosines.min()) / max(1 - cosines.min(), 1e-6)  # models differ in where unrelated texts lie
        prior = np.exp(TOPIC * topic) * [OWN_SOURCE if row["source"] == entry.source else 1 for row in near]
        weights = np.repeat(prior, counts) * np.exp(WORDS * np.sqrt(np.minimum(likeness(passage, others), MOST_LIKE)))
        if MEANING:
            weights *= np.exp(
                MEANING * (self._meanings[entry.key] @ np.concatenate([self._meanings[r["key"]] for r in near]).T - 0.4)
            )
        weights[passage.marks[:, None] == marks] = 0
        weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1) ** EVENING
        weights = CAP * (weights / CAP) ** np.where(weights > CAP, SOFT, 1)
        lengths = (
            np.concatenate([[sum(len(o.lines[n]) for n in p.lines) for p in o.pieces] for o in [passage, *others]])
            / 200
        )
        weights *= (lengths[: len(pieces), None] * lengths[len(pieces) :]) ** LENGTH
        best = np.argsort(-weights, axis=1, kind="stable")[:, :RIVALS]
        pieces["rivals"][:, : best.shape[1]] = marks[best]
        pieces["weights"][:, : best.shape[1]] = np.take_along_axis(weights, best, axis=1)
        return pieces


def _neighbours(entry: Entry, nearest: list[Row]) -> Iterator[Row]:
    """One of each set of copies. A table's rows are not each other's rivals."""
    room = {False: NEIGHBOURS, True: OWN_NEIGHBOURS if entry.table is None else 0}
    seen = {entry.key}
    for row in nearest:
        own = row["source"] == entry.source
        if room[own] and row["key"] not in seen:
            room[own] -= 1
            seen.add(row["key"])
            yield row
