"""The audit's rounds that have been read. A round is the pieces that it showed, so it outlives renames and edits."""

import base64
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import DTypeLike
from pydantic import BaseModel

from ingest.store.commit import Commit
from ingest.store.journal import ROUNDS
from ingest.store.snapshot import Snapshot

MARK = np.dtype("<i8")


class Round(BaseModel, frozen=True):
    number: int  # in the order of closing, from 1; 0 keeps a round open that a later one has overtaken
    marks: str  # packed
    scope: str = ""  # names the sources and topic that it kept to
    at: str


def packed(values: np.ndarray) -> str:
    return base64.b64encode(values.tobytes()).decode()


def unpacked(text: str, kind: DTypeLike) -> np.ndarray:
    return np.frombuffer(base64.b64decode(text, validate=True), kind)


def rounds_of(snapshot: Snapshot) -> dict[str, Round]:
    def parse() -> dict[str, Round]:
        return {name: Round.model_validate(stored) for name, stored in snapshot.journal(ROUNDS).items()}

    return snapshot.derived("rounds", [ROUNDS], parse)


def closed_rounds(snapshot: Snapshot) -> int:
    return max((one.number for one in rounds_of(snapshot).values()), default=0)


def put_rounds(commit: Commit, rounds: Mapping[str, Round]) -> None:
    commit.record(ROUNDS, {name: one.model_dump() for name, one in rounds.items()})


def forget_pieces(commit: Commit, marks: Sequence[int]) -> None:
    changed = {}
    for name, one in rounds_of(commit.before).items():
        shown = unpacked(one.marks, MARK)
        if (gone := np.isin(shown, marks)).any():
            changed[name] = one.model_copy(update={"marks": packed(shown[~gone])})
    put_rounds(commit, changed)
