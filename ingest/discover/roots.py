"""The paths that a container follows, and the prefix that each gives its sources."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from ingest.discover.walk import identity, is_pattern, printable, within
from ingest.runtime.errors import BadRequestError, NotFoundError
from ingest.runtime.system import is_missing
from ingest.store.manifest import Manifest, Reading, Root


@dataclass(frozen=True)
class RootOptions:
    """Remembered with each root. None leaves what was set before."""

    tags: Sequence[str] | None = None
    excludes: Sequence[str] | None = None
    date_order: str | None = None
    decimal: str | None = None
    encoding: str | None = field(default=None, kw_only=True)  # "auto" takes it back
    cloud_files: bool | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        if bad := [pattern for pattern in self.excludes or () if not is_pattern(pattern)]:
            raise BadRequestError(f"--exclude {bad[0]!r} is no valid pattern. Write it as you would in .gitignore.")
        if self.date_order not in (None, "dmy", "mdy") or self.decimal not in (None, "point", "comma"):
            raise BadRequestError("--date-order takes dmy or mdy, and --decimal takes point or comma.")
        try:
            b"a".decode("ascii" if self.encoding in (None, "auto") else str(self.encoding), "replace")
        except (LookupError, ValueError):
            raise BadRequestError(
                f"--encoding {self.encoding!r} is unknown. Give a code page such as cp1250 or iso-8859-9, or auto."
            ) from None


def enrol(manifest: Manifest, paths: Sequence[Path], options: RootOptions) -> list[str]:
    """Add these paths to the manifest, and give the prefixes of the roots to bring in line. No path means all."""
    if not paths and not manifest.roots:
        raise BadRequestError("This container follows no path yet. Give a folder or file: wire ingest PATH")
    places = [_place(manifest, path) for path in paths] or [(root, "") for root in manifest.roots]
    for root, inside in places:
        if options.tags is not None:
            root.tags[inside] = [tag for tag in options.tags if tag]
        if options.excludes is not None:
            others = [rule for rule in root.excludes if inside and not rule.lstrip("!").startswith(_anchor(inside))]
            root.excludes = [*others, *(_under(inside, rule) for rule in options.excludes if rule)]
        if options.cloud_files is not None:
            root.cloud_files = options.cloud_files
        if inside:
            root.removed = [still for gone in root.removed for still in _removed_but(Path(root.path), gone, inside)]
        given = {"date_order": options.date_order, "decimal": options.decimal, "encoding": options.encoding}
        changes = {name: None if value == "auto" else value for name, value in given.items() if value}
        root.reading = root.reading.model_copy(update=changes)
    return list(dict.fromkeys(root.prefix for root, _ in places if root in manifest.roots))


def keep_only(manifest: Manifest, paths: Sequence[Path]) -> None:
    """A root above one of the paths goes too. The sources of a root that is gone are dropped by the next reading."""
    wanted = [path.expanduser().resolve() for path in paths]
    manifest.roots = [root for root in manifest.roots if any(map(Path(root.path).is_relative_to, wanted))]


def _anchor(folder: str) -> str:
    return "/" + re.sub(r"([\[*?\\])", r"\\\1", folder) + "/"


def _under(folder: str, rule: str) -> str:
    """A pattern given for a folder inside a root, as the root's."""
    pattern = rule.removeprefix("!")
    anywhere = "" if "/" in pattern.rstrip("/") else "**/"
    return rule.removesuffix(pattern) + _anchor(folder) + anywhere + pattern.lstrip("/") if folder else rule


def _removed_but(root: Path, gone: str, wanted: str) -> list[str]:
    """What stays removed of `gone` when `wanted` is asked for again."""
    if within(gone, wanted):
        return []
    if not within(wanted, gone) or not (root / gone).is_dir():
        return [gone]
    return [
        still
        for child in sorted((root / gone).iterdir())
        for still in _removed_but(root, f"{gone}/{child.name}", wanted)
    ]


def locate(manifest: Manifest, path: Path) -> tuple[Root, str] | None:
    """The root that holds this path, and the path inside it."""
    for root in sorted(manifest.roots, key=lambda root: -len(root.path)):
        if path.is_relative_to(root.path):
            return root, "" if path == Path(root.path) else path.relative_to(root.path).as_posix()
    return None


def names_meant(manifest: Manifest, given: str) -> list[str]:
    """The source or folder that a person may mean: as it was typed, or the one at that path. With ./ it is a path."""
    typed = given.replace(os.sep, "/")
    names = [typed.removeprefix("./")]
    path = Path(os.path.expanduser(given))  # noqa: PTH111 - Path's own raises on a file's name such as ~old.md
    if given and "\0" not in given and (found := locate(manifest, path.resolve())):
        at_path = f"{found[0].prefix}/{found[1]}"
        names = [at_path] if typed.startswith("./") else [typed, at_path]
    return [name for one in names if (name := one.rstrip("/"))]


def _place(manifest: Manifest, given: Path) -> tuple[Root, str]:
    path = given.expanduser().resolve()
    found = locate(manifest, path)
    # A hidden folder is passed over in a walk, so one that is asked for by name becomes a root of its own.
    if found and (
        not found[1] or (not is_missing(path) and not any(part.startswith(".") for part in found[1].split("/")))
    ):
        return found
    if is_missing(path):
        raise NotFoundError(f"{printable(str(given))} does not exist. Check the path.")
    if printable(str(path)) != str(path):
        raise BadRequestError(
            f"The name of {printable(str(path))} is not UTF-8. Rename it, or ingest the folder above it."
        )
    inner = [root for root in manifest.roots if Path(root.path).is_relative_to(path)]
    inner = [root for root in inner if "/." not in "/" + Path(root.path).relative_to(path).as_posix()]
    root = Root(path=str(path), prefix=_free_prefix(manifest, path), identity=identity(path))
    for absorbed in inner:
        _absorb(manifest, root, absorbed)
    manifest.roots.append(root)
    return root, ""


def _free_prefix(manifest: Manifest, path: Path) -> str:
    taken = {root.prefix for root in manifest.roots}
    name = path.name or "root"
    stem, ending = (path.stem, path.suffix) if os.path.isfile(path) else (name, "")  # noqa: PTH113  # it never raises
    prefixes = (name if number == 1 else f"{stem}-{number}{ending}" for number in count(1))
    return next(prefix for prefix in prefixes if prefix not in taken)


def _absorb(manifest: Manifest, root: Root, absorbed: Root) -> None:
    """Its files are now the outer root's, so that none is in twice."""
    inside = Path(absorbed.path).relative_to(root.path).as_posix()
    root.tags |= {f"{inside}/{under}".rstrip("/"): tags for under, tags in absorbed.tags.items()}
    root.removed += [f"{inside}/{gone}" for gone in absorbed.removed]
    root.excludes += [_under(inside, rule) for rule in absorbed.excludes]
    root.reading = absorbed.reading if root.reading == Reading() else root.reading
    manifest.roots.remove(absorbed)


def relocate(manifest: Manifest, moved: Mapping[str, Path]) -> None:
    """A root keeps its settings in its new place. It keeps its prefix, and so its ids, if its name is the same."""
    for root in [root for root in manifest.roots if root.prefix in moved]:
        path = moved[root.prefix]
        outer = locate(manifest, path)
        if path.name != Path(root.path).name:
            root.prefix = _free_prefix(manifest, path)
        root.path, root.identity = str(path), identity(path)
        if outer and "/." not in f"/{outer[1]}":
            _absorb(manifest, outer[0], root)
