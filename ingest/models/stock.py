"""The models that run without torch, each pinned to the files that it was tested with."""

from typing import NamedTuple

ALIASES = {
    "default": "ibm-granite/granite-embedding-small-english-r2",
    "fast": "sentence-transformers/all-MiniLM-L6-v2",
    "multilingual": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
}
JUDGE, RERANKER = "cross-encoder/nli-deberta-v3-xsmall", "cross-encoder/ms-marco-MiniLM-L6-v2"
FILES = ("config.json", "tokenizer.json", "model.safetensors")
BUILT_WEIGHTS = "weights-2.bin"  # raise the number when a network changes, and cached models are built again


class Stock(NamedTuple):
    revision: str
    sha256: str  # of FILES, one after the other
    megabytes: int
    max_tokens: int
    unrelated: float = 0.0  # as on its card, measured on the original: in int8 the few probes are too noisy


STOCK = {
    ALIASES["default"]: Stock(
        "2ab6fa8ea2d674564defd37171ae19079b864b33",
        "b15792038c4c5647e954beb4d42d6cabf562363adc79b66bee804e5469bcd56d",
        megabytes=99,
        max_tokens=8192,
        unrelated=0.7048,
    ),
    ALIASES["fast"]: Stock(
        "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
        "ad404e0d5b244ee2e391705619f5989deee738e156a5a2528f51f079585a0559",
        megabytes=91,
        max_tokens=256,
        unrelated=0.029,
    ),
    ALIASES["multilingual"]: Stock(
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
        "b5db46d2bdeadc4a661c769ab90fe1576d96e65f43f1e250eadacd27118c2f08",
        megabytes=480,
        max_tokens=128,
        unrelated=0.0325,
    ),
    JUDGE: Stock(
        "a150876415327c80daeff35ca6f68f5ed8cf5c24",
        "6a38f408583e4f9790cf43fd76bd814e2b1d42d7ed45515b08e6520e336ed0a0",
        megabytes=292,
        max_tokens=512,
    ),
    RERANKER: Stock(
        "233902d25c440f23af6f7d6e94d2946bac0bee0a",
        "c49fb8776cba108a902fd77d8598e703f9bb32a0556ed442bfe4f1b7f97bbc88",
        megabytes=92,
        max_tokens=512,
    ),
}
