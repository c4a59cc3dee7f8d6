"""Export and import of all that cannot be derived again: notes, verdicts, keys and settings."""

from typing import Literal

from pydantic import BaseModel, ValidationError

from ingest.api.reading import Snapshot
from ingest.api.runtime import NotFoundError, WireError
from ingest.api.store import Key, ModelName, Root, Store, all_keys, editing_keys
from ingest.api.writing import Note, put_notes, put_verdicts


class Export(BaseModel):
    wire_export: Literal[1]  # this file's format
    description: str
    model: ModelName | None
    roots: list[Root]
    notes: list[Note]
    verdicts: dict[str, Literal["confirmed", "rejected"]]
    keys: list[Key]


def export(store: Store) -> str:
    if not store.exists() and not all_keys(store):
        raise NotFoundError(f"There is no container at {store.files.uri}. Check --container.")

    def gather(snapshot: Snapshot) -> Export:
        return Export(
            wire_export=1,
            description=snapshot.manifest.description,
            model=snapshot.manifest.model,
            roots=[root.model_copy(update={"identity": ""}) for root in snapshot.manifest.roots],
            notes=[Note.model_validate(source.note) for source in snapshot.sources.values() if not source.root],
            verdicts=dict(sorted((row["key"], row["verdict"]) for row in snapshot.rows("verdicts"))),
            keys=all_keys(store),
        )

    return store.read(gather).model_dump_json(indent=1)


def restore(store: Store, text: str | bytes) -> dict[str, int]:
    """Adds what the container lacks, and counts it.

    Of two versions of a note the later stays; the container's verdicts stay.
    """
    try:
        given = Export.model_validate_json(text)
    except ValidationError as error:
        problem = error.errors()[0]
        raise WireError(
            f"This is no export that this version of wire can read ({'.'.join(map(str, problem['loc'])) or 'file'}: "
            f"{problem['msg']}). Nothing was changed. Export it again, or upgrade wire-server."
        ) from None
    with store.commit() as commit:
        manifest, held = commit.manifest, commit.before.sources
        manifest.description = manifest.description or given.description
        manifest.model = manifest.model or given.model
        roots = [
            new for new in given.roots if not any(new.prefix == r.prefix or new.path == r.path for r in manifest.roots)
        ]
        manifest.roots += roots
        notes = [note for note in given.notes if note.name not in held or held[note.name].ingested_at < note.written_at]
        put_notes(commit, notes)
        judged = set(commit.before.column("verdicts", "key"))
        verdicts = {key: verdict for key, verdict in given.verdicts.items() if key not in judged}
        put_verdicts(commit, verdicts)
    added = []
    if given.keys:
        with editing_keys(store) as own:
            added = [key for key in given.keys if key.hash not in {other.hash for other in own}]
            own += added
    return {"notes": len(notes), "verdicts": len(verdicts), "keys": len(added), "paths": len(roots)}
