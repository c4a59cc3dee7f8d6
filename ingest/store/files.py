"""Where a container lies: its small files and its locks."""

import os
import shutil
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, Protocol

from ingest.runtime.errors import BusyError
from ingest.runtime.ids import now

Waiting = Callable[[str], None]  # told once who holds a lock
Check = Callable[[], None]  # raises if a lock has been lost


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
    def remove(self, folder: str) -> None: ...
    def lance_options(self) -> dict[str, str]: ...
    def lock(self, name: str, wait: float, waiting: Waiting | None = None) -> AbstractContextManager[Check]: ...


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
        try:
            return Stored((self.folder / name).read_bytes(), "")
        except FileNotFoundError:
            return None

    def write(self, name: str, data: bytes, replaces: Stored | None) -> Stored:
        """The caller holds a lock that the system never takes from a live process, so `replaces` needs no check."""
        path = self.folder / name
        draft = path.with_suffix(".new")
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
        return Stored(data, "")

    def append(self, name: str, data: bytes) -> None:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab") as file:
            file.write(data)

    def names(self, folder: str) -> list[str]:
        path = self.folder / folder
        return sorted(child.name for child in path.iterdir()) if path.is_dir() else []

    def remove(self, folder: str) -> None:
        with suppress(FileNotFoundError):
            shutil.rmtree(self.folder / folder)

    def lance_options(self) -> dict[str, str]:
        return {}

    @contextmanager
    def lock(self, name: str, wait: float, waiting: Waiting | None = None) -> Iterator[Check]:
        from filelock import FileLock, Timeout

        folder = self.folder / "locks"
        folder.mkdir(parents=True, exist_ok=True)
        lock, holder = FileLock(folder / name), folder / f"{name}.holder"
        deadline = time.monotonic() + wait
        while not lock.is_locked:
            try:
                lock.acquire(timeout=min(wait, 0.5), poll_interval=0.01)
            except Timeout:
                who = holder.read_text(encoding="utf-8") if holder.exists() else "another process"
                if time.monotonic() >= deadline:
                    raise busy(name, who) from None
                if waiting:
                    waiting(who)
                waiting = None
        try:
            holder.write_text(holder_name(), encoding="utf-8")
            yield lambda: None
        finally:
            lock.release()
