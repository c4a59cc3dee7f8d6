"""People's verdicts on edges. They are kept by the hash of the two statements, apart from the edges themselves."""

from collections.abc import Collection, Mapping

from ingest.runtime.ids import now
from ingest.store.commit import Commit
from ingest.store.journal import VERDICTS
from ingest.store.snapshot import Snapshot


def verdicts_of(snapshot: Snapshot) -> dict[str, str]:
    return {key: given["verdict"] for key, given in snapshot.journal(VERDICTS).items()}


def resolutions_of(snapshot: Snapshot) -> dict[str, str]:
    """Of each confirmed conflict that was settled too, the side that holds."""
    return {key: given["keep"] for key, given in snapshot.journal(VERDICTS).items() if "keep" in given}


def put_verdicts(
    commit: Commit,
    verdicts: Mapping[str, str | None],
    kept: Mapping[str, str] | None = None,
    vouched: Collection[str] = (),
) -> None:
    """None takes a verdict back. A settled conflict is `vouched` for if it was confirmed before it was settled."""
    earlier = commit.before.journal(VERDICTS)

    def record(key: str, verdict: str) -> dict[str, object]:
        given: dict[str, object] = {"verdict": verdict, "at": now()}
        if kept and key in kept:
            was = earlier.get(key, {})
            is_vouched = key in vouched or was.get("vouched", was.get("verdict") == "confirmed" and "keep" not in was)
            given |= {"keep": kept[key]} | ({"vouched": True} if is_vouched else {})
        return given

    commit.record(VERDICTS, {key: verdict and record(key, verdict) for key, verdict in verdicts.items()})
