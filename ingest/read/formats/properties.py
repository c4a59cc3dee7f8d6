"""What an Office file keeps beside its text: when it was saved, its status, and its pages' margins."""

import re
import zipfile
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from ingest.read.formats.xml import parse_xml
from ingest.runtime.errors import UnreadableError
from ingest.text.document import Document

_MARGIN_PART = re.compile(r"word/(?:header|footer)\d*\.xml")
_SHEET_MARGIN = re.compile(rb"<(?:\w+:)?headerFooter[ >].*</(?:\w+:)?headerFooter>", re.S)
_SHEET_CODE = re.compile(r'&(?:"[^"]*"|\d+|K\w{6}|[ABD-KM-QS-Z])')  # fonts, sizes, colours and page numbers


def _parsed(part: bytes) -> Element:
    """Real files have broken ones, and their text is no worse for it."""
    try:
        return parse_xml(part)
    except UnreadableError:
        return Element("broken")


def add_properties(document: Document, archive: zipfile.ZipFile) -> None:
    names = archive.namelist()
    if "docProps/core.xml" in names:
        core = _parsed(archive.read("docProps/core.xml"))
        document.saved = core.findtext("{*}modified") or core.findtext("{*}created") or ""
        if status := core.findtext("{*}contentStatus"):
            document.fields.setdefault("document_status", status)
    elif "meta.xml" in names:  # OpenDocument
        meta = _parsed(archive.read("meta.xml"))
        document.saved = meta.findtext("{*}meta/{*}date") or meta.findtext("{*}meta/{*}creation-date") or ""


def word_margins(archive: zipfile.ZipFile) -> Iterator[str]:
    for name in filter(_MARGIN_PART.fullmatch, archive.namelist()):
        part = _parsed(archive.read(name))
        yield from (watermark.get("string", "") for watermark in part.iterfind(".//{*}textpath"))
        for paragraph in part.iterfind(".//{*}p"):
            runs = (node for node in paragraph.iterfind(".//{*}r/*") if node.tag.endswith(("}t", "}tab")))
            yield "".join(node.text or "\t" for node in runs)


def sheet_margins(archive: zipfile.ZipFile) -> Iterator[str]:
    """Of the first sheet. They follow its rows, which need no parsing for that."""
    if "xl/worksheets/sheet1.xml" in archive.namelist():
        after_rows = archive.read("xl/worksheets/sheet1.xml").rpartition(b"sheetData>")[2]
        for found in _SHEET_MARGIN.findall(after_rows):
            for margin in _parsed(re.sub(rb"(</?)\w+:", rb"\1", found)):
                yield from re.split("&[LCR]", _SHEET_CODE.sub("", margin.text or ""))
