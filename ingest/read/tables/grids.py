"""A grid of cells to records and text. Rows that are no records become text, so that no word is lost."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ingest.read.tables.headers import Header, header_of, unique_names
from ingest.read.tables.lines import Hints, Line, Merge, cell_at, filled, is_header, is_value, is_year, spread
from ingest.read.tables.parts import parts_of
from ingest.read.tables.totals import totals_in
from ingest.text.document import Block, Document, Place, Table
from ingest.text.values import as_text

NO_HINTS = Hints()
MOST_COLUMNS = 2000
MOST_TOTALS_APART = 50  # each of so many is a passage with its own row number; more share passages


def add_grid(
    document: Document,
    lines: Sequence[Line],
    sheet: str = "",
    name: str = "",
    decimal_hint: str | None = None,
    hints: Hints = NO_HINTS,
) -> None:
    lines = [(number, [cell.strip() if isinstance(cell, str) else cell for cell in cells]) for number, cells in lines]
    place, tables = {"sheet": sheet} if sheet else {}, 0
    merges_at = defaultdict(list)
    for merge in hints.merges:
        merges_at[merge.top].append(merge)
    for notes, rows in parts_of([line for line in lines if filled(line[1])], hints.bold):
        if len(rows) < 2:
            document.blocks += _notes(sorted([*notes, *rows]), place)
            continue
        own = hints._replace(merges=[merge for number, _ in (*notes, *rows) for merge in merges_at.get(number, ())])
        header, body = _parted([line for line in notes if line[0] < rows[0][0]], rows, own, document.warnings)
        notes = [line for line in notes if line not in header.lines]
        if len(body) > 2 and header.lines and _is_units(body[0][1], body[1][1]):
            notes.append(body.pop(0))
        before = sorted(line for line in notes if line[0] < rows[-1][0])
        document.blocks += _notes(before, place) + _notes([line for line in notes if line[0] > rows[-1][0]], place)
        tables += 1
        titles = [cells for number, cells in before if number < rows[0][0]]
        above = [" ".join(" ".join(map(as_text, cells)).split()) for cells in titles]
        label = name if tables == 1 else f"{name or 'table'} {tables}"
        empty = Table(label, [], [], [], " ".join(above[-3:])[:200], sheet, decimal_hint)
        _add_table(document, empty, header.names, body, own)


def _notes(notes: list[Line], place: Place) -> list[Block]:
    text = "\n\n".join(" | ".join(as_text(cells[at]) for at in filled(cells)) for _, cells in notes)
    return [Block(text, place={**place, "row": notes[0][0]})] if notes else []


def _parted(above: list[Line], rows: list[Line], hints: Hints, warnings: list[str]) -> tuple[Header, list[Line]]:
    header, is_bolder = header_of(above, rows, hints.merges), rows[0][0] in hints.bold and rows[1][0] not in hints.bold
    if len(header.lines) == 1 and not is_bolder and _is_data(rows[0][1], rows[1][1]):
        warnings.append(f"row {rows[0][0]} looks like data, so the columns are numbered; add a header row to name them")
        return Header([], []), rows
    repeated = [cells for _, cells in header.lines]  # at a page break
    return header, [line for line in rows if line[0] > header.lines[-1][0] and line[1] not in repeated] or rows[1:]


def _is_data(first: list[Any], second: list[Any]) -> bool:
    lone_year = [as_text(cell) for cell in (*first, *second) if is_year(cell)] == [as_text(first[-1])]
    is_alike = all(is_value(a) == is_value(b) for a, b in zip(first, second, strict=False) if a != "" != b)
    return not is_header(first) and not lone_year and is_alike


def _is_units(cells: list[Any], below: list[Any]) -> bool:
    """A second header row, such as `-, kg, (EUR)`."""
    texts = [as_text(cell) for cell in cells]
    over_words = [text for text, under in zip(texts, below, strict=False) if not is_value(under)]
    return (
        not any(re.search(r"\d", text) or len(text) > 12 for text in texts)
        and set(over_words) <= {"", "-"}
        and any(map(is_value, below))
    )


def _add_table(document: Document, table: Table, header: list[Any], body: list[Line], hints: Hints) -> None:
    merges, where = hints.merges, f"in {table.name}, " * bool(table.name)
    used = _used_columns(header, body, document.warnings)
    names = [" ".join(as_text(cell_at(header, at)).split())[:200] for at in used]
    banners = _banners(body, merges, used)
    if banners:  # each names the rows under it
        body, used, names = _with_sections(body, banners, used[-1] + 1), [*used, used[-1] + 1], [*names, "section"]
    shown = spread(body, merges, lambda merge, value: False)
    totals = totals_in(body, shown, hints)
    if totals.doubtful:
        document.warnings.append(
            f"{where}row {totals.doubtful} equals the sum of rows above, and "
            "still counts in sums; if it is a total, write Total in its first cell"
        )
    # "Closed" across three days holds for each of them. An amount across them is there once.
    shown = spread(shown, merges, lambda merge, value: merge.top not in totals.sure and not is_value(value))
    if used != list(range(len(used))) or any(len(cells) != len(used) for _, cells in shown):
        shown = [(number, [cell_at(cells, at) for at in used]) for number, cells in shown]
    columns, records = unique_names(names), [line for line in shown if line[0] not in totals.sure]
    if (labels := _once_a_group(records)) and len(totals.sure) > 1:
        records = _filled_down(records, labels)
    elif labels:
        document.warnings.append(
            f"{where}column {columns[labels - 1]} is empty in many rows, and was left so; if they belong to the label "
            "above them, fill it down or merge the cells"
        )
    document.blocks += _totals([line for line in shown if line[0] in totals.sure], columns, table.sheet)
    tall = [(used.index(m.left), m.top, m.bottom) for m in merges if m.bottom > m.top and m.left in used]
    numbers, rows = [number for number, _ in records], [cells for _, cells in records]
    document.tables.append(replace(table, columns=columns, rows=rows, numbers=numbers, merged=tall))


def _used_columns(header: list[Any], body: list[Line], warnings: list[str]) -> list[int]:
    used = sorted({*filled(header), *(at for _, cells in body for at in filled(cells))})
    if len(used) > MOST_COLUMNS:
        warnings.append(f"only the first {MOST_COLUMNS} of {len(used)} columns were read; split the table")
    wide = (number for number, cells in body if len(cells) > len(header) and filled(cells)[-1] >= len(header))
    if header and (number := next(wide, None)):
        warnings.append(
            f"row {number} has more cells than the header; if a value holds the delimiter, put it in quotes"
        )
    return used[:MOST_COLUMNS]


def _banners(body: list[Line], merges: Sequence[Merge], used: list[int]) -> set[int]:
    """Rows that are one cell, merged across the table, with records under them."""
    across = {merge.top for merge in merges if merge.left <= used[0] < used[-1] <= merge.right}
    last = max((number for number, _ in body if number not in across), default=0)
    return {number for number, _ in body if number in across and number < last}


def _with_sections(body: list[Line], banners: set[int], column: int) -> list[Line]:
    records: list[Line] = []
    section, follows_banner = "", False
    for number, cells in body:
        if number in banners:
            section = f"{section} > " * follows_banner + as_text(cells[filled(cells)[0]])
        else:
            records.append((number, [*(cell_at(cells, at) for at in range(column)), section]))
        follows_banner = number in banners
    return records


def _once_a_group(records: list[Line]) -> int:
    """How many first columns hold a label only where it changes, as in a pivot table."""
    rows = [cells for _, cells in records if len(filled(cells)) > 1]
    count = next((at for at in range(len(rows[0])) if all(cell_at(row, at) != "" for row in rows)), 0) if rows else 0
    labels = [cells[count - 1] for _, cells in records if count and cells[count - 1] not in ("", None)]
    are_labels = len(labels) > 1 and not any(map(is_value, labels)) and len(labels) <= 0.7 * len(records)
    return count if are_labels and cell_at(records[0][1], 0) != "" else 0


def _filled_down(records: list[Line], count: int) -> list[Line]:
    """A row that holds only such labels is no record."""
    labels: list[Any] = [""] * count
    whole = []
    for number, cells in records:
        first = min(filled(cells)[0], count)
        labels = [*labels[:first], *cells[first:count]]
        whole += [(number, [*labels, *cells[count:]])] if filled(cells[count:]) else []
    return whole


def _totals(lines: list[Line], columns: list[str], sheet: str) -> list[Block]:
    place = {"sheet": sheet} if sheet else {}
    step = 1 if len(lines) <= MOST_TOTALS_APART else 10
    texts = ["; ".join(f"{columns[at]}: {as_text(cells[at])}" for at in filled(cells)) for _, cells in lines]
    return [
        Block("\n\n".join(texts[at : at + step]), place={**place, "row": lines[at][0]})
        for at in range(0, len(lines), step)
    ]
