"""Changing a container."""

from ingest.discover.roots import names_meant
from ingest.notes import Note, NoteLink, new_name, note_names, put_notes
from ingest.pipeline import Options, complete, ingest
from ingest.remove import remove
from ingest.repair import repair
from ingest.runtime.engine import LocalEngine
from ingest.runtime.ray import ray_engine
from ingest.stages.run import Run
from ingest.store.marks import Mark, put_marks
from ingest.store.sources import drop_sources
from ingest.store.verdicts import put_verdicts
from ingest.watch import follow

__all__ = [
    "LocalEngine",
    "Mark",
    "Note",
    "NoteLink",
    "Options",
    "Run",
    "complete",
    "drop_sources",
    "follow",
    "ingest",
    "names_meant",
    "new_name",
    "note_names",
    "put_marks",
    "put_notes",
    "put_verdicts",
    "ray_engine",
    "remove",
    "repair",
]
