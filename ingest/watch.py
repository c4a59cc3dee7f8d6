"""Keeping a container in line with folders as they change."""

import math
import os
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NoReturn

from ingest.discover.walk import discover
from ingest.pipeline import Options, ingest
from ingest.read.formats import version_for
from ingest.runtime.engine import InterruptedIngestError
from ingest.runtime.errors import BadRequestError, LostLockError, NotFoundError, WireError
from ingest.runtime.ids import digest
from ingest.runtime.system import is_missing
from ingest.stages.report import IngestReport
from ingest.stages.run import Run
from ingest.store.manifest import Root
from ingest.store.rows import Stamp
from ingest.store.store import Store

POLL_SECONDS = 2.0
POLL_SHARE = 0.05  # of the time, at most: a huge tree is walked less often
SETTLE_SECONDS = 0.2  # editors save in several steps
RETRY_SECONDS = 30.0
NEVER_MS = 10**9
Tell = Callable[[IngestReport | WireError], None]


def follow(run: Run, paths: Sequence[Path], options: Options, tell: Tell) -> NoReturn:
    """Never returns. Of several watchers of the same paths one works, and the others wait to take over."""
    resolved = sorted(path.expanduser().resolve() for path in paths)
    watcher = _Watcher(run.store, resolved)

    def waiting(holder: str) -> None:
        run.progress(f"These paths are watched by {holder}; standing by", 0, 0)

    while True:
        try:
            with run.store.holding(f"watch-{digest(*map(str, resolved))}", math.inf, waiting):
                watcher.start()
                _keep_up(run, paths, options, tell, watcher)
        except LostLockError:
            run.progress("The container was deleted, or its lock was lost; starting again", 0, 0)
        options = replace(options, re_embed=False, rebuild=False)
        time.sleep(POLL_SECONDS)  # for a deletion to finish


def _keep_up(run: Run, paths: Sequence[Path], options: Options, tell: Tell, watcher: "_Watcher") -> None:
    """For as long as the container is there."""
    changed, first = watcher.changed, True
    while not watcher.vanished():
        changed.clear()
        try:
            following = paths if first else [Path(root.path) for root in watcher.roots()]
            if first or following:
                tell(ingest(replace(run, interrupted=changed.is_set, warnings=[]), following, options))
            pending = run.store.manifest().pending().keys() - (set() if options.graph else {"relationships"})
        except InterruptedIngestError:
            pending = set()
        except WireError as error:
            run.store.check_locks()
            if (first and isinstance(error, BadRequestError | NotFoundError)) or isinstance(error, LostLockError):
                raise
            tell(error)
            changed.wait(RETRY_SECONDS)
            continue
        watcher.built = True
        first, options = False, Options(graph=options.graph, judge=options.judge, retry_failed=False)
        changed.wait(2 * RETRY_SECONDS if pending else None)
        time.sleep(SETTLE_SECONDS)


class _Watcher:
    """File events only hurry the next look. They do not arrive on network drives or through some Docker mounts."""

    def __init__(self, store: Store, paths: list[Path]) -> None:
        self._store, self._paths = store, paths
        self.changed, self._hurry = threading.Event(), threading.Event()
        self.built = False  # the container has been there since the lock was taken
        self._polling = threading.Thread(target=self._poll, daemon=True)

    def start(self) -> None:
        self.built = False
        if not self._polling.is_alive():
            self._seen = self._look()
            self._polling.start()

    def roots(self) -> list[Root]:
        roots = self._store.manifest().roots
        return [
            root for root in roots if not self._paths or any(path.is_relative_to(root.path) for path in self._paths)
        ]

    def _look(self) -> object:
        try:
            roots = self.roots() or [Root(path=str(path), prefix=path.name) for path in self._paths]
        except WireError:
            return None
        listings = [discover(root, self._store.files.uri, version_for) for root in roots]
        files = [(file.path, Stamp.of(file.stamp).file) for listing in listings for file in listing.files]
        return hash((*files, *(problem.reason for listing in listings for problem in listing.problems)))

    def _poll(self) -> None:
        if os.environ.get("WIRE_WATCH") != "poll":
            threading.Thread(target=self._listen, daemon=True).start()
        worked = took = 0.0  # on a network drive, or Windows' in WSL2, the work is not this thread's own
        while True:
            if self._hurry.wait(max(POLL_SECONDS, took / POLL_SHARE)):
                time.sleep(max(SETTLE_SECONDS, worked))
            self._hurry.clear()
            began, clock = time.thread_time(), time.monotonic()
            seen = self._look()
            worked, took = time.thread_time() - began, time.monotonic() - clock
            if seen != self._seen or self.vanished():
                self._seen = seen
                self.changed.set()

    def vanished(self) -> bool:
        with suppress(WireError):
            return self.built and not self._store.exists()
        return False

    def _listen(self) -> None:
        import watchfiles

        paths = [path for path in self._paths or [Path(root.path) for root in self.roots()] if not is_missing(path)]
        try:
            for _ in watchfiles.watch(
                *paths,
                watch_filter=lambda _, path: not path.startswith(self._store.files.uri + os.sep),
                debounce=300,
                force_polling=False,  # in WSL it would walk the whole tree three times a second
                poll_delay_ms=NEVER_MS,  # and so it would where there are no events
                ignore_permission_denied=True,
            ):
                self._hurry.set()
        except (OSError, RuntimeError):
            return  # out of watches, or the folder went away: polling goes on
