"""What the rest of two documents says about a difference between two of their sentences."""

import functools
import re
from collections import defaultdict
from collections.abc import Collection, Sequence

from ingest.relate.inferred.claims import Claim
from ingest.relate.inferred.quantities import Quantity, quantities
from ingest.store.rows import Entry
from ingest.store.snapshot import Snapshot
from ingest.text.keywords import stems
from ingest.text.markup import plain

PART = 64  # chunks. A longer document is taken a part at a time, so that a pair costs the same whatever its length
SHARED_SENTENCES, SHARED_TEXT = 3, 0.2  # the least number, and the least share of the shorter document's


class Surroundings:
    def __init__(self, chunks: Sequence[Entry]) -> None:
        self._sentences = [entry.text[span.start : span.end] for entry in chunks for span in entry.statements]

    @functools.cached_property
    def _wordings(self) -> set[str]:
        return {re.sub(r"\d+", "0", text) for text in self._sentences}

    @functools.cached_property
    def _stated(self) -> list[tuple[set[str], list[Quantity]]]:
        return [(stems(text), values) for text in map(plain, self._sentences) if (values := quantities(text))]

    def shares_text(self, other: "Surroundings") -> bool:
        """Editions, or one form filled in twice. What differs between those is no dispute."""
        shorter = min(len(self._wordings), len(other._wordings))
        return len(self._wordings & other._wordings) >= max(SHARED_SENTENCES, SHARED_TEXT * shorter)

    def also_states(self, claim: Claim, values: Sequence[Quantity]) -> bool:
        """Whether it gives another document's values too, as where two pages list the same options."""
        related = (stated for words, stated in self._stated if 2 * len(words & claim.words) >= len(claim.words))
        return bool(values) and any(all(any(map(value.equals, stated)) for value in values) for stated in related)


def surroundings_of(snapshot: Snapshot, entries: Collection[Entry]) -> dict[str, Surroundings]:
    """By the entries' ids."""
    wanted: dict[int, set[str]] = defaultdict(set)
    for entry in entries:
        wanted[entry.index // PART].add(entry.source)
    chunks: dict[tuple[str, int], list[Entry]] = defaultdict(list)
    for part, sources in wanted.items():
        for chunk in snapshot.entries({"source": sources, "index": range(part * PART, (part + 1) * PART)}, ["chunks"]):
            chunks[chunk.source, part].append(chunk)
    parts = {place: Surroundings(some) for place, some in chunks.items()}
    return {entry.id: parts[entry.source, entry.index // PART] for entry in entries}
