"""A rule that raises costs one source a warning, and the stage goes on."""

import logging
from dataclasses import dataclass

from ingest.runtime.errors import WireError, described
from ingest.store.commit import Commit
from ingest.store.snapshot import Snapshot

log = logging.getLogger(__name__)


class RuleFailures:
    def __init__(self, stage: str) -> None:
        self.stage = stage
        self.reasons: dict[str, str] = {}

    def guarding(self, source: str) -> "_Guard":
        return _Guard(self, source)

    def note(self, source: str, cause: str) -> None:
        self.reasons.setdefault(source, f"it is searchable, but may lack edges: a rule failed on it ({cause})")

    def store(self, commit: Commit) -> None:
        """A warning stays until its source changes or the stage is done again."""
        names = self.reasons.keys() & commit.before.sources.keys() if self.reasons else set()
        commit.delete("warnings", {"source": names, "stage": [self.stage]})
        commit.add("warnings", [{"source": n, "stage": self.stage, "reason": self.reasons[n]} for n in sorted(names)])


@dataclass(frozen=True)
class _Guard:
    failures: RuleFailures
    source: str

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> bool:
        """The store's and the models' own failures are no source's fault, and pass."""
        if not isinstance(error, Exception) or isinstance(error, WireError):
            return False
        log.debug("a rule failed on %s", self.source, exc_info=error)
        self.failures.note(self.source, described(error))
        return True


def warnings_of(snapshot: Snapshot) -> list[tuple[str, str]]:
    """Each source's name with each of its warnings: its reader's, and those of the later stages."""
    read = [(source.name, reason) for source in snapshot.sources.values() for reason in source.warnings]
    later = {(row["source"], row["reason"]) for row in snapshot.rows("warnings")}
    return sorted([*read, *sorted(later)], key=lambda warning: warning[0])
