"""Notes that an agent writes. Each is a source of its own, whose original is kept, since no file holds it."""

import secrets
from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel, Field

from ingest.read.changes import store_read
from ingest.read.formats import NOTE_FORMAT, markdown, version_for
from ingest.read.formats.encoding import normalised
from ingest.read.formats.structured import outline
from ingest.read.prepare import Job, Prepared, prepare_document, source_for
from ingest.read.stage import is_behind
from ingest.runtime.errors import BadRequestError, described
from ingest.runtime.ids import digest
from ingest.store.commit import Commit
from ingest.store.journal import NOTES
from ingest.store.rows import EdgeType, Source, Stamp
from ingest.store.snapshot import Snapshot
from ingest.store.sources import drop_sources, put_sources
from ingest.store.store import Store
from ingest.text.document import Block, Document


class MissingFile(BaseModel):
    """What a linked file is known by, until it turns up again."""

    name: str
    digest: str
    twins: list[str]  # files that had the same bytes all along, and so are not it


class NoteLink(BaseModel):
    to: str  # an entry's id
    type: EdgeType
    whole: bool  # it stands for its whole source
    missing: MissingFile | None = Field(None, exclude_if=lambda value: value is None)


class Note(BaseModel):
    name: str  # its author's label, a slash, and a part of its own
    content: str | dict[str, Any]
    tags: list[str] = []
    metadata: dict[str, Any] = {}
    links: list[NoteLink] = []
    written_at: str


def new_name(label: str) -> str:
    return f"{label}/{digest(secrets.token_hex(), length=10)}"


def put_notes(commit: Commit, notes: Sequence[Note]) -> list[Source]:
    folders = {root.prefix for root in commit.manifest.roots}
    for note in notes:
        if note.name.partition("/")[0] in folders:
            raise BadRequestError(
                f"source: {note.name.rpartition('/')[0]} would pass for one of the user's files. Send a label "
                "like agent:claude."
            )
    read = [_read(note) for note in notes]
    put_sources(commit, read)
    return [source for source, _ in read]


def sync_notes(store: Store, warnings: list[str]) -> None:
    """Bring the notes' rows in line with the journal, after a repair or for a newer chunker."""
    if not any(store.read(_out_of_line)):
        return
    with store.commit() as commit:
        wanted, deleted = _out_of_line(commit.before)
        read = []
        for name in sorted(wanted):
            try:
                read.append(_read(Note.model_validate(commit.before.journal(NOTES)[name])))
            except Exception as error:
                warnings.append(f"The note {name} is kept, but could not be read again ({described(error)}).")
        drop_sources(commit, deleted)
        store_read(commit, read)


def _out_of_line(snapshot: Snapshot) -> tuple[set[str], set[str]]:
    """The notes to read again, and those to drop."""
    notes, held = snapshot.journal(NOTES), note_names(snapshot)
    return {name for name in notes if name not in held or is_behind(snapshot.sources[name])}, held - notes.keys()


def note_names(snapshot: Snapshot) -> set[str]:
    return {name for name, source in snapshot.sources.items() if not source.root}


def _read(note: Note) -> tuple[Source, Prepared]:
    prepared, stamp = _prepared(note), str(Stamp(version=version_for(NOTE_FORMAT)))
    source = source_for(
        note.name, prepared, stamp=stamp, digest=digest(note.name), tags=note.tags, note=note.model_dump()
    )
    return source, prepared


def _prepared(note: Note) -> Prepared:
    if isinstance(note.content, str):
        text = normalised(note.content.removeprefix("\ufeff"))
        document = markdown.parse(text)
        document.blocks = document.blocks or [Block(text)]  # a note of nothing but a comment is still a note
    else:
        document = Document([Block("\n".join(outline(note.content)))])
    document.fields = {**document.fields, **note.metadata}
    document.date = "" if "date" in document.fields else note.written_at[:10]  # so that a correction is the newer word
    prepared = prepare_document(document, Job(note.name, b""))
    if not prepared.chunks:
        raise BadRequestError("content is empty. Send the note's text, or an object.")
    return prepared
