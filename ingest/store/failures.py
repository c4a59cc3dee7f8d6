"""The failures of disks and of LanceDB, which has no error type of its own, as advice."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from ingest.runtime.errors import DamagedError, StoreError, WireError, first_line

log = logging.getLogger(__name__)

_FULL = ("no space left", "quota exceeded", "file too large")
_FORBIDDEN = ("read-only file system", "permission denied", "operation not permitted")
# A store that is out of reach, or a machine that is out of means, says nothing about the table.
_PASSING = ("generic s3 error", "error sending request", "timed out", "too many open files", "cannot allocate memory")


@contextmanager
def explained(uri: str, table: str = "") -> Iterator[None]:
    """For calls to the disk, or to LanceDB about a `table`, and nothing else: other errors have other causes."""
    try:
        yield
    except (WireError, MemoryError, UnicodeEncodeError, KeyboardInterrupt, SystemExit, GeneratorExit):
        raise
    except BaseException as error:  # a panic in Rust is no Exception
        log.debug("store failure", exc_info=True)
        raise _advice(error, uri, table) from error


def _advice(error: BaseException, uri: str, table: str) -> StoreError:
    def mentions(phrases: tuple[str, ...]) -> bool:
        return any(phrase in str(error).lower() for phrase in phrases)

    cause = first_line(error).partition(", /")[0].rstrip(".")  # LanceDB goes on with the paths of its source code
    if mentions(_FULL):
        return StoreError(
            f"There is no space left on the disk that holds {uri}. Nothing was lost. Free some and try again."
        )
    if mentions(_FORBIDDEN):
        return StoreError(
            f"The container at {uri} is read-only or not yours (permission denied). Nothing was changed. "
            "Make it writable for this user, or choose another --container."
        )
    if table and not mentions(_PASSING):
        return DamagedError(uri, f"its table {table} cannot be read ({cause})")
    return StoreError(f"The container at {uri} cannot be used: {cause}. Check that its storage is reachable.")
