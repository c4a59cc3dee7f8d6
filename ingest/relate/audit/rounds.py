"""Choosing the rounds: which pieces a reader should see together next."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ingest.relate.audit.board import Board

FADING = 0.5  # of a piece's pairs, each time that it is shown
WORTH_READING = 1.0  # the least weight of a pair, once its owner has been shown
WORTH_RECALLING = 0.3  # and once its other piece has
SLIGHT = 1e-3  # the weight of showing a piece for its own sake, and the share of its pairs that lets it start a topic
PER_HALVING, RECALLED = 0.2, 0.6  # measured: further showings of a piece for its heaviest pair, and for any open one


class Shown(NamedTuple):
    """A closed round."""

    marks: np.ndarray
    scope: np.ndarray | None = None  # the marks that it was chosen from, if those were only some of the board's


class Planner:
    """Each pair belongs to one of its pieces, and is open until the two have been shown together or it has faded."""

    def __init__(self, board: Board, shown: Iterable[Shown], leads: np.ndarray) -> None:
        self.board, self.seen = board, np.zeros(len(board.marks), bool)
        led = np.stack([board.numbers(leads["mark"]), board.numbers(leads["rival"])])
        here = (led >= 0).all(axis=0)
        self._ends = np.concatenate([board.pairs, led[:, here]], axis=1)
        self._weights = np.concatenate([board.weights, leads["weight"][here]])
        self._first_weights = self._weights.copy()
        # Every pair stands twice in these, once under each of its pieces.
        order = np.argsort(self._ends.ravel(), kind="stable")
        self._starts = np.concatenate([[0], np.bincount(self._ends.ravel(), minlength=len(self.seen)).cumsum()])
        self._pairs, self._others = order % max(len(self._weights), 1), self._ends[::-1].ravel()[order]
        self._fades = order < len(board.weights)  # under its owner, and no lead
        for marks, scope in shown:
            self.show(board.present(marks), None if scope is None else board.present(scope))

    def show(self, pieces: np.ndarray, scope: np.ndarray | None = None) -> None:
        self.seen[pieces] = True
        counts = self._starts[pieces + 1] - self._starts[pieces]
        places = np.arange(counts.sum()) + np.repeat(self._starts[pieces] - counts.cumsum() + counts, counts)
        if scope is not None:  # a rival that could not have been shown has not been passed over
            places = places[np.isin(self._others[places], scope)]
        own = self._pairs[places[self._fades[places]]]
        faded = self._weights[own] * FADING
        self._weights[own] = np.where(faded < WORTH_READING, 0, faded)
        touched = self._pairs[places]
        self._weights[touched[self._weights[touched] < WORTH_RECALLING]] = 0
        together = np.zeros(len(self.seen), bool)
        together[pieces] = True
        self._weights[touched[together[self._others[places]]]] = 0

    def next_round(self, size: int) -> np.ndarray:
        """Its pieces, within `size` characters. None, when nothing is open."""
        totals = sum(np.bincount(ends, self._weights, len(self.seen)) for ends in self._ends)
        unseen = self.board.owed & ~self.seen
        filling = _Filling(self.board, SLIGHT * (totals + unseen))
        while (piece := filling.best(size)) is not None:
            filling.add(piece, *self._neighbours(piece, self._weights))
        pieces = np.array(filling.pieces, np.int64)
        return np.compress(unseen[pieces] | (filling.gains[pieces] > 0), pieces)

    def side_by_side(self, pieces: np.ndarray) -> list[int]:
        """The entries of these pieces, each after those that it is most closely paired with."""
        entries, of_piece = np.unique(self.board.entries[pieces], return_inverse=True)
        slots = dict(zip(pieces.tolist(), of_piece.tolist(), strict=True))
        ties = np.zeros((len(entries), len(entries)))
        for piece, slot in slots.items():
            for other, weight in zip(*self._neighbours(piece, self._first_weights), strict=True):
                if slots.get(other, slot) != slot:
                    ties[slot, slots[other]] += weight
        order: list[int] = []
        pull = SLIGHT * ties.sum(axis=1)
        for _ in entries:
            pull[order] = -1
            order.append(int(pull.argmax()))
            pull = pull * FADING + ties[order[-1]]
        return [int(entry) for entry in entries[order]]

    def share_seen(self) -> float:
        sizes = self.board.sizes * self.board.owed
        return float(sizes[self.seen].sum() / sizes.sum()) if sizes.any() else 0.0

    def characters_left(self) -> float:
        """A rough figure, which needs no round to be planned."""
        heaviest = np.zeros(len(self.seen), np.float32)
        np.maximum.at(heaviest, self._ends[0], self._weights)
        halvings = np.log2(np.maximum(heaviest / WORTH_READING, 1))
        paired = np.zeros(len(self.seen), bool)
        paired[self._ends[:, self._weights > 0]] = True
        showings = np.where(self.seen, RECALLED * paired, self.board.owed) + PER_HALVING * halvings
        return float((showings * (self.board.sizes + self.board.frames[self.board.entries])).sum())

    def _neighbours(self, piece: int, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        places = slice(self._starts[piece], self._starts[piece + 1])
        return self._others[places], weights[self._pairs[places]]


class _Filling:
    """A round that takes, again and again, the piece that brings the most weight for its characters."""

    def __init__(self, board: Board, alone: np.ndarray) -> None:
        self._board, self._alone = board, alone
        self._costs = (board.sizes + board.frames[board.entries]).astype(np.float64)
        self._scores = alone / self._costs
        self.pieces: list[int] = []
        self._used = 0.0
        self.gains = np.zeros(len(alone))

    def add(self, piece: int, others: np.ndarray, weights: np.ndarray) -> None:
        self.pieces.append(piece)
        self._used += self._costs[piece]
        np.add.at(self.gains, others, weights)
        beside = self._board.of_entry(piece)  # their frame is now paid for
        self._costs[beside] = np.minimum(self._board.sizes[beside], self._costs[beside])
        touched = np.concatenate([others, beside])
        self._scores[touched] = (self.gains[touched] + self._alone[touched]) / self._costs[touched]
        self._scores[self.pieces] = 0

    def best(self, size: int) -> int | None:
        """Any two pieces fit, or a pair of long ones would stay open for ever."""
        if not len(self._scores) or self._scores[piece := int(self._scores.argmax())] <= 0:
            return None
        return None if len(self.pieces) > 1 and self._used + self._costs[piece] > size else piece
