"""Building a stock model: its makers' weights, downloaded and checked, go into our graph of its network."""

import hashlib
import json
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import httpx2
import ml_dtypes  # noqa: F401  # teaches numpy bfloat16, in which the default model is stored
from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache
from safetensors.numpy import load_file
from tokenizers import Tokenizer
from tqdm import tqdm

from ingest.models.cache import Card, ModelName
from ingest.models.download import BrokenDownloadError
from ingest.models.networks import NETWORKS
from ingest.models.networks.graph import Graph
from ingest.models.onnx import GRAPH, TOKENIZER, ConvertedRunner
from ingest.models.probes import labels_of, probed
from ingest.models.stock import BUILT_WEIGHTS, FILES, STOCK

Arrived = Callable[[int], None]  # told the megabytes so far


def assemble(model: ModelName, folder: Path, arrived: Arrived) -> Card:
    """The download is several times the size of the result, so it is not kept."""
    stock, downloads = STOCK[model.name], folder / "downloads"
    config_file, tokenizer, weights = _in_hub_cache(model) or _download(model, downloads, arrived)
    config, graph = json.loads(config_file.read_bytes()), Graph(load_file(weights))
    graph.save(NETWORKS[config["model_type"]](graph, config), folder / GRAPH, BUILT_WEIGHTS)
    Tokenizer.from_file(str(tokenizer)).save(str(folder / TOKENIZER), pretty=False)
    shutil.rmtree(downloads, ignore_errors=True)
    width = probed(ConvertedRunner(folder, stock.max_tokens, 1), model.kind).shape[1]
    labels = labels_of(config.get("id2label", {}))
    return Card(model.revision, stock.max_tokens, True, width, labels=labels, unrelated=stock.unrelated)


def _in_hub_cache(model: ModelName) -> list[Path] | None:
    found = [try_to_load_from_cache(model.name, name, revision=model.revision) for name in FILES]
    files = [Path(path) for path in found if isinstance(path, str)]
    return files if len(files) == len(FILES) and _are_as_pinned(model, files) else None


def _download(model: ModelName, folder: Path, arrived: Arrived) -> list[Path]:
    class Counter(tqdm):  # type: ignore[type-arg]
        def display(self, *_: Any, **__: Any) -> None:
            arrived(int(self.n / 1e6))

    # The download itself would try for half a minute before it said that there is no connection.
    with suppress(httpx2.HTTPStatusError, httpx2.ReadTimeout, httpx2.RemoteProtocolError):
        get_hf_file_metadata(hf_hub_url(model.name, FILES[0], revision=model.revision))
    # With a cache of its own, since a damaged file in the hub's shared one would be copied in place of a download.
    options: dict[str, Any] = {
        "revision": model.revision,
        "local_dir": folder,
        "cache_dir": folder,
        "tqdm_class": Counter,
    }
    files = [Path(hf_hub_download(model.name, name, **options)) for name in FILES]
    if not _are_as_pinned(model, files):
        raise BrokenDownloadError("its files do not have the expected checksum")
    return files


def _are_as_pinned(model: ModelName, files: list[Path]) -> bool:
    """A container keeps the revision that it began with, which may be one whose checksum we do not know."""
    if model.revision != STOCK[model.name].revision:
        return True
    total = hashlib.sha256()
    for path in files:
        with path.open("rb") as file:
            hashlib.file_digest(file, lambda: total)
    return total.hexdigest() == STOCK[model.name].sha256
