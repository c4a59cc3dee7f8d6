"""Rows that sum other rows, found by their arithmetic. As records they would double every sum.

Any row may equal the sum of some others by chance, so each such row is given its evidence, in bits: how unlikely the
match is, and whether the row is also shaped unlike the rows that it sums. Subtotals that follow one another add theirs.
"""

import heapq
import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ingest.chunk.cells import numbers_in
from ingest.read.tables.lines import Line, cell_at, filled, is_value
from ingest.text.values import as_text

ENOUGH = 8.2  # bits: one table in 300 has such a match by chance
HOPELESS = -14.0
SHAPE, CLOSING, SHARED_WORD, EACH_LINK, MISMATCH, UPSIDE_DOWN = 7.0, 3.0, 4.0, 2.5, 2.0, 2.0
NEAR, MOST_STARTS, MOST_COLUMNS, LEVELS = 200, 2000, 40, 4
_NAMED = re.compile(r"(?:grand |sub-?)?totals?:?|sum:?", re.I)


class Totals(NamedTuple):
    sure: set[int]  # row numbers
    doubtful: int | None


@dataclass(frozen=True)
class _Chain:
    """Totals, each of which sums the rows since the one before."""

    score: float
    at: int  # the last one's place; or, with no `before`, the place before the first summed row
    before: "_Chain | None" = None
    start: int = 0

    def links(self) -> list["_Chain"]:
        found, link = [], self
        while link.before:
            found.append(link)
            link = link.before
        return found


def totals_in(body: Sequence[Line], shown: Sequence[Line]) -> Totals:
    """`shown` are the same rows with their merged cells spread, which must not count twice in a sum."""
    width = max(len(cells) for _, cells in body)
    columns = (numbers_in([cell_at(cells, at) for _, cells in body]) for at in range(min(width, 10 * MOST_COLUMNS)))
    amounts = [column for column in columns if column][:MOST_COLUMNS]
    sure = {body[-1][0]} if len(body) > 1 and _is_named(body[-1][1]) else set()
    if not amounts or len(body) < 3:
        return Totals(sure, None)
    numbers = np.array(amounts).T
    sure |= _at_all_levels(numbers, list(shown), 0) or _at_all_levels(numbers[::-1], list(shown)[::-1], UPSIDE_DOWN)
    level = _Level(numbers, list(shown), set())
    is_doubtful = not sure and level.matches(0, len(body) - 1, len(body)) and level.bits(0, len(body) - 1) > 2
    return Totals(sure, body[-1][0] if is_doubtful else None)


def _is_named(cells: list[Any]) -> bool:
    """Then it is a total even if its arithmetic is off. It is also how a person settles a doubtful row."""
    first, *rest = (cells[at] for at in filled(cells))
    return bool(_NAMED.fullmatch(as_text(first)) and rest) and all(map(is_value, rest))


def _at_all_levels(numbers: NDArray[np.float64], lines: list[Line], doubt: float) -> set[int]:
    """Each subtotal takes the place of its rows, and what remains is searched again."""
    totals: set[int] = set()
    for _ in range(LEVELS):
        if not (links := _Level(numbers, lines, totals).links(doubt)):
            break
        totals |= {lines[link.at][0] for link in links}
        summed = {at for link in links for at in range(link.start, link.at)}
        kept = [at for at in range(len(lines)) if at not in summed]
        numbers, lines = numbers[kept], [lines[at] for at in kept]
    return totals


class _Level:
    def __init__(self, numbers: NDArray[np.float64], lines: list[Line], totals: set[int]) -> None:
        self._numbers, self._lines, self._totals = np.nan_to_num(numbers), lines, totals
        self._sums = np.vstack([np.zeros(numbers.shape[1]), self._numbers.cumsum(axis=0)])
        self._steps = np.array([_step(column[:NEAR]) for column in self._numbers.T])

    def links(self, doubt: float) -> list[_Chain]:
        """Of the chains with enough evidence."""
        best = {start: _Chain(-ENOUGH - doubt, start - 1) for start in self._starts()}
        waiting, found = sorted(best), []
        while waiting:
            chain = best[start := heapq.heappop(waiting)]
            for at in self._ends(start, far=start == 0 or chain.score > 0):
                link = _Chain(chain.score + self._gain(chain, at), at, chain, start)
                found.append((link.score + self._closing(link), link))
                if link.score > (best[at + 1].score if at + 1 in best else HOPELESS):
                    if at + 1 not in best:
                        heapq.heappush(waiting, at + 1)
                    best[at + 1] = link
        chosen: list[_Chain] = []
        taken: set[int] = set()
        for score, chain in sorted(found, key=lambda one: -one[0]):
            if score > 0 and chain.at not in taken:
                places = {at for link in chain.links() for at in range(link.start, link.at + 1)}
                if taken.isdisjoint(places):
                    chosen += chain.links()
                    taken |= places
        return chosen

    def _starts(self) -> list[int]:
        """Where a group may start: at the top, after an empty row, and after a row that is shorter than most."""
        widths = [len(filled(cells)) for _, cells in self._lines]
        usual, numbers = Counter(widths).most_common(1)[0][0], [number for number, _ in self._lines]
        after = (
            at
            for at in range(1, len(widths))
            if not self._totals and (widths[at - 1] < usual or abs(numbers[at] - numbers[at - 1]) > 1)
        )
        return [0, *list(after)[:MOST_STARTS]]

    def _ends(self, start: int, far: bool) -> list[int]:
        count = len(self._lines)
        near = self.matches(start, start + 1, min(start + NEAR, count))[:3]
        beyond = self.matches(start, start + NEAR, count)[:1] if far and (start == 0 or not near) else []
        return sorted({*near, *beyond, *self.matches(start, max(count - 1, start + 1), count)})

    def matches(self, start: int, first: int, end: int) -> list[int]:
        """Those rows from `first` to `end` of whose amounts a third or more are the sums since `start`."""
        if first >= end:
            return []
        agreeing = self._agreeing(start, first, end).sum(axis=1)
        given = (self._numbers[first:end] != 0).sum(axis=1)
        return [int(at) + first for at in np.flatnonzero((agreeing > 0) & (3 * agreeing >= given))]

    def _agreeing(self, start: int, first: int, end: int) -> NDArray[np.bool_]:
        own, sums = self._numbers[first:end], self._sums[first:end] - self._sums[start]
        # An export shows rounded figures, so a large total may be off by one in its last place.
        slack = np.where(np.abs(own) > 2000 * self._steps, 1.5 * self._steps, self._steps / 100)
        agreeing: NDArray[np.bool_] = (np.abs(own - sums) <= slack) & (own != 0)
        return agreeing

    def bits(self, start: int, at: int) -> float:
        """How unlikely the sums are to be chance. Round numbers agree easily, and 10, 20, 30 only counts up."""
        bits, most_terms = 0.0, 0
        agreeing = self._agreeing(start, at, at + 1)[0]
        for column in np.flatnonzero(agreeing):
            terms = self._numbers[start:at, column]
            terms, total = terms[terms != 0], self._numbers[at, column]
            if len(terms) > 1 and not (len(terms) == 2 and terms[1] / terms[0] in (1, 2)):
                bits += max(math.log2(abs(total) / _step(terms[:NEAR])), 0)
                most_terms = max(most_terms, len(terms))
        own = self._numbers[at]
        others = ((own != 0) & ~agreeing & (own != self._numbers[at - 1])).sum()  # a repeated year is a label
        return float(bits + (min(2 * most_terms - 3, 9) if most_terms > 2 else 0) - MISMATCH * min(others, 3))

    def _gain(self, chain: _Chain, at: int) -> float:
        start = chain.at + 1
        summed = [cells for _, cells in self._lines[max(start, at - 20) : at]]
        of_totals = sum(number in self._totals for number, _ in self._lines[max(start, at - NEAR) : at])
        if self._totals and (not of_totals or self._lines[at][0] in self._totals):
            return 2 * HOPELESS
        cells = self._lines[at][1]
        is_apart = _is_unlike(cells, summed)
        echoes = bool(chain.before) and _share_words(cells, self._lines[chain.at][1], summed)
        if (self._numbers[start:at] != 0).any(axis=1).sum() == 1:  # two rows often hold the same amount
            return (
                1.0 if chain.before and (is_apart or echoes) else ENOUGH + 1 if of_totals and _is_named(cells) else -1
            )
        shape = SHAPE if is_apart or of_totals > 1 or _is_named(cells) else 0
        return self.bits(start, at) + shape + SHARED_WORD * echoes - EACH_LINK * bool(chain.before)

    def _closing(self, chain: _Chain) -> float:
        """For a chain that runs from the first row to the last, or to a grand total."""
        last = len(self._lines) - 1
        if chain.at < last - 1 or (links := chain.links())[-1].start > 1:
            return 0
        if chain.at == last:
            return CLOSING
        sums, own = self._numbers[[link.at for link in links]].sum(axis=0), self._numbers[last]
        return CLOSING + SHAPE if len(links) > 1 and (np.isclose(sums, own) & (own != 0)).any() else 0


def _step(values: NDArray[np.float64]) -> float:
    """The roundest of 100, 50, 10, 5, 1, 0.5 and so on that they are all multiples of."""
    common = math.gcd(*(round(value * 10_000) for value in values.tolist())) or 1
    power = 10 ** (len(str(common)) - len(str(common).rstrip("0")))
    return float(power * (5 if common // power % 5 == 0 else 1) / 10_000)


def _is_unlike(cells: list[Any], summed: list[list[Any]]) -> bool:
    """It lacks what all the summed rows have, has a word where they have values, or adds a word to their label."""
    records = [row for row in summed if len(filled(row)) > 1] or summed
    for at in set(filled(records[0])).intersection(*map(filled, records[1:])):
        own, theirs = cell_at(cells, at), {row[at] for row in records}
        if own == "" or (not is_value(own) and all(map(is_value, theirs))):
            return True
        if len(theirs) == 1 and not is_value(own) and as_text(label := theirs.pop()) in own and label != own:
            return True
    return False


def _share_words(cells: list[Any], earlier: list[Any], summed: list[list[Any]]) -> bool:
    """With the total before it, and not with the rows between. In a script without spaces a sign counts as a word."""

    def words(row: list[Any]) -> set[str]:
        labels = " ".join(row[at] for at in filled(row) if not is_value(row[at]))
        return set(re.findall(r"[\u3040-\u9fff]|[^\W\d]{3,}", labels.casefold()))

    return bool((words(cells) & words(earlier)).difference(*map(words, summed)))
