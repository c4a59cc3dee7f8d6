"""Knowing a followed folder again in its new place, so that its files do not go in twice."""

import os
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path

from ingest.runtime.ids import digest
from ingest.runtime.system import is_missing
from ingest.store.manifest import Manifest, Root
from ingest.store.rows import Source

SAMPLE = 50  # files compared


def moved_roots(
    manifest: Manifest, paths: Sequence[Path], sources: Callable[[], Collection[Source]]
) -> dict[str, Path]:
    """By prefix, where among these paths the roots now are that are missing from their old place."""
    followed = {root.path for root in manifest.roots}
    new = [
        path for given in paths if str(path := given.expanduser().resolve()) not in followed and not is_missing(path)
    ]
    moved: dict[str, Path] = {}
    for root in manifest.roots if new else ():
        if not os.path.exists(root.path):  # noqa: PTH110  # it never raises, even for a drive that is unwell
            held = [source for source in sources() if source.root == root.prefix]
            places = (place for path in new for place in _places(path, root, held))
            free = (place for place in places if place not in moved.values() and str(place) not in followed)
            if found := next((place for place in free if _is_there(root, held, place)), None):
                moved[root.prefix] = found
    return moved


def _places(path: Path, root: Root, held: list[Source]) -> Iterator[Path]:
    """The path, and whatever lies under it that has the root's name or something at its top that the root had."""
    name, tops = Path(root.path).name, {source.name.split("/")[1] for source in held if "/" in source.name}
    yield path
    for folder, folders, files in os.walk(path):
        if not tops.isdisjoint([*folders, *files]):
            yield Path(folder)
        if name in folders or name in files:
            yield Path(folder, name)


def _is_there(root: Root, held: list[Source], place: Path) -> bool:
    """Most of its files are, with the same bytes. A folder's inode says too little: a new one may be given the same."""
    if not held:  # as after an import on another machine
        return place.name == Path(root.path).name
    sample = held[:: len(held) // SAMPLE + 1]

    def there(source: Source) -> bool:
        path = place / source.name.partition("/")[2]
        try:
            return path.is_file() and digest(path.read_bytes()) == source.digest
        except OSError:
            return False

    return 2 * sum(map(there, sample)) > len(sample)
