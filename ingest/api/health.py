"""A container's health: what is damaged, what can be saved of it, and what newer code would do again."""

from ingest.discover.access import access_problems
from ingest.read.formats import version_for
from ingest.read.stage import is_behind
from ingest.stages.rule_failures import warnings_of
from ingest.stages.upgrades import WORK, stages_behind
from ingest.store.damage import find_damage
from ingest.store.journal import MARKS, NOTES, VERDICTS
from ingest.store.rescue import rescue

__all__ = [
    "MARKS",
    "NOTES",
    "VERDICTS",
    "WORK",
    "access_problems",
    "find_damage",
    "is_behind",
    "rescue",
    "stages_behind",
    "version_for",
    "warnings_of",
]
