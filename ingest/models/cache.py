"""The folder of converted models: finding one, checking it, and having it built."""

import contextlib
import functools
import json
import os
import re
import shutil
import subprocess
import zlib
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

import platformdirs

from ingest.runtime.errors import ModelError
from ingest.runtime.ids import digest
from ingest.runtime.processes import spawn

ALIASES = {
    "default": "ibm-granite/granite-embedding-small-english-r2",
    "fast": "sentence-transformers/all-MiniLM-L6-v2",
    "multilingual": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
}
CARD = "card.json"


@dataclass(frozen=True)
class ModelName:
    name: str  # on the hub, or an absolute folder
    revision: str = ""  # empty: whichever is cached, else the hub's newest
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
JUDGE_MODEL = ModelName("cross-encoder/nli-deberta-v3-xsmall", kind="cross-encoder")
RERANK_MODEL = ModelName("cross-encoder/ms-marco-MiniLM-L6-v2", kind="cross-encoder")


def embedder_named(text: str) -> ModelName:
    folder = Path(text).expanduser()
    if text not in ALIASES and folder.is_dir():
        return ModelName(str(folder.resolve()))
    return ModelName(ALIASES.get(text, text))


def home_of(model: ModelName) -> Path:
    root = os.environ.get("WIRE_MODEL_CACHE") or platformdirs.user_cache_path("wire", appauthor=False) / "models"
    readable = re.sub(r"[^\w.-]+", "-", Path(model.name).name)[:60]
    return Path(root) / f"{readable}-{digest(model.name, length=6)}"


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
    """Whether the model was ever fetched, so that building it again should need no network."""
    return any(home_of(model).glob("[0-9a-z]*")) or Path(model.name).is_absolute()


def prepare(model: ModelName) -> tuple[Path, Card]:
    """Fetch and convert the model unless it is cached. A child does it, so this process never imports torch."""
    if found := cached(model):
        return found
    return cached(_convert(model)) or _fail(model, "its converted files are damaged")


def pinned(model: ModelName) -> ModelName:
    """The model with its revision. A folder is looked at afresh, since its files may have been replaced."""
    if not model.revision and Path(model.name).is_absolute():
        model = replace(model, revision=folder_revision(Path(model.name)))
    return replace(model, revision=prepare(model)[1].revision)


_tried: set[ModelName] = set()  # converted by this process


def slowness(model: ModelName, insist: bool = False) -> str:
    """Why a pinned model runs unconverted, if it does. What stopped it may have passed, so it is tried again."""
    card = prepare(model)[1]
    if not card.converted and model not in _tried and (insist or not card.hopeless):
        with contextlib.suppress(ModelError):  # it runs as it is
            card = prepare(_convert(model))[1]
    if card.converted:
        return ""
    return (
        f"The model {model.name} runs slowly, because it could not be converted: "
        f"{card.failure.rstrip('.') or 'its export failed'}. To try again: wire models {model.name}"
    )


def folder_revision(folder: Path) -> str:
    files = sorted(p for p in folder.rglob("*") if p.suffix in (".safetensors", ".bin", ".json") and p.is_file())
    return digest(*(str(checksum(file)) for file in files), length=16)


def _convert(model: ModelName) -> ModelName:
    _tried.add(model)
    arguments = (model.name, model.revision, model.kind)
    child = spawn("ingest.models.convert", *arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    output, errors = (stream.decode(errors="replace").strip().splitlines() for stream in child.communicate())
    if child.returncode:
        _fail(model, errors[-1][:300] if errors else f"the converter ended with code {child.returncode}")
    _tried.add(model := replace(model, revision=output[-1]))
    return model


def _fail(model: ModelName, cause: str) -> tuple[Path, Card]:
    advice = (
        f"Free some space on the disk that holds {home_of(model).parent}, or set WIRE_MODEL_CACHE."
        if "no space left" in cause.lower()
        else "Check its name and the connection to huggingface.co, or give --model a folder that holds a "
        "sentence-transformers model."
    )
    raise ModelError(f"The model {model.name} is not available: {cause.rstrip('.')}. {advice}")


def install(built: Path, folder: Path) -> None:
    """Put a finished build in place in one step, over a damaged one if need be."""
    shutil.rmtree(folder, ignore_errors=True)
    built.rename(folder)
