"""What office_oxide reads, as a flow. It parts slides, and knows which words of an old Word file are deleted."""

from collections.abc import Iterator
from typing import Any, Literal

import office_oxide

from ingest.read.flow import BULLET, Cell, Flow, Grid, Paragraph, emphasised
from ingest.read.inline import LOWERED, RAISED, STRUCK, marked
from ingest.runtime.errors import UnreadableError, first_line

Node = dict[str, Any]
_SHIFTS = {"superscript": RAISED, "subscript": LOWERED}


def tree_of(data: bytes, kind: Literal["doc", "ppt", "pptx"]) -> Node:
    try:
        with office_oxide.Document.from_bytes(data, kind) as document:
            tree: Node = document.to_ir()
    except office_oxide.OfficeOxideError as error:
        if "password" in (cause := first_line(error)).lower() or "encrypt" in cause.lower():
            raise UnreadableError("it is locked with a password; save an unlocked copy") from None
        raise
    return tree


def flow_of(elements: list[Node], emphasis: bool = True) -> Flow:
    return [part for element in elements for part in _parts(element, emphasis)]


def _parts(element: Node, emphasis: bool) -> Iterator[Paragraph | Grid]:
    kind, content = element.get("type"), element.get("content") or []
    if kind == "table":
        yield Grid(
            [
                [Cell(flow_of(c.get("content") or [], emphasis), c["row_span"], c["col_span"]) for c in row["cells"]]
                for row in element["rows"]
            ]
        )
    elif kind == "list":
        yield from _items(element, 0, emphasis)
    elif kind in ("paragraph", "heading"):
        yield Paragraph(emphasised(_run(run, emphasis) for run in content), element.get("level") or 0)
    elif kind == "image":
        yield Paragraph(f"Image: {element['alt_text']}" if element.get("alt_text") else "")
    else:
        parts = flow_of(content, emphasis)
        if kind in ("footnote", "endnote") and parts and isinstance(first := parts[0], Paragraph):
            is_comment = element.get("marker") == "comment"
            opening = f"**Comment ({element.get('author') or 'unsigned'}):**" if is_comment else "Note:"
            first.text = f"{opening} {first.text}"
        yield from parts


def _run(run: Node, emphasis: bool) -> tuple[str, bool, bool]:
    text = "\n" if run.get("type") == "line_break" else run.get("text") or ""
    text = marked(
        marked(text, _SHIFTS.get(run.get("vertical_align") or "", "")), STRUCK * bool(run.get("strikethrough"))
    )
    return text, emphasis and bool(run.get("bold")), emphasis and bool(run.get("italic"))


def _items(listed: Node, depth: int, emphasis: bool) -> Iterator[Paragraph | Grid]:
    for number, item in enumerate(listed.get("items") or [], listed.get("start_number") or 1):
        parts = flow_of(item.get("content") or [], emphasis)
        if parts and isinstance(first := parts[0], Paragraph):
            first.label, first.depth = f"{number}." if listed.get("ordered") else BULLET, depth
        yield from parts
        yield from _items(item["nested"], depth + 1, emphasis) if item.get("nested") else ()
