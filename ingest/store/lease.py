"""A lock across hosts: an object that its holder keeps rewriting. One that is left alone for too long can be taken."""

import contextlib
import json
import random
import secrets
import threading
import time
from collections.abc import Iterator
from typing import Any, Protocol

from ingest.runtime.errors import BusyError, LostLockError, WireError
from ingest.runtime.settings import limit
from ingest.store.files import Check, Stored, Waiting, busy, holder_name


class Bucket(Protocol):
    def read_aged(self, name: str) -> tuple[Stored | None, float]: ...
    def write(self, name: str, data: bytes, replaces: Stored | None) -> Stored: ...


class _Lease:
    def __init__(self, files: Bucket, name: str) -> None:
        self._files, self._name, self._path = files, name, f"locks/{name}"
        self._holder, self.seconds = holder_name(), limit("WIRE_LEASE_SECONDS")
        self._held: Stored | None = None
        self._renewed = 0.0
        self._writing = threading.RLock()

    def _put(self, holder: str, over: Stored | None) -> None:
        began = time.time()  # the monotonic clock stands still while a machine sleeps
        body = {
            "holder": holder,
            "seconds": self.seconds,
            "nonce": secrets.token_hex(8),
        }  # each write needs its own ETag
        self._held, self._renewed = self._files.write(self._path, json.dumps(body).encode(), over), began

    def take(self) -> str:
        """Who holds it instead, or nothing if it is now ours."""
        stored, age = self._files.read_aged(self._path)
        state: dict[str, Any] = {}
        with contextlib.suppress(ValueError):  # a damaged lease is nobody's
            state = json.loads(stored.data) if stored else {}
        if state.get("holder") and age <= state["seconds"] + 1:  # the store's clock has whole seconds
            return str(state["holder"])
        try:
            self._put(self._holder, stored)
        except BusyError:
            return "another writer"
        return ""

    def renew(self) -> None:
        with self._writing:
            try:
                self._put(self._holder, self._held)
            except BusyError:
                raise LostLockError(
                    f"This process stalled, and its lease on the container's {self._name} lock went to another writer. "
                    "Its unfinished change was dropped whole. Run the command again."
                ) from None

    def check(self) -> None:
        if abs(time.time() - self._renewed) > self.seconds / 2:
            self.renew()

    def release(self) -> None:
        with self._writing, contextlib.suppress(WireError):  # it runs out by itself
            self._put("", self._held)


@contextlib.contextmanager
def leased(files: Bucket, name: str, wait: float, waiting: Waiting | None) -> Iterator[Check]:
    lease, began = _Lease(files, name), time.monotonic()
    while holder := lease.take():
        waited = time.monotonic() - began
        if waited >= wait:
            raise busy(name, holder)
        if waiting:
            waiting(holder)
        waiting = None
        time.sleep(min(0.05 + waited / 10, 3) * random.uniform(0.5, 1))
    done = threading.Event()

    def keep() -> None:
        while not done.wait(lease.seconds / 4):
            with contextlib.suppress(WireError):  # the holder finds out at its next check
                lease.renew()

    keeper = threading.Thread(target=keep, daemon=True)
    keeper.start()
    try:
        yield lease.check
    finally:
        done.set()
        keeper.join()
        lease.release()
