"""Pages to blocks. A sentence or a table's row that a page's end cuts stays whole, on its first page."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import groupby

from ingest.chunk.sentences import sentences
from ingest.read.flow import BULLET, Paragraph, blocks_of
from ingest.read.inline import unmarked
from ingest.read.pages.alignment import parted
from ingest.read.pages.columns import regions_of
from ingest.read.pages.forms import paired
from ingest.read.pages.hyphens import Joiner
from ingest.read.pages.margins import edges_apart, take_margins
from ingest.read.pages.paragraphs import ENDS_SENTENCE, Text, label_of, paragraphs_of
from ingest.read.pages.rows import Piece, Rule, rows_of, runs_on
from ingest.read.pages.tables import Table, table_of
from ingest.read.tables.markdown import table_blocks
from ingest.text.document import Block

LARGER = 1.12  # than the body's type, for a heading
LONGEST_HEADING, LONGEST_BOLD_HEADING = 200, 80  # characters

Part = Text | Table


@dataclass(frozen=True)
class Page:
    pieces: list[Piece]
    height: float
    rules: list[Rule]  # level ones


def read_pages(pages: Mapping[int, Page]) -> tuple[dict[int, list[Block]], dict[int, list[str]]]:
    """By page: its blocks, and the running headers and footers that first stand on it."""
    pieces = [piece for page in pages.values() for piece in page.pieces]
    sizes: Counter[float] = Counter()
    for piece in pieces:
        sizes[round(piece.size * 2) / 2] += len(piece.text)
    body = max(sizes, key=sizes.__getitem__, default=10)
    has_code = 2 * sum(len(piece.text) for piece in pieces if piece.is_fixed) < sizes.total()
    rows = {number: rows_of(page.pieces) for number, page in pages.items()}
    margins = take_margins(rows, {number: page.height for number, page in pages.items()}, body)
    joiner = Joiner("\n".join(piece.text for piece in pieces))
    parts: dict[int, list[Part]] = {}
    last: Part | None = None  # of the region before
    for number, page in pages.items():
        own, last = parts.setdefault(number, []), last if number - 1 in pages else None
        for region in (one for some in edges_apart(rows[number], page.height) for one in regions_of(some, page.rules)):
            rights = sorted(row[-1].right for row in region)
            margin, found = rights[-1 - len(rights) // 12], list[Part]()
            for some in parted(paired(region), last.columns if isinstance(last, Table) and not own else []):
                if some.columns:
                    found.append(table_of(some, page.rules, joiner))
                else:
                    found += paragraphs_of(some.lines, margin, joiner, has_code)
            rest = _going_on(last, found, joiner, is_new_page=not own)
            own += rest
            last = _last_of(rest, last, body)
    headings = [part for own in parts.values() for part in own if isinstance(part, Text) and _is_heading(part, body)]
    levels = sorted({round(part.first.size) for part in headings}, reverse=True)
    return {number: list(_blocks(own, body, levels, has_code)) for number, own in parts.items()}, margins


def _last_of(parts: list[Part], before: Part | None, body: float) -> Part | None:
    """Footnotes aside. A sentence that is still open waits behind a table or a figure that fills a region."""
    longest = max((part for part in parts if isinstance(part, Text)), key=lambda text: text.lines, default=None)
    size = min(body, longest.last.size) if longest and longest.lines > 2 else body
    last = next((part for part in parts[::-1] if isinstance(part, Table) or part.last.size > 0.93 * size), before)
    is_aside = len(parts) < 4 and not (isinstance(last, Text) and last.last.size > 0.93 * body and last.lines > 1)
    return before if _is_open(before) and is_aside and any(isinstance(part, Text) for part in parts) else last


def _is_open(part: Part | None) -> bool:
    return isinstance(part, Text) and part.is_full and not ENDS_SENTENCE.search(part.words)


def _going_on(last: Part | None, parts: list[Part], joiner: Joiner, is_new_page: bool) -> list[Part]:
    """Those of a new column or page, less what belongs to the last part before them."""
    first = parts[0]
    if isinstance(last, Table) and isinstance(first, Table) and is_new_page and first.continues(last):
        first.go_on_from(last)
        return parts if first.rows else parts[1:]
    if not isinstance(last, Text) or ENDS_SENTENCE.search(last.words):
        return parts
    alike = (
        part
        for part in (parts if last.is_full else parts[:1])
        if isinstance(part, Text) and abs(part.first.size - last.last.size) < 0.5 and not label_of(part.words)
    )
    rest = next((part for part in alike if part.first.is_bold == last.last.is_bold), None)
    if not rest or not (runs_on(rest.words) or (last.is_full and rest is first)):
        return parts
    end = next(sentences(rest.words), (0, 0))[1] if is_new_page or rest is not first else len(rest.words)
    last.words, rest.words = joiner.joined(last.words, rest.words[:end]), rest.words[end:].strip()
    last.lines, last.is_full = last.lines + rest.lines, rest.is_full
    return [part for part in parts if part is not rest or rest.words]


def _is_heading(text: Text, body: float) -> bool:
    words, line = text.words, text.first
    is_sentence = words.endswith((".", ",", ";")) and len(words.split()) > 3
    if is_sentence or line.is_field or text.lines > 3 or not re.search(r"[^\W\d]{2}", words) or words[0] == "•":
        return False
    if line.size >= (1.05 if line.is_bold else LARGER) * body:
        return len(words) <= LONGEST_HEADING and not (text.lines > 1 and ": " in words and "\n" in words)
    is_bold = line.is_bold and text.last.is_bold and line.size > 0.95 * body
    return is_bold and len(words) <= LONGEST_BOLD_HEADING and ": " not in words and not words.endswith(".")


def _blocks(parts: list[Part], body: float, levels: list[int], has_code: bool) -> Iterator[Block]:
    for _, same in groupby(parts, type):
        alike = list(same)
        texts = [part for part in alike if isinstance(part, Text)]
        lefts = sorted({round(text.first.left / 6) for text in texts if label_of(text.words)})
        yield from blocks_of([_paragraph(text, body, levels, lefts, has_code) for text in texts])
        for table in (part for part in alike if isinstance(part, Table)):
            cells = [[unmarked(row.get(at, "")) for at in range(len(table.columns))] for row in table.rows]
            yield from table_blocks(list(enumerate(cells, 1)), table.merges)


def _paragraph(text: Text, body: float, levels: list[int], lefts: list[int], has_code: bool) -> Paragraph:
    paragraph = Paragraph(text.words)
    if _is_heading(text, body):
        return replace(paragraph, level=min(levels.index(round(text.first.size)) + 1, 6))
    if has_code and text.lines > 1 and text.first.is_fixed and text.last.is_fixed:
        return replace(paragraph, is_code=True)
    if label := label_of(text.words):
        depth = lefts.index(round(text.first.left / 6))
        return Paragraph(
            text.words[len(label) :], label=label if len(label) > 1 else BULLET, depth=depth, is_automatic=False
        )
    return paragraph
