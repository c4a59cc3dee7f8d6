"""Converts one model to int8 ONNX, checks it against the original and caches it. Runs as a child process."""

import json
import shutil
import sys
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from ingest.models.cache import CARD, Card, ModelName, cached, checksum, home_of, install
from ingest.models.download import download
from ingest.models.onnx import GRAPH, TOKENIZER, ConvertedRunner
from ingest.models.torch import OriginalRunner, load_original
from ingest.models.vectors import unit
from ingest.runtime.errors import first_line
from ingest.runtime.processes import end_with_parent

LEAST_COSINE = 0.97  # between the original's output and the converted model's
LONGEST = 8192  # tokenizers without a limit report an astronomic one

# Unrelated to each other. The long one passes the window of local attention, which an export can get wrong.
PROBES = [
    "How long should bread dough rest before baking?",
    "The server returns status 503 when its queue is full.",
    "Glaciers carved these valleys some twelve thousand years ago.",
    "Tenants must give two months of notice in writing.",
    "violin",
    " ".join(f"In round {n} the visiting side scored {n * 7 % 5} goals and the crowd sang." for n in range(12)),
]


def convert(model: ModelName) -> str:
    folder, revision = download(model)
    model = replace(model, revision=revision)
    home = home_of(model)
    home.mkdir(parents=True, exist_ok=True)
    with FileLock(home / ".lock"):
        if not ((found := cached(model)) and found[1].converted):
            building = home / ".building"
            shutil.rmtree(building, ignore_errors=True)
            building.mkdir()
            _build(_load(model, folder), model, building, found[1].failure if found else "")
            install(building, home / revision)
    return revision


def _load(model: ModelName, folder: Path) -> Any:
    try:
        return load_original(folder, model.kind, "cpu", attn_implementation="eager")
    except ImportError:
        raise
    except Exception:  # a half-downloaded file fails in as many ways as there are file formats
        return load_original(download(model, again=True)[0], model.kind, "cpu", attn_implementation="eager")


def _build(original: Any, model: ModelName, folder: Path, failed_before: str) -> None:
    def outputs(runner: OriginalRunner | ConvertedRunner) -> Any:
        if model.kind == "embedder":
            return unit(runner.embed(PROBES))
        return unit(runner.score([(one, other) for one in PROBES for other in (one, PROBES[1])]))

    expected = outputs(OriginalRunner(original))
    max_tokens = min(original.max_seq_length or LONGEST, LONGEST)
    if backend := getattr(original.tokenizer, "backend_tokenizer", None):
        backend.save(str(folder / TOKENIZER))
    failure = "its results in int8 differ too much from its own"
    try:
        _export(original, model.kind, folder)
        converted = bool((outputs(ConvertedRunner(folder, max_tokens, 1)) * expected).sum(axis=1).min() >= LEAST_COSINE)
    except Exception as error:  # an architecture that does not export still works through sentence-transformers
        converted, failure = False, first_line(error)
    if not converted:
        for file in folder.glob("*.onnx*"):
            file.unlink()
    card = Card(model.revision, max_tokens, converted, width=expected.shape[1])
    if not converted:
        card = replace(card, failure=failure, hopeless=failure == failed_before and "no space" not in failure.lower())
    if model.kind == "embedder":
        prompts = {name: prompt for name, prompt in original.prompts.items() if prompt}
        default = prompts.get(original.default_prompt_name, "")
        card = replace(
            card,
            query_prompt=prompts.get("query", default),
            document_prompt=prompts.get("document") or prompts.get("passage", default),
            unrelated=float((expected @ expected.T)[np.triu_indices(len(PROBES), 1)].mean()),
        )
    else:
        card = replace(card, labels=[label.lower() for _, label in sorted(original.model.config.id2label.items())])
    card = replace(card, checksums={file.name: checksum(file) for file in folder.iterdir()})
    (folder / CARD).write_text(json.dumps(asdict(card)), encoding="utf-8")


def _export(original: Any, kind: str, folder: Path) -> None:
    import torch
    from onnxruntime.quantization import QuantType, quantize_dynamic

    class Whole(torch.nn.Module):  # type: ignore[misc]
        """From token ids to the result, so that the model's own pooling and dense layers are kept."""

        def __init__(self) -> None:
            super().__init__()
            self.inner = original

        def forward(self, input_ids: Any, token_type_ids: Any = None) -> Any:
            features = {"input_ids": input_ids, "attention_mask": torch.ones_like(input_ids)}
            if token_type_ids is not None:
                features["token_type_ids"] = token_type_ids
            if kind == "embedder":
                return self.inner(features)["sentence_embedding"]
            return self.inner.model(**features).logits

    sample = original.tokenizer(PROBES[-1], return_tensors="pt", truncation=True)
    names = [name for name in ("input_ids", "token_type_ids") if name in sample]
    exact = folder / "float32.onnx"
    with torch.no_grad():
        torch.onnx.export(
            Whole().eval(),
            tuple(sample[name] for name in names),
            str(exact),
            input_names=names,
            dynamic_axes={name: {1: "tokens"} for name in names},
            opset_version=17,
            dynamo=False,
        )
    # Reduced range keeps CPUs without VNNI from overflowing. External weights are mapped, so unused words cost nothing.
    quantize_dynamic(
        exact,
        folder / GRAPH,
        op_types_to_quantize=["MatMul"],
        per_channel=True,
        reduce_range=True,
        weight_type=QuantType.QInt8,
        use_external_data_format=True,
    )
    exact.unlink()


if __name__ == "__main__":
    end_with_parent()
    name, revision, kind = sys.argv[1:]
    try:
        print(convert(ModelName(name, revision, "embedder" if kind == "embedder" else "cross-encoder")))
    except ImportError as error:
        sys.exit(f"this installation cannot convert models ({error}); in Docker, add it to the build argument MODELS")
    except Exception as error:
        sys.exit(first_line(error))
