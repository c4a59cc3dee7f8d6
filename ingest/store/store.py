"""A container's storage: consistent reads, and one commit at a time. LanceDB is imported when first needed."""

import functools
import logging
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, TypeVar

from ingest.runtime.errors import StoreError, WireError, first_line
from ingest.store.files import Check, Stored, Waiting
from ingest.store.location import files_at
from ingest.store.manifest import MANIFEST, Manifest, parse_manifest

if TYPE_CHECKING:
    from ingest.store.commit import Commit
    from ingest.store.snapshot import Snapshot

T = TypeVar("T")
log = logging.getLogger(__name__)

_long_locks: ContextVar[tuple[Check, ...]] = ContextVar("long locks", default=())

COMMIT_WAIT = 300  # seconds; a commit takes milliseconds, but building a big index is one too
READ_ATTEMPTS = 12
OWN_NAMES = {"locks", "tables", "calls", "keys.json", "keys.new", "manifest.new", "lost+found"}


class Store:
    def __init__(self, location: str | os.PathLike[str]) -> None:
        self.files = files_at(location)
        self._parsed: tuple[bytes, Manifest] = (b"", Manifest())
        self._remembered: dict[str, tuple[object, Any]] = {}
        self._building: dict[str, threading.RLock] = {}

    @functools.cached_property
    def database(self) -> Any:
        from ingest.store.lance import connect

        return connect(self.files)

    def exists(self) -> bool:
        return self.manifest().serial > 0

    def manifest(self) -> Manifest:
        """As of now. A container that does not exist yet reads as an empty one."""
        with self.explained():
            return self._parse(self.files.read(MANIFEST))

    def _parse(self, stored: Stored | None) -> Manifest:
        if stored is None:
            return Manifest()
        parsed = self._parsed
        if stored.data != parsed[0]:
            parsed = self._parsed = stored.data, parse_manifest(stored.data, self.files.uri)
        return parsed[1]

    def remember(self, name: str, version: object, build: Callable[[], T]) -> T:
        """One value a name, so memory does not grow with the number of commits."""
        with self._building.setdefault(name, threading.RLock()):
            if name not in self._remembered or self._remembered[name][0] != version:
                self._remembered[name] = version, build()
            value: T = self._remembered[name][1]
            return value

    def read(self, work: Callable[["Snapshot"], T]) -> T:
        """Run `work` on the latest commit, and again on a later one if upkeep erased files from under it."""
        from ingest.store.snapshot import Snapshot

        for _ in range(READ_ATTEMPTS - 1):
            manifest = self.manifest()
            try:
                with self.explained():
                    return work(Snapshot(self, manifest))
            except StoreError:
                if self.manifest().serial == manifest.serial:
                    raise
        with self.explained():
            return work(Snapshot(self, self.manifest()))

    def claim(self) -> None:
        """Before the first write: refuse a folder that holds something else, and a container of a newer format."""
        if not self.exists():
            with self.explained():
                names = self.files.names("")
            if foreign := [name for name in names if name not in {*OWN_NAMES, MANIFEST} and name[0] != "."]:
                raise StoreError(
                    f"{self.files.uri} is no container and holds other files, such as {foreign[0]}. "
                    "Give --container a new or empty folder."
                )

    @contextmanager
    def holding(self, name: str, wait: float, waiting: Waiting | None = None) -> Iterator[None]:
        """A lock that spans many commits. If it is lost, this thread's next commit fails."""
        self.claim()
        with self.explained(), self.files.lock(name, wait, waiting) as check:
            token = _long_locks.set((*_long_locks.get(), check))
            try:
                yield
            finally:
                _long_locks.reset(token)

    @contextmanager
    def commit(self) -> Iterator["Commit"]:
        from ingest.store.commit import Commit
        from ingest.store.snapshot import Snapshot

        self.claim()
        with self.explained(), self.files.lock("commit", COMMIT_WAIT) as check:
            stored = self.files.read(MANIFEST)
            before = self._parse(stored)
            commit = Commit(self.database, Snapshot(self, before), check)
            yield commit
            commit.count_sources()
            if stored is None or commit.manifest != before:
                commit.manifest.serial += 1
                for still_held in (*_long_locks.get(), check):
                    still_held()
                self.files.write(MANIFEST, commit.manifest.model_dump_json(indent=1).encode(), stored)

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turn the failures of disks and of LanceDB, which has no error type of its own, into advice."""
        try:
            yield
        except WireError:
            raise
        except (OSError, RuntimeError, ValueError, _arrow_error()) as error:
            if not isinstance(error, OSError | RuntimeError) and not _mentions(
                error, "lance", "was not found", "no longer exists", "io error"
            ):
                raise
            log.debug("store failure", exc_info=True)
            raise StoreError(_advice(error, self.files.uri)) from error


def _arrow_error() -> type[Exception]:
    from pyarrow import ArrowException

    return ArrowException  # type: ignore[no-any-return]


def _mentions(error: Exception, *phrases: str) -> bool:
    return any(phrase in str(error).lower() for phrase in phrases)


def _advice(error: Exception, uri: str) -> str:
    if _mentions(error, "no space left", "quota exceeded", "file too large"):
        return f"There is no space left on the disk that holds {uri}. Nothing was lost. Free some and try again."
    if _mentions(error, "read-only file system", "permission denied", "operation not permitted"):
        return (
            f"The container at {uri} is read-only or not yours (permission denied). Nothing was changed. "
            "Make it writable for this user, or choose another --container."
        )
    return f"The container at {uri} cannot be used: {first_line(error)}. Check that its storage is reachable and whole."
