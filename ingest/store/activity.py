"""What the ingest is doing just now, in a small file from which any server can tell its callers."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from ingest.runtime.engine import Progress
from ingest.runtime.errors import WireError
from ingest.store.files import Files

FILE = "locks/activity.json"
READING = "Reading"  # the stage after which the text can be found by keyword
EVERY_SECONDS = 0.5
STALE_SECONDS = 120  # without news for this long, the ingest may have been killed


@dataclass(frozen=True)
class Activity:
    at: float
    stage: str = ""  # empty: the ingest has ended
    done: int = 0
    total: int = 0
    seconds_left: float | None = None  # in this stage, at its pace so far
    hindrance: str = ""  # why it ended with work left


def activity_of(files: Files) -> Activity | None:
    with suppress(WireError, ValueError, TypeError):
        if not files.remote and (stored := files.read(FILE)):
            activity = Activity(**json.loads(stored.data))
            return None if activity.stage and time.time() - activity.at > STALE_SECONDS else activity
    return None


class Reporter:
    def __init__(self, files: Files, progress: Progress) -> None:
        self._files, self._progress = files, progress
        self._first = self._last = Activity(0)  # of this stage
        self.hindrance = ""

    def progress(self, stage: str, done: int, total: int) -> None:
        self._progress(stage, done, total)
        now, first = time.time(), self._first
        if stage != first.stage:
            self._first = Activity(now, stage, done, total)
            self.write(self._first)
        elif now - self._last.at > EVERY_SECONDS:
            left = (total - done) * (now - first.at) / (done - first.done) if done > first.done else None
            self.write(Activity(now, stage, done, total, left))

    def hinder(self, cause: str) -> None:
        self.hindrance = cause

    def write(self, activity: Activity) -> None:
        """Not synced, and no folder is made for it: it matters little, and the container may have been deleted."""
        self._last = activity
        if not self._files.remote:
            with suppress(OSError):
                draft = Path(self._files.uri, f"{FILE}.new")
                draft.write_text(json.dumps(asdict(activity)), encoding="utf-8")
                draft.replace(draft.with_suffix(""))


@contextmanager
def reporting(files: Files, progress: Progress) -> Iterator[Reporter]:
    """For the holder of the ingest lock."""
    reporter = Reporter(files, progress)
    reporter.write(Activity(time.time(), READING))
    try:
        yield reporter
    except WireError as error:
        reporter.write(Activity(time.time(), hindrance=str(error)))
        raise
    reporter.write(Activity(time.time(), hindrance=reporter.hindrance))
