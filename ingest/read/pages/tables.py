"""A table's lines to its rows. A cell may run over several lines, over several rows, and over a page's end."""

from bisect import bisect
from dataclasses import dataclass, field
from itertools import pairwise

from ingest.read.pages.alignment import TIGHT, Aligned, Span, over
from ingest.read.pages.hyphens import Joiner
from ingest.read.pages.rows import Piece, Row, Rule, runs_on, spacing
from ingest.read.tables.lines import Merge, is_header, is_value

OVERLAPPING = 0.95  # sizes of the type: cells that are centred on different numbers of lines
Cells = dict[int, str]  # by column


@dataclass
class Table:
    columns: list[Span]
    joiner: Joiner
    rows: list[Cells] = field(default_factory=list)
    merges: list[Merge] = field(default_factory=list)  # rows count from 1

    def add(self, row: Cells, more: Cells) -> None:
        for at, text in more.items():
            row[at] = self.joiner.joined(row[at], text) if at in row else text

    def continues(self, earlier: "Table") -> bool:
        """Words over a column of numbers are the header of another table, unless they are the same header."""
        pairs = zip(self.columns, earlier.columns, strict=False)
        is_aligned = len(self.columns) == len(earlier.columns) and all(a[0] < b[1] and b[0] < a[1] for a, b in pairs)
        first, last = self.rows[0], earlier.rows[-1]
        is_new = len(first) == len(self.columns) and _clash(last, self.rows[-1]) and not _clash(last, first)
        return is_aligned and (first == earlier.rows[0] or not is_new)

    def go_on_from(self, earlier: "Table") -> None:
        """It takes that table's header, and gives it the rest of a row that the page's end cut."""
        has_groups = len(earlier.rows) > 2 and _is_lower_header(*earlier.rows[:2])
        has_header = is_header(list(earlier.rows[0].values())) or earlier.rows[0] == self.rows[0]
        header, count = earlier.rows[: has_header + has_groups], len(self.rows)
        while self.rows and self.rows[0] in header:
            del self.rows[0]
        if self.rows and len(earlier.rows) > len(header) and _is_rest_of(earlier.rows[-1], self.rows[0]):
            self.add(earlier.rows[-1], self.rows.pop(0))
            earlier.merges = [merge for merge in earlier.merges if _covers_nothing(earlier, merge)]
        shift = len(header) - (count - len(self.rows))
        moved = [merge._replace(top=merge.top + shift, bottom=merge.bottom + shift) for merge in self.merges]
        self.merges = [m for m in earlier.merges if m.bottom <= len(header)] + [m for m in moved if m.top > len(header)]
        self.rows = [*map(dict, header), *self.rows] if self.rows else []


def _is_rest_of(row: Cells, rest: Cells) -> bool:
    goes_on = 0 not in rest or 0 not in row or (runs_on(rest[0]) and not runs_on(row[0]) and not is_value(row[0]))
    return goes_on and not _clash(row, rest)


def _clash(row: Cells, more: Cells) -> bool:
    """A number does not run over two lines."""
    return any(at in row and is_value(text) and is_value(row[at]) for at, text in more.items())


def _is_lower_header(upper: Cells, lower: Cells) -> bool:
    """Under labels for groups of columns: it names columns that they do not, and either repeats or has gaps."""
    is_finer = len(lower.keys() - upper.keys()) > 0 and not any(map(runs_on, lower.values()))
    return is_finer and (len(set(lower.values())) < len(lower) or (0 in upper and 0 not in lower and len(lower) > 1))


def table_of(aligned: Aligned, rules: list[Rule], joiner: Joiner) -> Table:
    table, (lines, columns) = Table(aligned.columns, joiner), aligned
    middles = [(left + right) / 2 for left, right in columns]
    rules = [rule for rule in rules if lines[-1][0].y + lines[-1][0].size / 2 < rule.at < lines[0][0].y]
    # By column, the heights of its rules. One that is double, or drawn as a thin box, counts once.
    ruled = [_apart([rule.at for rule in rules if rule.start <= x <= rule.end]) for x in middles]
    heights = _apart([height for own in ruled for height in own])
    if not lines[0][0].is_boxed:  # an underlined word is no rule
        heights = [y for y in heights if 2 * sum(any(abs(y - at) < 3 for at in own) for own in ruled) > len(columns)]
    fresh = sum(not any(runs_on(piece.text) for piece in line) for line in lines[1:])
    # Rules or space under the header alone say nothing of where the other rows end.
    if lines[0][0].is_boxed and len(heights) >= max(1, fresh / 5):
        _fill_boxes(table, lines, ruled, heights)
    else:
        _fill_by_spacing(table, lines, heights, max(2, fresh / 3))
    return table


def _apart(heights: list[float]) -> list[float]:
    rising = sorted(heights)
    return [y for below, y in pairwise([-99.0, *rising]) if y - below > 3]


def _fill_boxes(table: Table, lines: list[Row], ruled: list[list[float]], heights: list[float]) -> None:
    """A cell reaches from the rule above its text to the rule below it."""

    def rows_above(y: float) -> int:
        return len(heights) - bisect(heights, y + 3)

    table.rows = [{} for _ in range(len(heights) + 1)]
    merges = set()
    for piece in (piece for line in lines for piece in line):
        columns = _columns_of(piece, table.columns)
        own = ruled[columns[0]]
        at = bisect(own, piece.y + piece.size / 3)
        top = rows_above(own[at]) + 1 if at < len(own) else 0
        bottom = rows_above(own[at - 1]) if at else len(heights)
        table.add(table.rows[top], {columns[0]: piece.text})
        merges.add(Merge(top + 1, columns[0], bottom + 1, columns[-1]))
    table.merges = [merge for merge in sorted(merges) if _covers_nothing(table, merge)]


def _covers_nothing(table: Table, merge: Merge) -> bool:
    places = [(row, at) for row in range(merge.top - 1, merge.bottom) for at in range(merge.left, merge.right + 1)]
    return len(places) > 1 and not any(at in table.rows[row] for row, at in places[1:])


def _fill_by_spacing(table: Table, lines: list[Row], heights: list[float], enough: float) -> None:
    gaps = [spacing(above, below) for above, below in pairwise(lines)]
    padded = min(max(1.18 * min((gap for gap in gaps if gap > OVERLAPPING), default=1), 1.3), TIGHT)
    is_padded = sum(gap > padded for gap in gaps) >= enough
    for at, line in enumerate(lines):
        cells, row = _cells(table, line), table.rows[-1] if at else {}
        is_ruled = at and bisect(heights, line[0].y + line[0].size / 2) < bisect(heights, lines[at - 1][0].y)
        if not at or is_ruled or _clash(row, cells) or (len(table.rows) == 1 and _is_lower_header(row, cells)):
            is_new = True
        elif len(heights) >= enough or gaps[at - 1] < OVERLAPPING:
            is_new = False
        else:
            is_new = gaps[at - 1] > padded or not (is_padded or _is_rest_of(row, cells))
        table.rows += [{}] if is_new else []
        table.add(table.rows[-1], cells)
    if len(table.rows) > 2 and not _is_lower_header(*table.rows[:2]):  # else a label is narrower than its group
        spans = (_columns_of(piece, table.columns) for piece in lines[0])
        table.merges = [merge for own in spans if _covers_nothing(table, merge := Merge(1, own[0], 1, own[-1]))]


def _cells(table: Table, line: Row) -> Cells:
    cells: Cells = {}
    for piece in line:
        table.add(cells, {_columns_of(piece, table.columns)[0]: piece.text})
    return cells


def _columns_of(piece: Piece, columns: list[Span]) -> list[int]:
    """Those that it stands over, or the nearest."""
    distances = [abs(left + right - piece.left - piece.right) for left, right in columns]
    return over(piece, columns) or [distances.index(min(distances))]
