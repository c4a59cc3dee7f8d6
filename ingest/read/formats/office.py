"""Word documents and PowerPoint decks."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import office_oxide

from ingest.read.formats.archives import checked_zip
from ingest.read.formats.markdown import converted_blocks, table_block
from ingest.text.document import Block, Document, heading
from ingest.text.markup import plain

_ESCAPED = re.compile(r"\\([\\*_\[\]#<>`~!.+()-])")


def read_word(data: bytes) -> Document:
    checked_zip(data)
    with office_oxide.Document.from_bytes(data, "docx") as word:
        blocks = converted_blocks(word.to_markdown())
    blocks = [
        replace(block, text=_ESCAPED.sub(r"\1", block.text), name=_ESCAPED.sub(r"\1", block.name)) for block in blocks
    ]
    styled = sum(block.kind == "heading" for block in blocks) > 1
    return Document(blocks if styled else [_as_heading(block, at == 0) for at, block in enumerate(blocks)])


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
    checked_zip(data)
    with office_oxide.Document.from_bytes(data, "pptx") as deck:
        slides = deck.to_ir()["sections"]
    document = Document(title=" ".join((slides[0].get("title") or "").split()) if slides else "")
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
