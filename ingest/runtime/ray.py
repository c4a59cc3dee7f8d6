"""An engine that runs the stages' functions on a Ray cluster. Files travel as bytes, and only the driver commits."""

import contextlib
import logging
import math
import os
import pickle
import sys
from collections.abc import Callable, Generator, Iterable, Iterator
from typing import Any, TypeVar

from ingest.runtime.engine import CPU_BATCH, GPU_BATCH, weighed
from ingest.runtime.errors import WireError, first_line

A = TypeVar("A")
B = TypeVar("B")

ROUND_BYTES = 128 << 20  # of input in the driver's memory at a time
BLOCKS_PER_CORE = 4
ITEMS_PER_BLOCK = 32  # at most, so that a lost worker loses little and progress shows


class _Work:
    """One a worker. A model that its function loads stays loaded in that process."""

    def __init__(self, function: bytes) -> None:
        self._function = pickle.loads(function)

    def __call__(self, row: dict[str, bytes]) -> dict[str, bytes]:
        try:
            result = self._function(pickle.loads(row["data"]))
        except WireError as error:
            result = _Failure(error)
        return {"data": pickle.dumps(result)}


class _Failure:
    def __init__(self, error: WireError) -> None:
        self.error = error


class RayEngine:
    slice = 65_536  # starting a data set takes a second or two

    def __init__(self, ray: Any) -> None:
        self._ray = ray
        self._gpus = int(ray.cluster_resources().get("GPU", 0))
        self.batch = GPU_BATCH if self._gpus else CPU_BATCH

    def map(self, function: Callable[[A], B], items: Iterable[A], uses_model: bool = True) -> Generator[B, None, None]:
        for some in weighed((pickle.dumps(item) for item in items), len, ROUND_BYTES):
            try:
                for row in self._dataset(pickle.dumps(function), some, uses_model).iter_rows():
                    result = pickle.loads(row["data"])
                    if isinstance(result, _Failure):
                        raise result.error
                    yield result
            except self._ray.exceptions.RayError as error:
                raise WireError(
                    f"The Ray cluster failed: {str(error).strip().splitlines()[-1][:300]} Check that every node "
                    "has this "
                    "version of wire-server installed. What was committed is kept; run the ingest again to go on."
                ) from None

    def _dataset(self, function: bytes, items: list[bytes], uses_model: bool) -> Any:
        data = self._ray.data
        cores = int(self._ray.cluster_resources().get("CPU", 1))
        blocks = min(len(items), max(BLOCKS_PER_CORE * cores, math.ceil(len(items) / ITEMS_PER_BLOCK)))
        rows = data.from_items([{"data": item} for item in items], override_num_blocks=blocks)
        if uses_model and self._gpus:  # Ray ends a process after each GPU task, so these need actors
            pool = data.ActorPoolStrategy(min_size=1, max_size=self._gpus)
            return rows.map(_Work, fn_constructor_args=[function], num_gpus=1, compute=pool)
        return rows.map(lambda row: _Work(function)(row), num_cpus=1)


@contextlib.contextmanager
def ray_engine(address: str) -> Iterator[RayEngine]:
    """`local` starts a cluster on this machine, and stops it afterwards."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    try:
        import ray
        import ray.data
    except ImportError:
        raise WireError("--ray needs Ray. In the project's folder, run: pip install '.[ray]'") from None
    options: dict[str, Any] = {"include_dashboard": False} if address == "local" else {}
    with contextlib.redirect_stdout(sys.stderr):  # standard output is for the report
        try:
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **options)
        except (ConnectionError, RuntimeError, ValueError) as error:
            raise WireError(
                f"No Ray cluster answers at {address} ({first_line(error)}). Check the address, or give --ray local."
            ) from None
        logging.getLogger("ray.data").setLevel(logging.ERROR)
        context = ray.data.DataContext.get_current()
        context.execution_options.preserve_order = True
        context.enable_progress_bars = context.print_on_execution_start = False
        try:
            yield RayEngine(ray)
        finally:
            ray.shutdown()
