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
    names = sorted(container_names(), key=lambda name: name != _name_for(folders))
    return next((name for name in names if name != BUNDLE and followed_by(name) == wanted), None)


def container_for(folders: Sequence[Path]) -> str:
    return existing_for(folders) or _name_for(folders)


def _name_for(folders: Sequence[Path]) -> str:
    resolved = sorted({folder.expanduser().resolve() for folder in folders})
    return f"{label_of(resolved)}-{digest(*map(ascii, map(str, resolved)), length=6)}"
