"""The order of reading: down one column of prose, then down the next. A table's columns are read across instead."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

from ingest.read.pages.rows import Piece, Row, Rule, is_ruled, rows_of, runs_on, spacing, usual_spacing

MOST_GUTTERS, DEEPEST = 8, 12
SHORTEST_LINE = 16  # characters, of a usual line of prose
HANGING = 5  # points that a quote mark may stand out into the gutter
NEW_PARAGRAPH = 1.2  # times the usual spacing


class _Split(NamedTuple):
    start: int  # among the rows
    end: int
    x: float


def regions_of(rows: list[Row], rules: list[Rule], depth: int = 0) -> Iterator[list[Row]]:
    """Parts of the page that have no columns of prose inside them."""
    splits = (split for x in _gutters(rows) for split in _bands(rows, x)) if depth < DEEPEST else ()
    for start, end, x in sorted(splits, key=lambda split: (split.start - split.end, split.x)):
        left, right = _sides(rows[start:end], x)
        if _are_columns(left, right, x, rules):
            for part in (rows[:start], left, right, rows[end:]):
                yield from regions_of(part, rules, depth + 1)
            return
    if rows:
        yield rows


def _gutters(rows: list[Row]) -> list[int]:
    """Just left of where several lines start, away from the margin."""
    starts = Counter(round(piece.left) for row in rows for piece in row)
    margin = min(starts, default=0) + 60
    return [x - HANGING for x, count in starts.most_common(2 * MOST_GUTTERS) if count > 1 and x > margin][:MOST_GUTTERS]


def _sides(rows: list[Row], x: float) -> tuple[list[Row], list[Row]]:
    pieces = [piece for row in rows for piece in row]
    return rows_of(piece for piece in pieces if piece.left < x), rows_of(piece for piece in pieces if piece.left >= x)


def _bands(rows: list[Row], x: float) -> Iterator[_Split]:
    """Runs of rows that nothing crosses `x` in. A heading, or a wide gap, under both columns ends them."""
    for crosses, same in groupby(range(len(rows)), lambda at: any(p.left < x < p.right for p in rows[at])):
        places = list(same)
        if crosses or len(places) < 2:
            continue
        last_right = max((at for at in places if rows[at][-1].left >= x), default=0)
        cuts = [b for a, b in pairwise(places) if _opens_section(rows, b, x) or (a >= last_right and _is_gap(rows, b))]
        for start, end in pairwise([places[0], *cuts, places[-1] + 1]):
            yield from [_Split(start, end, x)] if end - start > 1 else []


def _is_gap(rows: list[Row], at: int) -> bool:
    return spacing(rows[at - 1], rows[at]) > 3.2


def _opens_section(rows: list[Row], at: int, x: float) -> bool:
    """A heading at the left, with nothing beside it, where the other column has come to a stop and starts again."""
    own = rows[at][0]
    if rows[at][-1].left >= x or not (own.is_bold or own.size > 1.15 * rows[at - 1][0].size):
        return False
    beside = (row[-1] for row in rows[max(at - 3, 0) : at + 3] if row[-1].left >= x)
    is_alone = not any(-own.size < line.y - own.y < 1.5 * own.size for line in beside)
    is_larger, after = own.size > 1.15 * rows[at - 1][0].size, rows[at + 1 : at + 4]
    starts_again = any(row[-1].left >= x and (is_larger or not runs_on(row[-1].text)) for row in after)
    return is_alone and starts_again and spacing(rows[at - 1], rows[at]) > 1.8


def _are_columns(left: list[Row], right: list[Row], x: float, rules: list[Rule]) -> bool:
    if min(len(left), len(right)) < 2:
        return False
    sides = [[row[-1] for row in left], [row[0] for row in right]]  # the lines on either side of the gutter
    prose = list(map(_is_prose, sides))
    if not any(prose):
        return False
    lines = sides[prose.index(True)]
    if sum(is_ruled(rules, above, below, x) for above, below in pairwise(lines)) > len(lines) // 12:
        return False
    if all(prose):  # unless they are cells, which start level
        starts = [[paragraph[0].y for paragraph in _paragraphs(side)[1:]] for side in sides]
        level = sum(any(abs(y - other) < 2 for other in starts[1]) for y in starts[0])
        return level < max(2, 0.7 * min(map(len, starts))) or len(left) > 6 * (level + 1)
    # Beside prose there may be a list, a table or a note. But if each of its paragraphs has a line there, it is cells.
    others, paragraphs = sides[prose.index(False)], _paragraphs(lines)
    met = sum(any(own[-1].y - own[0].size < one.y < own[0].y + own[0].size for one in others) for own in paragraphs)
    level = sum(any(abs(one.y - line.y) < 1 for line in lines) for one in others)
    are_cells = len(paragraphs) > 1 and met >= 0.8 * len(paragraphs) and len(lines) < 5 * len(paragraphs)
    are_terms = level >= 0.8 * len(others) and median(len(one.text) for one in others) < 1.5 * SHORTEST_LINE
    return len(lines) > 3 and not are_terms and not (are_cells and len(others) < 4 * len(paragraphs))


def _is_prose(lines: list[Piece]) -> bool:
    """Long lines, of which many are full and go on in the next."""
    left, right = min(line.left for line in lines), sorted(line.right for line in lines)[-1 - len(lines) // 12]
    going_on = sum(runs_on(b.text) and a.right - left > 0.72 * (right - left) for a, b in pairwise(lines))
    return median(len(line.text) for line in lines) >= SHORTEST_LINE and going_on >= 0.25 * len(lines)


def _paragraphs(lines: list[Piece]) -> list[list[Piece]]:
    """One starts after a gap, or after a short line."""
    widest = NEW_PARAGRAPH * min(usual_spacing([[line] for line in lines]), 1.3)
    left, right = min(line.left for line in lines), max(line.right for line in lines)
    found = [lines[:1]]
    for above, below in pairwise(lines):
        is_apart = spacing([above], [below]) > widest or above.right - left < 0.6 * (right - left)
        found += [[]] if is_apart and not runs_on(below.text) else []
        found[-1].append(below)
    return found
