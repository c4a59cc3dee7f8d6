"""Excel and OpenDocument workbooks, and the web pages and text files that programs save under their endings."""

import io
import re
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from typing import Any

import office_oxide
from python_calamine import CalamineSheet, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from ingest.read.formats import exported_sheet, sheet_looks
from ingest.read.formats.archives import OLE, checked_zip
from ingest.read.formats.number_formats import shown
from ingest.read.formats.properties import add_properties, sheet_margins
from ingest.read.formats.sheet_looks import Look, Looks
from ingest.read.inline import struck
from ingest.read.tables.grids import add_grid
from ingest.read.tables.lines import Hints, Merge, filled
from ingest.runtime.errors import UnreadableError
from ingest.text.document import Document
from ingest.text.values import Formatted, as_text

_DEFAULT_NAME = re.compile(r"(?:sheet|tabelle|feuil|hoja|foglio|blad|planilha) ?\d*", re.I)
_OPEN_TIME = re.compile(r"PT(\d{1,6})H(\d\d)M([\d.]{2,15})S")
_CODE = re.compile(r"0\d+|\(?\d+(?:\)? ?- ?\d+|\) \d+)+")  # padded with zeros, or under a mask


def read(data: bytes) -> Document:
    if not data.startswith((b"PK", OLE)):
        return exported_sheet.read(data)
    document = Document()
    if archive := data.startswith(b"PK") and checked_zip(data):
        add_properties(document, archive)
        document.margins += filter(None, sheet_margins(archive))
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    except PasswordError:
        raise UnreadableError("it is locked with a password; save an unlocked copy") from None
    if archive:
        is_open = "content.xml" in archive.namelist()
        looks_of = sheet_looks.of_open_document(archive) if is_open else sheet_looks.of_excel(archive)
    else:
        looks_of = _of_old_excel(data, document)
    for about in workbook.sheets_metadata:
        if about.typ != SheetTypeEnum.WorkSheet:
            continue
        if about.visible != SheetVisibleEnum.Visible:
            document.warnings.append(f"its hidden sheet {about.name} was left out; unhide it to have it read")
            continue
        _add_sheet(document, workbook.get_sheet_by_name(about.name), looks_of(about.name))
    return document


def _of_old_excel(data: bytes, document: Document) -> Callable[[str], Looks]:
    """Calamine has opened it, so a fault that the others find costs only the date, or the formats."""
    with suppress(Exception), office_oxide.Document.from_bytes(data, "xls") as old:
        document.saved = old.to_ir()["metadata"].get("modified") or ""
    try:
        return sheet_looks.of_old_excel(data)
    except Exception:
        document.warnings.append("its number formats cannot be read, so 7.5% shows as 0.075; save it as .xlsx")
        return lambda name: Looks(iter(()))


def _add_sheet(document: Document, sheet: CalamineSheet, looks: Looks) -> None:
    rows: list[list[Any]] = sheet.to_python()
    top, left = sheet.start or (0, 0)
    bold: Counter[int] = Counter()
    for row, column, look in looks.cells:
        if 0 <= row - top < len(rows) and 0 <= column - left < len(rows[0]) and rows[row - top][column - left] != "":
            bold[row] += look.bold
            rows[row - top][column - left] = _as_shown(rows[row - top][column - left], look)
    merges = [*looks.merges, *(Merge(a + 1, b, c + 1, d) for (a, b), (c, d) in sheet.merged_cell_ranges or ())]
    last = len(rows[0]) - 1 if rows else 0
    merges = [m._replace(left=m.left - left, right=min(m.right - left, last)) for m in merges if m.left >= left]
    if cells := looks.uncalculated:
        document.warnings.append(
            f"in {sheet.name}, {len(cells)} formula(s) such as {cells[0]} have no stored value and were read as empty; "
            "open it in a spreadsheet program and save it"
        )
    if (looks.hidden_rows or looks.hidden_columns) and any(
        row + top in looks.hidden_rows or column + left in looks.hidden_columns
        for row, cells in enumerate(rows)
        for column in filled(cells)
    ):
        document.warnings.append(
            f"in {sheet.name}, hidden rows or columns were read like the others; delete them to leave them out"
        )
    name = "" if _DEFAULT_NAME.fullmatch(sheet.name) and not document.tables else sheet.name
    bold_rows = {row + 1 for row, count in bold.items() if count and count == len(filled(rows[row - top]))}
    add_grid(document, list(enumerate(rows, top + 1)), sheet.name, name, hints=Hints(merges, bold_rows, looks.derived))


def _as_shown(value: Any, look: Look) -> Any:
    """Dates stay in ISO form, which cannot be misread."""
    if isinstance(value, str) and (time := _OPEN_TIME.fullmatch(value)) and look.text:
        value = timedelta(hours=float(time[1]), minutes=float(time[2]), seconds=float(time[3]))
    if isinstance(value, str):
        return struck(value) if look.struck else value
    if isinstance(value, timedelta):  # hours worked, which can be summed
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        text = f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}" + f":{seconds:02}" * bool(seconds)
        return Formatted(value / timedelta(hours=1), text)
    text = look.text or shown(value, look.code) if type(value) in (int, float) else ""
    if look.struck:
        return Formatted(value, struck(text or as_text(value)))
    if _CODE.fullmatch(text):
        return text
    return Formatted(value, text) if text and text != as_text(value) else value
