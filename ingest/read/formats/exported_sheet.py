"""What programs export as .xls although it is no workbook: a web page, Excel's old XML, or text with tabs."""

import re
from typing import Any

from ingest.read.formats import delimited, html, web_archive
from ingest.read.formats.encoding import decode
from ingest.read.formats.xml import parse_xml
from ingest.read.tables.grids import MOST_COLUMNS, add_grid
from ingest.read.tables.lines import Hints, Line, Merge
from ingest.text.document import Document

_SHEET = "{urn:schemas-microsoft-com:office:spreadsheet}"


def read(data: bytes) -> Document:
    if web_archive.is_one(data):
        return web_archive.read(data, as_records=True)
    opening = decode(data[:4000], []).lstrip()
    if re.search(r"<(?:\w+:)?Workbook\b[^>]*urn:schemas-microsoft-com:office:spreadsheet", opening):
        return _xml_workbook(data)
    return html.read(data, as_records=True) if opening.startswith("<") else delimited.read(data)


def _xml_workbook(data: bytes) -> Document:
    document = Document()
    for sheet in parse_xml(data).iterfind("{*}Worksheet"):
        lines: list[Line] = []
        merges: list[Merge] = []
        for row in sheet.iterfind("{*}Table/{*}Row"):
            number = int(row.get(f"{_SHEET}Index") or (lines[-1][0] + 1 if lines else 1))
            cells: list[Any] = []
            for cell in row.iterfind("{*}Cell"):
                at, down, across = (int(cell.get(_SHEET + name, 0)) for name in ("Index", "MergeDown", "MergeAcross"))
                cells += [""] * (min(at, MOST_COLUMNS) - 1 - len(cells))
                across = min(across, MOST_COLUMNS)
                merges += [Merge(number, len(cells), number + down, len(cells) + across)] if down or across else []
                text = "".join(text for value in cell.iterfind("{*}Data") for text in value.itertext())
                cells += [text.removesuffix("T00:00:00.000"), *[""] * across]
            lines.append((number, cells))
        name = sheet.get(f"{_SHEET}Name", "")
        add_grid(document, lines, name, name, "point", Hints(merges))
    return document
