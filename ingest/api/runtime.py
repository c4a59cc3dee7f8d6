"""Errors, ids and child processes. Quick to import."""

from ingest.runtime.devices import has_torch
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
from ingest.runtime.processes import cores, end_with_parent, spawn
from ingest.runtime.settings import limit
from ingest.runtime.system import command_line, desktop_folder, is_missing, patiently, unpackaged_desktop_folder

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
    "command_line",
    "cores",
    "described",
    "desktop_folder",
    "digest",
    "end_with_parent",
    "first_line",
    "has_torch",
    "is_missing",
    "limit",
    "now",
    "patiently",
    "spawn",
    "unpackaged_desktop_folder",
]
