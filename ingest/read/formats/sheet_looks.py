"""What a sheet shows beyond its values, which is all that calamine gives: formats, struck cells, hidden rows."""

import io
import posixpath
import re
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from lxml import etree

from ingest.read.formats.archives import attribute, is_on, parse_part
from ingest.read.formats.properties import side_part
from ingest.read.tables.lines import Merge

# The formats that a workbook names by number alone, less those of dates and exponents.
_BUILT_IN = {1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%"}
_BUILT_IN |= dict.fromkeys((5, 6, 37, 38, 41, 42), "#,##0;(#,##0)")
_BUILT_IN |= dict.fromkeys((7, 8, 39, 40, 43, 44), "#,##0.00;(#,##0.00)")
_STYLED = re.compile(rb'<(?:\w+:)?c (?=[^>]*?\br="([A-Z]+)(\d+)")[^>]*?\bs="(\d+)"[^>]*(?<!/)>')
_NEVER_CALCULATED = re.compile(
    rb'<(?:\w+:)?c (?![^>]*\bt="str")[^>]*?\br="(\w+)"[^>]*>\s*<(?:\w+:)?f\b[^>]*(?:/>|>[^<]*</[\w:]+>)\s*'
    rb"(?:<(?:\w+:)?v ?/>|<(?:\w+:)?v></[\w:]+>)?\s*</(?:\w+:)?c>"
)
_FORMULA = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)(\d+)"[^>]*>\s*<(?:\w+:)?f\b[^>/]*>([^<]+)')
_REFERENCE = re.compile(r"(?<![\w!])\$?([A-Z]{1,3})\$?(\d+)(?![\w(])")
_HIDDEN = re.compile(rb'<(?:\w+:)?(row|col) [^>]*\bhidden="(?:1|true)"[^>]*>')


class Look(NamedTuple):
    code: str = ""  # its number format
    struck: bool = False
    bold: bool = False
    text: str = ""  # OpenDocument stores what it shows


@dataclass
class Looks:
    cells: Iterator[tuple[int, int, Look]]  # by row and column, from 0; only those that have one
    merges: list[Merge] = field(default_factory=list)  # where calamine has none
    uncalculated: list[str] = field(default_factory=list)
    derived: set[int] = field(default_factory=set)  # row numbers: see `Hints`
    hidden_rows: set[int] = field(default_factory=set)  # from 0
    hidden_columns: set[int] = field(default_factory=set)


def of_excel(archive: zipfile.ZipFile) -> Callable[[str], Looks]:
    """By a sheet's name, like the others."""
    styles = side_part(archive, "xl/styles.xml")
    codes = _BUILT_IN | {int(n.get("numFmtId", 0)): n.get("formatCode", "") for n in styles.iterfind("{*}numFmts/*")}
    fonts = dict(enumerate((is_on(f.find("{*}strike")), is_on(f.find("{*}b"))) for f in styles.iterfind("{*}fonts/*")))
    looks = {
        b"%d" % at: look
        for at, style in enumerate(styles.iterfind("{*}cellXfs/*"))
        if any(look := Look(codes.get(int(style.get("numFmtId", 0)), ""), *fonts.get(int(style.get("fontId", 0)), ())))
    }
    targets = {one.get("Id"): one.get("Target", "") for one in parse_part(archive, "xl/_rels/workbook.xml.rels")}
    parts = {
        sheet.get("name"): posixpath.join("xl", targets.get(attribute(sheet, "id"), "")).lstrip("/")
        for sheet in parse_part(archive, "xl/workbook.xml").iterfind("{*}sheets/*")
    }

    def of_sheet(name: str) -> Looks:
        # Patterns, since a tree of a large sheet takes many times as long as reading its values did.
        xml = archive.read(parts[name]) if parts.get(name) in archive.namelist() else b""
        styled = (cell.groups() for cell in _STYLED.finditer(xml if looks else b""))
        found = Looks(
            (int(row) - 1, _column(letters), looks[style]) for letters, row, style in styled if style in looks
        )
        if re.search(rb"[<:]f[ >]", xml):
            found.uncalculated = [cell.decode() for cell in _NEVER_CALCULATED.findall(xml)]
            formulas = (map(bytes.decode, cell.groups()) for cell in _FORMULA.finditer(xml))
            found.derived = {int(row) for letters, row, text in formulas if _is_derived(letters, int(row), text)}
        for hidden in _HIDDEN.finditer(xml if b"hidden=" in xml else b""):
            ends = [int(number) for number in re.findall(rb'\b(?:r|min|max)="(\d+)"', hidden[0])] or [0]
            (found.hidden_rows if hidden[1] == b"row" else found.hidden_columns).update(range(min(ends) - 1, max(ends)))
        return found

    return of_sheet


def _is_derived(column: str, row: int, formula: str) -> bool:
    """Such as SUM(B2:B9), AVERAGE(B2:B9) or B5-B9 in column B. Not a rate in a fixed cell, or a running number."""
    cells = [(letters, int(number)) for letters, number in _REFERENCE.findall(formula)]
    rows = {number for _, number in cells}
    is_own_column = all(letters == column for letters, _ in cells) and not re.search(
        r"[!*/]|\$\d|\)\s*\+\s*\d", formula
    )
    return is_own_column and len(rows) > 1 and row not in rows


def _column(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(letters))) - 1


def of_old_excel(data: bytes) -> Callable[[str], Looks]:
    import xlrd

    book = xlrd.open_workbook(file_contents=data, formatting_info=True, on_demand=True, logfile=io.StringIO())
    looks = [
        Look(book.format_map[style.format_key].format_str or "", bool(font.struck_out), font.weight > 500)
        for style in book.xf_list
        for font in [book.font_list[style.font_index]]
    ]

    def of_sheet(name: str) -> Looks:
        sheet = book.sheet_by_name(name)
        places = ((row, column) for row in range(sheet.nrows) for column in range(sheet.ncols))
        return Looks(
            ((row, column, looks[sheet.cell_xf_index(row, column)]) for row, column in places),
            hidden_rows={at for at, about in sheet.rowinfo_map.items() if about.hidden},
            hidden_columns={at for at, about in sheet.colinfo_map.items() if about.hidden},
        )

    return of_sheet


def of_open_document(archive: zipfile.ZipFile) -> Callable[[str], Looks]:
    content = parse_part(archive, "content.xml")
    looks = {
        attribute(style.getparent(), "name"): Look(
            struck=attribute(style, "text-line-through-style", "none") != "none",
            bold=attribute(style, "font-weight") == "bold",
        )
        for style in content.iterfind("{*}automatic-styles/*/{*}text-properties")
    }
    sheets = {attribute(sheet, "name"): sheet for sheet in content.iterfind("{*}body/*/{*}table")}

    def of_sheet(name: str) -> Looks:
        cells: list[tuple[int, int, Look]] = []
        found = Looks(iter(cells))
        for rows, line in _repeated(sheets[name].iter("{*}table-row"), "rows"):
            found.hidden_rows.update(rows if attribute(line, "visibility", "visible") != "visible" else ())
            for columns, cell in _repeated(line.iterchildren("{*}table-cell", "{*}covered-table-cell"), "columns"):
                if text := "".join(text for p in cell.iterchildren("{*}p") for text in p.itertext()):
                    look = looks.get(attribute(cell, "style-name"), Look())._replace(text=text)
                    if columns[0] < 26 and (formula := attribute(cell, "formula")):
                        own = chr(ord("A") + columns[0])
                        found.derived.update(row + 1 for row in rows if _is_derived(own, row + 1, formula))
                    cells += [(row, column, look) for row in rows for column in columns]
                    tall, wide = (int(attribute(cell, f"number-{way}-spanned", "1")) for way in ("rows", "columns"))
                    if tall * wide > 1:
                        found.merges.append(Merge(rows[0] + 1, columns[0], rows[0] + tall, columns[0] + wide - 1))
        for columns, about in _repeated(sheets[name].iter("{*}table-column"), "columns"):
            found.hidden_columns.update(columns if attribute(about, "visibility", "visible") != "visible" else ())
        return found

    return of_sheet


def _repeated(nodes: Iterator[etree._Element], way: str) -> Iterator[tuple[range, etree._Element]]:
    places = range(0)
    for node in nodes:
        places = range(places.stop, places.stop + int(attribute(node, f"number-{way}-repeated", "1")))
        yield places, node
