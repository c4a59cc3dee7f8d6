"""A server's ingest. It is a child process, which keeps its memory and its crashes to itself."""

import contextlib
import json
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ingest.api.runtime import DamagedError, NotFoundError, is_missing, spawn
from ingest.api.store import READING, Store, activity_of
from wire_server.container import Container

FIRST_PAUSE, LONGEST_PAUSE = 5.0, 300.0  # seconds before a restart
REFUSED = 2  # the child's exit code when starting it again would not help
RESTED = 4  # and when it only wants to give its memory back
TEXT_SECONDS = 20  # after the start on a new container, calls wait at most this long for its text


def next_pause(last: float, lived: float) -> float:
    """It doubles while the child keeps failing, since each start costs seconds of a core."""
    return FIRST_PAUSE if lived > LONGEST_PAUSE else min(max(2 * last, FIRST_PAUSE), LONGEST_PAUSE)


@contextlib.contextmanager
def ingesting(container: Container, paths: Sequence[Path], **options: Any) -> Iterator[None]:
    """`options` are those of `Container.ingest`."""
    store = container.store
    followed = {root.path for root in store.manifest_or_empty().roots}
    paths = [path.expanduser().resolve() for path in paths]
    if missing := [path for path in paths if is_missing(path) and str(path) not in followed]:
        raise NotFoundError(f"{missing[0]} does not exist. Check the path.")
    if paths:
        with contextlib.suppress(DamagedError):
            store.claim()  # or the child would be refused, and tell only the log
    children: list[subprocess.Popen[bytes]] = []
    stopping, started = threading.Event(), time.time()

    def supervise() -> None:
        pause = 0.0
        while not stopping.is_set():
            began = time.monotonic()
            arguments = (store.files.uri, json.dumps(options), *map(str, paths))
            children[:] = [spawn("wire_server.cli.background", *arguments, stdout=sys.stderr)]
            if (code := children[0].wait()) == REFUSED:
                return
            if code != RESTED:
                pause = next_pause(pause, time.monotonic() - began)
                stopping.wait(pause)

    def await_text() -> None:
        while time.time() < started + TEXT_SECONDS and container.ingesting() and not stopping.wait(0.1):
            pass

    supervisor = threading.Thread(target=supervise, daemon=True)
    if paths:
        supervisor.start()
        container.ingesting = lambda: supervisor.is_alive() and _is_reading(store, started)
        if not store.manifest_or_empty().counts.sources or followed != set(map(str, paths)):
            container.await_text = await_text
    try:
        yield
    finally:
        stopping.set()
        for child in children:
            child.terminate()
            with contextlib.suppress(subprocess.TimeoutExpired):
                child.wait(3)


def _is_reading(store: Store, started: float) -> bool:
    """Whether the first ingest since the start has yet to store the text."""
    manifest, activity = store.manifest_or_empty(), activity_of(store.files)
    if not manifest.roots:
        return True
    if activity is None:
        return bool(manifest.counts.unread)
    return activity.at < started or activity.stage == READING
