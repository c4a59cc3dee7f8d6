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
_OPTIONS = "--raw -z --root --no-abbrev --date-order --date=short".split()
_WHOLE_COMMITS = "-c --combined-all-paths --full-diff -M".split()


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
    def __init__(self, repository: Repository, folder: str) -> None:
        """`folder` holds all the files that will be asked for."""
        self._repository, self._folder = repository, folder
        self._first: dict[str, Change] = {}  # by blob
        self._paths: set[str] = set()
        self._folders: set[str] = set()
        self._makers: dict[Version, list[Change]] = defaultdict(list)

    def covers(self, path: str) -> bool:
        return path in self._paths or any(within(path, folder) for folder in self._folders)

    def load(self, paths: Collection[str]) -> None:
        if wanted := {path for path in paths if not self.covers(path)}:
            self._load(wanted, posixpath.commonpath(list(wanted)) if len(wanted) > MOST_PATHS else None)

    def originals(self, additions: Collection[Change]) -> dict[Change, Version]:
        """For the new files that were copies, or second halves of a move: where their bytes had stood before."""
        blobs = {change.new.blob for change in additions if change.new}
        if len(blobs) > MOST_PATHS and not self.covers(self._folder):
            self._load(set(), self._folder)
        elif blobs and not self.covers(self._folder):
            list(self._logged([self._folder], "--no-renames", *(f"--find-object={blob}" for blob in blobs)))
        firsts = {change: self._first[change.new.blob] for change in additions if change.new}
        return {one: first.new for one, first in firsts.items() if first.new and first.commit.day < one.commit.day}

    def _load(self, wanted: set[str], folder: str | None) -> None:
        for change in self._logged(sorted(wanted) if folder is None else [folder], *_WHOLE_COMMITS):
            path = change.new.path if change.new else ""
            if change.new and (path in wanted if folder is None else within(path, folder) and not self.covers(path)):
                self._makers[change.new].append(change)
        self._paths |= wanted
        self._folders |= set() if folder is None else {folder}

    def maker(self, version: Version, passed: Collection[str]) -> Change | None:
        """The latest, apart from these commits: a revert makes a version again."""
        return next((change for change in self._makers.get(version, ()) if change.number not in passed), None)

    def _logged(self, scope: list[str], *options: str) -> Iterator[Change]:
        arguments = ("log", *_OPTIONS, *options, "--format=%H %ad", self._repository.head, "--", *filter(None, scope))
        for change in self._changes(self._repository.run(*arguments)):
            if change.new and change.commit.day < self._first.setdefault(change.new.blob, change).commit.day:
                self._first[change.new.blob] = change
            yield change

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
