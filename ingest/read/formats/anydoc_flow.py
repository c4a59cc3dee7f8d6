"""What anydoc reads, as a flow. It works out the numbers that a word processor shows."""

from collections.abc import Iterator

import anydoc

from ingest.read.flow import BULLET, Cell, Flow, Grid, Paragraph, emphasised, numeral
from ingest.read.inline import STRUCK, marked, unmarked
from ingest.runtime.errors import UnreadableError, first_line

_FIRST = {"lower_alpha": "a", "upper_alpha": "A", "lower_roman": "i", "upper_roman": "I"}


def read(data: bytes, kind: anydoc.Format, quotes_open_with: str = "") -> Flow:
    """Never its `to_markdown`, which can send a file to a hosted service."""
    try:
        document = anydoc.to_document(data, kind)
    except anydoc.EncryptedError:
        raise UnreadableError("it is locked with a password; save an unlocked copy") from None
    except anydoc.ResourceLimitError as error:
        raise UnreadableError(f"it is too large or too deeply nested ({first_line(error)}); split it") from None
    walk = _Walk({note.id: number for number, note in enumerate(document.notes, 1)}, quotes_open_with)
    flow = walk.flow(document.blocks)
    for note in document.notes:
        flow += _opened_with(f"[^{walk.notes[note.id]}]: ", walk.flow(note.blocks))
    return flow


def _opened_with(words: str, flow: Flow) -> Flow:
    flow = [part for part in flow if isinstance(part, Grid) or unmarked(part.text).strip()]
    if flow and isinstance(flow[0], Paragraph):
        flow[0].text = words + flow[0].text
    return flow


class _Walk:
    def __init__(self, notes: dict[str, int], quotes_open_with: str) -> None:
        self.notes, self._quotes_open_with = notes, quotes_open_with

    def flow(self, blocks: list[anydoc.Block], depth: int = 0) -> Flow:
        return [part for block in blocks for part in self._parts(block, depth)]

    def _parts(self, block: anydoc.Block, depth: int) -> Iterator[Paragraph | Grid]:
        if listed := block.list:
            for number, item in enumerate(listed.items, listed.start):
                label = BULLET if listed.marker == "bullet" else f"{numeral(number, _FIRST.get(listed.marker, '1'))}."
                parts = self.flow(item.blocks, depth + 1)
                if parts and isinstance(first := parts[0], Paragraph) and not first.label:
                    first.label, first.depth = (item.marker_label or label).strip(), depth
                yield from parts
        elif table := block.table:
            cells = ([slot.cell for slot in row if slot.cell] for row in table.grid)
            yield Grid([[Cell(self.flow(one.blocks), one.row_span, one.col_span) for one in row] for row in cells])
        elif block.blocks is not None:
            yield from _opened_with(self._quotes_open_with, self.flow(block.blocks, depth))
        elif block.content is not None:
            yield Paragraph(self._text(block.content), block.level or 0)
        elif block.text:
            yield Paragraph(block.text, is_code=True) if block.kind == "code_block" else Paragraph(f"${block.text}$")

    def _text(self, inlines: list[anydoc.Inline]) -> str:
        return emphasised(self._run(inline) for inline in inlines if inline.kind != "anchor")

    def _run(self, inline: anydoc.Inline) -> tuple[str, bool, bool]:
        if inline.kind == "text" and (style := inline.style):
            return marked(inline.text or "", STRUCK * style.strike), style.bold, style.italic
        text, target = self._text(inline.content) if inline.content else inline.text or "", inline.target
        texts = {
            "link": f"[{text}]({target.value.replace(' ', '%20')})" if target and target.kind != "anchor" else text,
            "image": f" {inline.alt or ''} ",
            "note_ref": f"[^{self.notes.get(inline.note_id or '', '')}]",
            "line_break": "\n",
            "math": f"${text}$",
            "checkbox": "[x] " if inline.checked else "[ ] ",
        }
        return texts.get(inline.kind, text), False, False
