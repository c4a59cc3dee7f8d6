"""Hashes, entry ids and timestamps."""

import base64
import hashlib
import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from pathlib import PurePosixPath

SOURCE_HASH = 6
STEM_LENGTH = 20


def digest(*parts: str | bytes, length: int = 16) -> str:
    state = hashlib.blake2b(digest_size=20)
    for part in parts:
        state.update(part if isinstance(part, bytes) else part.encode(errors="surrogatepass"))
        state.update(b"\0")
    return base64.b32encode(state.digest()).decode().lower()[:length]


def number_of(*parts: str) -> int:
    """A hash that fits a signed 64-bit column."""
    hashed = hashlib.blake2b("\0".join(parts).encode(errors="surrogatepass"), digest_size=8).digest()
    return int.from_bytes(hashed, signed=True)


def id_prefix(source: str) -> str:
    """The part of an entry id that stands for its source: `time-off~k3f9x2`."""
    stem = re.sub(r"[\W_]+", "-", PurePosixPath(source).stem.lower())[:STEM_LENGTH].strip("-")
    return f"{stem or 'file'}~{digest(source, length=SOURCE_HASH)}"


def prefix_of(entry_id: str) -> str:
    return entry_id[: entry_id.find("~") + 1 + SOURCE_HASH]


def entry_ids(source: str, texts: Iterable[str], length: int = 6) -> Iterator[str]:
    """Ids that depend on the source and the text alone. A repeated text counts its occurrences."""
    prefix = id_prefix(source)
    taken: set[str] = set()
    repeats: dict[str, int] = {}
    for text in texts:
        candidate = first = digest(text, length=length)
        while candidate in taken:
            repeats[first] = repeats.get(first, 0) + 1
            candidate = digest(text, str(repeats[first]), length=length)
        taken.add(candidate)
        yield prefix + candidate


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
