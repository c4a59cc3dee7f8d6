"""The folder of converted models: finding one, and checking it."""

import functools
import json
import os
import re
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from ingest.models.stock import ALIASES, BUILT_WEIGHTS, JUDGE, RERANKER, STOCK
from ingest.runtime import system
from ingest.runtime.ids import digest

CARD = "card.json"


@dataclass(frozen=True)
class ModelName:
    name: str  # on the hub, or an absolute folder
    revision: str = ""  # empty: whichever is cached, else the pinned one or the hub's newest
    kind: Literal["embedder", "cross-encoder"] = "embedder"


@dataclass(frozen=True)
class Card:
    """What is needed to run a converted model without sentence-transformers."""

    revision: str
    max_tokens: int
    converted: bool  # False: conversion or its check failed, so sentence-transformers runs it
    width: int  # of a vector, or of a pair's scores
    query_prompt: str = ""
    document_prompt: str = ""
    labels: list[str] = field(default_factory=list)
    unrelated: float = 0.0  # the cosine that this model gives to texts with nothing in common
    checksums: dict[str, int] = field(default_factory=dict)
    failure: str = ""  # why it is not converted
    hopeless: bool = False  # it failed twice in the same way, and not for want of space


SENTENCE_MODEL = ModelName(ALIASES["fast"])
JUDGE_MODEL = ModelName(JUDGE, kind="cross-encoder")
RERANK_MODEL = ModelName(RERANKER, kind="cross-encoder")


def embedder_named(text: str) -> ModelName:
    folder = Path(text).expanduser()
    if text not in ALIASES and folder.is_dir():
        return ModelName(str(folder.resolve()))
    return ModelName(ALIASES.get(text, text))


def model_cache() -> Path:
    return Path(os.environ.get("WIRE_MODEL_CACHE") or system.model_folder())


def home_of(model: ModelName) -> Path:
    readable = re.sub(r"[^\w.-]+", "-", Path(model.name).name)[:60]
    return model_cache() / f"{readable}-{digest(model.name, length=6)}"


def checksum(path: Path) -> int:
    status = path.stat()
    return _checksum(path, status.st_size, status.st_ctime_ns)


@functools.lru_cache(maxsize=64)
def _checksum(path: Path, size: int, changed: int) -> int:
    value = 0
    with path.open("rb") as file:
        while piece := file.read(1 << 20):
            value = zlib.crc32(piece, value)
    return value


def cached(model: ModelName) -> tuple[Path, Card] | None:
    """The converted model, if it is there and whole."""
    for folder in sorted(home_of(model).glob(model.revision or "[0-9a-z]*")):
        try:
            card = Card(**json.loads((folder / CARD).read_text(encoding="utf-8")))
            if all(checksum(folder / name) == value for name, value in card.checksums.items()):
                return folder, card
        except (OSError, ValueError, TypeError):
            continue
    return None


def downloaded(model: ModelName) -> bool:
    """Whether the model was ever fetched, so that it should be ready without a long wait."""
    return any(home_of(model).glob("[0-9a-z]*")) or Path(model.name).is_absolute()


def is_best(model: ModelName, card: Card) -> bool:
    """Whether building it again would gain nothing. A stock model that torch exported is slower and larger."""
    return card.converted and (model.name not in STOCK or BUILT_WEIGHTS in card.checksums)


def folder_revision(folder: Path) -> str:
    files = sorted(p for p in folder.rglob("*") if p.suffix in (".safetensors", ".bin", ".json") and p.is_file())
    return digest(*(str(checksum(file)) for file in files), length=16)
