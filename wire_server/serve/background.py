"""A server's ingest. It is a child process, which keeps its memory and its crashes to itself."""

import contextlib
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from ingest.api.runtime import NotFoundError, spawn
from wire_server.container import Container

FIRST_PAUSE, LONGEST_PAUSE = 5.0, 300.0  # seconds before a restart
REFUSED = 2  # the child's exit code when starting it again would not help


def next_pause(last: float, lived: float) -> float:
    """It doubles while the child keeps failing, since each start costs seconds of a core."""
    return FIRST_PAUSE if lived > LONGEST_PAUSE else min(max(2 * last, FIRST_PAUSE), LONGEST_PAUSE)


@contextlib.contextmanager
def ingesting(container: Container, paths: Sequence[Path], model: str | None, graph: bool) -> Iterator[None]:
    followed = {root.path for root in container.store.manifest_or_empty().roots}
    paths = [path.expanduser().resolve() for path in paths]
    if missing := [path for path in paths if not path.exists() and str(path) not in followed]:
        raise NotFoundError(f"{missing[0]} does not exist. Check the path.")
    children: list[subprocess.Popen[bytes]] = []
    stopping = threading.Event()

    def supervise() -> None:
        pause = 0.0
        while not stopping.is_set():
            began = time.monotonic()
            arguments = (container.store.files.uri, model or "", "graph" if graph else "", *map(str, paths))
            children[:] = [spawn("wire_server.cli.background", *arguments, stdout=sys.stderr)]
            if children[0].wait() == REFUSED:
                return
            pause = next_pause(pause, time.monotonic() - began)
            stopping.wait(pause)

    supervisor = threading.Thread(target=supervise, daemon=True)
    if paths:
        supervisor.start()
        container.ingesting = lambda: supervisor.is_alive() and not container.store.manifest_or_empty().roots
    try:
        yield
    finally:
        stopping.set()
        for child in children:
            child.terminate()
            with contextlib.suppress(subprocess.TimeoutExpired):
                child.wait(3)
