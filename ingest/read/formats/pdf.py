"""PDF. pdfium is trusted for the words, and pdf-inspector for the layout where it keeps those words."""

import os
import re
import shutil
import subprocess
import unicodedata
from collections import Counter
from dataclasses import replace
from typing import Any

import pdf_inspector
import pypdfium2

from ingest.read.formats.markdown import converted_blocks
from ingest.read.formats.plain import blocks_of
from ingest.runtime.errors import UnreadableError
from ingest.text.document import Block, Document

KEPT_WORDS = 0.9
EDGE_LINES = 2
OCR_PIXELS = 3300  # on the longer side: 300 dots an inch on a letter page
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufeff]")


def read(data: bytes) -> Document:
    try:
        pdf = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if "password" in str(error).lower():
            raise UnreadableError("it is encrypted and needs a password; save an unlocked copy") from None
        raise UnreadableError("it is a damaged PDF, or none at all; export it again") from None
    document, structured = Document(), _structured_pages(data)
    document.saved = _saved(pdf)
    scanned: list[int] = []
    unread: list[int] = []
    failure = ""
    for number in range(1, len(pdf) + 1):
        try:
            page = pdf[number - 1]
            text = page.get_textpage().get_text_bounded()
        except pypdfium2.PdfiumError:
            unread.append(number)
            continue
        if not text.strip():
            text, trouble = _recognised(page)
            failure = failure or trouble
            (scanned if text.strip() else unread).append(number)
        if not document.blocks:  # margins and watermarks are drawn before the text, or after it
            lines = text.strip().splitlines()
            document.margins = lines[:EDGE_LINES] + lines[EDGE_LINES:][-EDGE_LINES:]
        document.blocks += _blocks(text, structured.get(number, ""), number)
    advice = "" if shutil.which("tesseract") else "; install tesseract to read scanned pages"
    if not document.blocks and failure:
        raise UnreadableError(f"its pages are scanned, and {failure}")
    if not document.blocks:
        raise UnreadableError(f"it has no text layer: its pages are scanned, blank or damaged{advice}")
    if document.blocks[0].kind == "heading":  # levels come from type sizes, page by page, so they cannot pick the title
        document.title = document.blocks[0].name
    if failure:
        document.warnings.append(f"it has scanned pages, and {failure}")
    if unread:
        document.warnings.append(f"no text on {_pages(unread)}: scanned, blank or damaged{advice}")
    if scanned:
        document.warnings.append(f"scanned {_pages(scanned)} read by OCR, which makes mistakes")
    if b"%%EOF" not in data[-4096:]:
        document.warnings.append("it is cut short, so its last pages may be missing; export it again")
    return document


def _saved(pdf: Any) -> str:
    written = pdf.get_metadata_value("ModDate") or pdf.get_metadata_value("CreationDate")
    day = re.match(r"(?:D:)?(\d{4})(\d\d)(\d\d)", written)
    return "-".join(day.groups()) if day else ""


def _pages(numbers: list[int]) -> str:
    return f"page{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers[:30]))}" + (
        " and more" if len(numbers) > 30 else ""
    )


def _structured_pages(data: bytes) -> dict[int, str]:
    """Never its OCR, which downloads a model."""
    try:
        return {page.page + 1: page.markdown for page in pdf_inspector.extract_pages_markdown_bytes(data).pages}
    except BaseException:  # a Rust panic too: pdfium's text is enough
        return {}


def _words(text: str) -> Counter[str]:
    return Counter(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).lower()))


def _blocks(text: str, markdown: str, number: int) -> list[Block]:
    text = re.sub("[\ufffe\x02](?:\r?\n)?", "", text).replace("\r\n", "\n")  # a hyphen at a line's end
    markdown = re.sub(r"</?(?:u|sup|sub|s)>", "", markdown)
    wanted = _words(text)
    markdown = re.sub(
        r"([^\W\d]+)- ([a-z]+)",
        lambda cut: cut[1] + cut[2] if (cut[1] + cut[2]).lower() in wanted else cut[0],
        markdown,
    )
    held = _words(markdown)
    # pdfium scrambles the ligatures of right-to-left scripts, so there it is no yardstick.
    needed = KEPT_WORDS if len(_RIGHT_TO_LEFT.findall(text)) < len(text) / 4 else 0.3
    if wanted and (wanted & held).total() >= needed * wanted.total():
        return converted_blocks(_mended(markdown, text), {"page": number})
    return [replace(block, line=None, place={"page": number}) for block in blocks_of(text, guess_headings=False)]


def _mended(markdown: str, text: str) -> str:
    """On a sparse page it takes sentences for headings, and it runs header lines and numbered items together."""
    markdown = re.sub(r"^#+ ((?:\S+ ){3,}\S+\.)$", r"\1", markdown, flags=re.M)
    for opening in set(re.findall(r"^(?:[A-Z][\w-]*(?: [\w-]+)?:(?= )|\d{1,2}\. \w+)", text, re.M)):
        markdown = re.sub(rf"(?m)^([^|#\n].*?\S) ((?:\*\*)?{re.escape(opening)})", r"\1\n\2", markdown, count=1)
    return markdown


def _recognised(page: Any) -> tuple[str, str]:
    """The text, and what went wrong."""
    if not (tesseract := shutil.which("tesseract")) or not any(True for _ in page.get_objects(max_depth=1)):
        return "", ""
    pixels = page.render(scale=OCR_PIXELS / max(*page.get_size(), 1), grayscale=True).to_numpy()
    height, width = pixels.shape[:2]
    image = f"P5 {width} {height} 255\n".encode() + pixels.reshape(height, width, -1)[:, :, 0].tobytes()
    languages = ["-l", os.environ["WIRE_OCR_LANGUAGES"]] if os.environ.get("WIRE_OCR_LANGUAGES") else []
    environment = {**os.environ, "OMP_THREAD_LIMIT": "1"}
    done = subprocess.run(
        [tesseract, "stdin", "stdout", *languages], input=image, capture_output=True, env=environment, check=False
    )
    complaints = str(done.stderr, errors="replace").strip()
    if missing := re.findall(r"Failed loading language '([^']*)'", complaints):
        failure = f"tesseract lacks the language {', '.join(missing)}; install it, or set WIRE_OCR_LANGUAGES"
    else:
        failure = f"tesseract failed ({complaints[-200:] or done.returncode})" if done.returncode else ""
    return str(done.stdout, errors="replace"), failure
