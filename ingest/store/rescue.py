"""What people made, from whichever copy of it is still whole. Both `export` and `repair` start here."""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field

from ingest.runtime.errors import DamagedError
from ingest.runtime.ids import now
from ingest.store.damage import copied_manifest
from ingest.store.files import Files
from ingest.store.journal import (
    NAME,
    NOTES,
    SETTINGS,
    VERDICTS,
    Items,
    applied,
    held_in_tables,
    read_segment,
    stored_segments,
)
from ingest.store.manifest import Manifest, Root, TableState, is_stale
from ingest.store.rows import Row
from ingest.store.salvage import Salvage
from ingest.store.store import READ_ATTEMPTS, TABLE_FOLDER, Store

_NOTE_NAME = re.compile(r".+/[a-z2-7]{10}")


@dataclass
class Rescued:
    manifest: Manifest
    pieced: bool = False  # the manifest was put together from what lay there, so its tables may be of several commits
    strained: bool = False  # a part of the journal was not to be had
    journal: dict[str, Items] = field(default_factory=dict)
    losses: list[str] = field(default_factory=list)


def rescue(store: Store) -> Rescued:
    """A writer that merges the journal erases its old segments, which is no loss."""
    for _ in range(READ_ATTEMPTS):
        rescued = _rescue(store)
        if not rescued.strained or copied_manifest(store.files) in (None, rescued.manifest):
            break
    return rescued


def _rescue(store: Store) -> Rescued:
    files, copy = store.files, copied_manifest(store.files)
    try:
        published = store.manifest()
        rescued = Rescued(copy if copy and is_stale(published, copy) else published)
    except DamagedError:
        rescued = Rescued(copy) if copy else _pieced_together(files)
    manifest = rescued.manifest
    in_tables = rescued.pieced or manifest.format_version == 1
    for kind in sorted({NOTES, VERDICTS, *manifest.journal} - {SETTINGS}):
        items, whole = _from_journal(files, manifest.journal.get(kind, []))
        rescued.strained |= not whole
        if kind not in manifest.journal and in_tables:
            items = _from_tables(files, rescued, kind, {})
        elif not whole and kind == NOTES:  # their sources' rows are a third copy
            items = _from_tables(files, rescued, kind, items)
        elif not whole:
            rescued.losses.append(f"Some {kind} are lost: both copies of a part of the journal are unreadable.")
        rescued.journal[kind] = items
    return rescued


def _from_journal(files: Files, names: list[str]) -> tuple[Items, bool]:
    segments = []
    for name in names:
        with suppress(DamagedError):
            segments.append(read_segment(files, name))
    return applied({}, segments), len(segments) == len(names)


def _rows(files: Files, manifest: Manifest, table: str) -> tuple[list[Row], bool]:
    """Those that can be read, and whether they are all that the manifest names."""
    if not (state := manifest.tables.get(table)):
        return [], True
    left = Salvage(files, state.folder, state.version)
    rows = [row for batch in left.batches() for row in batch.to_pylist()]
    return rows, (left.version, len(rows)) == (state.version, state.rows)


def _from_tables(files: Files, rescued: Rescued, kind: str, partial: Items) -> Items:
    """`partial` is what is left of them in the journal."""
    manifest = rescued.manifest
    rows, whole = _rows(files, manifest, "sources" if kind == NOTES else kind)
    items = held_in_tables(kind, lambda _: rows)
    if whole and not (rescued.pieced and kind == NOTES and "sources" not in manifest.tables):
        return items
    items = partial | items
    rescued.losses.append(f"The table that held the {kind} is damaged: some may be lost, or back in an earlier state.")
    if kind == NOTES and (texts := _notes_in_chunks(files, manifest, {*items, *(row["name"] for row in rows)})):
        items |= {name: {"name": name, "content": text, "written_at": now()} for name, text in texts.items()}
        rescued.losses.append(f"Notes found as text alone, without their tags, metadata and links: {len(texts)}.")
    return items


def _notes_in_chunks(files: Files, manifest: Manifest, known: set[str]) -> dict[str, str]:
    folders = {root.prefix for root in manifest.roots}
    texts = defaultdict(list)
    for row in sorted(_rows(files, manifest, "chunks")[0], key=lambda row: row["index"]):
        name = row["source"]
        if name not in known and name.partition("/")[0] not in folders and _NOTE_NAME.fullmatch(name):
            texts[name].append(row["text"])
    return {name: "\n\n".join(parts) for name, parts in texts.items()}


def _pieced_together(files: Files) -> Rescued:
    """With no manifest at all: the latest version of each table, and every segment of the journal in order."""
    manifest = Manifest(serial=1, sweep=True, tables=_latest_tables(files))
    for found in filter(None, map(NAME.fullmatch, sorted(stored_segments(files)))):
        manifest.journal.setdefault(found["kind"], []).append(found[0])
        manifest.serial = max(manifest.serial, int(found["serial"]))
    if settings := _from_journal(files, manifest.journal.get(SETTINGS, []))[0]:
        return Rescued(Manifest.model_validate({**manifest.model_dump(), **settings}), pieced=True)
    manifest.roots = _roots_of(_rows(files, manifest, "sources")[0], _rows(files, manifest, "problems")[0])
    manifest.tables.pop("vectors", None)  # nothing says which model made them
    loss = (
        f"The settings are lost. Folders worked out from the sources: {len(manifest.roots)}. Ingest any others, and "
        "give --description, --model, --exclude, --date-order, --decimal and --encoding again."
    )
    no_verdicts = VERDICTS not in manifest.tables and VERDICTS not in manifest.journal
    return Rescued(manifest, pieced=True, losses=[loss] + ["Verdicts, if any were given, are lost."] * no_verdicts)


def _latest_tables(files: Files) -> dict[str, TableState]:
    """A crash can leave a table in two folders."""
    found = []
    for named in filter(None, map(TABLE_FOLDER.fullmatch, files.names("tables"))):
        if (left := Salvage(files, named["folder"])).table is not None:
            state = TableState(folder=named["folder"], version=left.version, rows=left.rows)
            found.append((left.written(), named["table"], state))
    return {name: state for _, name, state in sorted(found, key=lambda one: one[0])}


def _roots_of(sources: list[Row], problems: list[Row]) -> list[Root]:
    roots: dict[str, Root] = {}
    for source in (source for source in sources if source["root"]):
        inside = source["name"].removeprefix(source["root"])
        path = source["path"][: len(source["path"]) - len(inside)]
        root = roots.setdefault(source["root"], Root(path=path, prefix=source["root"], tags={"": source["tags"]}))
        root.tags[""] = [tag for tag in root.tags[""] if tag in source["tags"]]
    for problem in problems:  # what a person kept out must not come in now
        if problem["root"] in roots and problem["reason"].startswith(("ignored by", "taken out")):
            roots[problem["root"]].removed.append(problem["source"].partition("/")[2])
    return list(roots.values())
