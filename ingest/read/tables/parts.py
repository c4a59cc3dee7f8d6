"""Finding the tables in a grid: below and beside one another, among title rows, empty rows and notes."""

from collections import Counter
from collections.abc import Iterator, Set
from itertools import pairwise
from typing import Any

from ingest.read.tables.lines import Line, cell_at, filled, is_header, is_value, is_year
from ingest.text.values import EMPTY, as_text

Part = tuple[list[Line], list[Line]]  # loose rows, and a table's own
SAMPLE = 2000  # rows


def parts_of(lines: list[Line], bold: Set[int]) -> Iterator[Part]:
    parts = list(_stacked(lines, bold))
    for at, (notes, rows) in enumerate(parts):
        if at < len(parts) - 1 and not (rows and rows[0][0] in bold) and _are_labelled_values(rows):
            yield [*notes, *rows], []
        elif gap := _gap_between_tables(rows):
            left = [(number, cells[:gap]) for number, cells in (*notes, *rows) if filled(cells[:gap])]
            right = [(number, [""] * gap + cells[gap:]) for number, cells in (*notes, *rows) if filled(cells[gap:])]
            yield from parts_of(sorted(left), bold)
            yield from parts_of(sorted(right), bold)
        else:
            yield notes, rows


def _are_labelled_values(rows: list[Line]) -> bool:
    """As above an invoice's items: its number, its date, whom it is for."""
    pairs = [[cells[at] for at in filled(cells)] for _, cells in rows[:11]]
    if not 0 < len(rows) < 11 or any(len(pair) not in (2, 4) or is_value(pair[0]) for pair in pairs):
        return False
    first = as_text(pairs[0][1])
    is_heading = not any(map(str.isdigit, first)) or (is_year(first) and all(is_value(pair[1]) for pair in pairs))
    is_mixed = len({is_value(pair[1]) for pair in pairs[1:]}) > 1 and len(pairs[0]) == 2
    return pairs[0][0].endswith(":") or is_mixed or not (is_heading or all(is_value(pair[1]) for pair in pairs[1:]))


def _gap_between_tables(rows: list[Line]) -> int:
    """An empty column, with a table of its own on each side: they end on different rows, or share a column's name."""
    sample = [cells for _, cells in rows[:SAMPLE]]
    if len(sample) < 3 or len(filled(sample[0])) > 100:
        return 0
    used = sorted({at for cells in sample for at in filled(cells)})
    for before, after in pairwise(used[1:-1]):
        labels = [cell for row in sample if (cell := cell_at(row, after)) != ""] if after > before + 1 else []
        if labels and not any(is_value(cell) or cell.lower() in EMPTY for cell in labels[:5]):
            names = [{as_text(side[at]) for at in filled(side)} for side in (sample[0][:after], sample[0][after:])]
            on_left, on_right = (
                [bool(filled(row[part])) for row in sample] for part in (slice(after), slice(after, None))
            )
            ends_apart = on_left != on_right and all(side == sorted(side, reverse=True) for side in (on_left, on_right))
            if min(map(len, names)) > 1 and sum(on_right) > 2 and (ends_apart or names[0] & names[1]):
                return after
    return 0


def _runs(lines: list[Line]) -> list[list[Line]]:
    """An empty row ends one, and so does a title that has a header right under it."""
    runs: list[list[Line]] = []
    for at, line in enumerate(lines):
        is_apart = not runs or (line[0] > runs[-1][-1][0] + 1 and not _heads(runs[-1], line[1]))
        if is_apart or (len(runs[-1]) > 1 and _is_title(lines, at)):
            runs.append([])
        runs[-1].append(line)
    return runs


def _heads(run: list[Line], cells: list[Any]) -> bool:
    """An empty row may stand between a header and its values."""
    values = {at for at in filled(cells) if is_value(cells[at])}
    are_words = len(run) < 4 and not any(is_value(row[at]) for _, row in run for at in filled(row))
    return are_words and bool(values) and len(filled(run[-1][1])) > 1 and values <= set(filled(run[-1][1]))


def _is_title(lines: list[Line], at: int) -> bool:
    if at + 2 >= len(lines) or len(filled(lines[at][1])) > 1:
        return False
    before, header, below = (lines[at + step][1] for step in (-1, 1, 2))
    has_values = [any(is_value(cells[at]) for at in filled(cells)) for cells in (before, header, below)]
    heads_values = all(cell_at(header, at) != "" for at in filled(below))
    return has_values == [True, False, True] and heads_values and len(filled(before)) > 1


def _stacked(lines: list[Line], bold: Set[int]) -> Iterator[Part]:
    """After an empty row, only a new header starts a new table."""
    runs = _runs(lines)
    widths = Counter(len(filled(cells)) for _, cells in lines[:SAMPLE])
    usual = max((width for width, count in widths.items() if count >= max(widths.values()) / 4), default=0)
    notes: list[Line] = []
    rows: list[Line] = []
    for run in runs:
        start = next(
            (at for at, (_, cells) in enumerate(run) if _opens_table(cells, run[at + 1 : at + 4], usual, bool(rows))),
            len(run),
        )
        is_bolder = len(run) > 1 and run[0][0] in bold and run[1][0] not in bold and rows and run[0][1] != rows[0][1]
        if rows and not _is_new_table(run[start:], rows, titled=start > 0 or bool(is_bolder)):
            loose = start == len(run) and len(filled(rows[0][1])) > 2 and (run is runs[-1] or len(run) < 4)
            (notes if loose and not _fits_under(run[0][1], rows) else rows).extend(run)
            continue
        if rows:
            titles = [line for line in notes if line[0] > rows[-1][0]]
            yield [line for line in notes if line not in titles], rows
            notes = titles
        notes, rows = [*notes, *run[:start]], run[start:]
    if notes or rows:
        yield notes, rows


def _opens_table(cells: list[Any], below: list[Line], usual: int, later: bool) -> bool:
    """Wide enough to be a header, unlike a title, an `Exported:, 2024-01-05` line, or labels for groups of columns."""
    width = len(filled(cells))
    widest = max((len(filled(other)) for _, other in below), default=0 if later else usual)
    label = width == 2 < widest and (as_text(cells[filled(cells)[0]]).endswith(":") or not is_header(cells))
    under, further = ([*(row for _, row in below), [], []][at] for at in (0, 1))
    grouping = (
        len(filled(under)) > width and not any(is_value(under[at]) for at in filled(under)) and not is_header(further)
    )
    return width >= min(2, usual) and width >= widest / 2 and not label and not grouping


def _is_new_table(run: list[Line], rows: list[Line], titled: bool) -> bool:
    if len(run) < 2 or len(rows) < 2 or not is_header(run[0][1]):
        return False
    if run[0][1] == rows[0][1]:
        return titled  # else it is the same header again, at a page break
    header, named, last = run[0][1], filled(run[0][1]), rows[-1][1]
    # A header is all words, and names columns that hold values: in the new table, and not just in the one above.
    heads_values = any(is_value(cells[at]) for _, cells in run[1:3] for at in filled(cells) if at in named)
    over_values = [at for at in filled(last) if is_value(last[at])]
    all_words = not any(
        (is_value(header[at]) and not (is_year(header[at]) and not is_year(cell_at(last, at))))
        or as_text(header[at]).lower() in EMPTY
        for at in named
    )
    above, own = ({at for _, cells in some[:50] for at in filled(cells)} for some in (rows, run))
    narrower = len(run) > 2 and any(all(cell_at(cells, at) != "" for _, cells in rows[:50]) for at in above - own)
    return titled or (
        all_words
        and len(named) > 1
        and (not above >= set(named) or narrower or (heads_values and not set(over_values).isdisjoint(named)))
    )


def _fits_under(cells: list[Any], rows: list[Line]) -> bool:
    """A row with one cell may be a sparse record, if it looks like the cells above it."""
    at = filled(cells)[0]
    return len(filled(cells)) > 1 or (is_value(cells[at]) and is_value(cell_at(rows[-1][1], at)))
