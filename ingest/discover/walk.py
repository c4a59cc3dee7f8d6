"""Which files of a folder go in, and why the others do not."""

import fnmatch
import functools
import os
import re
import stat
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from pathspec import GitIgnoreSpec

from ingest.runtime import system
from ingest.runtime.ids import digest
from ingest.runtime.settings import DEFAULTS, limit
from ingest.store.manifest import Root
from ingest.store.rows import Problem, Source, Stamp

IGNORE_FILES = (".gitignore", ".wireignore")
LARGEST_RECHECKED = 2 << 20  # bytes
IN_CLOUD = "it is only in the cloud; keep it on this computer, or ingest with --cloud-files to download it"
TOOL_FOLDERS = {"node_modules", "__pycache__", "site-packages", "venv", "__MACOSX"}
Ignores = list[tuple[str, GitIgnoreSpec]]  # each with the folder that it holds for


def _any_of(patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(map(fnmatch.translate, patterns.split())), re.I)


_SECRET = _any_of(
    ".env .env.* *.env *.pem *.key *.p12 *.pfx *.jks *.kdbx *.ppk id_rsa* id_dsa* id_ecdsa* id_ed25519* credentials "
    "credentials.json secrets.json secrets.y*ml secrets.toml client_secret*.json service?account*.json"
)
_ICLOUD_STUB = re.compile(r"\.(.+)\.icloud")  # in place of the file, before macOS 14
_GENERATED = _any_of("*.min.js *.min.css *.lock package-lock.json pnpm-lock.yaml ~$* *~")


class Found(NamedTuple):
    name: str
    path: str
    stamp: str
    tags: list[str]


@dataclass
class Listing:
    files: list[Found] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)  # whatever lies under a failed one is kept as it was


def printable(path: str) -> str:
    """A name whose bytes are not UTF-8, with those bytes spelled out."""
    return path if path.isascii() else os.fsencode(path).decode(errors="backslashreplace")


def file_stamp(status: os.stat_result) -> str:
    """The change time is in it because editors and sync tools can put the modification time back."""
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def has_changed(source: Source, root: str) -> bool:
    path = Path(source.path)
    try:
        status = path.stat()
        if file_stamp(status) == Stamp.of(source.stamp).file:
            return False
        if status.st_size > LARGEST_RECHECKED or system.is_placeholder(status):
            return file_stamp(status).split(":")[:2] != source.stamp.split(":")[:2]
        return not path.is_file() or digest(path.read_bytes()) != source.digest
    except FileNotFoundError:
        return Path(root).exists()  # a server on another machine has none of the files
    except OSError:
        return False


def identity(path: Path) -> str:
    """Empty for a path that we may not look at; the walk then says why."""
    try:
        status = path.stat()
    except PermissionError:
        return ""
    return f"{status.st_dev}:{status.st_ino}"


def within(name: str, folder: str) -> bool:
    return not folder or name == folder or name.startswith(f"{folder}/")


def discover(root: Root, container: str, version_for: Callable[[str], str]) -> Listing:
    """`version_for` a file's name is that of its reader, or empty if it has none."""
    walk = _Walk(root, container, version_for)
    path = Path(root.path)
    try:
        status = path.stat()
        if not stat.S_ISDIR(status.st_mode):
            walk.file(root.path, path.name, "", status)
        elif root.identity not in ("", identity(path)) and not any(path.iterdir()):
            raise FileNotFoundError
        else:
            walk.folder(root.path, "", [("", GitIgnoreSpec.from_lines(root.excludes))] if root.excludes else [])
    except FileNotFoundError:
        advice = "if it has moved, ingest its new path, and if it is gone for good, run `wire remove` on it"
        walk.note("", "failed", f"{root.path} is missing (is its drive mounted?); its sources were kept; {advice}")
    except OSError as error:
        walk.note("", "failed", unreadable(error))
    return walk.listing


def unreadable(error: OSError) -> str:
    return f"it cannot be read ({error.strerror or error}); {system.remedy_for(error)}"


class _Walk:
    """Every ingest walks every file, so this keeps to plain strings: a Path costs more than the file's status."""

    def __init__(self, root: Root, container: str, version_for: Callable[[str], str]) -> None:
        self.root, self.container, self.listing = root, container, Listing()
        self.version_for = version_for
        self.largest = limit("WIRE_MAX_FILE_MB")
        reading = f"{root.reading.model_dump_json()}{[limit(name) for name in DEFAULTS if 'EMBEDDED' in name]}"
        self.settings = functools.cache(lambda *tags: digest(reading, *tags, length=8))

    def name(self, inside: str) -> str:
        return printable(f"{self.root.prefix}/{inside}" if inside else self.root.prefix)

    def note(self, inside: str, kind: Any, reason: str) -> None:
        self.listing.problems.append(Problem(self.name(inside), self.root.prefix, kind, reason))

    def folder(self, path: str, inside: str, ignores: Ignores) -> None:
        with os.scandir(path) as scan:
            children = sorted(scan, key=lambda child: child.name)
        base = f"{inside}/" if inside else ""
        for child in children:
            if child.name in IGNORE_FILES and child.is_file(follow_symlinks=False):
                ignores = [*ignores, (base, _patterns(Path(child.path)))]
        for child in children:
            relative = base + child.name
            try:
                status = system.status_of(child)
                if stub := _ICLOUD_STUB.fullmatch(child.name):
                    self.note(base + stub[1], "skipped", IN_CLOUD)
                elif reason := self._passed_over(child, status, relative, ignores):
                    self.note(relative, "skipped", reason)
                elif child.is_dir():
                    self.folder(child.path, relative, ignores)
                else:
                    self.file(child.path, child.name, relative, status)
            except FileNotFoundError:
                continue  # deleted since it was listed
            except OSError as error:
                self.note(relative, "failed", unreadable(error))

    def _passed_over(self, child: os.DirEntry[str], status: os.stat_result, relative: str, ignores: Ignores) -> str:
        if child.is_symlink() or system.is_junction(status):
            return "links are not followed; ingest its target if you want it"
        if child.name.startswith(".") or system.is_hidden(status):
            return "hidden"
        if child.is_dir() and (child.name in TOOL_FOLDERS or child.path == self.container):
            return "a tool's own folder"
        if relative in self.root.removed:
            return "taken out with `wire remove`; ingest it by its path to bring it back"
        ignored = None
        for base, patterns in ignores:  # the deepest file that has an opinion decides
            verdict = patterns.check_file(relative[len(base) :] + ("/" if child.is_dir() else "")).include
            ignored = ignored if verdict is None else verdict
        return "ignored by --exclude, .gitignore or .wireignore" if ignored else ""

    def file(self, path: str, name: str, inside: str, status: os.stat_result) -> None:
        if not stat.S_ISREG(status.st_mode):
            self.note(inside, "skipped", "not a regular file")
        elif _SECRET.match(name):
            self.note(inside, "skipped", "its name says that it holds keys or secrets")
        elif _GENERATED.match(name):
            self.note(inside, "skipped", "a generated or temporary file")
        elif not (version := self.version_for(name)):
            self.note(inside, "skipped", f"no reader for {printable(Path(name).suffix) or 'files without an ending'}")
        elif system.is_placeholder(status) and not self.root.cloud_files:
            self.note(inside, "skipped", IN_CLOUD)
        elif status.st_size > self.largest << 20:
            self.note(inside, "failed", f"it is larger than {self.largest} MB; split it, or raise WIRE_MAX_FILE_MB")
        else:
            tags = sorted({tag for under, tags in self.root.tags.items() if within(inside, under) for tag in tags})
            stamp = str(Stamp(file_stamp(status), self.settings(*tags), version))
            self.listing.files.append(Found(self.name(inside), path, stamp, tags))


def _patterns(path: Path) -> GitIgnoreSpec:
    lines = path.read_text(encoding="utf-8-sig", errors="replace").splitlines()
    return GitIgnoreSpec.from_lines(filter(is_pattern, lines))


def is_pattern(line: str) -> bool:
    try:
        GitIgnoreSpec.from_lines([line])
    except (ValueError, re.error):
        return False
    return True
