"""Notes that an agent writes. Each is a source of its own, whose original is kept, since no file holds it."""

import secrets
from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel

from ingest.read.formats import markdown
from ingest.read.formats.encoding import normalised
from ingest.read.formats.structured import outline
from ingest.read.prepare import Job, Prepared, prepare_document, source_for
from ingest.runtime.errors import BadRequestError
from ingest.runtime.ids import digest
from ingest.store.commit import Commit
from ingest.store.rows import EdgeType, Source
from ingest.store.sources import put_sources
from ingest.text.document import Block, Document


class NoteLink(BaseModel):
    to: str  # an entry's id
    type: EdgeType
    whole: bool  # it stands for its whole source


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
    prepared = [_prepared(note) for note in notes]
    sources = [
        source_for(note.name, one, digest=digest(note.name), tags=note.tags, note=note.model_dump())
        for note, one in zip(notes, prepared, strict=True)
    ]
    put_sources(commit, list(zip(sources, prepared, strict=True)))
    return sources


def _prepared(note: Note) -> Prepared:
    if isinstance(note.content, str):
        document = markdown.parse(normalised(note.content.removeprefix("\ufeff")))
    else:
        document = Document([Block("\n".join(outline(note.content)))])
    document.fields = {**document.fields, **note.metadata}
    document.date = "" if "date" in document.fields else note.written_at[:10]  # so that a correction is the newer word
    prepared = prepare_document(document, Job(note.name, b""))
    if not prepared.chunks:
        raise BadRequestError("content is empty. Send the note's text, or an object.")
    return prepared
