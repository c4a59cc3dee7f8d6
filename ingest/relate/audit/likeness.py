"""How far the sentences of two passages share their rarer words."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from ingest.models.vectors import Floats
from ingest.relate.audit.pieces import Passage
from ingest.store.rows import Entry
from ingest.store.snapshot import Snapshot
from ingest.text.keywords import keywords

SAMPLE = 1500  # chunks that say how rare a word is
HEADING_WEIGHT = 0.7  # a heading's words are often the subject that its sentences leave out
FULL_LINE = 6  # words; a shorter line matches too easily


class Vocabulary:
    def __init__(self, snapshot: Snapshot) -> None:
        sample = sorted(snapshot.column("chunks", "id"), key=lambda entry_id: entry_id[::-1])[
            :SAMPLE
        ]  # by their hashes
        self._size = len(sample)
        self._held = Counter(
            w for words in snapshot.column("chunks", "keywords", {"id": sample}) for w in set(words.split())
        )

    def rarity(self, word: str) -> float:
        return math.log((self._size + 2) / (self._held[word] + 0.5))


class Worded(Passage):
    """With a vector of words for each line, as three flat arrays."""

    def __init__(self, entry: Entry, vocabulary: Vocabulary) -> None:
        super().__init__(entry)
        heading = dict.fromkeys(keywords(" ".join(entry.headings[-1:])), HEADING_WEIGHT)
        numbers: list[int] = []
        words: list[int] = []
        weights: list[float] = []
        for number, line in enumerate(self.lines):
            own = dict.fromkeys(keywords(line), 1.0)
            weighed = {word: weight * vocabulary.rarity(word) for word, weight in (heading | own).items()}
            scale = math.sqrt(min(len(own) / FULL_LINE, 1)) / (math.hypot(*weighed.values()) or 1)
            numbers += [number] * len(weighed)
            words += map(hash, weighed)
            weights += (weight * scale for weight in weighed.values())
        self.numbers, self.words = np.array(numbers, np.int32), np.array(words, np.int64)
        self.weights = np.array(weights, np.float32)
        self.texts = np.array([hash(line) for line in self.lines], np.int64)
        self.starts = np.array([piece.lines[0] for piece in self.pieces], np.int32)
        self.marks = np.array([piece.mark for piece in self.pieces], np.int64)


def likeness(own: Worded, others: Sequence[Worded]) -> Floats:
    """For each piece of `own` and each of the others', the cosine of their closest two lines that are not the same."""
    offsets = np.cumsum([0, *(len(other.lines) for other in others)])
    words = np.concatenate([other.words for other in others])
    known, columns = np.unique(own.words, return_inverse=True)
    mine = np.zeros((len(own.lines), len(known)), np.float32)
    mine[own.numbers, columns] = own.weights
    shared = np.flatnonzero(np.isin(words, known))
    numbers = _joined((other.numbers for other in others), offsets)[shared]
    theirs = np.zeros((len(known), offsets[-1]), np.float32)
    theirs[np.searchsorted(known, words[shared]), numbers] = np.concatenate([o.weights for o in others])[shared]
    cosines = np.einsum("ok,kt->ot", mine, theirs)
    cosines[own.texts[:, None] == np.concatenate([other.texts for other in others])] = 0
    by_piece = np.maximum.reduceat(cosines, _joined((other.starts for other in others), offsets), axis=1)
    return np.maximum.reduceat(by_piece, own.starts, axis=0)


def _joined(arrays: Iterable[np.ndarray], offsets: np.ndarray) -> np.ndarray:
    listed = list(arrays)
    joined: np.ndarray = np.concatenate(listed) + np.repeat(offsets[:-1], list(map(len, listed)))
    return joined
