"""A person's word on a file, a folder or a glob. It outranks every sign, and follows a move."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from typing import Literal

from pathspec import GitIgnoreSpec
from pydantic import BaseModel

from ingest.store.commit import Commit
from ingest.store.journal import MARKS
from ingest.store.rows import Source
from ingest.store.snapshot import Snapshot

Word = Literal["outdated", "draft", "current", "preferred"]


class Mark(BaseModel, frozen=True):
    word: Word
    at: str


def marks_of(snapshot: Snapshot) -> dict[str, Mark]:
    """By pattern."""
    return {pattern: Mark.model_validate(stored) for pattern, stored in sorted(snapshot.journal(MARKS).items())}


def put_marks(commit: Commit, marks: Mapping[str, Mark | None]) -> None:
    commit.record(MARKS, {pattern: mark and mark.model_dump() for pattern, mark in marks.items()})


def covered(sources: Collection[str], pattern: str) -> list[str]:
    """The most literal reading that matches anything, since real names hold `[` and `*` too."""
    if pattern in sources:
        return [pattern]
    if (inside := [name for name in sources if name.startswith(f"{pattern}/")]) or not _is_glob(pattern):
        return inside
    try:
        glob = GitIgnoreSpec.from_lines([re.sub(r"^[!#]", r"\\\g<0>", pattern)])
    except (ValueError, re.error):
        return []
    return [name for name in sources if glob.match_file(name) or glob.match_file(name.partition("/")[2])]


def _is_glob(pattern: str) -> bool:
    return bool(re.search(r"[*?\[]", pattern))


def marked(snapshot: Snapshot) -> dict[str, tuple[str, Mark]]:
    """For each marked source, the pattern that covers the fewest, and of two such the later."""

    def resolve() -> dict[str, tuple[str, Mark]]:
        marks, sources = marks_of(snapshot), snapshot.sources
        names = {pattern: covered(sources, pattern) for pattern in marks}
        order = sorted(marks, key=lambda p: (p in sources, -len(names[p]), marks[p].at, len(p)))
        return {name: (pattern, marks[pattern]) for pattern in order for name in names[pattern]}

    return snapshot.derived("marked", [MARKS, "sources"], resolve)


def follow_marks(commit: Commit, gone: Collection[str], added: Collection[str]) -> None:
    """Before the sources that are `gone` are dropped. A copy that was there when the mark was made does not count."""
    if not gone or not (marks := marks_of(commit.before)):
        return
    sources = commit.before.sources
    by_digest: dict[str, list[Source]] = defaultdict(list)
    for source in (source for source in sources.values() if source.name not in gone):
        by_digest[source.digest].append(source)
    for pattern, mark in marks.items():
        names = [name for name in sources if name == pattern or name.startswith(f"{pattern}/")]
        if not names or any(name not in gone for name in names):
            continue
        new = {name for name, source in sources.items() if name in added or source.ingested_at > mark.at}
        places = Counter(
            heir.name.removesuffix(name.removeprefix(pattern))
            for name in names
            for heir in by_digest[sources[name].digest]
            if heir.name in new and heir.name.endswith(name.removeprefix(pattern))
        )
        # A folder that held other files before is not this one under a new name.
        heirs = [
            place
            for place, count in places.items()
            if 2 * count >= len(names) and new.issuperset(covered(sources, place))
        ]
        if len(heirs) == 1 and heirs[0] not in marks:
            put_marks(commit, {pattern: None, heirs[0]: mark})
