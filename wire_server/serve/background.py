"""A server's ingest.

It is a child process of low priority, so it yields the cores to searches and keeps its own memory.
"""

import contextlib
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path

from ingest.api.runtime import NotFoundError, spawn
from wire_server.container import Container

RESTART_SECONDS = 5
REFUSED = 2  # the child's exit code when starting it again would not help


@contextlib.contextmanager
def ingesting(container: Container, paths: Sequence[Path], model: str | None, graph: bool) -> Iterator[None]:
    followed = {root.path for root in container.store.manifest().roots}
    paths = [path.expanduser().resolve() for path in paths]
    if missing := [path for path in paths if not path.exists() and str(path) not in followed]:
        raise NotFoundError(f"{missing[0]} does not exist. Check the path.")
    children: list[subprocess.Popen[bytes]] = []
    stopping = threading.Event()

    def supervise() -> None:
        while not stopping.is_set():
            arguments = (container.store.files.uri, model or "", "graph" if graph else "", *map(str, paths))
            children[:] = [spawn("wire_server.cli.background", *arguments, stdout=sys.stderr)]
            if children[0].wait() == REFUSED:
                return
            stopping.wait(RESTART_SECONDS)

    supervisor = threading.Thread(target=supervise, daemon=True)
    if paths:
        supervisor.start()
        container.ingesting = lambda: supervisor.is_alive() and not container.store.manifest().roots
    try:
        yield
    finally:
        stopping.set()
        for child in children:
            child.terminate()
            with contextlib.suppress(subprocess.TimeoutExpired):
                child.wait(3)
