"""Knowing a followed folder again in its new place, so that its files do not go in twice."""

import os
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path

from ingest.discover.walk import identity
from ingest.runtime.ids import digest
from ingest.store.manifest import Manifest, Root
from ingest.store.rows import Source

SAMPLE = 50  # files compared


def moved_roots(
    manifest: Manifest, paths: Sequence[Path], sources: Callable[[], Collection[Source]]
) -> dict[str, Path]:
    """By prefix, where among these paths the roots now are that are missing from their old place."""
    followed = {root.path for root in manifest.roots}
    new = [path for given in paths if str(path := given.expanduser().resolve()) not in followed and path.exists()]
    moved: dict[str, Path] = {}
    for root in manifest.roots if new else ():
        if not os.path.exists(root.path):  # noqa: PTH110  # it never raises, even for a drive that is unwell
            held = [source for source in sources() if source.root == root.prefix]
            places = (place for path in new for place in _places(path, Path(root.path).name))
            free = (place for place in places if place not in moved.values() and str(place) not in followed)
            if found := next((place for place in free if _is_there(root, held, place)), None):
                moved[root.prefix] = found
    return moved


def _places(path: Path, name: str) -> Iterator[Path]:
    yield path
    for folder, folders, files in os.walk(path):
        if name in folders or name in files:
            yield Path(folder, name)


def _is_there(root: Root, held: list[Source], place: Path) -> bool:
    """Most of its files are there: with the same bytes, unless it is the very same folder of the file system."""
    if not held:  # as after an import on another machine
        return place.name == Path(root.path).name
    same_folder = root.identity == identity(place)
    sample = held[:: len(held) // SAMPLE + 1]

    def there(source: Source) -> bool:
        path = place / source.name.partition("/")[2]
        try:
            return path.is_file() and (same_folder or digest(path.read_bytes()) == source.digest)
        except OSError:
            return False

    return 2 * sum(map(there, sample)) >= len(sample)
