"""People's verdicts on edges. They are kept by the hash of the two statements, apart from the edges themselves."""

from collections.abc import Mapping

from ingest.runtime.ids import now
from ingest.store.commit import Commit


def put_verdicts(commit: Commit, verdicts: Mapping[str, str]) -> None:
    commit.delete("verdicts", {"key": verdicts.keys()})
    commit.add("verdicts", [{"key": key, "verdict": verdict, "at": now()} for key, verdict in verdicts.items()])
