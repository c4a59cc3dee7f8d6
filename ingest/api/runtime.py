"""Errors, ids and child processes. Quick to import."""

from ingest.runtime.engine import Progress
from ingest.runtime.errors import (
    BadAnswerError,
    BadRequestError,
    BusyError,
    DamagedError,
    ModelError,
    NotFoundError,
    StoreError,
    WireError,
    described,
    first_line,
)
from ingest.runtime.ids import digest, now
from ingest.runtime.processes import end_with_parent, spawn
from ingest.runtime.settings import limit

__all__ = [
    "BadAnswerError",
    "BadRequestError",
    "BusyError",
    "DamagedError",
    "ModelError",
    "NotFoundError",
    "Progress",
    "StoreError",
    "WireError",
    "described",
    "digest",
    "end_with_parent",
    "first_line",
    "limit",
    "now",
    "spawn",
]
