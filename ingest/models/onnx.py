"""A converted model run by ONNX Runtime."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Encoding, Tokenizer

from ingest.models.vectors import Floats

GRAPH, TOKENIZER = "model.onnx", "tokenizer.json"


class ConvertedRunner:
    """One unpadded text a call: with dynamic int8 a vector depends on its batch, so this keeps results repeatable."""

    def __init__(self, folder: Path, max_tokens: int, threads: int) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 3
        options.enable_mem_pattern = False  # it would keep a plan for every text length seen
        options.add_session_config_entry("session.force_spinning_stop", "1")  # idle threads leave the cores alone
        self._session = onnxruntime.InferenceSession(folder / GRAPH, options, providers=["CPUExecutionProvider"])
        self._inputs = [given.name for given in self._session.get_inputs()]
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(max_tokens)

    def embed(self, texts: Sequence[str]) -> Floats:
        return np.stack([self._run(self._tokenizer.encode(text)) for text in texts])

    def score(self, pairs: Sequence[tuple[str, str]]) -> Floats:
        return np.stack([self._run(self._tokenizer.encode(*pair)) for pair in pairs])

    def _run(self, tokens: Encoding) -> Floats:
        values = {"input_ids": tokens.ids, "token_type_ids": tokens.type_ids}
        feed = {name: np.array([values[name]], dtype=np.int64) for name in self._inputs}
        return np.asarray(self._session.run(None, feed)[0][0], dtype=np.float32)
