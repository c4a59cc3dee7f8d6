"""How a total looks beside the rows that it sums. These signs add to its arithmetic."""

import re
from typing import Any

from ingest.read.tables.lines import Line, cell_at, filled, is_value
from ingest.text.dates import leading_date
from ingest.text.values import as_text

_NAMED = re.compile(r"(?:grand |sub-?)?totals?:?|sum:?", re.I)
_TOTAL = re.compile(r"\b(?:sub)?totals?\b", re.I)


def is_named(cells: list[Any]) -> bool:
    """A closing row with this label is a total even if its arithmetic is off."""
    first, *rest = (cells[at] for at in filled(cells))
    return bool(_NAMED.fullmatch(as_text(first)) and rest) and all(map(is_value, rest))


def says_total(cells: list[Any]) -> bool:
    """It is how a person settles a doubtful row."""
    return any(isinstance(cell, str) and _TOTAL.search(cell) for cell in cells[:10])


def differences(cells: list[Any], summed: list[list[Any]]) -> int:
    """Columns in which it lacks what they all have, has a word for their values, or adds a word to their label."""
    records = [row for row in summed if len(filled(row)) > 1] or summed
    count = 0
    for at in set(filled(records[0])).intersection(*map(filled, records[1:])):
        own, theirs = cell_at(cells, at), {row[at] for row in records}
        adds_word = len(theirs) == 1 and own not in theirs and f" {as_text(records[0][at])} " in f" {as_text(own)} "
        count += own == "" or (not is_value(own) and (adds_word or all(map(is_value, theirs))))
    return count


def has_own_day(cells: list[Any], summed: list[list[Any]]) -> bool:
    """As a payment has, which may well equal the invoices before it."""
    dated = (at for at in filled(cells) if leading_date(as_text(cells[at])))
    return any({cell_at(row, at) for row in summed} - {cells[at], ""} for at in dated)


def share_words(cells: list[Any], earlier: list[Any], summed: list[list[Any]]) -> bool:
    """With the total before it, and not with the rows between. In a script without spaces a sign counts as a word."""

    def words(row: list[Any]) -> set[str]:
        labels = " ".join(row[at] for at in filled(row) if not is_value(row[at]))
        return set(re.findall(r"[\u3040-\u9fff]|[^\W\d]{3,}", labels.casefold()))

    return bool((words(cells) & words(earlier)).difference(*map(words, summed)))


def with_closing_rows(lines: list[Line], totals: set[int]) -> set[int]:
    """An invoice ends in rows that are shaped like its total and unlike its records: tax, paid, still due."""
    if not totals:
        return totals
    shape = filled(next(cells for number, cells in reversed(lines) if number in totals))
    start = next((at + 1 for at in reversed(range(len(lines))) if filled(lines[at][1]) != shape), 0)
    first = next((at for at in range(start, len(lines)) if lines[at][0] in totals), len(lines))
    records = [cells for number, cells in lines[max(start - 20, 0) : start] if number not in totals]
    is_apart = start == first < len(lines) and records and differences(lines[first][1], records)
    return totals | {number for number, _ in lines[first:] if is_apart}
