"""How alike the pieces of passages are: by the rarer words that their sentences share, and by meaning."""

import math
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from ingest.models.vectors import Floats, unit
from ingest.relate.audit.pieces import Passage
from ingest.store.snapshot import Snapshot
from ingest.text.keywords import keywords
from ingest.text.wording import words_alone

SAMPLE = 1500  # chunks that say how rare a word is
HEADING_WEIGHT = 0.7  # a heading's words are often the subject that its sentences leave out
FULL_LINE = 6  # words; a shorter line matches too easily
USUAL_COSINE = 0.4  # of the pieces of two related passages


class Vocabulary:
    def __init__(self, snapshot: Snapshot) -> None:
        sample = sorted(snapshot.column("chunks", "id"), key=lambda entry_id: entry_id[::-1])[:SAMPLE]  # by hash
        indexed = snapshot.column("chunks", "keywords", {"id": sample})
        self._size, self._held = len(sample), Counter(word for words in indexed for word in set(words.split()))

    def rarity(self, word: str) -> float:
        return math.log((self._size + 2) / (self._held[word] + 0.5))


def vocabulary_of(snapshot: Snapshot) -> Vocabulary:
    return snapshot.derived("vocabulary", ["chunks"], lambda: Vocabulary(snapshot))


class Features:
    """Of one passage. They hold no text, since a whole container's are in memory at once."""

    def __init__(self, passage: Passage, vocabulary: Vocabulary, sentence_vectors: Floats | None) -> None:
        heading = dict.fromkeys(keywords(" ".join(passage.entry.headings[-1:])), HEADING_WEIGHT)
        numbers: list[int] = []
        words: list[int] = []
        weights: list[float] = []
        for number, line in enumerate(passage.lines):
            own = dict.fromkeys(keywords(line), 1.0)
            weighed = {word: weight * vocabulary.rarity(word) for word, weight in (heading | own).items()}
            scale = math.sqrt(min(len(own) / FULL_LINE, 1)) / (math.hypot(*weighed.values()) or 1)
            numbers += [number] * len(weighed)
            words += (zlib.crc32(word.encode()) for word in weighed)
            weights += (weight * scale for weight in weighed.values())
        # A sparse vector of words for each line.
        self.numbers, self.words = np.array(numbers, np.int32), np.array(words, np.uint32)
        self.weights = np.array(weights, np.float32)
        # Of each line.
        self.texts = np.array([hash(tuple(words_alone(line))) for line in passage.lines], np.int64)
        # Of each piece.
        self.starts = np.array([piece.lines[0] for piece in passage.pieces], np.int32)
        self.marks = np.array([piece.mark for piece in passage.pieces], np.int64)
        self.code = np.array(passage.code_shares(), np.float32)
        self.meanings = None
        if sentence_vectors is not None and passage.pieces:
            self.meanings = unit(np.stack([sentence_vectors[own].sum(axis=0) for own in passage.statements()]))


class Comparison:
    """Each result has a row for each piece of `own`, and a column for each piece of the others."""

    def __init__(self, own: Features, others: Sequence[Features], sources: np.ndarray) -> None:
        """`sources` numbers the others' sources, with 0 for the own one."""
        self._own, self._others = own, others
        counts = [len(other.texts) for other in others]
        self._offsets = np.cumsum([0, *counts])
        self._starts = self._joined(other.starts for other in others)
        # A line that the other's source also has cannot be disputed by it, whatever else that source says.
        texts, of_line = np.concatenate([other.texts for other in others]), np.repeat(sources, counts)
        lines, twins = np.nonzero(own.texts[:, None] == texts)
        stated = np.zeros((len(own.texts), sources.max() + 1), bool)
        stated[lines, of_line[twins]] = True
        at_home = np.isin(texts, own.texts) | (np.isin(texts, texts[of_line == 0]) & (of_line > 0))
        self._disputable = ~stated[:, of_line] & ~at_home

    def disputable(self) -> Floats:
        """1 where they could disagree at all, and else 0."""
        return self._highest(self._disputable)

    def words(self) -> Floats:
        """The cosine of their closest two lines."""
        own, words = self._own, np.concatenate([other.words for other in self._others])
        known, columns = np.unique(own.words, return_inverse=True)
        mine = np.zeros((len(own.texts), len(known)), np.float32)
        mine[own.numbers, columns] = own.weights
        shared = np.flatnonzero(np.isin(words, known))
        numbers = self._joined(other.numbers for other in self._others)[shared]
        weights = np.concatenate([other.weights for other in self._others])[shared]
        theirs = np.zeros((len(known), self._offsets[-1]), np.float32)
        theirs[np.searchsorted(known, words[shared]), numbers] = weights
        return self._highest(np.einsum("ok,kt->ot", mine, theirs) * self._disputable)

    def meaning(self) -> Floats:
        """How far their cosine is above the usual. It is 0 for code and records, and where there is no graph."""
        if (own := self._own.meanings) is None:
            return np.zeros((len(self._own.marks), len(self._starts)), np.float32)
        rows = [
            np.zeros((len(o.marks), own.shape[1]), own.dtype) if o.meanings is None else o.meanings
            for o in self._others
        ]
        cosines = np.einsum("od,td->ot", own, np.concatenate(rows))
        return np.where(cosines == 0, np.float32(0), cosines - np.float32(USUAL_COSINE))

    def code(self) -> Floats:
        """From 0, where both are prose, to 2."""
        shares: Floats = np.add.outer(self._own.code, np.concatenate([other.code for other in self._others]))
        return shares

    def _highest(self, by_line: np.ndarray) -> Floats:
        return np.maximum.reduceat(np.maximum.reduceat(by_line, self._starts, axis=1), self._own.starts, axis=0)

    def _joined(self, line_numbers: Iterable[np.ndarray]) -> np.ndarray:
        listed = list(line_numbers)
        joined: np.ndarray = np.concatenate(listed) + np.repeat(self._offsets[:-1], list(map(len, listed)))
        return joined
