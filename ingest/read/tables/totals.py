"""Rows that sum other rows, found by their arithmetic. As records they would double every sum.

Any row may equal the sum of some others by chance, so each such row is given its evidence, in bits: how unlikely the
match is, and whether the row is also shaped unlike the rows that it sums. Subtotals that follow one another add theirs.
"""

import heapq
import math
from collections import Counter
from collections.abc import Sequence, Set
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ingest.chunk.cells import numbers_in
from ingest.read.tables.lines import Hints, Line, cell_at, filled
from ingest.read.tables.shapes import differences, has_own_day, is_named, says_total, share_words, with_closing_rows

ENOUGH = 8.2  # bits: one table in 300 has such a match by chance
HOPELESS = -14.0
EACH_SIGN, CLOSING, GRAND_TOTAL, SHARED_WORD = 4.0, 3.0, 7.0, 4.0  # for a total
EACH_LINK, MISMATCH, UPSIDE_DOWN, ALONE, OWN_DAY = 2.5, 2.0, 2.0, 12.0, 12.0  # against
NEAR, MOST_STARTS, MOST_COLUMNS, LEVELS = 200, 200, 40, 4


class Totals(NamedTuple):
    sure: set[int]  # row numbers
    doubtful: int | None = None


@dataclass(frozen=True)
class _Chain:
    """Totals, each of which sums the rows since the one before."""

    score: float
    at: int  # the last one's place; or, with no `before`, the place before the first summed row
    before: "_Chain | None" = None
    start: int = 0  # of the rows that the last one sums
    first: int = 0  # of all the rows that it covers

    def links(self) -> list["_Chain"]:
        found, link = [], self
        while link.before:
            found.append(link)
            link = link.before
        return found


def totals_in(body: Sequence[Line], shown: list[Line], hints: Hints) -> Totals:
    """`shown` are the same rows with their merged cells spread, which must not count twice in a sum."""
    width = max(len(cells) for _, cells in body)
    columns = (numbers_in([cell_at(cells, at) for _, cells in body]) for at in range(min(width, 10 * MOST_COLUMNS)))
    amounts = [column for column in columns if column][:MOST_COLUMNS]
    told = {number for number, _ in body[1:] if number in hints.derived}
    told |= {body[-1][0]} if len(body) > 1 and is_named(body[-1][1]) else set()
    if not amounts or len(body) < 3:
        return Totals(told)
    numbers, sure, doubtful = np.array(amounts).T, set[int](), list[int]()

    def search(step: int) -> set[int]:
        left = [at for at, (number, _) in enumerate(shown) if number not in sure][::step]
        return _at_all_levels(numbers[left], [shown[at] for at in left], hints.bold, step < 0, doubtful)

    below = search(1)
    sure |= below or search(-1)
    if sure and len(below) < 2:  # a pivot table has its subtotals above their rows, and its total below
        sure |= search(1)
    level = _Level(numbers, shown, set(), hints.bold)
    if not sure and level.matches(0, len(body) - 1, len(body)) and level.bits(0, len(body) - 1) > 1:
        doubtful.append(body[-1][0])
    sure = with_closing_rows(shown, sure | told)
    return Totals(sure, next((number for number in doubtful if number not in sure), None))


def _at_all_levels(
    numbers: NDArray[np.float64], lines: list[Line], bold: Set[int], is_upside_down: bool, doubtful: list[int]
) -> set[int]:
    """Each subtotal takes the place of its rows, and what remains is searched again."""
    totals: set[int] = set()
    for _ in range(LEVELS):
        if len(lines) < 2:
            break
        level = _Level(numbers, lines, totals, bold)
        if not (links := level.links(UPSIDE_DOWN * is_upside_down)):
            doubtful += [] if is_upside_down else level.doubtful
            break
        totals |= {lines[link.at][0] for link in links}
        summed = {at for link in links for at in range(link.start, link.at)}
        kept = [at for at in range(len(lines)) if at not in summed]
        numbers, lines = numbers[kept], [lines[at] for at in kept]
    return totals


class _Level:
    def __init__(self, numbers: NDArray[np.float64], lines: list[Line], totals: set[int], bold: Set[int]) -> None:
        self._numbers, self._lines, self._totals, self._bold = np.nan_to_num(numbers), lines, totals, bold
        self._sums = np.vstack([np.zeros(numbers.shape[1]), self._numbers.cumsum(axis=0)])
        self._steps = np.array([_step(column[:NEAR]) for column in self._numbers.T])
        self.doubtful: list[int] = []

    def links(self, doubt: float) -> list[_Chain]:
        """Of the chains with enough evidence."""
        best = {start: _Chain(-ENOUGH - doubt, start - 1, first=start) for start in self._starts()}
        waiting, found = sorted(best), []
        while waiting:
            chain = best[start := heapq.heappop(waiting)]
            for at in self._ends(start, far=start == 0 or chain.score > 0):
                link = _Chain(chain.score + self._gain(chain, at), at, chain, start, chain.first)
                found.append((link.score + self._for_its_place(link), link))
                is_near_miss = link.score > 0 >= found[-1][0] and 3 * (at + 1 - link.first) > len(self._lines)
                self.doubtful += [self._lines[at][0]] if is_near_miss else []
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
        """Where a group may start: at the top, after an empty or a short row, or a little above a marked one."""
        widths = [len(filled(cells)) for _, cells in self._lines]
        usual, numbers = Counter(widths).most_common(1)[0][0], [number for number, _ in self._lines]
        places = range(1, 0 if self._totals else len(widths))
        after = [at for at in places if widths[at - 1] < usual or abs(numbers[at] - numbers[at - 1]) > 1]
        marked = [at for at in places[:NEAR] if numbers[at] in self._bold or says_total(self._lines[at][1])]
        return [0, 1, *after[:MOST_STARTS], *(start for at in marked for start in range(max(at - 20, 0), at - 1))]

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
        slack = np.where(np.abs(own) > 400 * self._steps, 1.5 * self._steps, self._steps / 100)
        agreeing: NDArray[np.bool_] = (np.abs(own - sums) <= slack) & (own != 0)
        return agreeing

    def bits(self, start: int, at: int) -> float:
        """How unlikely the sums are to be chance. Round numbers agree easily, and 10, 20, 30 only counts up."""
        bits, most_terms = 0.0, 0
        agreeing = self._agreeing(start, at, at + 1)[0]
        for column in np.flatnonzero(agreeing):
            terms = self._numbers[start:at, column]
            terms, total = terms[terms != 0], self._numbers[at, column]
            if len(terms) > 1 and total not in terms and not (len(terms) == 2 and terms[1] / terms[0] in (1, 2)):
                is_rounded = not math.isclose(terms.sum(), total)
                bits += max(math.log2(abs(total) / _step(terms[:NEAR])) - 2 * is_rounded, 0)
                most_terms = max(most_terms, len(terms))
        own = self._numbers[at]
        others = ((own != 0) & ~agreeing & (own != self._numbers[at - 1])).sum()  # a repeated year is a label
        return float(bits + (min(2 * most_terms - 3, 9) if most_terms > 2 else 0) - MISMATCH * min(others, 3))

    def _gain(self, chain: _Chain, at: int) -> float:
        start, (number, cells) = chain.at + 1, self._lines[at]
        summed = [cells for _, cells in self._lines[max(start, at - 20) : at]]
        of_totals = sum(other in self._totals for other, _ in self._lines[max(start, at - NEAR) : at])
        if self._totals and (not of_totals or number in self._totals):
            return 2 * HOPELESS
        signs = self._signs(start, at) + 2 * (of_totals > 1)
        echoes = bool(chain.before) and share_words(cells, self._lines[chain.at][1], summed)
        doubt = OWN_DAY * has_own_day(cells, summed)
        if (self._numbers[start:at] != 0).any(axis=1).sum() == 1:  # two rows often hold the same amount
            closes = all(filled(row) == filled(cells) for _, row in self._lines[at + 1 : at + 2])
            is_plain = signs > 1 and (closes or says_total(cells))
            return (ENOUGH + 1 if is_plain else 0.1 if signs or echoes else -1) - doubt
        return (
            self.bits(start, at)
            + EACH_SIGN * min(signs, 2)
            + SHARED_WORD * echoes
            - EACH_LINK * bool(chain.before)
            - doubt
        )

    def _signs(self, start: int, at: int) -> int:
        """In how many ways a row stands out from those that it sums."""
        (number, cells), summed = self._lines[at], self._lines[max(start, at - 20) : at]
        is_bolder = number in self._bold and summed[-1][0] not in self._bold
        return differences(cells, [row for _, row in summed]) + 2 * (is_bolder or says_total(cells))

    def _for_its_place(self, chain: _Chain) -> float:
        """For a chain over the whole table, less a grand total at either end, and against one over a part."""
        last = len(self._lines) - 1
        if chain.at < last - 1 or chain.first > 1:
            is_alone = chain.before and not chain.before.before and not self._totals
            own, after = self._lines[chain.at][1], self._lines[chain.at + 1 : chain.at + 10]
            is_footer = chain.first == 0 and len(after) < 9 and all(filled(row) == filled(own) for _, row in after)
            if says_total(own) or (is_footer and self._signs(chain.start, chain.at)):
                return 0
            # Subtotals cover their table. A match in a small part of it is one of the many that were tried.
            tried = 3 * math.log2((last + 1) / (chain.at + 1 - chain.first))
            return -tried - ALONE * bool(is_alone and not self._signs(chain.start, chain.at))
        links = chain.links()
        outside = [at for at in (0, last) if at < chain.first or at > chain.at]
        parts, grand = self._numbers[[link.at for link in links]], self._numbers[outside]
        has_grand_total = (np.isclose(parts.sum(axis=0), grand) & (grand != 0) & ((parts != 0).sum(axis=0) > 1)).any()
        return CLOSING + GRAND_TOTAL if has_grand_total else CLOSING * (chain.at == last and not grand.any())


def _step(values: NDArray[np.float64]) -> float:
    """The roundest of 100, 50, 10, 5, 1, 0.5 and so on that they are all multiples of."""
    common = math.gcd(*(round(value * 10_000) for value in values.tolist())) or 1
    power = 10 ** (len(str(common)) - len(str(common).rstrip("0")))
    return float(power * (5 if common // power % 5 == 0 else 1) / 10_000)
