"""Which container a set of folders gets, so that one project never answers from another's files."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ingest.api.runtime import WireError, digest
from ingest.api.store import Store, container_names

BUNDLE = "claude-desktop"  # the container of the Claude Desktop bundle


def followed_by(container: str) -> set[Path]:
    with suppress(WireError):
        return {Path(root.path) for root in Store(container).manifest_or_empty().roots}
    return set()


def label_of(folders: Sequence[Path]) -> str:
    """Clients allow only these letters in a server's name, and it becomes part of each tool's."""
    from ingest.api.text import fold

    return re.sub(r"[^a-z0-9]+", "-", fold(folders[0].name).lower())[:20].strip("-") or "docs"


def existing_for(folders: Sequence[Path]) -> str | None:
    """The name of one that follows exactly these. The bundle's changes with whatever is picked there."""
    wanted = {folder.expanduser().resolve() for folder in folders}
    names = sorted(container_names(), key=lambda name: name != own_name(folders))
    return next((name for name in names if name != BUNDLE and followed_by(name) == wanted), None)


def own_name(folders: Sequence[Path]) -> str:
    resolved = sorted({folder.expanduser().resolve() for folder in folders})
    return f"{label_of(resolved)}-{digest(*map(ascii, map(str, resolved)), length=6)}"


def _promise() -> Path:
    """Names the folders that were given the default container, whose server may not have started yet."""
    return Path(Store("default").files.uri).with_name(".default-promised")


def promise_default(folders: Sequence[Path]) -> None:
    _promise().parent.mkdir(parents=True, exist_ok=True)
    _promise().write_text(own_name(folders), encoding="utf-8")


def is_default_free(folders: Sequence[Path]) -> bool:
    if followed := followed_by("default"):
        return all(any(map(path.is_relative_to, folders)) for path in followed)
    return not _promise().exists() or _promise().read_text(encoding="utf-8") == own_name(folders)
