"""Having a model fetched and converted. A child does it, so that this process keeps none of that memory."""

import contextlib
import json
import subprocess
from dataclasses import replace
from pathlib import Path
from typing import Any

from ingest.models.cache import Card, ModelName, cached, folder_revision, is_best
from ingest.models.stock import STOCK
from ingest.runtime.engine import Progress, unheard
from ingest.runtime.errors import ModelError
from ingest.runtime.processes import spawn

_tried: set[ModelName] = set()  # converted by this process


def prepare(model: ModelName, progress: Progress = unheard) -> tuple[Path, Card]:
    """Fetch and convert the model unless it is cached."""
    if found := cached(model) or cached(_convert(model, progress)):
        return found
    raise ModelError(f"The model {model.name} is not available: its converted files are damaged. Check the disk.")


def pinned(model: ModelName, progress: Progress = unheard) -> ModelName:
    """The model with its revision. A folder is looked at afresh, since its files may have been replaced."""
    if not model.revision and Path(model.name).is_absolute():
        model = replace(model, revision=folder_revision(Path(model.name)))
    return replace(model, revision=prepare(model, progress)[1].revision)


def slowness(model: ModelName, insist: bool = False, progress: Progress = unheard) -> str:
    """Why a pinned model runs unconverted, if it does. One that could be better is first built again."""
    card = prepare(model)[1]
    if not is_best(model, card) and model not in _tried and (insist or not card.hopeless):
        with contextlib.suppress(ModelError):  # it runs as it is
            card = prepare(_convert(model, progress))[1]
    if card.converted:
        return ""
    return (
        f"The model {model.name} runs slowly, because it could not be converted: "
        f"{card.failure.rstrip('.') or 'its export failed'}. To try again: wire models {model.name}"
    )


def _convert(model: ModelName, progress: Progress) -> ModelName:
    _tried.add(model)
    size = STOCK[model.name].megabytes if model.name in STOCK else 0
    stage = f"Downloading {model.name} ({size} MB, once)" if size else f"Fetching and converting {model.name} (once)"
    progress(stage, 0, size)
    news: dict[str, Any] = {"megabytes": 0}
    last = ""  # of what libraries printed, or the interpreter
    arguments = (model.name, model.revision, model.kind)
    with spawn("ingest.models.convert", *arguments, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as child:
        try:
            for line in child.stdout or ():
                try:
                    news |= json.loads(line[line.index(b'{"') :])
                except ValueError:
                    last = line.decode(errors="replace").strip()[:300] or last
                else:
                    progress(stage, min(news["megabytes"], size), size)
        except BaseException:
            child.kill()
            raise
    if "revision" not in news:
        cause = news.get("failure") or f"its converter ended with code {child.returncode} ({last}). Run `wire doctor`."
        raise ModelError(f"The model {model.name} is not available: {cause}")
    _tried.add(model := replace(model, revision=news["revision"]))
    return model
