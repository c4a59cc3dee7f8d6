"""Limits, set well above what real files and stores need. Each can be changed through its environment variable."""

import os

from ingest.runtime.errors import BadRequestError

DEFAULTS = {
    "WIRE_MAX_FILE_MB": 256,
    "WIRE_MAX_UNPACKED_MB": 2048,
    "WIRE_MAX_READ_SECONDS": 600,
    "WIRE_MAX_READ_MEMORY_MB": 8192,
    "WIRE_MAX_EMBEDDED_ROWS": 2000,
    "WIRE_MAX_EMBEDDED_KB": 4000,
    "WIRE_MAX_EMBEDDED_DUMP_KB": 250,
    "WIRE_REST_SECONDS": 120,
    "WIRE_LEASE_SECONDS": 30,
    "WIRE_LLM_SECONDS": 600,
}


def limit(name: str) -> int:
    text = os.environ.get(name) or str(DEFAULTS[name])
    if not text.isdecimal():
        raise BadRequestError(f"{name}={text} is no whole number. Unset it to get the default, {DEFAULTS[name]}.")
    return int(text)
