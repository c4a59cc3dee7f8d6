"""Where the heavy work of an ingest runs. The stages only ever map a plain function over batches."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from typing import Protocol, TypeVar

from ingest.runtime.devices import torch_device
from ingest.runtime.processes import cores, give_way

A = TypeVar("A")
B = TypeVar("B")
CPU_BATCH, GPU_BATCH = 4, 256
Progress = Callable[[str, int, int], None]  # what is being done, how much of it is done, and of how much


def unheard(stage: str, done: int, total: int) -> None:
    """Progress that nobody follows."""


class Engine(Protocol):
    slice: int  # how many entries to hand over at a time

    @property
    def batch(self) -> int:
        """How many entries a model is given at once."""

    def map(self, function: Callable[[A], B], items: Iterable[A], uses_model: bool = True) -> Generator[B, None, None]:
        """The results, in order."""


class LocalEngine:
    """A thread for each core. The models and the reading processes leave the interpreter's lock free."""

    slice = 2048

    def __init__(self, polite: bool = False) -> None:
        """A `polite` one's models give way to searches. Reading never does, so that an edit shows on a busy machine."""
        self._polite = polite

    @property
    def batch(self) -> int:
        return GPU_BATCH if torch_device() else CPU_BATCH

    def map(self, function: Callable[[A], B], items: Iterable[A], uses_model: bool = True) -> Generator[B, None, None]:
        pool = ThreadPoolExecutor(cores(), initializer=give_way if self._polite and uses_model else None)
        running: deque[Future[B]] = deque()
        try:
            for item in items:
                running.append(pool.submit(function, item))
                if len(running) > 3 * cores():
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)


class InterruptedIngestError(Exception):
    """Newer changes are waiting. What is done has been committed."""


def batched(items: Iterable[A], size: int) -> Iterator[list[A]]:
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch


def weighed(items: Iterable[A], weight: Callable[[A], int], most: int) -> Iterator[list[A]]:
    """Batches that close once their weight reaches `most`."""
    batch: list[A] = []
    total = 0
    for item in items:
        batch.append(item)
        total += weight(item)
        if total >= most:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch
