"""Finding the tables in a grid of cells, among title rows, empty rows and notes."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from ingest.text.document import Block, Document, Table
from ingest.text.values import EMPTY, as_text

Line = tuple[int, list[Any]]  # a row's number and its cells
MOST_COLUMNS = 2000
_VALUE_LIKE = re.compile(r"[-+(]?[$€£]?\s?\d[\d.,:/ '-]*\s?[%€)]?")
_TOTAL = re.compile(r"(?:grand |sub-?)?totals?:?|sum:?", re.I)


def add_grid(
    document: Document, lines: Sequence[Line], sheet: str = "", name: str = "", decimal_hint: str | None = None
) -> None:
    """Rows that belong to no table become text, so that no word is lost."""
    lines = [(number, [cell.strip() if isinstance(cell, str) else cell for cell in cells]) for number, cells in lines]
    tables = 0
    for notes, rows in _parts([line for line in lines if _filled(line[1])]):
        if len(rows) > 2 and _is_total(rows[-1][1]):  # summing it with the rows would double every total
            notes = [*notes, rows.pop()]
        if len(rows) > 3 and _is_units(rows[1][1], rows[2][1]):
            notes = [*notes, rows.pop(1)]
        place = {"sheet": sheet} if sheet else {}
        if len(rows) < 2:
            notes, rows = sorted([*notes, *rows]), []
        if notes:
            text = "\n\n".join(
                " | ".join(as_text(cell) for cell in cells if cell not in ("", None)) for _, cells in notes
            )
            document.blocks.append(Block(text, place={**place, "row": notes[0][0]}))
        if rows:
            tables += 1
            above = [as_text(cells[_filled(cells)[0]]) for number, cells in notes if number < rows[0][0]]
            columns, body = _columns(rows, document.warnings)
            numbers, cells = [number for number, _ in body], [cells for _, cells in body]
            label = name if tables == 1 else f"{name or 'table'} {tables}"
            document.tables.append(
                Table(label, columns, cells, numbers, " ".join(above[-3:])[:200], sheet, decimal_hint)
            )


def _filled(cells: list[Any]) -> list[int]:
    return [at for at, cell in enumerate(cells) if cell is not None and cell != ""]


def _is_value(cell: Any) -> bool:
    return not isinstance(cell, str) or bool(_VALUE_LIKE.fullmatch(cell))


def _is_header(cells: list[Any]) -> bool:
    """Words, or years or months as column names."""
    filled = [cells[at] for at in _filled(cells)]
    years = [cell for cell in filled if re.fullmatch(r"(?:19|20)\d\d(?:-\d\d)?", as_text(cell))]
    values = sum(map(_is_value, filled))
    return values == 0 or (values == len(years) > 1 and len(set(years)) == len(years)) or values <= len(filled) / 4


def _parts(lines: list[Line]) -> Iterator[tuple[list[Line], list[Line]]]:
    """Each table with the loose rows around it. After an empty row, only a new header starts a new table."""
    runs: list[list[Line]] = []
    for line in lines:
        if not runs or line[0] > runs[-1][-1][0] + 1:
            runs.append([])
        runs[-1].append(line)
    widths = Counter(len(_filled(cells)) for _, cells in lines[:2000])
    usual = max((width for width, count in widths.items() if count >= max(widths.values()) / 4), default=0)
    notes: list[Line] = []
    rows: list[Line] = []
    for run in runs:
        start = next(
            (at for at, (_, cells) in enumerate(run) if _opens_table(cells, run[at + 1 : at + 4], usual, bool(rows))),
            len(run),
        )
        if rows and not _is_new_table(run[start:], rows, titled=start > 0):
            loose = start == len(run) and len(_filled(rows[0][1])) > 2 and (run is runs[-1] or len(run) < 4)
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
    width = len(_filled(cells))
    widest = max((len(_filled(other)) for _, other in below), default=0 if later else usual)
    label = width == 2 < widest and (as_text(cells[_filled(cells)[0]]).endswith(":") or not _is_header(cells))
    under, further = ([*(row for _, row in below), [], []][at] for at in (0, 1))
    grouping = (
        len(_filled(under)) > width
        and not any(_is_value(under[at]) for at in _filled(under))
        and not _is_header(further)
    )
    return width >= min(2, usual) and width >= widest / 2 and not label and not grouping


def _is_new_table(run: list[Line], rows: list[Line], titled: bool) -> bool:
    if len(run) < 2 or len(rows) < 2 or not _is_header(run[0][1]):
        return False
    if run[0][1] == rows[0][1]:
        return titled  # else it is the same header again, at a page break
    header, filled = run[0][1], _filled(run[0][1])
    # A header is all words, and names columns that hold values: in the new table, and not just in the one above.
    heads_values = any(_is_value(run[1][1][at]) for at in _filled(run[1][1]) if at in filled)
    over_values = [at for at in _filled(rows[-1][1]) if _is_value(rows[-1][1][at])]
    all_words = not any(_is_value(header[at]) or as_text(header[at]).lower() in EMPTY for at in filled)
    elsewhere = not set(filled) <= {at for _, cells in rows[:50] for at in _filled(cells)}
    return titled or (
        all_words and len(filled) > 1 and (elsewhere or (heads_values and not set(over_values).isdisjoint(filled)))
    )


def _fits_under(cells: list[Any], rows: list[Line]) -> bool:
    """A row with one cell may be a sparse record, if it looks like the cells above it."""
    at = _filled(cells)[0]
    above = rows[-1][1][at] if at < len(rows[-1][1]) else ""
    return len(_filled(cells)) > 1 or (_is_value(cells[at]) and _is_value(above))


def _is_units(cells: list[Any], below: list[Any]) -> bool:
    """A second header row, such as `-, kg, (EUR)`."""
    texts = [as_text(cell) for cell in cells]
    over_words = [text for text, under in zip(texts, below, strict=False) if not _is_value(under)]
    return (
        not any(re.search(r"\d", text) or len(text) > 12 for text in texts)
        and set(over_words) <= {"", "-"}
        and any(map(_is_value, below))
    )


def _is_total(cells: list[Any]) -> bool:
    first, *rest = (cells[at] for at in _filled(cells))
    return bool(_TOTAL.fullmatch(as_text(first)) and rest) and all(map(_is_value, rest))


def _columns(rows: list[Line], warnings: list[str]) -> tuple[list[str], list[Line]]:
    header, body = rows[0][1], [line for line in rows[1:] if line[1] != rows[0][1]]
    lone_year = [as_text(c) for c in (*header, *rows[1][1]) if re.fullmatch(r"(?:19|20)\d\d", as_text(c))] == [
        as_text(header[-1])
    ]
    if (
        not _is_header(header)
        and not lone_year
        and all(_is_value(a) == _is_value(b) for a, b in zip(header, rows[1][1], strict=False) if a != "" != b)
    ):
        warnings.append(f"row {rows[0][0]} looks like data, so the columns are numbered; add a header row to name them")
        header, body = [], rows
    used = sorted({*_filled(header), *(at for _, cells in body for at in _filled(cells))})
    if len(used) > MOST_COLUMNS:
        warnings.append(f"only the first {MOST_COLUMNS} of {len(used)} columns were read; split the table")
        used = used[:MOST_COLUMNS]
    names = [" ".join(as_text(header[at]).split())[:200] if at < len(header) else "" for at in used]
    if header and (
        wide := next((n for n, cells in body if len(cells) > len(header) and _filled(cells)[-1] >= len(header)), None)
    ):
        warnings.append(f"row {wide} has more cells than the header; if a value holds the delimiter, put it in quotes")
    width = len(used)
    if used != list(range(width)) or any(len(cells) != width for _, cells in body):
        body = [(number, [cells[at] if at < len(cells) else None for at in used]) for number, cells in body]
    return unique_names(names), body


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
