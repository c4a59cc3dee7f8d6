"""PDF. pdf-inspector says where the words stand, and pdfium's own text is the check that none is lost."""

import re
import shutil
import unicodedata
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass, field, replace
from statistics import median
from typing import Any

import pdf_inspector
import pypdfium2

from ingest.read.formats.markdown import converted_blocks
from ingest.read.formats.pdf_page import fields_of, is_upright, rules_of, run_of
from ingest.read.formats.plain import blocks_of
from ingest.read.formats.scans import recognised
from ingest.read.pages.exponents import with_exponents
from ingest.read.pages.forms import with_fields
from ingest.read.pages.reading import Page, read_pages
from ingest.read.pages.rows import pieces_of
from ingest.runtime.errors import UnreadableError, first_line
from ingest.text.document import Block, Document

KEPT_LETTERS = 0.9
EDGE_LINES = 2
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufeff]")


@dataclass
class _Pages:
    """By number, sorted by the way that each is read."""

    placed: dict[int, Page] = field(default_factory=dict)
    plain: dict[int, str] = field(default_factory=dict)
    right_to_left: list[int] = field(default_factory=list)
    turned: dict[int, list[str]] = field(default_factory=dict)  # watermarks, stamps and the labels of axes
    scanned: list[int] = field(default_factory=list)
    unread: list[int] = field(default_factory=list)
    failure: str = ""  # of tesseract


def read(data: bytes) -> Document:
    try:
        pdf = pypdfium2.PdfDocument(data)
        pdf.init_forms()
    except pypdfium2.PdfiumError as error:
        if "password" in str(error).lower():
            raise UnreadableError("it is encrypted and needs a password; save an unlocked copy") from None
        raise UnreadableError("it is a damaged PDF, or none at all; export it again") from None
    with pdf:
        document = Document(saved=_saved(pdf))
        pages = _sorted_pages(pdf, data, document)
        _add_blocks(document, pages, data)
    advice = "" if shutil.which("tesseract") else "; install tesseract to read scanned pages"
    if not document.blocks and pages.failure:
        raise UnreadableError(f"its pages are scanned, and {pages.failure}")
    if not document.blocks:
        raise UnreadableError(f"it has no text layer: its pages are scanned, blank or damaged{advice}")
    if document.blocks[0].kind == "heading":  # a later one may be in larger type
        document.title = document.blocks[0].name
    if pages.failure:
        document.warnings.append(f"it has scanned pages, and {pages.failure}")
    if pages.unread:
        document.warnings.append(f"no text on {_pages(pages.unread)}: scanned, blank or damaged{advice}")
    if pages.scanned:
        document.warnings.append(f"scanned {_pages(pages.scanned)} read by OCR, which makes mistakes")
    if b"%%EOF" not in data[-4096:]:
        document.warnings.append("it is cut short, so its last pages may be missing; export it again")
    return document


def _sorted_pages(pdf: Any, data: bytes, document: Document) -> _Pages:
    pages, (items, rotated) = _Pages(), _items(data)
    for number in range(1, len(pdf) + 1):
        try:
            page = pdf[number - 1]
            text = re.sub("[\ufffe\x02](?:\r?\n)?", "", page.get_textpage().get_text_bounded())  # a line's last hyphen
        except pypdfium2.PdfiumError:
            pages.unread.append(number)
            continue
        own, fields = items.pop(number, []), list(fields_of(page, pdf.formenv))
        if not text.strip():
            text, trouble = recognised(page)
            own, pages.failure = [], pages.failure or trouble
            (pages.scanned if text.strip() else pages.unread).append(number)
        if not document.margins:  # margins and watermarks are drawn before the text, or after it
            lines = text.strip().splitlines()
            document.margins = lines[:EDGE_LINES] + lines[EDGE_LINES:][-EDGE_LINES:]
        pages.plain[number] = "\n\n".join([text, *(f"{one.name} {one.value}" for one in fields if one.value)])
        if len(_RIGHT_TO_LEFT.findall(text)) > len(text) / 4:
            pages.right_to_left += [number] if own else []
        elif own and _holds(" ".join(item.text for item in own), text):
            level, upright = ([], []) if number in rotated else rules_of(page)
            pieces = pieces_of(with_exponents([run_of(item) for item in own if is_upright(item)]), upright)
            pieces = with_fields(pieces, fields, median([piece.size for piece in pieces] or [10]))
            left, bottom, right, top = page.get_bbox()
            pages.placed[number] = Page(pieces, right - left if number in rotated else top - bottom, level)
            pages.turned[number] = [item.text for item in own if not is_upright(item)]
        page.close()
    return pages


def _items(data: bytes) -> tuple[dict[int, list[pdf_inspector.TextItem]], set[int]]:
    """By page; and the pages that it turned to make their text upright."""
    items: dict[int, list[pdf_inspector.TextItem]] = defaultdict(list)
    with suppress(BaseException):  # a Rust panic too: pdfium's text is enough
        found = pdf_inspector.extract_text_with_positions_and_rotations_bytes(data)
        for item in found.items:
            items[item.page] += [item] if item.item_type == "text" and item.text.strip() else []
        return items, {turn.page for turn in found.page_rotations}
    return {}, set()


def _holds(found: str, wanted: str) -> bool:
    """By letters, since the two libraries part words differently."""
    own, theirs = (Counter(unicodedata.normalize("NFKC", "".join(text.split()))) for text in (found, wanted))
    return (own & theirs).total() >= KEPT_LETTERS * theirs.total()


def _add_blocks(document: Document, pages: _Pages, data: bytes) -> None:
    """What runs on every page stands once, after the text of its first."""
    try:
        blocks, margins = read_pages(pages.placed)
    except (ArithmeticError, LookupError, ValueError) as error:  # its words still go in
        blocks, margins = {}, {}
        document.warnings.append(f"its layout cannot be followed ({first_line(error)}), so its lines are read as drawn")
    with suppress(BaseException):  # never its OCR, which downloads a model
        numbers = [number - 1 for number in pages.right_to_left]
        for page in pdf_inspector.extract_pages_markdown_bytes(data, numbers).pages if numbers else ():
            blocks |= {page.page + 1: converted_blocks(page.markdown)} if page.markdown.strip() else {}
    seen = set[str]()
    for number, text in pages.plain.items():
        asides = [
            line for line in (*margins.get(number, ()), " ".join(pages.turned.get(number, ()))) if line not in seen
        ]
        seen.update(asides)
        own = blocks[number] if number in blocks else blocks_of(text.replace("\r\n", "\n"), guess_headings=False)
        own += map(Block, filter(None, asides))
        document.blocks += [replace(block, line=None, place={"page": number}) for block in own]
    document.margins += [line for line in margins.get(1, ()) if line not in document.margins]


def _saved(pdf: Any) -> str:
    written = pdf.get_metadata_value("ModDate") or pdf.get_metadata_value("CreationDate")
    day = re.match(r"(?:D:)?(\d{4})(\d\d)(\d\d)", written)
    return "-".join(day.groups()) if day else ""


def _pages(numbers: list[int]) -> str:
    return f"page{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers[:30]))}" + (
        " and more" if len(numbers) > 30 else ""
    )
