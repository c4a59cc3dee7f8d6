"""A few texts on which every new model is tried, and what its card learns from them."""

from collections.abc import Mapping

import numpy as np

from ingest.models.onnx import ConvertedRunner
from ingest.models.torch import OriginalRunner
from ingest.models.vectors import Floats, unit

# Unrelated to each other. The long one passes the window of local attention, which a graph can get wrong.
PROBES = [
    "How long should bread dough rest before baking?",
    "The server returns status 503 when its queue is full.",
    "Glaciers carved these valleys some twelve thousand years ago.",
    "Tenants must give two months of notice in writing.",
    "violin",
    " ".join(f"In round {n} the visiting side scored {n * 7 % 5} goals and the crowd sang." for n in range(12)),
]


def probed(runner: OriginalRunner | ConvertedRunner, kind: str) -> Floats:
    if kind == "embedder":
        return unit(runner.embed(PROBES))
    return unit(runner.score([(one, other) for one in PROBES for other in (one, PROBES[1])]))


def unrelated_cosine(vectors: Floats) -> float:
    return float((vectors @ vectors.T)[np.triu_indices(len(vectors), 1)].mean())


def labels_of(by_number: Mapping[str | int, str]) -> list[str]:
    return [by_number[number].lower() for number in sorted(by_number, key=int)]
