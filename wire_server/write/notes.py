"""wire_write and wire_delete."""

import logging

from ingest.api.reading import Snapshot
from ingest.api.runtime import BadRequestError, NotFoundError, WireError, described, now
from ingest.api.store import Source, Store
from ingest.api.text import shorten
from ingest.api.writing import Note, NoteLink, Run, complete, drop_sources, new_name, note_names, put_notes
from wire_server.search.filters import find_entry, find_source
from wire_server.tools.arguments import WriteArguments

log = logging.getLogger(__name__)


def write_note(store: Store, arguments: WriteArguments) -> Source:
    with store.commit() as commit:
        earlier = Note.model_validate(_note_of(commit.before, arguments.id).note) if arguments.id else None
        given = arguments.model_fields_set
        if earlier and "source" in given and arguments.source != earlier.name.rpartition("/")[0]:
            raise BadRequestError(
                "source cannot change in an update. Leave it out, or write a new note and delete this one."
            )
        name = earlier.name if earlier else new_name(arguments.source)
        links = [_link(commit.before, link.to, link.type, name) for link in arguments.links]
        new = {"content": arguments.content, "tags": arguments.tags, "metadata": arguments.metadata, "links": links}
        kept = {field: getattr(earlier, field) for field in new if earlier and field not in given}
        return put_notes(commit, [Note.model_validate({"name": name, "written_at": now(), **new, **kept})])[0]


def complete_notes(store: Store) -> str:
    """What is left undone. The notes are saved by now, so no failure here may pass for a failure to write."""
    run = Run(store)
    try:
        if notes := store.read(note_names):
            complete(run, store.manifest().graph, notes)
    except Exception as error:
        log.debug("completing notes failed", exc_info=True)
        cause = error if isinstance(error, WireError) else described(error)
        run.warnings.append(f"It is saved, but not yet embedded or related. {cause}")
    return " ".join(run.warnings)


def _link(snapshot: Snapshot, to: str, kind: str, note_name: str) -> NoteLink:
    entry, whole = find_entry(snapshot, to)
    if entry.source == note_name:
        raise BadRequestError("links: a note cannot link to itself. Send the id of another passage.")
    target = snapshot.sources[entry.source]
    whole = whole or (not target.root and target.entries == 1)  # a link to a short note outlives its updates
    return NoteLink.model_validate({"to": entry.id, "type": kind, "whole": whole})


def delete_note(store: Store, entry_id: str) -> None:
    store.read(lambda snapshot: _note_of(snapshot, entry_id))  # refuse before a container is made
    with store.commit() as commit:
        drop_sources(commit, [_note_of(commit.before, entry_id).name])


def _note_of(snapshot: Snapshot, given: str) -> Source:
    """An id from before an update still names its note."""
    source = snapshot.source_of(given) or find_source(snapshot, given)
    if source is None:
        raise NotFoundError(
            f"There is no note {shorten(given, 100)}; it may have been deleted. Search for it to get its id."
        )
    if source.root:
        raise BadRequestError(
            f"{shorten(given, 100)} comes from the file {source.name}, and files are never changed. "
            "To correct it, write a new note with a supersedes link to it."
        )
    return source
