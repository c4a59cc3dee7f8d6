"""For each piece of text, the pieces most likely to be about the same fact. The last stage stores them."""

import functools
from collections.abc import Collection, Iterator, Sequence

import numpy as np

from ingest.embed.stage import store_values
from ingest.models.vectors import Floats
from ingest.relate.audit.likeness import Comparison, Features, vocabulary_of
from ingest.relate.audit.pieces import GAP, Passage, section_of, size_of
from ingest.runtime.engine import InterruptedIngestError, batched
from ingest.runtime.versions import STAGES
from ingest.stages.run import Run
from ingest.store.indexes import INDEX_FROM
from ingest.store.rows import Entry, Row
from ingest.store.snapshot import Snapshot

TABLE = "rivals"
RIVALS = 24  # of a piece
PIECE = np.dtype(
    [("mark", "<i8"), ("size", "<i4"), ("section", "<i4"), ("rivals", "<i8", RIVALS), ("weights", "<f2", RIVALS)]
)

NEIGHBOURS, OWN_NEIGHBOURS = 96, 16  # entries of other sources, and of its own
REACH = 256  # nearest entries that those are taken from
SMALL_TABLES = 200  # a source with more rows is data: a row of it is shown only as the rival of other text
EXACT_FOR_EACH = 250  # vectors; a large batch is compared with them all more quickly than it is looked up in the index
AT_ONCE, MOST_FEATURES = 1024, 100_000  # entries
# The weight of a pair is the exponential of these, each times a likeness from 0 to 1.
TOPIC, WORDS, MEANING = 2.5, 6.0, 3.0
CODE = 1.5  # counts against a pair: commands share rare words without disagreeing
MOST_LIKE = 0.6  # of their words; past that, two lines are no likelier to disagree
OWN_SOURCE = 0.05  # a document seldom disagrees with itself
HEAVY, DAMPING = 8.0, 0.4  # a weight counts in full up to the first, and beyond it only to the power of the second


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
        self._among, self._vocabulary = among, vocabulary_of(snapshot)
        self._features: dict[str, Features] = {}  # by key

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
        if len(self._features) > MOST_FEATURES:
            self._features.clear()
        wanted = {row["key"]: row["id"] for found in near.values() for row in found if row["key"] not in self._features}
        new = {e.key: e for e in [*own, *snapshot.by_id(wanted.values()).values()] if e.key not in self._features}
        vectors = snapshot.sentence_vectors(new.values())
        self._features |= {key: Features(Passage(e), self._vocabulary, vectors.get(e.id)) for key, e in new.items()}
        return [(entry, self._pieces(entry, near.get(entry.id, [])).tobytes()) for entry in own]

    def _nearest(self, snapshot: Snapshot, targets: Floats) -> Iterator[list[Row]]:
        if self._among is None:
            yield from snapshot.nearest(targets, REACH, exact_up_to=max(INDEX_FROM, EXACT_FOR_EACH * len(targets)))
            return
        table, vectors = snapshot.vectors({"id": self._among})
        rows = table.to_pylist()
        for scores in targets @ vectors.T:
            yield [{**rows[at], "score": float(scores[at])} for at in np.argsort(-scores, kind="stable")[:REACH]]

    def _pieces(self, entry: Entry, near: list[Row]) -> np.ndarray:
        passage = Passage(entry)
        pieces = np.zeros(len(passage.pieces), PIECE)
        pieces["mark"], pieces["section"] = [piece.mark for piece in passage.pieces], size_of(section_of(entry))
        pieces["size"] = [size_of(passage.content([piece.mark])) + GAP for piece in passage.pieces]
        near = [row for row in near if len(self._features[row["key"]].marks)]
        if near and passage.pieces:
            marks, weights = (
                np.concatenate([self._features[row["key"]].marks for row in near]),
                self._weights(entry, near),
            )
            best = np.argsort(-weights, axis=1, kind="stable")[:, :RIVALS]
            pieces["rivals"][:, : best.shape[1]] = marks[best]
            pieces["weights"][:, : best.shape[1]] = np.take_along_axis(weights, best, axis=1)
        return pieces

    def _weights(self, entry: Entry, near: list[Row]) -> np.ndarray:
        others, numbers = [self._features[row["key"]] for row in near], {entry.source: 0}
        sources = np.array([numbers.setdefault(row["source"], len(numbers)) for row in near])
        compared = Comparison(self._features[entry.key], others, sources)
        cosines = np.array([row["score"] for row in near])
        topic = (cosines - cosines.min()) / max(1 - cosines.min(), 1e-6)  # models differ in where unrelated texts lie
        of_entries = np.exp(TOPIC * topic) * np.where(sources, 1, OWN_SOURCE)
        weights: np.ndarray = (
            np.repeat(of_entries, [len(other.marks) for other in others])
            * np.exp(WORDS * np.sqrt(np.minimum(compared.words(), MOST_LIKE)) + MEANING * compared.meaning())
            * np.exp(-CODE * compared.code())
            * compared.disputable()
        )
        # Or a much-discussed topic takes every round.
        weights /= np.sqrt(np.maximum(weights.sum(axis=1, keepdims=True), 1))
        return np.where(weights > HEAVY, HEAVY * (weights / HEAVY) ** DAMPING, weights)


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
