"""A grid's rows, what their cells look like, and merged cells."""

import re
from collections.abc import Callable, Iterable, Sequence, Set
from typing import Any, NamedTuple

from ingest.text.values import as_text

Line = tuple[int, list[Any]]  # a row's number and its cells
WIDEST = 256  # columns within which a page's or a document's cells may span
_VALUE_LIKE = re.compile(r"[-+−(]?[$€£¥₹]?\s?-?\d[\d.,:/\s'-]*\s?[%€£$)]?")
_YEAR = re.compile(r"(?:19|20)\d\d(?:[-/]\d\d)?")


class Merge(NamedTuple):
    """Rows by their numbers and columns from 0, with both ends. Only its first cell holds the value."""

    top: int
    left: int
    bottom: int
    right: int


class Hints(NamedTuple):
    """What a workbook knows of its rows, and a text file does not."""

    merges: Sequence[Merge] = ()
    bold: Set[int] = frozenset()  # rows that are bold throughout
    derived: Set[int] = frozenset()  # rows with a formula over other rows of its own column


def filled(cells: Sequence[Any]) -> list[int]:
    return [at for at, cell in enumerate(cells) if cell is not None and cell != ""]


def cell_at(cells: Sequence[Any], at: int) -> Any:
    return "" if at >= len(cells) or cells[at] is None else cells[at]


def is_value(cell: Any) -> bool:
    return not isinstance(cell, str) or bool(_VALUE_LIKE.fullmatch(cell))


def is_year(cell: Any) -> bool:
    return bool(_YEAR.fullmatch(as_text(cell)))


def is_header(cells: Sequence[Any]) -> bool:
    """Words, or years or months as column names."""
    given = [cells[at] for at in filled(cells)]
    years, values = [as_text(cell) for cell in given if is_year(cell)], sum(map(is_value, given))
    return values <= len(given) / 4 or (values == len(years) and len(set(years)) > 1)


def spread(lines: list[Line], merges: Sequence[Merge], across: Callable[[Merge, Any], bool]) -> list[Line]:
    """Each merged value in all the rows that it spans, and in all the columns where `across` says so."""
    if not merges:
        return lines
    rows = dict(lines)
    last = max(rows, default=0)
    for merge in merges:
        if (value := cell_at(rows.get(merge.top, ()), merge.left)) != "":
            end = (merge.right if across(merge, value) else merge.left) + 1
            for number in filter(rows.__contains__, range(merge.top, min(merge.bottom, last) + 1)):
                cells = [*rows[number], *[""] * (end - len(rows[number]))]
                rows[number] = [*cells[: merge.left], *[value] * (end - merge.left), *cells[end:]]
    return list(rows.items())


def laid_out(rows: Iterable[Iterable[tuple[str, int, int]]]) -> tuple[list[Line], list[Merge]]:
    """Of rows that list only the cells which start in them, each with the rows and the columns that it spans."""
    lines: list[Line] = []
    merges: list[Merge] = []
    taken_until: dict[int, int] = {}
    for number, row in enumerate(rows, 1):
        cells: list[Any] = []
        for text, tall, wide in row:
            while taken_until.get(len(cells), 0) >= number:
                cells.append("")
            tall, wide = (tall, min(wide, WIDEST - len(cells))) if len(cells) < WIDEST else (1, 1)
            if tall > 1 or wide > 1:
                merges.append(merge := Merge(number, len(cells), number + tall - 1, len(cells) + wide - 1))
                taken_until |= dict.fromkeys(range(merge.left, merge.right + 1), merge.bottom)
            cells += [text, *[""] * (wide - 1)]
        lines.append((number, cells))
    return lines, merges
