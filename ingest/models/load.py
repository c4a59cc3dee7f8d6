"""Loaded models: which runtime runs them, and what callers ask of them."""

import functools
import threading
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from tokenizers import Tokenizer

from ingest.models.cache import ModelName
from ingest.models.download import download
from ingest.models.fetch import prepare
from ingest.models.onnx import TOKENIZER, ConvertedRunner
from ingest.models.torch import OriginalRunner, load_original
from ingest.models.vectors import Floats, unit
from ingest.runtime.devices import require_torch, torch_device
from ingest.runtime.processes import cores

MOST_QUERY_THREADS = 4


class Model:
    def __init__(self, name: ModelName, bulk: bool) -> None:
        folder, self.card = prepare(name)
        device = torch_device() if bulk else None
        self._runner: ConvertedRunner | OriginalRunner
        if self.card.converted and device is None:
            # Bulk work runs one text on each core. A query leaves half of them to the keyword search beside it.
            threads = 1 if bulk else min(max(cores() // 2, 1), MOST_QUERY_THREADS)
            self._runner = ConvertedRunner(folder, self.card.max_tokens, threads)
        else:
            require_torch(f"The model {name.name} could not be converted")
            source = download(replace(name, revision=self.card.revision))[0]
            self._runner = OriginalRunner(load_original(source, name.kind, device or "cpu"))
        self._tokenizer_file = folder / TOKENIZER

    def embed_query(self, text: str) -> Floats:
        return self._embed([text], self.card.query_prompt)[0, :]

    def embed(self, texts: Sequence[str]) -> Floats:
        return self._embed(texts, self.card.document_prompt)

    def score(self, pairs: Sequence[tuple[str, str]]) -> Floats:
        """A cross-encoder's logits, a row for each pair."""
        return self._runner.score(pairs)

    def _embed(self, texts: Sequence[str], prompt: str) -> Floats:
        """A text past the model's limit is read in windows, weighted by length, so that the model sees every word."""
        windows = [self._windows(text, len(prompt)) for text in texts]
        flat = [window for parts in windows for window in parts]
        weights = np.array([[max(len(window), 1)] for window in flat], dtype=np.float32)
        vectors = unit(self._runner.embed([prompt + window for window in flat])) * weights
        return unit(np.add.reduceat(vectors, np.cumsum([0, *map(len, windows[:-1])])))

    def _windows(self, text: str, reserved: int) -> list[str]:
        room = max(self.card.max_tokens - 8 - reserved // 3, 16)
        if len(text.encode()) <= room or self._counter is None:
            return [text]
        offsets = self._counter.encode(text, add_special_tokens=False).offsets
        count = -(-len(offsets) // room)
        cuts = [0, *(offsets[len(offsets) * part // count][0] for part in range(1, count)), len(text)]
        return [text[cuts[part] : cuts[part + 1]] for part in range(len(cuts) - 1)]

    @functools.cached_property
    def _counter(self) -> Tokenizer | None:
        if not self._tokenizer_file.exists():
            return None
        tokenizer = Tokenizer.from_file(str(self._tokenizer_file))
        tokenizer.no_truncation()
        tokenizer.no_padding()
        return tokenizer


_loaded: dict[tuple[ModelName, bool], Model] = {}
_locks: dict[ModelName, threading.Lock] = {}


def load(name: ModelName, bulk: bool = True) -> Model:
    """Each model once a process, however many threads ask. `bulk` tunes for throughput, otherwise for latency."""
    with _locks.setdefault(name, threading.Lock()):
        if (name, bulk) not in _loaded:
            _loaded[name, bulk] = Model(name, bulk)
        return _loaded[name, bulk]
