"""Excel and OpenDocument workbooks."""

import io
import re
from contextlib import suppress

import office_oxide
from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from ingest.read.formats.archives import checked_zip
from ingest.read.formats.grids import add_grid
from ingest.read.formats.properties import add_properties, sheet_margins
from ingest.runtime.errors import UnreadableError
from ingest.text.document import Document

_DEFAULT_NAME = re.compile(r"(?:sheet|tabelle|feuil|hoja|foglio|blad|planilha) ?\d*", re.I)


def read(data: bytes) -> Document:
    document = Document()
    if data.startswith(b"PK"):
        archive = checked_zip(data)
        add_properties(document, archive)
        document.margins += filter(None, sheet_margins(archive))
    else:
        with suppress(Exception), office_oxide.Document.from_bytes(data, "xls") as old:  # calamine names the faults
            document.saved = old.to_ir()["metadata"].get("modified") or ""
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    except PasswordError:
        raise UnreadableError("it is locked with a password; save an unlocked copy") from None
    for about in workbook.sheets_metadata:
        if about.typ != SheetTypeEnum.WorkSheet:
            continue
        if about.visible != SheetVisibleEnum.Visible:
            document.warnings.append(f"its hidden sheet {about.name} was left out; unhide it to have it read")
            continue
        sheet = workbook.get_sheet_by_name(about.name)
        lines = list(enumerate(sheet.to_python(), (sheet.start or (0, 0))[0] + 1))
        unnamed = _DEFAULT_NAME.fullmatch(about.name) and not document.tables
        add_grid(document, lines, sheet=about.name, name="" if unnamed else about.name)
    return document
