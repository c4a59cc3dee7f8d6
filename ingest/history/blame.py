"""Following passages back through a repository's history, to the commit that gave them their words."""

import functools
import posixpath
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from ingest.history.git import Repository
from ingest.history.log import Change, Log, Version
from ingest.history.wording import Excerpt, Style, Wording, style_of
from ingest.read.formats.encoding import decode, normalised
from ingest.runtime.errors import UnreadableError

MOST_VERSIONS = 1000  # of one file; what is older than these is left unknown
MOST_ORIGINS = 30  # other files of a commit that a passage may have come from
TELLING = 40  # characters; anything shorter may stand in another file by chance


class Trail(NamedTuple):
    source: str
    version: Version  # it holds the excerpts
    excerpts: list[Excerpt]
    passed: frozenset[str] = frozenset()  # commits


def wording_of(data: bytes | None, style: Style) -> Wording | None:
    """None for what is no text."""
    if data is not None:
        with suppress(UnicodeDecodeError):  # a file has many versions, and detection would take most of the time
            return Wording(normalised(data.decode()), style)
        with suppress(UnreadableError):
            return Wording(decode(data, []), style)
    return None


class Blame:
    def __init__(self, repository: Repository, folder: str) -> None:
        self.log = Log(repository, folder)
        self._wording = functools.lru_cache(4 * MOST_ORIGINS)(
            lambda blob, style: wording_of(repository.read(blob), style)
        )

    def wording(self, version: Version) -> Wording | None:
        return self._wording(version.blob, style_of(version.path))

    def days(self, trails: list[Trail]) -> dict[tuple[str, Excerpt], str]:
        """By source and excerpt, where the history tells."""
        days: dict[tuple[str, Excerpt], str] = {}
        while trails:
            self.log.load({trail.version.path for trail in trails})
            waiting, trails, made = trails, [], []
            while waiting:
                trail = waiting.pop()
                if not self.log.covers(trail.version.path):  # it came from elsewhere; those are asked for together
                    trails.append(trail)
                elif len(trail.passed) < MOST_VERSIONS and (change := self.log.maker(trail.version, trail.passed)):
                    older, new = self._split(trail, change)
                    waiting += older
                    made += [(trail._replace(excerpts=new), change)] * bool(new)
            originals = self.log.originals([change for _, change in made if not change.old])
            for trail, change in made:
                if original := originals.get(change):
                    trails.append(trail._replace(version=original, passed=trail.passed | {change.number}))
                else:
                    days |= {(trail.source, excerpt): change.day for excerpt in trail.excerpts}
        return days

    def day_of_file(self, version: Version) -> str:
        """For a file whose versions cannot be compared by their words."""
        passed: set[str] = set()
        while True:
            self.log.load([version.path])
            if not (change := self.log.maker(version, passed)):
                return ""
            if not (same := [old for old in change.old if old.blob == version.blob]):
                same = list(self.log.originals([change] * (not change.old)).values())
            if not same:
                return change.day
            version = same[0]
            passed.add(change.number)

    def _split(self, trail: Trail, change: Change) -> tuple[list[Trail], list[Excerpt]]:
        """The excerpts that were there before this change, and those that it made."""
        older: list[Trail] = []
        left, passed = trail.excerpts, trail.passed | {change.number}
        for old in change.old:
            if not (wording := self.wording(old)):
                return older, []
            held = set(filter(wording.holds, left))
            older += [Trail(trail.source, old, list(held), passed)] * bool(held)
            left = [excerpt for excerpt in left if excerpt not in held]
        for other in _origins(change) if left and change.commit.day else ():
            if held := set(self._taken_from(other, left, moved=bool(change.old))):
                older.append(Trail(trail.source, other.old[0], list(held), passed))
                left = [excerpt for excerpt in left if excerpt not in held]
        return older, left

    def _taken_from(self, other: Change, excerpts: Iterable[Excerpt], moved: bool) -> list[Excerpt]:
        """A page that is edited to agree with another has changed. One that takes its text over has not."""
        before = self.wording(other.old[0])
        held = [excerpt for excerpt in excerpts if before and len(excerpt.words) >= TELLING and before.holds(excerpt)]
        after = self.wording(other.new) if held and moved and other.new else None
        return [excerpt for excerpt in held if not (after and after.holds(excerpt))]


def _origins(change: Change) -> Iterator[Change]:
    others = (other for other in change.commit.changes if other.old and other is not change)
    if len(change.commit.changes) > MOST_ORIGINS and change.new:
        name = posixpath.basename(change.new.path)
        others = (other for other in others if not change.old and other.old[0].path.endswith(name))
    return islice(others, MOST_ORIGINS)
