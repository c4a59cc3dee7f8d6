"""People's verdicts on edges. They are kept by the hash of the two statements, apart from the edges themselves."""

from collections.abc import Mapping

from ingest.runtime.ids import now
from ingest.store.commit import Commit
from ingest.store.journal import VERDICTS
from ingest.store.snapshot import Snapshot


def verdicts_of(snapshot: Snapshot) -> dict[str, str]:
    return {key: given["verdict"] for key, given in snapshot.journal(VERDICTS).items()}


def resolutions_of(snapshot: Snapshot) -> dict[str, str]:
    """Of each confirmed conflict that was settled too, the side that holds."""
    return {key: given["keep"] for key, given in snapshot.journal(VERDICTS).items() if "keep" in given}


def put_verdicts(commit: Commit, verdicts: Mapping[str, str | None], kept: Mapping[str, str] | None = None) -> None:
    """None takes a verdict back."""
    sides = {key: {"keep": side} for key, side in (kept or {}).items()}
    commit.record(
        VERDICTS, {key: one and {"verdict": one, "at": now(), **sides.get(key, {})} for key, one in verdicts.items()}
    )
