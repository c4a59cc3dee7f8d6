"""Reading a git repository's objects, and nothing else of it.

A repository's settings can name programs to run, and ours is any folder that a user points at. So git works in an empty
repository of our own, which borrows the objects. Only `rev-parse` sees the real one, and that runs nothing.
"""

import os
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from ingest.runtime.settings import limit

LARGEST_BLOB = 16 << 20


class GitError(Exception):
    pass


class Repository:
    def __init__(self, head: str, shallow: frozenset[str], environment: dict[str, str], stack: ExitStack) -> None:
        self.head, self.shallow = head, shallow  # the commits whose parents were never fetched
        self._environment, self._stack = environment, stack
        self._reader: subprocess.Popen[bytes] | None = None

    def run(self, *arguments: str) -> bytes:
        return _git(arguments, self._environment["GIT_DIR"], self._environment)

    def blobs(self, folder: str) -> dict[str, str]:
        """Of the last commit, by path."""
        rows = (row.partition(b"\t") for row in self.run("ls-tree", "-rz", self.head, "--", folder or ".").split(b"\0"))
        return {os.fsdecode(path): about.split()[2].decode() for about, _, path in rows if b" blob " in about}

    def read(self, blob: str) -> bytes | None:
        """None if it is too large, or a partial clone lacks it."""
        if not self._reader:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
            self._reader = subprocess.Popen(["git", "cat-file", "--batch"], env=self._environment, **pipes)  # type: ignore[call-overload]
            self._stack.enter_context(self._reader)
        assert self._reader.stdin and self._reader.stdout
        os.write(self._reader.stdin.fileno(), f"{blob}\n".encode())
        if not (answer := self._reader.stdout.readline().split()):
            raise GitError("one of its objects is damaged")
        if len(answer) < 3:
            return None
        size, data = int(answer[2]), b""
        for start in range(0, size + 1, LARGEST_BLOB):
            data = self._reader.stdout.read(min(size + 1 - start, LARGEST_BLOB))
        return data[:-1] if size < LARGEST_BLOB else None


@contextmanager
def opened(top: Path) -> Iterator[Repository | None]:
    """`top` holds `.git`. None where there is no commit yet."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    environment |= {"GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_GLOBAL": os.devnull, "GIT_ALLOW_PROTOCOL": "none"}
    environment |= {"GIT_LITERAL_PATHSPECS": "1"}
    # Named outright, it is read whoever owns it, as in a container's mounted folder.
    real = {**environment, "GIT_DIR": str(top / ".git")}
    asked = (
        "rev-parse",
        "--git-path",
        "objects",
        "--git-path",
        "shallow",
        "--show-object-format",
        "--revs-only",
        "HEAD",
    )
    objects, shallow, hashing, *head = os.fsdecode(_git(asked, str(top), real)).splitlines()
    if not head:
        yield None
        return
    with ExitStack() as stack:
        own = stack.enter_context(tempfile.TemporaryDirectory())
        _git(("init", "--bare", "--template=", f"--object-format={hashing}"), own, environment)
        cut = (top / shallow).read_bytes() if (top / shallow).is_file() else b""
        if cut:
            Path(own, "shallow").write_bytes(cut)
        environment |= {"GIT_DIR": own, "GIT_OBJECT_DIRECTORY": str(top / objects)}
        yield Repository(head[0], frozenset(os.fsdecode(cut).split()), environment, stack)


def _git(arguments: Sequence[str], folder: str, environment: dict[str, str]) -> bytes:
    seconds = limit("WIRE_MAX_READ_SECONDS")
    try:
        done = subprocess.run(
            ["git", *arguments],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=seconds,
        )
    except FileNotFoundError:
        raise GitError("git is not installed; install it") from None
    except subprocess.TimeoutExpired:
        raise GitError(f"it took over {seconds} s; raise WIRE_MAX_READ_SECONDS and ingest with --rebuild") from None
    if done.returncode:
        raise GitError(str(done.stderr, errors="replace").strip().partition("\n")[0][:200])
    return done.stdout
