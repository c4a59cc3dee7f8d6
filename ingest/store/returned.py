"""How many searches returned each conflict. Only edges' keys are kept: never a query, a time or a caller.

They are counted in the sets in which they came, so that a search that returns a fact in three places counts once.
"""

import threading
from collections import Counter
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from pydantic import TypeAdapter

from ingest.runtime.errors import BusyError, WireError
from ingest.store.files import Stored
from ingest.store.store import Store

FILE = "returned.json"
LOCK_SECONDS = 2
MOST_SETS = 5_000  # past this they are taken apart, so that the file cannot grow with every search
_COUNTS = TypeAdapter(dict[str, int])


def _parsed(stored: Stored | None) -> Counter[str]:
    """The counts only order a list, so damaged ones start again."""
    with suppress(ValueError):
        return Counter(_COUNTS.validate_json(stored.data) if stored else {})
    return Counter()


def _bounded(counts: Counter[str]) -> Counter[str]:
    if sum(" " in keys for keys in counts) <= MOST_SETS:
        return counts
    single: Counter[str] = Counter()
    for keys, count in counts.items():
        single.update(dict.fromkeys(keys.split(), count))
    return single


class Tally:
    """No search fails because the container cannot be written.

    A server's does not wait for the disk either. A program's is `patient`, since it may delete the container next.
    """

    def __init__(self, store: Store, patient: bool) -> None:
        self._patient = patient
        self._store, self._writer, self._lock = store, ThreadPoolExecutor(1), threading.Lock()
        self._waiting: Counter[str] = Counter()

    def add(self, keys: Collection[str]) -> None:
        if keys:
            with self._lock:
                self._waiting[" ".join(sorted(keys))] += 1
            written = self._writer.submit(self._write)
            if self._patient:
                written.result()

    def counts(self) -> Counter[str]:
        """By the keys that came together, with spaces between them."""
        self._writer.submit(self._write).result()
        return _parsed(self._store.files.read(FILE))

    def _write(self) -> None:
        with self._lock:
            new, self._waiting = self._waiting, Counter()
        files = self._store.files
        try:
            # Reading must leave a container of the first format as it is.
            if new and self._store.exists() and self._store.manifest().format_version > 1:
                with files.lock("returned", LOCK_SECONDS):
                    stored = files.read(FILE)
                    files.write(FILE, _COUNTS.dump_json(_bounded(_parsed(stored) + new)), stored)
        except BusyError:
            with self._lock:
                self._waiting += new
        except WireError:
            pass
