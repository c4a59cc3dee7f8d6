"""Word processors' documents. A file is read by what it holds, since `.doc` is an ending that any of them may have."""

import re
from dataclasses import replace

import anydoc

from ingest.read.flow import Flow, Paragraph, blocks_of
from ingest.read.formats import docx, html, old_word, open_document, plain, rtf, web_archive
from ingest.read.formats.archives import OLE, checked_zip
from ingest.read.formats.encoding import decode
from ingest.read.inline import unmarked
from ingest.runtime.errors import UnreadableError
from ingest.text import markup
from ingest.text.document import Block, Document, heading

_WORDY = re.compile(r"[^\s\d-]")  # unlike a page's number


def read(data: bytes) -> Document:
    """For endings that promise a package, in which text is a sign of damage."""
    document = Document()
    if data.startswith(OLE) and anydoc.format_from_bytes(data) == "doc":
        return _finished(document, *old_word.read(data, document))
    if rtf.is_one(data):
        return _finished(document, *rtf.read(data, document))
    archive = checked_zip(data)
    reader = open_document.read_text if "content.xml" in archive.namelist() else docx.read
    return _finished(document, *reader(archive, document))


def read_old(data: bytes) -> Document:
    """Confluence's `.doc` is a web archive, and other programs give that ending to a page or to plain text."""
    if data.startswith((OLE[:4], b"PK")) or rtf.is_one(data):
        return read(data)
    if web_archive.is_one(data):
        return web_archive.read(data)
    opening = decode(data[:4000], []).lstrip()
    if re.search(r"<\?mso-application|<w:wordDocument", opening):
        raise UnreadableError("it is in Word's XML format, which has no reader; save it as .docx")
    return html.read(data) if opening.startswith("<") else plain.read(data)


def _finished(document: Document, header: list[str], flow: Flow, footer: list[str]) -> Document:
    """The page's header and footer stand once, before the text and after it."""
    titles = (part for part in flow if isinstance(part, Paragraph) and part.is_title)
    document.title = next(filter(None, (markup.plain(unmarked(part.text)) for part in titles)), "")
    blocks = blocks_of(flow)
    if sum(block.kind == "heading" and block.name != document.title for block in blocks) < 2:
        blocks = [_as_heading(block, first=not (at or document.title)) for at, block in enumerate(blocks)]
    for at in [at for at, block in enumerate(blocks) if document.title and block.name == document.title][:1]:
        blocks[at] = replace(heading(document.title, 1), level=0)
    header, footer = ([*dict.fromkeys(filter(_WORDY.search, lines))] for lines in (header, footer))
    document.margins += [*header, *footer]
    above, below = ([Block(" ".join(line.split())) for line in lines] for lines in (header, footer))
    document.blocks = [*above, *blocks, *below]
    return document


def _as_heading(block: Block, first: bool) -> Block:
    """Many authors make a heading by bold type or capitals, and not by a style."""
    words = markup.plain(block.text)
    is_line = block.kind == "text" and "\n" not in block.text and not re.match(r"- |~~", block.text)
    if not is_line or len(words) > 100 or words.endswith((".", ",", ";")) or ": " in words:
        return block
    stands_out = re.fullmatch(r"\*\*[^*]+\*\*", block.text) or (words.isupper() and len(words) > 3)
    return heading(words, 1 if first else 2) if stands_out or (first and len(words.split()) > 1) else block
