"""A line for each call: who, which tool, when and how much. Never a query or a passage."""

import json
import logging
import threading

from ingest.api.runtime import WireError, now
from ingest.api.store import Store

log = logging.getLogger(__name__)
REMOTE_SECONDS = 5  # object storage cannot append, so lines are gathered into objects


class CallLog:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._lines: list[str] = []
        self._lock = threading.Lock()
        self._complained = False

    def record(self, key: str, tool: str, outcome: str, seconds: float, characters: int) -> None:
        line = {
            "time": now(),
            "key": key,
            "tool": tool,
            "outcome": outcome,
            "ms": round(1000 * seconds),
            "size": characters,
        }
        with self._lock:
            self._lines.append(json.dumps(line) + "\n")
            first = len(self._lines) == 1
        if not self._store.files.remote:
            self.flush()
        elif first:
            timer = threading.Timer(REMOTE_SECONDS, self.flush)
            timer.daemon = True
            timer.start()

    def flush(self) -> None:
        with self._lock:
            lines, self._lines = self._lines, []
        try:
            if lines:
                self._store.files.append(f"calls/{now()[:10]}.jsonl", "".join(lines).encode())
        except WireError as error:  # a read-only container can still be searched
            if not self._complained:
                log.warning("Calls are not being logged. %s", error)
            self._complained = True
