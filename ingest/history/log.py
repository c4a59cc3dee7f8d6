"""Which commit made each version of a file, and from what. One `git log` serves many files."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from ingest.discover.walk import within
from ingest.history.git import Repository
from ingest.text.dates import is_believable

MOST_PATHS = 40  # git matches each path against each commit, so for more it is quicker to ask for their folder
BULK = 10  # new files in one commit; they were written somewhere else, at some other time
_OPTIONS = "--raw -z -c --combined-all-paths --full-diff --root -M --no-abbrev --date-order --date=short".split()


class Version(NamedTuple):
    path: str
    blob: str


@dataclass(eq=False)
class Commit:
    day: str  # empty if it cannot be believed
    changes: list["Change"] = field(default_factory=list)
    added: int = 0


class Change(NamedTuple):
    commit: Commit
    number: str  # the commit's hash
    new: Version | None  # None: it was deleted
    old: tuple[Version, ...]  # none if it was added, and several in a merge

    @property
    def day(self) -> str:
        return "" if not self.old and self.commit.added >= BULK else self.commit.day


class Log:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._paths: set[str] = set()
        self._folders: set[str] = set()
        self._makers: dict[Version, list[Change]] = defaultdict(list)

    def covers(self, path: str) -> bool:
        return path in self._paths or any(within(path, folder) for folder in self._folders)

    def load(self, paths: Collection[str]) -> None:
        if not (wanted := {path for path in paths if not self.covers(path)}):
            return
        folder = posixpath.commonpath(list(wanted)) if len(wanted) > MOST_PATHS else None
        scope = sorted(wanted) if folder is None else [folder] * bool(folder)
        output = self._repository.run("log", *_OPTIONS, "--format=%H %ad", self._repository.head, "--", *scope)
        for change in self._changes(output):
            path = change.new.path if change.new else ""
            if change.new and (path in wanted if folder is None else within(path, folder) and not self.covers(path)):
                self._makers[change.new].append(change)
        self._paths |= wanted
        self._folders |= set() if folder is None else {folder}

    def maker(self, version: Version, passed: Collection[str]) -> Change | None:
        """The latest, apart from these commits: a revert makes a version again."""
        return next((change for change in self._makers.get(version, ()) if change.number not in passed), None)

    def _changes(self, output: bytes) -> Iterator[Change]:
        words, commit, number = iter(os.fsdecode(output).split("\0")), Commit(""), ""
        for word in filter(None, (word.strip("\n") for word in words)):
            if not word.startswith(":"):
                number, _, day = word.partition(" ")
                commit = Commit(day if is_believable(day) and number not in self._repository.shallow else "")
                continue
            parents = len(word) - len(word.lstrip(":"))
            *blobs, status = word.split()[parents + 1 :]
            paths = [next(words) for _ in range(parents + 1 if parents > 1 else 1 + (status[0] in "RC"))]
            paths *= len(blobs) // len(paths)
            *old, new = (
                Version(path, blob) if blob.strip("0") else None for path, blob in zip(paths, blobs, strict=True)
            )
            change = Change(commit, number, new, tuple(filter(None, old)))
            commit.changes.append(change)
            commit.added += not change.old
            yield change
