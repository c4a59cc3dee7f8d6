"""A server's ingest.

It is a child process of low priority, so it yields the cores to searches and keeps its own memory.
"""

import contextlib
import os
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path

from ingest.runtime.errors import NotFoundError, WireError
from ingest.runtime.processes import end_with_parent, spawn
from wire_server.cli.building import tell_changes
from wire_server.cli.common import log_progress, open_container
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
            children[:] = [spawn(__name__, *arguments, stdout=sys.stderr)]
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


def _ingest_for_ever(location: str, model: str, graph: str, *paths: str) -> None:
    if hasattr(os, "nice"):
        os.nice(19)
    tell = tell_changes(as_json=False, error=True)
    open_container(location).ingest(paths, model=model or None, graph=bool(graph), progress=log_progress(), watch=tell)


if __name__ == "__main__":
    end_with_parent()
    try:
        _ingest_for_ever(*sys.argv[1:])
    except WireError as error:
        print(f"wire: {error}", file=sys.stderr)
        sys.exit(REFUSED if error.code in ("bad_request", "not_found") else 1)
    except KeyboardInterrupt:
        sys.exit(REFUSED)
