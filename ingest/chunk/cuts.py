"""Where to cut a long section: at the strongest boundary, and not between what belongs together."""

import re
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence

from ingest.store.rows import HEADING, SENTENCE, Span
from ingest.text.markup import BULLET, asks, introduces

LONGEST = 1200  # characters
LONGEST_PARAGRAPH = 1800  # a paragraph, a list with its lead-in or an answer is one thought, found more surely whole
SHORTEST_PIECE = 350
LONGEST_LEAD_IN = 300


class Cutter:
    """`paragraphs` are where the section's blocks start, and `spans` are its sentences, rows and lines of code."""

    def __init__(self, text: str, paragraphs: list[int], spans: Sequence[Span]) -> None:
        self._text, self._paragraphs = text, paragraphs
        self.line_starts = [0, *(found.end() for found in re.finditer("\n", text))]
        self._body = next((span.start for span in spans if span.kind != HEADING), 0)
        self._lead_ins: dict[int, Span | None] = {}  # for each place inside a list
        self._bound: set[int] = set()  # the places just after a lead-in or a question
        self._questions: list[int] = []
        self._sentences: list[int] = []
        self._fresh_lines: list[int] = []
        self._read(spans)

    def _read(self, spans: Sequence[Span]) -> None:
        lead_in, in_list = None, False
        for before, span in zip([None, *spans], spans, strict=False):
            line = self.line_starts[bisect_right(self.line_starts, span.start) - 1]
            opens_line = before is not None and before.end <= line
            introduced, asked = self._ends(before, introduces), self._ends(before, asks)
            if opens_line or before is None:
                is_item = span.kind == SENTENCE and bool(BULLET.match(self._text, line))
                if is_item and not in_list:
                    lead_in = before if introduced else None
                in_list = is_item or (in_list and self._text[line] in " \t")
            if in_list:
                self._lead_ins[line if opens_line else span.start] = lead_in
            if introduced or asked:
                self._bound |= {span.start, line} if opens_line else {span.start}
            self._sentences.append(span.start)
            if opens_line:
                self._fresh_lines.append(line)
                if self._ends(span, asks) and line not in self._lead_ins:
                    self._questions.append(line)

    def _ends(self, span: Span | None, as_one_that: Callable[[str, int, int], bool]) -> bool:
        return bool(span and span.kind == SENTENCE and as_one_that(self._text, span.start, span.end))

    def lead_in(self, start: int) -> str:
        """Of the list that a piece starts in the middle of."""
        span = self._lead_ins.get(start)
        return self._text[span.start : span.end] if span and span.end - span.start <= LONGEST_LEAD_IN else ""

    def pieces(self) -> Iterator[tuple[int, int]]:
        text, waiting = self._text, [(0, len(self._text))]
        while waiting:
            start, end = waiting.pop()
            if end - start <= LONGEST or not (cuts := self._cuts(start, end)):
                yield start, end
                continue
            # Chosen by the words at the cut, not by distance from the top, so that an edit moves only the cuts near it.
            cut = max(cuts, key=lambda at: (zlib.crc32(text[at : at + 24].encode()), -abs(start + end - 2 * at)))
            waiting += [(cut, end), (start, cut)]

    def _cuts(self, start: int, end: int) -> list[int]:
        """The best places, or none where the text should stay whole."""
        low, high = start + SHORTEST_PIECE, end - SHORTEST_PIECE

        def among(places: list[int]) -> list[int]:
            return places[bisect_left(places, low) : bisect_right(places, high)]

        def free(places: list[int]) -> list[int]:
            return [at for at in among(places) if at not in self._bound]

        between_paragraphs = [at for at in free(self._paragraphs) if at > self._body]
        if cuts := free(self._questions) or [at for at in between_paragraphs if at not in self._lead_ins]:
            return cuts
        body = min(max(start, self._body), low)
        if end - body <= LONGEST_PARAGRAPH and self._is_one_thought(body, end):
            return []
        return (
            between_paragraphs
            or free(self._fresh_lines)
            or free(self._sentences)
            or among(self._sentences)
            or among(self.line_starts)
            or [low + found.end() for found in re.finditer(r"\s+|[,;，、]", self._text[low:high])]
            or [(start + end) // 2]
        )

    def _is_one_thought(self, start: int, end: int) -> bool:
        opens = start in self._paragraphs[max(bisect_right(self._paragraphs, start) - 1, 0) :][:1]
        lines = self._fresh_lines[bisect_right(self._fresh_lines, start) : bisect_left(self._fresh_lines, end)]
        return (opens and "\n" not in self._text[start:end].strip()) or not self._bound.isdisjoint(lines)
