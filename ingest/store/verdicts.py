"""People's verdicts on edges. They are kept by the hash of the two statements, apart from the edges themselves."""

from collections.abc import Mapping

from ingest.runtime.ids import now
from ingest.store.commit import Commit
from ingest.store.journal import VERDICTS
from ingest.store.snapshot import Snapshot


def verdicts_of(snapshot: Snapshot) -> dict[str, str]:
    return {key: given["verdict"] for key, given in snapshot.journal(VERDICTS).items()}


def put_verdicts(commit: Commit, verdicts: Mapping[str, str]) -> None:
    commit.record(VERDICTS, {key: {"verdict": verdict, "at": now()} for key, verdict in verdicts.items()})
