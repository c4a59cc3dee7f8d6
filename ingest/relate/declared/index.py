"""Finding sources by the names they go by, without looking at every source.

A name is a tuple such as `("title", "travel", "policy")`, stored as a hash. Each source's row in `declared` holds its
own names, and the names that were asked for on its behalf. So a change to one source leads straight to those whose
references may now mean something else.
"""

import functools
import hashlib
from collections.abc import Collection

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ingest.store.rows import Source
from ingest.store.snapshot import Snapshot

Name = tuple[str, ...]


@functools.lru_cache(maxsize=50_000)
def hashed(name: Name) -> int:
    return int.from_bytes(
        hashlib.blake2b("\0".join(name).encode(errors="replace"), digest_size=8).digest(), signed=True
    )


class Index:
    def __init__(self, snapshot: Snapshot) -> None:
        self.asked: set[int] = set()
        self._sources = snapshot.sources
        rows = snapshot.arrow("declared", ["source", "names"])
        self._owners = rows["source"].combine_chunks()
        names = rows["names"].cast(pa.list_(pa.int64())).combine_chunks()
        hashes = names.flatten().to_numpy()
        order = np.argsort(hashes)
        self._hashes, self._rows = hashes[order], pc.list_parent_indices(names).to_numpy()[order]
        self._ranges: dict[Name, slice] = {}

    def _range(self, name: Name) -> slice:
        if name not in self._ranges:
            self._ranges[name] = slice(*(self._hashes.searchsorted(hashed(name), side) for side in ("left", "right")))
        return self._ranges[name]

    def count(self, *name: str) -> int:
        """This is not recorded as asking."""
        found = self._range(name)
        return int(found.stop - found.start)

    def peek(self, *name: str) -> list[Source]:
        """Nor is this."""
        owners = self._owners.take(self._rows[self._range(name)]).to_pylist() if self.count(*name) else []
        return [self._sources[owner] for owner in sorted(owners)]

    def find(self, *name: str) -> list[Source]:
        self.asked.add(hashed(name))
        return self.peek(*name)


def askers(snapshot: Snapshot, *groups: Collection[int]) -> list[set[str]]:
    """For each group of names, the sources that asked for one of them."""
    rows = snapshot.arrow("declared", ["source", "asked"])
    asked = rows["asked"].cast(pa.list_(pa.int64())).combine_chunks()
    parents = pc.list_parent_indices(asked)
    matches = (pc.is_in(asked.flatten(), pa.array(list(group), pa.int64())) for group in groups)
    return [set(rows["source"].take(parents.filter(match)).to_pylist()) if len(asked) else set() for match in matches]
