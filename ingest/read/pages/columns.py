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
        cuts = [b for a, b in pairwise(places) if _opens_section(rows, b, x) or _lies_below(rows, b, a - last_right)]
        for start, end in pairwise([places[0], *cuts, places[-1] + 1]):
            yield from [_Split(start, end, x)] if end - start > 1 else []


def _lies_below(rows: list[Row], at: int, longer_by: int) -> bool:
    """`longer_by` rows of the left column. Where the columns end level, a smaller gap will do."""
    return longer_by >= 0 and spacing(rows[at - 1], rows[at]) > (1.7 if longer_by < 2 else 3.2)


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
    sides = [_nearest([row[-1] for row in left], 1), _nearest([row[0] for row in right], -1)]
    prose = list(map(_is_prose, sides))
    if not any(prose):
        return False
    lines = sides[prose.index(True)]
    if sum(is_ruled(rules, above, below, x) for above, below in pairwise(lines)) > len(lines) // 12:
        return False
    nearest = {id(piece) for side in sides for piece in side}
    further = [piece for row in (*left, *right) for piece in row if id(piece) not in nearest]
    short = [piece for piece in further if len(piece.text) < SHORTEST_LINE]
    if any(_are_cells(short, _paragraphs(side)) for side in sides):  # a table's labels, past a column of long cells
        return False
    if all(prose):  # unless they are cells, which start level
        starts = [[paragraph[0].y for paragraph in _paragraphs(side)[1:]] for side in sides]
        level = sum(any(abs(y - other) < 2 for other in starts[1]) for y in starts[0])
        return level < max(2, 0.7 * min(map(len, starts))) or len(left) > 6 * (level + 1)
    # Beside prose there may be a list, a table or a note. A column of terms stands level with its descriptions.
    others, openings = sides[prose.index(False)], _openings(lines)
    level = sum(any(abs(one.y - line.y) < 1 for line in openings) for one in others)
    are_terms = level >= 0.6 * len(others) and median(len(one.text) for one in others) < 1.5 * SHORTEST_LINE
    return len(lines) > 3 and not are_terms and not _are_cells(others, _paragraphs(lines))


def _nearest(pieces: list[Piece], towards: int) -> list[Piece]:
    """Those of the column beside the gutter. Where that has no line, a row's next piece is from one further off."""
    edge = max(pieces, key=lambda piece: towards * (piece.left + piece.right))
    reaching = [one for one in pieces if one.left <= edge.right and edge.left <= one.right]
    left, right = min(one.left for one in reaching), max(one.right for one in reaching)
    return [piece for piece in pieces if piece.left <= right and left <= piece.right]


def _are_cells(others: list[Piece], paragraphs: list[list[Piece]]) -> bool:
    """Each of these short paragraphs has some of the others beside it, and few of those stand between two."""
    beside = [
        [one for one in others if own[-1].y - one.size / 2 < one.y < own[0].y + one.size / 2] for own in paragraphs
    ]
    are_short = len(paragraphs) > max(1, sum(map(len, paragraphs)) / 5, len(others) / 4)
    most_between = 0.15 * len(others) if len(others) < 2 * len(paragraphs) else 0
    is_each_met = sum(map(bool, beside)) >= 0.8 * len(paragraphs)
    return are_short and is_each_met and len(others) - sum(map(len, beside)) <= most_between


def _is_prose(lines: list[Piece]) -> bool:
    """Long lines, of which many are full and go on in the next."""
    if median(len(line.text) for line in lines) < SHORTEST_LINE:
        return False
    return len(lines) - len(_openings(lines)) >= 0.25 * len(lines)


def _openings(lines: list[Piece]) -> list[Piece]:
    """Those that do not go on from a full line above."""
    left, right = min(line.left for line in lines), sorted(line.right for line in lines)[-1 - len(lines) // 12]
    return lines[:1] + [b for a, b in pairwise(lines) if not runs_on(b.text) or a.right - left <= 0.72 * (right - left)]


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
