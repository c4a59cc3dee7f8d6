"""Where a container lies: its small files and its locks."""

import os
import shutil
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import NamedTuple, Protocol

from ingest.runtime import system
from ingest.runtime.errors import BusyError, LostLockError
from ingest.runtime.ids import now
from ingest.store.failures import explained

Waiting = Callable[[str], None]  # told once who holds a lock
Check = Callable[[], None]  # raises if a lock has been lost
COPIES = "copies"  # the folder with a second copy of each file that cannot be made again
MIRROR = "mirror"  # the folder with plain copies of small tables


class Stored(NamedTuple):
    data: bytes
    tag: str  # hand it to `write` to replace just this version


class Files(Protocol):
    uri: str
    remote: bool

    def read(self, name: str) -> Stored | None: ...
    def write(self, name: str, data: bytes, replaces: Stored | None) -> Stored: ...
    def append(self, name: str, data: bytes) -> None: ...
    def names(self, folder: str) -> list[str]: ...
    def delete(self, name: str) -> None: ...
    def remove(self, folder: str) -> None: ...
    def sync(self, folder: str) -> None: ...
    def lance_options(self) -> dict[str, str]: ...
    def lock(self, name: str, wait: float, waiting: Waiting | None = None) -> AbstractContextManager[Check]: ...


def copy_of(name: str) -> str:
    return f"{COPIES}/{name}"


def holder_name() -> str:
    return f"process {os.getpid()} on {socket.gethostname()}, since {now()}"


def busy(name: str, holder: str) -> BusyError:
    return BusyError(f"The container's {name} lock is held by {holder}. Try again when it has finished.")


class LocalFiles:
    remote = False

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.uri = str(folder)

    def read(self, name: str) -> Stored | None:
        with explained(self.uri), suppress(FileNotFoundError):
            return Stored(system.patiently((self.folder / name).read_bytes), "")
        return None

    def write(self, name: str, data: bytes, replaces: Stored | None) -> Stored:
        """On disk when it returns. The caller holds a lock that a live process keeps, so `replaces` needs no check."""
        path = self.folder / name
        draft = path.with_suffix(".new")
        with explained(self.uri):
            _make_folder(path.parent)
            with draft.open("wb") as file:
                file.write(data)
                file.flush()
                system.flush(file.fileno())
            system.patiently(lambda: draft.replace(path))
            _sync(path.parent)
        return Stored(data, "")

    def append(self, name: str, data: bytes) -> None:
        path = self.folder / name
        with explained(self.uri):
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("ab") as file:
                file.write(data)

    def names(self, folder: str) -> list[str]:
        with explained(self.uri), suppress(FileNotFoundError, NotADirectoryError):
            return sorted(child.name for child in (self.folder / folder).iterdir())
        return []

    def delete(self, name: str) -> None:
        with explained(self.uri):
            system.patiently(lambda: (self.folder / name).unlink(missing_ok=True))

    def remove(self, folder: str) -> None:
        with explained(self.uri), suppress(FileNotFoundError):
            system.patiently(lambda: shutil.rmtree(self.folder / folder))

    def sync(self, folder: str) -> None:
        """LanceDB leaves its files to the system's cache."""
        top = self.folder / folder
        with explained(self.uri):
            for path in (*top.rglob("*"), top, top.parent):
                _sync(path)

    def lance_options(self) -> dict[str, str]:
        return {}

    @contextmanager
    def lock(self, name: str, wait: float, waiting: Waiting | None = None) -> Iterator[Check]:
        from filelock import FileLock, Timeout

        folder = self.folder / "locks"
        lock, holder = FileLock(folder / name), folder / f"{name}.holder"
        deadline = time.monotonic() + wait
        with explained(self.uri):
            while not lock.is_locked:
                _make_folder(folder)
                try:
                    lock.acquire(timeout=min(wait, 0.5), poll_interval=0.01)
                except Timeout:
                    who = holder.read_text(errors="replace") if holder.exists() else "another process"
                    if time.monotonic() >= deadline:
                        raise busy(name, who) from None
                    if waiting:
                        waiting(who)
                    waiting = None
        try:
            with explained(self.uri):
                holder.write_text(holder_name(), encoding="utf-8")
                held = (folder / name).stat()
            yield lambda: self._check(folder / name, held)
        finally:
            lock.release()

    def _check(self, lock: Path, held: os.stat_result) -> None:
        with explained(self.uri), suppress(FileNotFoundError):
            if os.path.samestat(lock.stat(), held):
                return
        raise LostLockError(f"The container at {self.uri} was deleted while it was written. Run the command again.")


def _make_folder(path: Path) -> None:
    if not path.is_dir():
        _make_folder(path.parent)
        path.mkdir(exist_ok=True)
        _sync(path.parent)


def _sync(path: Path) -> None:
    """A new name is on disk only once its folder is. Windows cannot open a folder, and some mounts cannot sync one."""
    with suppress(OSError) if path.is_dir() else nullcontext():
        descriptor = os.open(path, os.O_RDWR if system.NAME == system.WINDOWS else os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
