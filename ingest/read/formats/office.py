"""Word documents and PowerPoint decks."""

import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

import office_oxide
from defusedxml.ElementTree import iterparse

from ingest.read.formats.archives import checked_zip
from ingest.read.formats.markdown import converted_blocks, table_block
from ingest.read.formats.properties import add_properties, word_margins
from ingest.text.document import Block, Document, heading
from ingest.text.markup import plain

OPENING = 40  # paragraphs that a title is looked for in
_ESCAPED = re.compile(r"\\([\\*_\[\]#<>`~!.+()-])")


def read_word(data: bytes) -> Document:
    archive = checked_zip(data)
    with office_oxide.Document.from_bytes(data, "docx") as word:
        blocks = converted_blocks(word.to_markdown())
    blocks = [
        replace(block, text=_ESCAPED.sub(r"\1", block.text), name=_ESCAPED.sub(r"\1", block.name)) for block in blocks
    ]
    document = Document(title=_styled_title(archive), margins=list(filter(None, word_margins(archive))))
    add_properties(document, archive)
    margins, title = set(map(plain, document.margins)), plain(document.title)
    body = [at for at, block in enumerate(blocks) if plain(block.text) not in margins]
    styled = sum(block.kind == "heading" for block in blocks) > 1
    for at in () if styled else body:
        blocks[at] = _as_heading(blocks[at], first=at == body[0] and not title)
    # A page header may repeat the title, and comes before it.
    for at in [at for at, block in enumerate(blocks[:OPENING]) if title and (block.name or plain(block.text)) == title][
        -1:
    ]:
        blocks[at] = replace(heading(title, 1), level=0)
    document.blocks = blocks
    return document


def _styled_title(archive: zipfile.ZipFile) -> str:
    """The first paragraph in the Title style, whose id differs with the language of Word."""
    if not {"word/styles.xml", "word/document.xml"}.issubset(archive.namelist()):
        return ""
    named = re.search(rb'styleId="([^"]*)"[^>]*>\s*<\w+:name \w+:val="Title"', archive.read("word/styles.xml"), re.I)
    wanted = named[1].decode(errors="replace") if named else "Title"
    with archive.open("word/document.xml") as part:
        for paragraph in islice((node for _, node in iterparse(part) if node.tag.endswith("}p")), OPENING):
            if any(wanted in style.attrib.values() for style in paragraph.iterfind("{*}pPr/{*}pStyle")):
                runs = (node for node in paragraph.iterfind(".//{*}r/*") if node.tag.endswith(("}t", "}tab", "}br")))
                if title := " ".join("".join(node.text or " " for node in runs).split()):
                    return title
    return ""


def _as_heading(block: Block, first: bool) -> Block:
    """Many authors make a heading by bold type or capitals, and not by a style."""
    words = plain(block.text)
    bold = re.fullmatch(r"\*\*[^*]+\*\*", block.text)
    if (
        block.kind != "text"
        or "\n" in block.text
        or len(words) > 100
        or words.endswith((".", ",", ";"))
        or ": " in words
    ):
        return block
    capitals = words.isupper() and len(words) > 3
    return heading(words, 1 if first else 2) if bold or capitals or (first and len(words.split()) > 1) else block


def read_slides(data: bytes) -> Document:
    archive = checked_zip(data)
    with office_oxide.Document.from_bytes(data, "pptx") as deck:
        slides = deck.to_ir()["sections"]
    document = Document(title=" ".join((slides[0].get("title") or "").split()) if slides else "")
    add_properties(document, archive)
    for number, slide in enumerate(slides, 1):
        place = {"slide": number}
        title = slide.get("title") or ""
        document.blocks.append(heading(title or f"Slide {number}", 1, place))
        blocks = [
            block for element in slide["elements"] for block in _blocks(element) if block.text.split() != title.split()
        ]
        notes = slide.get("speaker_notes") or ""
        notes = notes if isinstance(notes, str) else " ".join(map(_text, notes))
        document.blocks += [
            replace(block, place=place) for block in [*blocks, *([Block(f"Notes: {notes}")] if notes.strip() else [])]
        ]
    return document


def _text(node: Any) -> str:
    if isinstance(node, list):
        return "".join(map(_text, node))
    if node.get("type") in ("text", "line_break"):
        return str(node.get("text", "\n"))
    return _text(node.get("content") or []) + (" " if node.get("type") == "paragraph" else "")


def _blocks(element: dict[str, Any]) -> Iterator[Block]:
    kind = element.get("type")
    if kind == "table":
        yield from table_block([[_text(cell) for cell in row["cells"]] for row in element["rows"]])
    elif kind == "list":
        yield Block("\n".join(_items(element, 0)))
    elif kind in ("paragraph", "heading"):
        yield Block(_text(element).strip())
    elif kind == "image":
        yield Block(f"Image: {element['alt_text']}" if element.get("alt_text") else "")
    else:
        for child in element.get("content") or []:
            yield from _blocks(child)


def _items(listed: dict[str, Any], depth: int) -> Iterator[str]:
    for item in listed.get("items", []):
        if text := _text(item).strip():
            yield f"{'  ' * depth}- {text}"
        yield from _items(item.get("nested") or {}, depth + 1)
