"""Column names from a header of several rows: "2025" over "Revenue" is "2025 Revenue"."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from ingest.read.tables.lines import Line, Merge, cell_at, filled, is_header, is_value
from ingest.text.values import as_text

MOST_ROWS = 4

Groups = dict[int, range]  # by the column of an upper cell, the columns that it stands over


class Header(NamedTuple):
    names: list[Any]  # by column
    lines: list[Line]


def header_of(above: Sequence[Line], rows: Sequence[Line], merges: Sequence[Merge]) -> Header:
    """It holds the first of `rows`, and may hold the next few, and the last few of the loose rows `above`."""
    lines = [*above[-MOST_ROWS:], *rows[: MOST_ROWS + 1]]
    first = len(above[-MOST_ROWS:])
    merges = [merge for merge in merges if lines[0][0] <= merge.top <= lines[-1][0]]
    for bottom in range(len(lines) - 2, first, -1):
        if _names_columns(lines[bottom][1], lines[bottom + 1][1], any(m.right > m.left for m in merges)):
            header = _climbed(lines[: bottom + 1], merges, first)
            if header.lines[0][0] <= rows[0][0]:
                return header
    return _climbed(lines[: first + 1], merges, first)


def _names_columns(cells: list[Any], below: list[Any], has_merges: bool) -> bool:
    """Without merged cells, only values under its words tell a second header row from a record."""
    if not is_header(cells):  # dates or sizes, beside a column of labels whose own name is further up
        return has_merges and bool(filled(below)) and filled(below)[0] < filled(cells)[0] and len(filled(cells)) > 1
    return has_merges or any(is_value(below[at]) for at in set(filled(below)).intersection(filled(cells)))


def _climbed(lines: list[Line], merges: list[Merge], first: int) -> Header:
    """From the last line up, for as long as each labels groups of the columns below it."""
    names, top = list(lines[-1][1]), len(lines) - 1
    while top and len(lines) - top < MOST_ROWS and _touches(lines[top - 1][0], lines[top][0], merges):
        number, upper = lines[top - 1]
        merged = {m.left: range(m.left, m.right + 1) for m in merges if m.top == number and m.right > m.left}
        groups = merged or _implied_groups(upper, names)
        # Names that are whole and differ need no help from a row that may be a title.
        is_needed = bool(merged) or top > first or _is_incomplete(names, upper)
        if not (is_needed and _stands_over(upper, names, groups)):
            break
        over = {at: upper[at] for at in filled(upper)}
        over |= {at: cell_at(upper, start) for start, columns in groups.items() for at in columns}
        width = max(len(names), filled(upper)[-1] + 1)
        names = [_joined(over.get(at, ""), cell_at(names, at)) for at in range(width)]
        top -= 1
    return Header(names, lines[top:])


def _touches(upper: int, lower: int, merges: list[Merge]) -> bool:
    return lower == upper + 1 or any(merge.top == upper and merge.bottom + 1 == lower for merge in merges)


def _implied_groups(upper: list[Any], names: list[Any]) -> Groups:
    """A CSV file has no merged cells. A label holds until the next one, or for one turn of names that repeat."""
    starts = [at for at in filled(upper) if at == 0 or upper[at] != upper[at - 1]]
    again = next((names[at] for at in filled(names) if names.count(names[at]) > 1), None)
    turns = [at for at in filled(names) if names[at] == again]
    labels = [at for at in starts if turns and at >= turns[0]]
    if len(labels) == len(turns) > 1 and all(
        a <= at < b for at, (a, b) in zip(labels, _ends(turns, names), strict=True)
    ):
        bounds = dict(zip(labels, _ends(turns, names), strict=True))
    else:
        bounds = dict(zip(starts, _ends(starts, names), strict=True))
    ends = {at: next((n for n in range(a, b) if cell_at(names, n) == ""), b) for at, (a, b) in bounds.items()}
    return {at: range(start, ends[at]) for at, (start, _) in bounds.items() if ends[at] > start + 1}


def _ends(starts: list[int], names: list[Any]) -> list[tuple[int, int]]:
    return list(pairwise([*starts, len(names)]))


def _is_incomplete(names: list[Any], upper: list[Any]) -> bool:
    given = [as_text(names[at]) for at in filled(names)]
    return len(set(given)) < len(given) or not set(filled(upper)) <= set(filled(names))


def _stands_over(upper: list[Any], names: list[Any], groups: Groups) -> bool:
    labelled, named = filled(upper), filled(names)
    if not labelled or (len(labelled) == 1 and labelled[0] <= named[0]) or as_text(upper[labelled[0]]).endswith(":"):
        return False  # a title, or a line such as "Exported:, 2024-01-05"
    parted = [columns for at, columns in groups.items() if at in labelled and len(set(columns).intersection(named)) > 1]
    grouped = {at for columns in parted for at in columns}
    # Beside the groups, a column has its name in one of the rows. Two different texts there are a name and a value.
    return bool(parted) and all(cell_at(names, at) in ("", upper[at]) for at in labelled if at not in grouped)


def _joined(upper: Any, lower: Any) -> str:
    return " ".join(dict.fromkeys(filter(None, (as_text(upper), as_text(lower)))))


def unique_names(names: list[str]) -> list[str]:
    taken: dict[str, None] = {}
    for at, name in enumerate(names):
        candidate = name = name or f"column_{at + 1}"
        repeat = 1
        while candidate in taken:
            repeat += 1
            candidate = f"{name}_{repeat}"
        taken[candidate] = None
    return list(taken)
