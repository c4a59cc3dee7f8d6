"""Finding the tables on a page: runs of rows whose pieces stand in columns, with or without rules."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from itertools import groupby, pairwise
from typing import NamedTuple

from ingest.read.pages.rows import Piece, Row, joined, runs_on, spacing
from ingest.read.tables.lines import is_value

WIDEST, APART, TIGHT = 4.0, 2.0, 1.45  # sizes of the type, between baselines
Span = tuple[float, float]


class Aligned(NamedTuple):
    lines: list[Row]
    columns: list[Span]  # none, for the lines between tables


def parted(rows: list[Row], carried: list[Span]) -> Iterator[Aligned]:
    """`carried` are the columns of a table that ended the page before, and may go on at the top of this one."""
    rows, done, at = _boxed_alike(_boxed_alike(rows)[::-1])[::-1], 0, 0
    while at < len(rows):
        known = carried if not at and _goes_on(rows[0], carried) else []
        if _is_boxed(rows[at]):
            start, end, columns = _boxed_extent(rows, at, known)
        else:
            start, end, columns = _extent(rows, at, done, known) if known or len(rows[at]) > 1 else (at, at, [])
        if columns:
            yield from [Aligned(rows[done:start], [])] if start > done else []
            yield Aligned([_cut_at(row, columns) for row in rows[start:end]], columns)
            done = end
        at = max(done, at + 1)
    yield from [Aligned(rows[done:], [])] if done < len(rows) else []


def over(piece: Piece, columns: list[Span]) -> list[int]:
    return [at for at, (left, right) in enumerate(columns) if piece.left < right and left < piece.right]


def _goes_on(row: Row, columns: list[Span]) -> bool:
    places = [over(piece, columns) for piece in row]
    fits = all(len(own) == 1 for own in places) and len({own[0] for own in places}) == len(row)
    return fits and (len(row) > 1 or runs_on(row[0].text) or (places[0][0] > 0 and not row[0].is_bold))


def _is_boxed(row: Row) -> bool:
    return all(piece.is_boxed for piece in row)


def _boxed_alike(rows: list[Row]) -> list[Row]:
    """Some styles draw the sides of only every other row, or not the header's. Such a row takes those before it."""
    result, columns = rows[:1], list[Span]()
    for before, row in pairwise(rows):
        if before[0].is_boxed and len(before) > 1:
            columns = [(piece.left, piece.right) for piece in before]
        places = [
            [at for at, (a, b) in enumerate(columns) if a - 3 < piece.left and piece.right < b + 3] for piece in row
        ]
        is_near = abs(spacing(before, row)) < (WIDEST if len(row) > 1 else TIGHT) and _is_boxed(result[-1])
        if is_near and not row[0].is_boxed and all(places) and len({own[0] for own in places}) == len(row):
            spans = (columns[own[0]] for own in places)
            row = [replace(one, left=a, right=b, is_boxed=True) for one, (a, b) in zip(row, spans, strict=True)]
        result.append(row)
    return result


def _boxed_extent(rows: list[Row], start: int, carried: list[Span]) -> tuple[int, int, list[Span]]:
    """The narrowest cells are the columns, and the others span them."""
    end = next((at for at in range(start + 1, len(rows)) if not _is_boxed(rows[at])), len(rows))
    columns = list(carried)
    for left, right in sorted({(p.left, p.right) for row in rows[start:end] for p in row}, key=lambda s: s[1] - s[0]):
        columns += [] if any(left < other[1] and other[0] < right for other in columns) else [(left, right)]
    return start, end, sorted(columns) if len(columns) > 1 else []


def _extent(rows: list[Row], seed: int, done: int, carried: list[Span]) -> tuple[int, int, list[Span]]:
    """The first row and the one past the last, and the columns; none where it is no table."""
    end, columns = _end(rows, seed, carried or [(piece.left, piece.right) for piece in rows[seed]])
    start = seed
    while start > done and len(above := rows[start - 1]) == 1 and spacing(above, rows[start]) <= TIGHT:
        if not _widened(columns, above) or above[0].left <= columns[0][1]:
            break
        start -= 1
    full = sorted((row for row in rows[start:end] if len(row) > 1), key=len, reverse=True)
    columns = carried or [(piece.left, piece.right) for piece in full[0]]
    for row in full:
        columns = _widened(columns, _cut_at(row, columns)) or columns
    is_code = all(piece.is_fixed for row in full for piece in row) and len(columns) < 3
    # A formula's pieces stand anywhere.
    is_table = len(full) > 1 and not is_code and sum(map(len, full)) > 0.4 * len(columns) * len(full)
    return start, end, columns if carried or (is_table and _line_up(full)) else []


def _line_up(rows: list[Row]) -> bool:
    """Justified lines have wide gaps too, but these fall anywhere, and none is very wide."""
    after_gaps = [(piece, piece.left - before.right) for row in rows for before, piece in pairwise(row)]
    edges = Counter(
        edge for p, _ in after_gaps for edge in (("left", round(p.left)), ("middle", round(p.left + p.right)))
    )
    are_clear = sum(gap > 2.5 * piece.size or is_value(piece.text) for piece, gap in after_gaps) >= 0.75 * len(rows)
    return are_clear or max(edges.values()) >= max(2, len(rows) / 2)


def _end(rows: list[Row], seed: int, columns: list[Span]) -> tuple[int, list[Span]]:
    """One row that does not fit, or has a single cell, is inside the table if others follow it."""
    end, after_misfit = seed + 1, False
    for at in range(seed + 1, len(rows)):
        row, gap = rows[at], spacing(rows[at - 1], rows[at])
        wider = _widened(columns, _cut_at(row, columns))
        if _is_boxed(row):
            break
        if len(row) == 1:
            is_heading = row[0].size > 1.15 * rows[seed][0].size or (row[0].is_bold and gap > APART)
            if gap > WIDEST or is_heading or not wider or (end < at and gap > TIGHT):
                break
            end += end == at and gap <= TIGHT and (row[0].left > columns[0][1] or runs_on(row[0].text))
        elif gap > WIDEST or (after_misfit and not wider):
            break
        elif len(row) > len(columns) and at - seed < 3:  # labels for groups of columns are fewer than the columns
            wider, end = [(piece.left, piece.right) for piece in row], at + 1
        elif wider:
            end = at + 1
        columns, after_misfit = wider or columns, not wider
    return end, columns


def _cut_at(row: Row, columns: list[Span]) -> Row:
    """Cells that stand too close to tell from words are parted by the columns of the other rows."""
    cut: Row = []
    for piece in row:
        places = [over(part, columns) for part in piece.parts] if len(row) > 1 else []
        if places and all(len(own) == 1 for own in places):
            cells = groupby(zip(places, piece.parts, strict=True), lambda pair: pair[0])
            cut += [reduce(joined, (part for _, part in same)) for _, same in cells]
        else:
            cut.append(piece)
    return cut


def _widened(columns: list[Span], row: Row) -> list[Span]:
    """To take in this row; empty if that would close a gap between two."""
    spans = list(columns)
    places = [over(piece, columns) for piece in row]
    if len(row) == len(columns) and all(own in ([], [at]) for at, own in enumerate(places)):
        places = [[at] for at in range(len(row))]  # a centred header need not stand over its numbers
    if any(len(own) > 1 for own in places):
        return []
    for piece, own in zip(row, places, strict=True):
        if own:
            spans[own[0]] = min(spans[own[0]][0], piece.left), max(spans[own[0]][1], piece.right)
        else:
            spans.append((piece.left, piece.right))
    spans.sort()
    return spans if all(one[1] < other[0] for one, other in pairwise(spans)) else []
