"""Converting any other model: sentence-transformers loads it, and torch exports it to int8 ONNX."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from ingest.models.cache import Card, ModelName
from ingest.models.download import download
from ingest.models.onnx import GRAPH, TOKENIZER, ConvertedRunner
from ingest.models.probes import PROBES, labels_of, probed, unrelated_cosine
from ingest.models.torch import OriginalRunner, load_original
from ingest.runtime.errors import first_line

LEAST_COSINE = 0.97  # between the original's output and the converted model's
LONGEST = 8192  # tokenizers without a limit report an astronomic one


def export(model: ModelName, source: Path, folder: Path, failed_before: str) -> Card:
    original = _load(model, source)
    expected = probed(OriginalRunner(original), model.kind)
    max_tokens = min(original.max_seq_length or LONGEST, LONGEST)
    if backend := getattr(original.tokenizer, "backend_tokenizer", None):
        backend.save(str(folder / TOKENIZER))
    failure = "its results in int8 differ too much from its own"
    try:
        _export(original, model.kind, folder)
        outputs = probed(ConvertedRunner(folder, max_tokens, 1), model.kind)
        converted = bool((outputs * expected).sum(axis=1).min() >= LEAST_COSINE)
    except Exception as error:  # an architecture that does not export still works through sentence-transformers
        converted, failure = False, first_line(error)
    card = Card(model.revision, max_tokens, converted, width=expected.shape[1])
    if not converted:
        for file in folder.glob("*.onnx*"):
            file.unlink()
        card = replace(card, failure=failure, hopeless=failure == failed_before and "no space" not in failure.lower())
    if model.kind != "embedder":
        return replace(card, labels=labels_of(original.model.config.id2label))
    prompts = {name: prompt for name, prompt in original.prompts.items() if prompt}
    default = prompts.get(original.default_prompt_name, "")
    return replace(
        card,
        query_prompt=prompts.get("query", default),
        document_prompt=prompts.get("document") or prompts.get("passage", default),
        unrelated=unrelated_cosine(expected),
    )


def _load(model: ModelName, folder: Path) -> Any:
    try:
        return load_original(folder, model.kind, "cpu", attn_implementation="eager")
    except ImportError:
        raise
    except Exception:  # a half-downloaded file fails in as many ways as there are file formats
        return load_original(download(model, again=True)[0], model.kind, "cpu", attn_implementation="eager")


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
