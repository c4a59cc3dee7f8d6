"""Whether there is torch, and a GPU, for the models."""

import functools
import importlib.util
import os
import shutil

from ingest.runtime import system
from ingest.runtime.errors import BadRequestError, ModelError


def has_torch() -> bool:
    """The light installation leaves it out."""
    return all(map(importlib.util.find_spec, ("torch", "sentence_transformers")))


def require_torch(because: str) -> None:
    if not has_torch():
        raise ModelError(
            f"{because}, so it needs sentence-transformers, which the light installation leaves out. Install "
            "it as light[models]; in Docker, name the model in the build argument MODELS."
        )


@functools.cache
def torch_device() -> str | None:
    """Where sentence-transformers should do bulk work, or None for ONNX Runtime on the CPU."""
    choice = os.environ.get("WIRE_DEVICE", "auto")
    if choice.split(":")[0] not in ("auto", "cpu", "cuda", "mps", "torch-cpu"):
        raise BadRequestError(f"WIRE_DEVICE={choice} is unknown. Use auto, cpu, cuda, cuda:N, mps or torch-cpu.")
    if choice == "auto":
        return _cuda()
    if choice == "cpu":
        return None
    require_torch(f"WIRE_DEVICE is {choice}")
    return choice.removeprefix("torch-")


def _cuda() -> str | None:
    """Importing torch takes seconds, so it is asked only where there can be a GPU."""
    from importlib.metadata import version

    if system.NAME == system.MAC or not (shutil.which("nvidia-smi") and has_torch()) or "+cpu" in version("torch"):
        return None
    import torch

    return "cuda" if torch.cuda.is_available() else None
