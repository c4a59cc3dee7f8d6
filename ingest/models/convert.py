"""Fetches one model, converts it to int8 ONNX and caches it. Runs as a child process.

It prints a JSON line for each step of the download, and last one with the revision or the failure.
"""

import json
import shutil
import sys
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path

from filelock import FileLock

from ingest.models.cache import CARD, Card, ModelName, cached, checksum, home_of, is_best, model_cache
from ingest.models.download import download
from ingest.models.failures import explain
from ingest.models.stock import STOCK
from ingest.runtime.devices import require_torch
from ingest.runtime.processes import end_with_parent


def convert(model: ModelName) -> str:
    if model.name in STOCK:
        from ingest.models.assemble import assemble

        model = replace(model, revision=model.revision or STOCK[model.name].revision)
        _build(model, lambda folder, _: assemble(model, folder, lambda megabytes: _tell(megabytes=megabytes)))
    else:
        require_torch("it is none of the built-in models")
        from ingest.models.export import export

        source, revision = download(model)
        model = replace(model, revision=revision)
        _build(model, lambda folder, failure: export(model, source, folder, failure))
    return model.revision


def _build(model: ModelName, make: Callable[[Path, str], Card]) -> None:
    """`make` is given an empty folder, and why the last attempt gave no graph."""
    home = home_of(model)
    home.mkdir(parents=True, exist_ok=True)
    building, replaced = home / ".building", home / ".replaced"
    with FileLock(home / ".lock"):
        if (found := cached(model)) and is_best(model, found[1]):
            return
        try:
            _remove(building, replaced)
            building.mkdir()
            card = make(building, found[1].failure if found else "")
            card = replace(card, checksums={file.name: checksum(file) for file in building.iterdir() if file.is_file()})
            (building / CARD).write_text(json.dumps(asdict(card)), encoding="utf-8")
            if (home / model.revision).exists():  # on Windows this fails, whole, while a server has the model open
                (home / model.revision).rename(replaced)
            building.rename(home / model.revision)
        finally:
            _remove(building, replaced)


def _remove(*folders: Path) -> None:
    for folder in folders:
        shutil.rmtree(folder, ignore_errors=True)


def _tell(**news: object) -> None:
    print(json.dumps(news), flush=True)


if __name__ == "__main__":
    end_with_parent()
    name, revision, kind = sys.argv[1:]
    asked = ModelName(name, revision, "embedder" if kind == "embedder" else "cross-encoder")
    try:
        _tell(revision=convert(asked))
    except Exception as error:
        _tell(failure=explain(error, model_cache()))
