"""Arithmetic on embeddings."""

from collections.abc import Mapping
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]


def unit(vectors: Floats) -> Floats:
    lengths = np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return np.asarray(vectors / lengths, dtype=np.float32)


def pack(vectors: Floats) -> bytes:
    """Unit vectors at one byte a number. Each row has its own scale, which `unpack` divides out again."""
    largest = np.maximum(np.abs(vectors).max(axis=-1, keepdims=True), 1e-12)
    return bytes(np.round(vectors / largest * 127).astype(np.int8).tobytes())


def unpack(data: bytes, rows: int) -> Floats:
    return unit(np.frombuffer(data, dtype=np.int8).reshape(rows, -1).astype(np.float32))


def unpack_all(packed: Mapping[str, bytes], rows: Mapping[str, int]) -> dict[str, Floats]:
    """Of the names in `rows`, in one step."""
    if not rows:
        return {}
    whole = unpack(b"".join(packed[name] for name in rows), sum(rows.values()))
    return {name: whole[end - rows[name] : end] for name, end in zip(rows, accumulate(rows.values()), strict=True)}
