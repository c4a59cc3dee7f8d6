"""BM25 over a small set in memory: a small table, one source's passages, or a few chunks' sentences."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from rank_bm25 import BM25Okapi


class _Okapi(BM25Okapi):  # type: ignore[misc]
    def _calc_idf(self, counts: dict[str, int]) -> None:
        """Okapi's own weight is zero or less for a word in half of the set, which in a small set is most words."""
        self.idf = {word: math.log(1 + (self.corpus_size - n + 0.5) / (n + 0.5)) for word, n in counts.items()}


class Bm25:
    def __init__(self, documents: Sequence[Sequence[str]], saturation: float = 1.5) -> None:
        self._count = len(documents)
        self._index = _Okapi(documents, k1=saturation) if any(documents) else None

    def scores(self, query: Sequence[str]) -> NDArray[np.float64]:
        if self._index is None:
            return np.zeros(self._count)
        return np.asarray(self._index.get_scores([word for word in query if word in self._index.idf]))


def bm25(documents: Sequence[Sequence[str]], query: Sequence[str]) -> list[float]:
    return list(Bm25(documents).scores(query).tolist())
