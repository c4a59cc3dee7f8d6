"""Where the sentences, list items and table rows of a block begin and end."""

import re
from collections.abc import Iterator
from itertools import pairwise

import sentencex

from ingest.store.rows import HEADING, SENTENCE, TABLE_ROW, VERBATIM, Span
from ingest.text.document import Block

# A line that starts afresh instead of continuing the one above: a list item, a `Key: value` or a table's row.
_FRESH_LINE = re.compile(
    r"\n(?=[ \t>]*(?:[-*+•][ \t]|\d{1,3}[.)][ \t]|\||\+[-=]|(?:\*\*)?[A-Z][\w-]*(?: [\w-]+)?:(?:\*\*)?\s|$))", re.M
)
MARKER = re.compile(r"[\s>]*(?:(?:[-*+•]|\d{1,3}[.)])[ \t]+(?:\[[ xX]\][ \t]+)?)?")
_WRAP = re.compile(r"[\r\n]")
_ABBREVIATED = re.compile(r".*(?:[ap]\.m\. [A-Z]{2}|\b(?:Dr|Mr|Mrs|Ms|Prof|St|vs)\. ..)")
PIECE = 20_000  # characters given to the splitter at a time, since its cost grows faster than its input


def spans_of(block: Block) -> list[Span]:
    if block.kind == "heading":
        return [Span(0, len(block.text), HEADING)]
    if block.kind == "text":
        return [Span(start, end, SENTENCE) for start, end in sentences(block.text, block.labels)]
    lines = re.finditer(r"[^\n]+", block.text)
    rows_from = block.header_lines if block.kind == "table" else len(block.text)
    return [
        Span(line.start(), line.end(), TABLE_ROW if number >= rows_from and re.search(r"\w", line[0]) else VERBATIM)
        for number, line in enumerate(lines)
        if line[0].strip()
    ]


def sentences(text: str, labels: tuple[str, ...] = ()) -> Iterator[tuple[int, int]]:
    for start, end in pairwise([0, *(found.end() for found in _FRESH_LINE.finditer(text)), len(text)]):
        marker = MARKER.match(text, start, end)
        first = marker.end() if marker else start
        first += next((len(label) + 1 for label in labels if text.startswith(f"{label} ", first)), 0)
        for begin, finish in pairwise([*_starts(text, first, end), end]):
            piece = text[begin:finish]
            if piece.strip():
                yield begin + len(piece) - len(piece.lstrip()), begin + len(piece.rstrip())


def _starts(text: str, start: int, end: int) -> Iterator[int]:
    while start < end:
        piece = _WRAP.sub(" ", text[start : min(start + PIECE, end)])
        found = sorted({0, *(int(part["start_index"]) for part in sentencex.get_sentence_boundaries("en", piece))})
        # A boundary inside a token, as in "5.4.Next" or a link, is none. Scripts without spaces have no such tokens.
        found = [
            at
            for at in found
            if at == 0 or (at < len(piece) and (piece[at - 1].isspace() or not piece[at - 1].isascii()))
        ]
        found = [at for at in found if not _ABBREVIATED.fullmatch(piece, max(at - 8, 0), at + 2)]
        step = found.pop() if start + PIECE < end and len(found) > 1 else PIECE
        yield from (start + at for at in found)
        start += step
