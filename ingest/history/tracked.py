"""The sources that lie in git repositories, and the days that those give their entries."""

import functools
import os
import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from ingest.history.blame import Blame, Trail, wording_of
from ingest.history.git import GitError, Repository, opened
from ingest.history.log import Version
from ingest.history.wording import Excerpt, Wording, style_of
from ingest.read.formats import READERS, ending_of
from ingest.read.formats.encoding import decode
from ingest.runtime.ids import digest
from ingest.store.rows import Entry, Source

BINARY_READERS = ("pdf", "office", "spreadsheet", "epub", "mail")


class Committed(NamedTuple):
    """A day is empty where the history does not tell."""

    entries: dict[str, str]  # by id; those that are not as committed are left out
    file: str | None = None  # for a file that is taken whole, if it is as committed


class Tracked:
    def __init__(self, sources: Iterable[Source], stack: ExitStack, warnings: list[str]) -> None:
        self._warnings = warnings
        self._repositories: dict[Path, Repository] = {}
        self._versions: dict[str, tuple[Path, Version]] = {}
        self._blames: dict[Path, Blame] = {}
        self._failed: set[Path] = set()
        for top, paths in _by_repository(sources).items():
            with self._guarding(top):
                if repository := stack.enter_context(opened(top)):
                    folder = posixpath.commonpath([_followed_folder(*one) for one in paths.items()])
                    blobs = repository.blobs(folder)
                    self._repositories[top], self._blames[top] = repository, Blame(repository, folder)
                    self._versions |= {n: (top, Version(p, blobs[p])) for n, p in paths.items() if p in blobs}

    def basis(self, name: str) -> str:
        """Its days stay as they are while this does, whatever else is committed."""
        if name not in self._versions:
            return ""
        top, version = self._versions[name]
        return f"{version.blob}{_hash_of(self._repositories[top].shallow)}"

    def load(self, names: Collection[str]) -> None:
        for top, versions in self._grouped(names).items():
            with self._guarding(top):
                self._blames[top].log.load([version.path for version in versions.values()])

    def committed(self, sources: Mapping[str, Source], entries: Mapping[str, Sequence[Entry]]) -> dict[str, Committed]:
        found = {name: Committed({}, "") for name in sources if name in self._versions}
        for top, versions in self._grouped(sources).items():
            with self._guarding(top):
                found |= self._of_repository(top, versions, sources, entries)
        return found

    def _of_repository(
        self,
        top: Path,
        versions: dict[str, Version],
        sources: Mapping[str, Source],
        entries: Mapping[str, Sequence[Entry]],
    ) -> dict[str, Committed]:
        blame, found, trails, excerpts = self._blames[top], {}, [], {}
        for name, version in versions.items():
            data = _bytes_of(sources[name])
            by_line = entries[name] and READERS[ending_of(name)].partition(".")[0] not in BINARY_READERS
            if data is None:
                found[name] = Committed({})
            elif by_line and (now := wording_of(data, style_of(name))) and (last := blame.wording(version)):
                own = _excerpts(entries[name], now, data)
                excerpts[name] = {entry_id: some for entry_id, some in own if all(map(last.holds, some))}
                trails.append(Trail(name, version, list({one for some in excerpts[name].values() for one in some})))
            else:
                same = self._repositories[top].read(version.blob) == data
                found[name] = Committed({}, blame.day_of_file(version) if same else None)
        days = blame.days(trails)
        for name, own_excerpts in excerpts.items():
            found[name] = Committed({i: max(days.get((name, e), "") for e in some) for i, some in own_excerpts.items()})
        return found

    def _grouped(self, names: Iterable[str]) -> dict[Path, dict[str, Version]]:
        groups: dict[Path, dict[str, Version]] = defaultdict(dict)
        for name in names:
            if name in self._versions and self._versions[name][0] not in self._failed:
                groups[self._versions[name][0]][name] = self._versions[name][1]
        return groups

    @contextmanager
    def _guarding(self, top: Path) -> Iterator[None]:
        try:
            yield
        except (GitError, OSError) as error:
            self._failed.add(top)
            self._warnings.append(f"The git history of {top} was not read, so its passages may lack dates: {error}.")


@functools.lru_cache(16)
def _hash_of(commits: frozenset[str]) -> str:
    return digest(*sorted(commits))


def _by_repository(sources: Iterable[Source]) -> dict[Path, dict[str, str]]:
    """Each source's path inside the nearest one above it."""

    @functools.cache
    def place_of(folder: str) -> tuple[Path, str] | None:
        path = Path(folder)
        if os.path.exists(path / ".git"):  # noqa: PTH110  # Path.exists raises where it may not look
            return path, ""
        above = place_of(str(path.parent)) if path.parent != path else None
        return above and (above[0], f"{above[1]}{path.name}/")

    paths: dict[Path, dict[str, str]] = defaultdict(dict)
    for source in sources:
        folder, _, file = source.path.rpartition(os.sep)
        if place := place_of(folder or os.sep):
            paths[place[0]][source.name] = place[1] + file
    return paths


def _followed_folder(name: str, path: str) -> str:
    """Its path in the repository: empty if it is the repository, or holds it."""
    return "/".join(path.split("/")[: -name.count("/")])


def _bytes_of(source: Source) -> bytes | None:
    """None if the file is no longer what was read."""
    with suppress(OSError):
        if digest(data := Path(source.path).read_bytes()) == source.digest:
            return data
    return None


def _excerpts(entries: Sequence[Entry], file: Wording, data: bytes) -> Iterator[tuple[str, list[Excerpt]]]:
    """An entry's text is mostly the file's own. Where no part of it is, it changes with the file."""
    is_delimited = READERS[ending_of(entries[0].source)].startswith("delimited")
    lines, start = decode(data, []).split("\n") if is_delimited else [], 0
    if any(line.count('"') % 2 for line in lines):
        lines = []  # a cell has several lines, so rows are not lines
    for entry in entries:
        row = lines[entry.place["row"] - 1 : entry.place["row"]] if lines and entry.table is not None else []
        whole = file.excerpt(row[0] if row else entry.text, start)
        parts = (file.excerpt(entry.text[span.start : span.end], start) for span in entry.spans)
        found = [whole] if whole else list(filter(None, parts))
        start = found[0].start if found else start
        yield entry.id, found or [file.whole]
