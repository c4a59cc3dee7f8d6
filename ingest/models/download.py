"""Fetching a model's files from the hub."""

import json
from pathlib import Path

from ingest.models.cache import ModelName, folder_revision
from ingest.models.stock import STOCK
from ingest.runtime.errors import ModelError

SETTINGS = ["*.json", "*.txt", "*.model"]
OTHER_RUNTIMES = ["onnx/*", "openvino/*"]


class BrokenDownloadError(Exception):
    """What arrived is not what was published."""


def download(model: ModelName, again: bool = False) -> tuple[Path, str]:
    """The folder that holds the model, and its revision. `again` replaces files that turned out to be damaged."""
    if (folder := Path(model.name)).is_absolute():
        if not (folder / "config.json").is_file() and not (folder / "modules.json").is_file():
            raise ModelError(f"{folder} holds no model. Give --model a sentence-transformers folder")
        revision = folder_revision(folder)
        if model.revision not in ("", revision):
            raise ModelError(f"the files in {folder} have changed; run `wire ingest --model {folder} --re-embed`")
        return folder, revision
    if not again and (found := _snapshot(model, "*.safetensors", local_files_only=True)):
        return found, found.name
    for weights in ("*.safetensors", "*pytorch_model.bin"):
        if found := _snapshot(model, weights, force_download=again):
            return found, found.name
    raise ModelError("it has no weights that sentence-transformers can load")


def _snapshot(
    model: ModelName, weights: str, local_files_only: bool = False, force_download: bool = False
) -> Path | None:
    from huggingface_hub import snapshot_download

    try:
        folder = snapshot_download(
            model.name,
            revision=model.revision or (STOCK[model.name].revision if model.name in STOCK else None),
            allow_patterns=[*SETTINGS, weights],
            ignore_patterns=OTHER_RUNTIMES,
            local_files_only=local_files_only,
            force_download=force_download,
        )
    except (OSError, json.JSONDecodeError):
        if local_files_only:
            return None
        raise
    return Path(folder) if any(Path(folder).glob(weights)) else None
