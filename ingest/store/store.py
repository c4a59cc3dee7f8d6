"""A container's storage: consistent reads, and one commit at a time. LanceDB is imported when first needed."""

import functools
import os
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, TypeVar

from ingest.runtime.errors import DamagedError, StoreError, WireError
from ingest.store import journal
from ingest.store.files import COPIES, MIRROR, Check, Stored, Waiting, copy_of
from ingest.store.location import files_at
from ingest.store.manifest import MANIFEST, STALE, Manifest, encode_manifest, is_stale, parse_manifest

if TYPE_CHECKING:
    from ingest.store.commit import Commit
    from ingest.store.snapshot import Snapshot

T = TypeVar("T")

_long_locks: ContextVar[tuple[Check, ...]] = ContextVar("long locks", default=())

COMMIT_WAIT = 300  # seconds; a commit takes milliseconds, but building a big index is one too
READ_ATTEMPTS = 12
OWN_NAMES = {
    "locks",
    "tables",
    "calls",
    COPIES,
    MIRROR,
    "keys.json",
    "keys.new",
    "returned.json",
    "returned.new",
    MANIFEST,
    "manifest.new",
    "lost+found",
}
TABLE_FOLDER = re.compile(r"(?P<folder>(?P<table>[a-z_]+)-[0-9a-f]{8})\.lance")


class Store:
    def __init__(self, location: str | os.PathLike[str]) -> None:
        self.files = files_at(location)
        self._parsed: tuple[bytes, Manifest | None] = (b"", None)
        self._remembered: dict[str, tuple[object, Any]] = {}
        self._building: dict[str, threading.RLock] = {}

    @functools.cached_property
    def database(self) -> Any:
        from ingest.store.lance import connect

        return connect(self.files)

    def exists(self) -> bool:
        return self.manifest().serial > 0

    def manifest(self) -> Manifest:
        """As of now. A container that does not exist yet reads as an empty one, but a damaged one never does."""
        return self._published()[1]

    def manifest_or_empty(self) -> Manifest:
        """For a greeting, which damage must not stop: the calls that follow it name the damage."""
        with suppress(DamagedError):
            return self.manifest()
        return Manifest()

    def _published(self) -> tuple[Stored | None, Manifest]:
        stored = self.files.read(MANIFEST)
        if stored is None and not self._has_contents():
            return None, Manifest()
        # A new container's manifest comes before its contents, so one that was made just now has it by this time.
        if not (stored := stored or self.files.read(MANIFEST)):
            raise DamagedError(self.files.uri, f"its {MANIFEST} is missing")
        data, manifest = self._parsed
        if stored.data != data:
            data, manifest = self._parsed = stored.data, parse_manifest(stored.data, self.files.uri)
        if manifest:
            return stored, manifest
        if self._has_contents() or self.files.names("locks"):
            raise DamagedError(self.files.uri, f"its {MANIFEST} is unreadable")
        raise StoreError(f"{self.files.uri}/{MANIFEST} is not a container's manifest. Choose another --container.")

    def _has_contents(self) -> bool:
        return (
            any(map(TABLE_FOLDER.fullmatch, self.files.names("tables")))
            or any(map(journal.NAME.fullmatch, journal.stored_segments(self.files)))
            or MANIFEST in self.files.names(COPIES)
        )

    def remember(self, name: str, version: object, build: Callable[[], T]) -> T:
        """One value a name, so memory does not grow with the number of commits."""
        with self._building.setdefault(name, threading.RLock()):
            if name not in self._remembered or self._remembered[name][0] != version:
                self._remembered[name] = version, build()
            value: T = self._remembered[name][1]
            return value

    def last(self, name: str) -> Any:
        """The value of some other version, if there is one, for a `build` that only has to bring it up to date."""
        return self._remembered.get(name, (None, None))[1]

    def read(self, work: Callable[["Snapshot"], T]) -> T:
        """Run `work` on the latest commit, and again on a later one if upkeep erased files from under it."""
        from ingest.store.snapshot import Snapshot

        for _ in range(READ_ATTEMPTS - 1):
            manifest = self.manifest()
            try:
                return work(Snapshot(self, manifest))
            except StoreError:
                if self.manifest().serial == manifest.serial:
                    raise
        return work(Snapshot(self, self.manifest()))

    def claim(self) -> None:
        """Before the first write: refuse a folder that holds something else, and a container of a newer format."""
        if self._published()[0] is None:
            foreign = [name for name in self.files.names("") if name not in OWN_NAMES and name[0] != "."]
            if foreign and self._published()[0] is None:
                raise StoreError(
                    f"{self.files.uri} is no container and holds other files, such as {foreign[0]}. "
                    "Give --container a new or empty folder."
                )

    @contextmanager
    def holding(self, name: str, wait: float, waiting: Waiting | None = None) -> Iterator[None]:
        """A lock that spans many commits. If it is lost, this thread's next commit fails."""
        with suppress(DamagedError):  # a repair takes locks too
            self.claim()
        with self.files.lock(name, wait, waiting) as check:
            token = _long_locks.set((*_long_locks.get(), check))
            try:
                yield
            finally:
                _long_locks.reset(token)

    @contextmanager
    def commit(self) -> Iterator["Commit"]:
        from ingest.store.commit import Commit
        from ingest.store.findings import follow_findings
        from ingest.store.migration import migrate

        self.claim()
        with self.locked() as check:
            stored, before = self._published()
            stored = stored or self.files.write(MANIFEST, encode_manifest(before), None)
            commit, copy = Commit(self, before, check), self.files.read(copy_of(MANIFEST))
            if copy and copy.data != stored.data and is_stale(before, parse_manifest(copy.data, self.files.uri)):
                raise DamagedError(self.files.uri, STALE)
            try:
                published = commit.before
                migrate(commit)
                yield commit
                follow_findings(commit, published)
                commit.conclude()
                if commit.manifest != before or not before.serial:
                    self.publish(commit, stored, copy)
            except WireError:
                self._clear_if_deleted(before)
                raise
            listed = [{name for names in m.journal.values() for name in names} for m in (before, commit.manifest)]
            with suppress(WireError):  # the commit stands, and upkeep meets them again
                journal.erase_segments(self.files, listed[0] - listed[1])

    def check_locks(self) -> None:
        """Raises if this thread has lost a lock that it is `holding`."""
        for still_held in _long_locks.get():
            still_held()

    @contextmanager
    def locked(self) -> Iterator[Check]:
        """The commit lock. Its check also covers the longer locks that this thread holds."""
        with self.files.lock("commit", COMMIT_WAIT) as own:

            def check() -> None:
                self.check_locks()
                own()

            check()
            yield check

    def publish(self, commit: "Commit", stored: Stored | None, copy: Stored | None) -> None:
        """The copy goes first, so that it is never behind, and a failure to write it publishes nothing."""
        commit.manifest.serial = commit.serial
        commit.check()
        data = encode_manifest(commit.manifest)
        self.files.write(copy_of(MANIFEST), data, copy)
        self.files.write(MANIFEST, data, stored)

    def _clear_if_deleted(self, before: Manifest) -> None:
        """LanceDB makes its folders again as it writes. Those of a container deleted meanwhile would look damaged."""
        with suppress(WireError):
            # With a journal, nothing that a person made is in the tables alone.
            if before.format_version > 1 and {MANIFEST, COPIES, journal.FOLDER}.isdisjoint(self.files.names("")):
                self.files.remove("tables")
