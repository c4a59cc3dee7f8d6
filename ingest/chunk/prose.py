"""Blocks to chunks: one section at most, cut at the strongest boundary, with no word lost."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise

from ingest.chunk.cuts import Cutter
from ingest.chunk.sentences import spans_of
from ingest.store.rows import VERBATIM, Span
from ingest.text.blobs import without_blobs
from ingest.text.document import Block, Place

LONGEST_HEADING = 200  # in a heading path
MOST_OPENING_HEADINGS = 6
LONGEST_TABLE_HEADER = 2000


@dataclass(frozen=True)
class Chunk:
    text: str
    headings: list[str]
    place: Place
    spans: list[Span]


@dataclass
class _Section:
    """The blocks under one heading, and on one page, as one text."""

    headings: list[str]
    blocks: list[Block]
    text: str = ""
    starts: list[int] = field(default_factory=list)  # of each block
    spans: list[Span] = field(default_factory=list)

    def __post_init__(self) -> None:
        parts: list[str] = []
        length, next_line = 0, None
        for block in self.blocks:
            gap = "" if not parts else "\n" if block.line is not None and block.line == next_line else "\n\n"
            length += len(gap)
            self.starts.append(length)
            self.spans += [Span(span.start + length, span.end + length, span.kind) for span in spans_of(block)]
            parts += [gap, block.text]
            length += len(block.text)
            next_line = block.line and block.line + block.text.count("\n") + 1
        self.text = "".join(parts)

    def block_at(self, offset: int) -> int:
        return bisect_right(self.starts, offset) - 1


def chunk(blocks: Iterable[Block]) -> list[Chunk]:
    cleaned = (replace(block, text=without_blobs(block.text), name=without_blobs(block.name)) for block in blocks)
    sections = _sections(block for block in cleaned if block.text.strip())
    return [piece for section in sections for piece in _chunks(section)]


def _sections(blocks: Iterable[Block]) -> Iterator[_Section]:
    path: list[Block] = []
    held: list[Block] = []

    def section() -> _Section:
        return _Section([block.name[:LONGEST_HEADING] for block in path if block.name], held)

    for block in blocks:
        # A heading with nothing under it opens the next one's chunk.
        opens = block.kind == "heading" or bool(block.name)
        new_topic = opens and bool(held) and (held[-1].kind != "heading" or len(held) >= MOST_OPENING_HEADINGS)
        if held and (new_topic or _page(block) != _page(held[-1])):
            yield section()
            held = []
        if opens:
            path = [*(above for above in path if above.level < block.level), block]
        held.append(block)
    if held:
        yield section()


def _page(block: Block) -> Place:
    return {name: value for name, value in block.place.items() if name not in ("time", "cell")}


def _chunks(section: _Section) -> Iterator[Chunk]:
    span_starts = [span.start for span in section.spans]
    paragraphs = [at for at, block in zip(section.starts, section.blocks, strict=True) if block.kind != "heading"]
    cutter = Cutter(section.text, paragraphs, section.spans)
    for cut, end in cutter.pieces():
        text = section.text[cut:end]
        start = cut + len(text) - len(text.lstrip("\n" if cut == 0 or section.text[cut - 1] == "\n" else None))
        text = section.text[start:end].rstrip()
        if not text:
            continue
        end = start + len(text)
        first = section.block_at(start)
        header = _table_header(section.blocks[first], start - section.starts[first])
        header = header or (f"{lead_in}\n" if (lead_in := cutter.lead_in(cut)) else "")
        inside = section.spans[max(bisect_right(span_starts, start) - 1, 0) : bisect_left(span_starts, end)]
        shift = len(header) - start
        spans = [Span(max(s.start, start) + shift, min(s.end, end) + shift, s.kind) for s in inside if s.end > start]
        place = {**section.blocks[first].place, **_lines(section, cutter.line_starts, start, end, shift)}
        yield Chunk(
            header + text,
            section.headings,
            {**place, "own_start": len(header)} if header else place,
            ([Span(0, len(header) - 1, VERBATIM)] if header else []) + spans,
        )


def _lines(section: _Section, line_starts: list[int], start: int, end: int, shift: int) -> Place:
    """With `jumps` where counting the chunk's own lines would go wrong: after a repeated header, or left-out lines."""

    def own_line(offset: int) -> int:
        return bisect_right(line_starts, offset)

    def line(offset: int) -> int:
        index = section.block_at(offset)
        first = section.blocks[index].line
        return first + own_line(offset) - own_line(section.starts[index]) if first else 0

    if not (line(start) and line(end - 1)):
        return {}
    jumps = [[start + shift, line(start)]] if start + shift else []
    starts = [start, *section.starts[section.block_at(start) + 1 : section.block_at(end - 1) + 1]]
    jumps += [[b + shift, line(b)] for a, b in pairwise(starts) if line(b) - line(a) != own_line(b) - own_line(a)]
    return {"lines": f"{line(start)}-{line(end - 1)}", **({"jumps": jumps} if jumps else {})}


def _table_header(block: Block, offset: int) -> str:
    if block.kind != "table" or not block.header_lines:
        return ""
    header = "\n".join(block.text.split("\n", block.header_lines)[: block.header_lines])
    return header[:LONGEST_TABLE_HEADER] + "\n" if offset > len(header) else ""
