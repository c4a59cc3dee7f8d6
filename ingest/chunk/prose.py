"""Blocks to chunks: one section at most, cut at the strongest boundary, with no word lost."""

import re
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from ingest.chunk.sentences import spans_of
from ingest.store.rows import HEADING, VERBATIM, Span
from ingest.text.blobs import without_blobs
from ingest.text.document import Block, Place

LONGEST = 1200  # characters
LONGEST_PARAGRAPH = 1800  # a paragraph is one thought, and is found more surely whole
SHORTEST_PIECE = 350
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
    line_starts = [0, *(found.end() for found in re.finditer("\n", section.text))]
    for start, end in _pieces(section, line_starts, span_starts):
        text = section.text[start:end]
        start += len(text) - len(text.lstrip("\n" if start == 0 or section.text[start - 1] == "\n" else None))
        text = section.text[start:end].rstrip()
        if not text:
            continue
        end = start + len(text)
        first = section.block_at(start)
        place = dict(section.blocks[first].place)
        if lines := _lines(section, line_starts, start, end):
            place["lines"] = lines
        header = _table_header(section.blocks[first], start - section.starts[first])
        inside = section.spans[max(bisect_right(span_starts, start) - 1, 0) : bisect_left(span_starts, end)]
        shift = len(header) - start
        spans = [Span(max(s.start, start) + shift, min(s.end, end) + shift, s.kind) for s in inside if s.end > start]
        yield Chunk(
            header + text, section.headings, place, ([Span(0, len(header) - 1, VERBATIM)] if header else []) + spans
        )


def _pieces(section: _Section, line_starts: list[int], span_starts: list[int]) -> Iterator[tuple[int, int]]:
    text = section.text
    paragraphs = [at for at, block in zip(section.starts, section.blocks, strict=True) if block.kind != "heading"]
    fresh_lines = sorted(
        {line_starts[bisect_right(line_starts, at) - 1] for at in span_starts if _opens_line(text, at)}
    )
    after_headings = next((span.start for span in section.spans if span.kind != HEADING), 0)
    waiting = [(0, len(text))]
    while waiting:
        start, end = waiting.pop()
        body = min(max(start, after_headings), start + SHORTEST_PIECE)
        whole_paragraph = (
            body in paragraphs[max(bisect_right(paragraphs, body) - 1, 0) :][:1] and "\n" not in text[body:end].strip()
        )
        if end - start <= LONGEST or (end - body <= LONGEST_PARAGRAPH and whole_paragraph):
            yield start, end
            continue
        low, high = start + SHORTEST_PIECE, end - SHORTEST_PIECE
        for boundaries in (paragraphs[1:], fresh_lines, span_starts, line_starts):
            if cuts := boundaries[bisect_left(boundaries, low) : bisect_right(boundaries, high)]:
                break
        else:
            cuts = [low + found.end() for found in re.finditer(r"\s+|[,;，、]", text[low:high])] or [(start + end) // 2]
        # Chosen by the words at the cut, not by distance from the top, so that an edit moves no cut but its neighbours.
        cut = max(cuts, key=lambda at: (zlib.crc32(text[at : at + 24].encode()), -abs(start + end - 2 * at)))
        waiting += [(cut, end), (start, cut)]


def _opens_line(text: str, at: int) -> bool:
    return bool(re.search(r"\n[\s>*+•\-\d.)\[\]xX]*$", text[max(at - 16, 0) : at]))


def _lines(section: _Section, line_starts: list[int], start: int, end: int) -> str | None:
    def line(offset: int) -> int | None:
        index = section.block_at(offset)
        first = section.blocks[index].line
        return first and first + bisect_right(line_starts, offset) - bisect_right(line_starts, section.starts[index])

    first, last = line(start), line(end - 1)
    return f"{first}-{last}" if first and last else None


def _table_header(block: Block, offset: int) -> str:
    if block.kind != "table" or not block.header_lines:
        return ""
    header = "\n".join(block.text.split("\n", block.header_lines)[: block.header_lines])
    return header[:LONGEST_TABLE_HEADER] + "\n" if offset > len(header) else ""
