"""The rounds that are open, in order. They follow from what the container holds, so every process plans the same."""

import functools
import threading
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ingest.relate.audit.board import Board, board_of
from ingest.relate.audit.leads import LEAD, copy_leads
from ingest.relate.audit.pieces import Passage
from ingest.relate.audit.rivals import TABLE
from ingest.relate.audit.rounds import Planner, Shown
from ingest.relate.graph import graph_of
from ingest.relate.reviewed import edge_of
from ingest.runtime.ids import digest
from ingest.store.changes import CHANGES
from ingest.store.findings import Finding, live_findings
from ingest.store.journal import FINDINGS, MARKS, ROUNDS, VERDICTS
from ingest.store.rounds import MARK, Round, closed_rounds, rounds_of, unpacked
from ingest.store.rows import Entry
from ingest.store.snapshot import Snapshot

PREFIX = "round-"
COUNTED = 16  # rounds; more than this are estimated, not planned
# How far back, and ahead, a round is looked for that this process never served.
RECALLED_STATES, RECALLED_ROUNDS = 8, 12
_INPUTS = ("sources", "vectors", TABLE, "edges", CHANGES, MARKS, VERDICTS, FINDINGS, ROUNDS)


@dataclass(frozen=True)
class Focus:
    """What an audit keeps to."""

    size: int  # characters of a round's entries
    name: str = ""  # ends the names of its rounds, so that they can be planned again from a name alone
    entries: Mapping[str, float] | None = None  # each with its relevance
    scope: str = ""  # names the sources and topic that those were chosen by


class Planned(NamedTuple):
    name: str
    marks: np.ndarray


class Plan:
    """Each round is planned as if those before it had been read and had brought no finding."""

    def __init__(self, snapshot: Snapshot, focus: Focus, closed: int) -> None:
        """As things stood when `closed` rounds had been."""
        self._focus, self._board, self._lock = focus, board_of(snapshot, focus.entries), threading.Lock()
        stored, graph = rounds_of(snapshot), graph_of(snapshot)
        read = _shown([one for one in stored.values() if 0 < one.number <= closed], focus)
        findings = live_findings(snapshot).values()
        flagged = [one for one in findings if one.leads_on and edge_of(one).id in graph.by_id]
        overtaken = [
            Planned(name, unpacked(one.marks, MARK))
            for name, one in stored.items()
            if not one.number and name.partition(".")[2] == focus.name
        ]
        # A finding that was made outside a round waits for the next, so that it does not change the one being read.
        settled = [one for one in flagged if one.after < closed]
        for leading in (settled, flagged)[: 1 + (len(settled) < len(flagged))]:
            self._planner = _planner(self._board, read, leading, list(findings))
            self.share_read = self._planner.share_seen()
            self._rounds = [one for one in overtaken if 0 < self._size_of(one) <= focus.size]
            self._estimate = round(self._planner.characters_left() / focus.size)
            for one in self._rounds:
                self._planner.show(self._board.present(one.marks))
            self._ended = False
            if self.first(1):
                break

    def first(self, count: int) -> list[Planned]:
        with self._lock:
            while len(self._rounds) < count and not self._ended:
                pieces = np.sort(self._planner.next_round(self._focus.size))
                self._ended = not len(pieces)
                if len(pieces):
                    self._planner.show(pieces)
                    self._rounds.append(self._named(self._board.marks[pieces].astype(MARK)))
            return self._rounds[:count]

    @functools.cached_property
    def left(self) -> int:
        """Findings add to it."""
        counted = len(self.first(COUNTED + 1)) if self._estimate <= COUNTED else self._estimate
        return counted if self.first(1) else 0

    def characters_left(self) -> int:
        if self.left > COUNTED:
            return self.left * self._focus.size
        return sum(map(self._size_of, self.first(COUNTED)))

    def shown(self, snapshot: Snapshot, planned: Planned) -> Iterator[tuple[Entry, str]]:
        """Each entry with the part of it to read, in the order that puts rivals side by side."""
        board = self._board
        pieces, marks = board.present(planned.marks), defaultdict(set)
        for number, mark in zip(board.entries[pieces].tolist(), board.originals[pieces].tolist(), strict=True):
            marks[number].add(mark)
        entries = snapshot.by_id([board.ids[entry] for entry in marks])
        for number in self._planner.side_by_side(pieces):
            entry = entries[board.ids[number]]
            yield entry, Passage(entry).content(marks[number])

    def _size_of(self, planned: Planned) -> int:
        return self._board.size_of(self._board.present(planned.marks))

    def _named(self, marks: np.ndarray) -> Planned:
        name = PREFIX + digest(np.sort(marks).tobytes(), length=8)
        return Planned(f"{name}.{self._focus.name}" if self._focus.name else name, marks)


def _shown(rounds: list[Round], focus: Focus) -> list[Shown]:
    """In the order of closing. Another scope is taken to be what its rounds showed."""
    scopes = defaultdict(list)
    for one in rounds:
        if one.scope not in ("", focus.scope):
            scopes[one.scope].append(unpacked(one.marks, MARK))
    among = {scope: np.unique(np.concatenate(marks)) for scope, marks in scopes.items()}
    return [Shown(unpacked(one.marks, MARK), among.get(one.scope)) for one in sorted(rounds, key=lambda r: r.number)]


def _planner(board: Board, read: list[Shown], leading: list[Finding], known: list[Finding]) -> Planner:
    leads = np.concatenate([copy_leads(board, leading, known), *(unpacked(one.leads, LEAD) for one in leading)])
    return Planner(board, read, leads)


def plan_of(snapshot: Snapshot, focus: Focus) -> Plan:
    version = (*map(snapshot.manifest.state_of, _INPUTS), focus.name, focus.size, digest(repr(focus.entries)))
    slot = "plan" if focus.entries is None else "scoped plan"
    return snapshot.kept(slot, version, lambda: Plan(snapshot, focus, closed_rounds(snapshot)))


def recalled(snapshot: Snapshot, focus: Focus, name: str) -> list[Planned] | None:
    """A round, after those ahead of it, as it was planned now or before the last few reports."""
    closed = closed_rounds(snapshot)
    for earlier in range(closed, max(closed - RECALLED_STATES, -1), -1):
        plan = plan_of(snapshot, focus) if earlier == closed else Plan(snapshot, focus, earlier)
        for count in range(1, RECALLED_ROUNDS + 1):
            if (rounds := plan.first(count)) and rounds[-1].name == name:
                return rounds
    return None
