"""BM25 over a small set in memory: one source's passages, or a few chunks' sentences."""

import math
from collections.abc import Sequence

from rank_bm25 import BM25Okapi


class _Bm25(BM25Okapi):  # type: ignore[misc]
    def _calc_idf(self, counts: dict[str, int]) -> None:
        """Okapi's own weight is zero or less for a word in half of the set, which in a small set is most words."""
        self.idf = {word: math.log(1 + (self.corpus_size - n + 0.5) / (n + 0.5)) for word, n in counts.items()}


def bm25(documents: Sequence[Sequence[str]], query: Sequence[str]) -> list[float]:
    if not any(documents):
        return [0.0] * len(documents)
    index = _Bm25(documents)
    return [float(score) for score in index.get_scores([word for word in query if word in index.idf])]
