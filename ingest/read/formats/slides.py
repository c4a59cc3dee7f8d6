"""PowerPoint and OpenDocument decks, with their speaker notes."""

import re
from collections.abc import Iterator
from dataclasses import replace

import anydoc

from ingest.read.flow import Flow, Paragraph, blocks_of, paragraphs_in
from ingest.read.formats import open_document
from ingest.read.formats.archives import OLE, checked_zip
from ingest.read.formats.oxide_flow import Node, flow_of, tree_of
from ingest.read.formats.properties import add_properties
from ingest.read.inline import unmarked
from ingest.text.document import Document, heading
from ingest.text.markup import plain


def read(data: bytes) -> Document:
    document = Document()
    for number, (title, flow) in enumerate(_slides(data, document), 1):
        title = " ".join(title.split())
        document.title = title if number == 1 else document.title
        parts = [
            replace(part, level=0) if isinstance(part, Paragraph) else part
            for part in flow
            if not (isinstance(part, Paragraph) and plain(unmarked(part.text)) == plain(title))
        ]
        blocks = [heading(title or f"Slide {number}", 1), *blocks_of(parts)]
        document.blocks += [replace(block, place={"slide": number}) for block in blocks]
    return document


def _slides(data: bytes, document: Document) -> Iterator[tuple[str, Flow]]:
    """Each with its title."""
    if data.startswith(OLE) and anydoc.format_from_bytes(data) == "ppt":
        tree = tree_of(data, "ppt")
        document.saved = tree["metadata"].get("modified") or ""
        yield from map(_slide, tree["sections"])
    elif "content.xml" in (archive := checked_zip(data)).namelist():
        for flow in open_document.read_slides(archive, document):
            yield _title(flow), flow
    else:
        add_properties(document, archive)
        yield from map(_slide, tree_of(data, "pptx")["sections"])


def _title(flow: Flow) -> str:
    return next((plain(unmarked(part.text)) for part in flow if isinstance(part, Paragraph) and part.level), "")


def _slide(section: Node) -> tuple[str, Flow]:
    flow, notes = flow_of(section["elements"], emphasis=False), section.get("speaker_notes") or ""
    if not isinstance(notes, str):
        notes = " ".join(paragraph.text for paragraph in paragraphs_in(flow_of(notes, emphasis=False)))
    title = section.get("title") or ""
    is_made_up = re.fullmatch(r"Slide \d+", title)
    return "" if is_made_up else _title(flow) or title, [*flow, Paragraph(notes.strip() and f"Notes: {notes}")]
