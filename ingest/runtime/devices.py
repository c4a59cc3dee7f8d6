"""Whether there is a GPU for the models."""

import functools
import importlib.metadata
import os
import shutil
import sys

from ingest.runtime.errors import BadRequestError


@functools.cache
def torch_device() -> str | None:
    """Where sentence-transformers should do bulk work, or None for ONNX Runtime on the CPU."""
    choice = os.environ.get("WIRE_DEVICE", "auto")
    if choice != "auto":
        if choice.split(":")[0] not in ("cpu", "cuda", "mps", "torch-cpu"):
            raise BadRequestError(f"WIRE_DEVICE={choice} is unknown. Use auto, cpu, cuda, cuda:N, mps or torch-cpu.")
        return None if choice == "cpu" else choice.removeprefix("torch-")
    # Importing torch takes seconds, so it is asked only where there can be a GPU.
    try:
        cuda_build = not importlib.metadata.version("torch").endswith("+cpu")
    except importlib.metadata.PackageNotFoundError:
        return None
    if sys.platform == "darwin" or not (cuda_build and shutil.which("nvidia-smi")):
        return None
    import torch

    return "cuda" if torch.cuda.is_available() else None
