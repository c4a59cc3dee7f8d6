"""The layers that the networks share, in ONNX Runtime's fused operators with int8 weights.

Each English embedder gives the very vectors of its exported and quantised original, which containers already hold.
With dynamic int8, a last bit's difference grows from layer to layer, until rankings change.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike
from onnx import TensorProto, helper, numpy_helper

from ingest.models.vectors import Floats

Config = Mapping[str, Any]
FUSED = "com.microsoft"
WEIGHT_STEPS = 64  # seven bits, or CPUs without VNNI overflow
EXACT_BYTES = 50_000_000  # of a vocabulary


class Graph:
    """A value is the name of a tensor. A text's states have the shape (1, tokens, width)."""

    def __init__(self, weights: Mapping[str, np.ndarray]) -> None:
        self._weights = weights
        self._inputs: list[onnx.ValueInfoProto] = []
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def has(self, name: str) -> bool:
        return name in self._weights

    def weight(self, name: str) -> Floats:
        return self._weights[name].astype(np.float32)

    def input(self, name: str) -> str:
        self._inputs.append(helper.make_tensor_value_info(name, TensorProto.INT64, [1, "tokens"]))
        return name

    def add(self, operator: str, *inputs: str | ArrayLike, **attributes: Any) -> str:
        """An input that is no value becomes a constant."""
        return self._node(operator, inputs, 1, attributes)[0]

    def split(self, value: str, parts: int) -> list[str]:
        return self._node("Split", [value], parts, {"axis": -1})

    def _node(self, operator: str, inputs: Any, count: int, attributes: dict[str, Any]) -> list[str]:
        outputs = [f"{operator}{len(self._nodes)}.{number}" for number in range(count)]
        names = [one if isinstance(one, str) else self.constant(one) for one in inputs]
        self._nodes.append(helper.make_node(operator, names, outputs, **attributes))
        return outputs

    def constant(self, value: ArrayLike) -> str:
        array = np.asarray(value)
        array = array.astype(np.float32) if array.dtype == np.float64 else array
        self._constants.append(numpy_helper.from_array(array, f"constant{len(self._constants)}"))
        return self._constants[-1].name

    def places(self, ids: str) -> str:
        """0, 1, 2… for each token."""
        return self.add("Range", 0, self.add("Gather", self.add("Shape", ids), 1), 1)

    def distances(self, places: str) -> str:
        """Each token's place, less each other's."""
        return self.add("Sub", self.add("Unsqueeze", places, [1]), places)

    def words(self, ids: str, name: str) -> str:
        """The vocabulary is most of a small model's size. Only a large one goes to int8."""
        table = self.weight(f"{name}.weight")
        if self._weights[f"{name}.weight"].itemsize == 2:
            return self.add("Cast", self.add("Gather", table.astype(np.float16), ids), to=TensorProto.FLOAT)
        if table.nbytes < EXACT_BYTES:
            return self.add("Gather", table, ids)
        rounded, scales = _rounded(table, 127)
        rows = self.add("Cast", self.add("Gather", rounded, ids), to=TensorProto.FLOAT)
        return self.add("Mul", rows, self.add("Gather", scales[:, None], ids))

    def dense(self, value: str, *names: str, rows: slice = slice(None)) -> str:
        """Several layers that read the same value are one product, with their results side by side."""
        rounded, scales = _rounded(np.concatenate([self.weight(f"{n}.weight") for n in names])[rows], WEIGHT_STEPS)
        biases = [self.weight(f"{name}.bias") for name in names if self.has(f"{name}.bias")]
        bias: list[str | Floats] = ["", np.concatenate(biases)[rows]] if biases else []
        return self.add("DynamicQuantizeMatMul", value, rounded.T, scales, *bias, domain=FUSED)

    def exact_dense(self, value: str, name: str) -> str:
        return self.add("Add", self.add("MatMul", value, self.weight(f"{name}.weight").T), self.weight(f"{name}.bias"))

    def norm(self, value: str, name: str, epsilon: float) -> str:
        parts = [self.weight(part) for part in (f"{name}.weight", f"{name}.bias") if self.has(part)]
        return self.add("LayerNormalization", value, *parts, epsilon=epsilon)

    def gelu(self, value: str) -> str:
        return self.add("Gelu", value, domain=FUSED)

    def no_bias(self, places: str) -> str:
        """Zeros. With no bias at all, attention takes a kernel that sums in another order."""
        return self.add("Unsqueeze", self.add("Mul", self.add("CastLike", self.distances(places), 0.0), 0.0), [0, 1])

    def attend(self, query: str, key: str, value: str, heads: int, bias: str, **options: float) -> str:
        return self.add("MultiHeadAttention", query, key, value, "", "", bias, num_heads=heads, domain=FUSED, **options)

    def save(self, result: str, file: Path, weights: str) -> None:
        """The weights go beside it, in a file that is mapped: words that no text uses then cost no memory."""
        output = helper.make_tensor_value_info(result, TensorProto.FLOAT, None)
        model = helper.make_model(
            helper.make_graph(self._nodes, "network", self._inputs, [output], self._constants),
            opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)],
            ir_version=8,
        )
        onnx.save_model(model, file, save_as_external_data=True, location=weights)


def _rounded(matrix: Floats, steps: int) -> tuple[np.ndarray, Floats]:
    """Whole numbers, and for each row the scale that brings them back."""
    scales = np.maximum(np.abs(matrix).max(axis=1), np.float32(1e-12)) / steps
    return np.round(matrix / scales[:, None]).astype(np.int8), scales
