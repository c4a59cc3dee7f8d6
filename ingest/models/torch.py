"""A model run by sentence-transformers itself: on a GPU, where conversion failed, and as the converter's reference."""

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ingest.models.vectors import Floats


def load_original(folder: Path, kind: str, device: str | None = None, **model_options: str) -> Any:
    import torch
    from sentence_transformers import CrossEncoder, SentenceTransformer

    # Models that are stored in bfloat16 load that way, which on a CPU is five times slower.
    options = {"dtype": torch.float32, **model_options}
    loader = SentenceTransformer if kind == "embedder" else CrossEncoder
    return loader(str(folder), device=device, model_kwargs=options, local_files_only=True).eval()


class OriginalRunner:
    def __init__(self, model: Any) -> None:
        self._model = model
        self._lock = threading.Lock()  # its tokenizer is not thread-safe, and torch uses every core already

    def embed(self, texts: Sequence[str]) -> Floats:
        with self._lock:
            return np.asarray(self._model.encode(list(texts), prompt="", show_progress_bar=False), dtype=np.float32)

    def score(self, pairs: Sequence[tuple[str, str]]) -> Floats:
        with self._lock:
            logits = self._model.predict(list(pairs), activation_fn=lambda raw: raw, show_progress_bar=False)
        return np.asarray(logits, dtype=np.float32).reshape(len(pairs), -1)
