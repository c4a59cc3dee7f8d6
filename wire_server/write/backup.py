"""Export and import of all that cannot be derived again: notes, verdicts, marks, the audit, keys and settings."""

import json
from operator import not_
from typing import Literal, Self

from pydantic import BaseModel, Field, ValidationError, model_validator

from ingest.api.audit import FINDINGS, LEAD, MARK, ROUNDS, Finding, Round, import_audit, unpacked
from ingest.api.facts import SETTLER
from ingest.api.health import MARKS, NOTES, VERDICTS, rescue
from ingest.api.reading import resolutions_of, verdicts_of
from ingest.api.runtime import NotFoundError, WireError, first_line
from ingest.api.store import Key, ModelName, Root, Store, editing_keys, rescued_keys
from ingest.api.writing import Mark, Note, put_marks, put_notes, put_verdicts


class Export(BaseModel):
    wire_export: Literal[1]  # this file's format
    lost: list[str] = Field([], exclude_if=not_)
    description: str
    model: ModelName | None
    roots: list[Root]
    notes: list[Note]
    verdicts: dict[str, Literal["confirmed", "rejected"]]
    resolutions: dict[str, str] = Field({}, exclude_if=not_)  # the side that holds, by the verdict's key
    vouched: list[str] = Field([], exclude_if=not_)  # those of them that were confirmed beforehand
    marks: dict[str, Mark] = Field({}, exclude_if=not_)
    findings: dict[str, Finding] = Field({}, exclude_if=not_)
    rounds: dict[str, Round] = Field({}, exclude_if=not_)
    keys: list[Key]

    @model_validator(mode="after")
    def _unpackable(self) -> Self:
        """What could not be unpacked would fail every later round."""
        for finding in self.findings.values():
            unpacked(finding.leads, LEAD)
        for one in self.rounds.values():
            unpacked(one.marks, MARK)
        return self


def export(store: Store) -> str:
    """Of a damaged container, all that can be saved. The file then says what could not."""
    rescued, keys = rescue(store), rescued_keys(store)
    manifest = rescued.manifest
    if not manifest.serial and keys == []:
        raise NotFoundError(f"There is no container at {store.files.uri}. Check --container.")
    return Export(
        wire_export=1,
        lost=rescued.losses + ["The keys are lost."] * (keys is None),
        description=manifest.description,
        model=manifest.model,
        roots=[root.model_copy(update={"identity": ""}) for root in manifest.roots],
        notes=[Note.model_validate(note) for _, note in sorted(rescued.journal[NOTES].items())],
        verdicts={key: given["verdict"] for key, given in sorted(rescued.journal[VERDICTS].items())},
        resolutions={key: given["keep"] for key, given in sorted(rescued.journal[VERDICTS].items()) if "keep" in given},
        vouched=sorted(key for key, given in rescued.journal[VERDICTS].items() if given.get("vouched")),
        marks=rescued.journal.get(MARKS, {}),
        findings=rescued.journal.get(FINDINGS, {}),
        rounds=rescued.journal.get(ROUNDS, {}),
        keys=keys or [],
    ).model_dump_json(indent=1)


def restore(store: Store, text: str | bytes) -> dict[str, int]:
    """Adds what the container lacks, and counts it.

    Of two versions of a note the later stays; the container's verdicts and marks stay.
    """
    try:
        given = Export.model_validate(json.loads(text))  # notes once could nest deeper than pydantic's parser goes
    except (ValueError, RecursionError) as error:
        problem = error.errors()[0] if isinstance(error, ValidationError) else {"loc": (), "msg": first_line(error)}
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
        judged = verdicts_of(commit.before)
        verdicts = {key: verdict for key, verdict in given.verdicts.items() if key not in judged}
        put_verdicts(commit, verdicts, given.resolutions, set(given.vouched))
        marks = {pattern: mark for pattern, mark in given.marks.items() if pattern not in commit.before.journal(MARKS)}
        put_marks(commit, marks)
        # What followed from a settling goes with it, where the container has its own word on that fact.
        overruled = {key for key in judged if resolutions_of(commit.before).get(key) != given.resolutions.get(key)}
        findings = {
            name: one
            for name, one in given.findings.items()
            if SETTLER not in one.reports or overruled.isdisjoint(one.about)
        }
        audited = import_audit(commit, findings, given.rounds.items())
    added = []
    if given.keys:
        with editing_keys(store) as own:
            added = [key for key in given.keys if key.hash not in {other.hash for other in own}]
            own += added
    counts = {"notes": len(notes), "verdicts": len(verdicts), "keys": len(added), "paths": len(roots)}
    counts |= {"marks": len(marks)} if given.marks else {}
    return counts | (audited._asdict() if given.findings or given.rounds else {})
