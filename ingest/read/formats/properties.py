"""What an Office file keeps beside its text: when it was saved, its status, and a sheet's margins."""

import re
import zipfile
from collections.abc import Iterator
from html import unescape

from lxml import etree

from ingest.read.formats.archives import parse_part
from ingest.text.document import Document

_SHEET_MARGIN = re.compile(r"<(?:\w+:)?(?:odd|even|first)(?:Header|Footer)(?: [^>]*)?>([^<]*)")
_SHEET_CODE = re.compile(r'&(?:"[^"]*"|\d+|K\w{6}|[ABD-KM-QS-Z])')  # fonts, sizes, colours and page numbers


def side_part(archive: zipfile.ZipFile, name: str) -> etree._Element:
    """Real files have broken ones, and their text is no worse for it."""
    try:
        return parse_part(archive, name)
    except etree.XMLSyntaxError:
        return etree.Element("broken")


def add_properties(document: Document, archive: zipfile.ZipFile) -> None:
    core, meta = side_part(archive, "docProps/core.xml"), side_part(archive, "meta.xml")  # the second is OpenDocument's
    days = [core.findtext("{*}modified"), core.findtext("{*}created")]
    days += [meta.findtext("{*}meta/{*}date"), meta.findtext("{*}meta/{*}creation-date")]
    document.saved = next(filter(None, days), "")
    if status := core.findtext("{*}contentStatus"):
        document.fields.setdefault("document_status", status)


def sheet_margins(archive: zipfile.ZipFile) -> Iterator[str]:
    """Of the first sheet. They follow its rows, which need no parsing for that."""
    if "xl/worksheets/sheet1.xml" in archive.namelist():
        after_rows = archive.read("xl/worksheets/sheet1.xml").rpartition(b"sheetData>")[2]
        for margin in _SHEET_MARGIN.findall(after_rows.decode(errors="replace")):
            yield from re.split("&[LCR]", _SHEET_CODE.sub("", unescape(margin)))
