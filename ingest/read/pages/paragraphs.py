"""Lines of a page to paragraphs, list items and headings."""

import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass

from ingest.read.pages.hyphens import Joiner
from ingest.read.pages.rows import BULLET, LABEL, Piece, Row, joined, runs_on, spacing, usual_spacing

NEW_PARAGRAPH = 1.22  # times the usual spacing
WIDEST_LINES = 2.1  # sizes of the type: double spacing
ENDS_SENTENCE = re.compile(r"[.!?:。！？][\"'”’)\]\ufdd0-\ufdd7]*$")
_KEYED = re.compile(r"[A-Z][\w-]*(?: [\w-]+){0,2}: ")


@dataclass
class Text:
    """A paragraph."""

    words: str
    first: Piece
    last: Piece
    lines: int = 1
    is_full: bool = False  # its last line reaches the margin, so it may go on in the next column


def paragraphs_of(rows: list[Row], margin: float, joiner: Joiner, has_code: bool) -> Iterator[Text]:
    """`margin` is where the longest lines of their column end."""
    widest = NEW_PARAGRAPH * min(usual_spacing(rows), WIDEST_LINES)
    text: Text | None = None
    for row in rows:
        line = functools.reduce(joined, row)
        line.is_field = any(piece.is_field for piece in row)
        way = _way_on(text, line, widest, margin, has_code) if text else ""
        if text and way:
            text.words = joiner.joined(text.words, line.text) if way == " " else f"{text.words}\n{line.text}"
            text.last, text.lines = line, text.lines + 1
        else:
            yield from [text] if text else []
            text = Text(line.text, line, line)
        text.is_full = margin - line.right < 6 * line.size and len(line.text) > 25
    yield from [text] if text else []


def label_of(line: str) -> str:
    first = line.partition(" ")[0]
    return first if first != line and (BULLET.fullmatch(first) or LABEL.fullmatch(first)) else ""


def _way_on(text: Text, line: Piece, widest: float, margin: float, has_code: bool) -> str:
    """What joins a line to the paragraph above: a space, a line break, or nothing for a new paragraph."""
    last, gap = text.last, spacing([text.last], [line])
    if gap > widest or abs(line.size - last.size) > 0.08 * last.size:
        return ""
    word = (line.right - line.left) * (len(line.text.partition(" ")[0]) + 2) / len(line.text)
    is_short, has_ended = last.right + word < margin - last.size / 2, bool(ENDS_SENTENCE.search(last.text))
    label = label_of(line.text)
    if label and (is_short or has_ended or BULLET.match(label) or (label_of(text.words) and line.left < last.left + 1)):
        return ""
    if label_of(text.words) and is_short and line.left < text.first.left + 1 and not runs_on(line.text):
        return ""
    if has_code and line.is_fixed and last.is_fixed and text.first.is_fixed:
        return "\n"
    if line.is_field or last.is_field or (_KEYED.match(line.text) and (is_short or _KEYED.match(last.text))):
        return "\n"
    if runs_on(line.text) and not (is_short and has_ended) and not (has_code and is_short and line.is_fixed):
        return "\n" if len(last.text) < 25 and margin - last.right > 3 * (word + line.size) else " "
    is_indented = line.left > last.left + 0.7 * line.size and (text.lines > 1 or is_short) and has_ended
    if (line.is_bold != last.is_bold and (text.first.is_bold or has_ended)) or is_indented or (is_short and has_ended):
        return ""
    return "\n" if is_short else " "
