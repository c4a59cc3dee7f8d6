"""An entry as the audit shows it: a few sentences or rows at a time, without link targets and markup."""

import re
import textwrap
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from ingest.runtime.ids import number_of
from ingest.store.rows import HEADING, SENTENCE, TABLE_ROW, VERBATIM, Entry
from ingest.text.markup import shorten
from ingest.text.wording import addresses, readable

PIECE = 250  # characters; with whole chunks a round would hold a third as many statements
LONGEST_LINE = 1000  # a longer one, such as a wide record, is shown in parts
HEADINGS, LONGEST_HEADING = 2, 80
CUT = "…"
GAP = 6  # the most that joining a piece to the one before adds to its size
# The rule under a table's header, which is often as wide as the longest row; and a line of a table of contents.
_SAYS_NOTHING = re.compile(r"^[ |:]*-[ |:-]*$|\A\[[^\[\]]*\]\(#[^()]*\)\Z", re.M)


@dataclass(frozen=True)
class Piece:
    mark: int  # the same wherever these words stand under this title and these headings
    lines: tuple[int, ...]
    lead: int | None  # the line that introduces its list or heads its table


def section_of(entry: Entry) -> str:
    """Every entry of a round pays for it, and its source's name says the rest."""
    return " > ".join(shorten(readable(heading), LONGEST_HEADING) for heading in entry.headings[-HEADINGS:])


def size_of(text: str) -> int:
    """The most that it takes in a reply: escaped in JSON, or quoted line by line in Markdown."""
    return len(text) + sum(2 if c in '\n"\\' else 5 for c in text if c in '"\\' or not c.isprintable())


class Passage:
    """A line is a sentence, a row, or a line of code."""

    def __init__(self, entry: Entry) -> None:
        self.entry = entry
        texts = ((span, _SAYS_NOTHING.sub("", entry.text[span.start : span.end])) for span in entry.parts)
        shown = ((span, readable(text, span.kind != VERBATIM)) for span, text in texts)
        kept = [
            (span, line)
            for span, text in shown
            if span.kind != HEADING and any(map(str.isalnum, text))
            for line in (textwrap.wrap(text, LONGEST_LINE) if len(text) > LONGEST_LINE else [text])
        ]
        self._spans, self.lines = [span for span, _ in kept], [text for _, text in kept]
        self.pieces = [self._piece(run) for run in self._runs()]

    def content(self, marks: Collection[int]) -> str:
        """The pieces with these marks, in order, with a sign at each cut."""
        pieces = [piece for piece in self.pieces if piece.mark in marks]
        chosen = sorted({at for piece in pieces for at in (piece.lead, *piece.lines) if at is not None})
        parts = []
        for before, at in zip([-1, *chosen], chosen, strict=False):
            if at == before + 1:
                parts.append(self._gap(at))
            else:
                parts.append(f"{'' if before < 0 else chr(10) * 2}{CUT}\n\n{self._bullet(at)}")
            parts.append(self.lines[at])
        return "".join(parts)

    def marks_of(self, quoted: Collection[str]) -> list[int]:
        """Of the pieces that hold these lines of the source, the longest line's first."""
        marks = {
            self.entry.text[self._spans[at].start : self._spans[at].end]: piece.mark
            for piece in self.pieces
            for at in piece.lines
        }
        return list(dict.fromkeys(marks[line] for line in sorted(quoted, key=len, reverse=True) if line in marks))

    def code_shares(self) -> list[float]:
        """Of each piece's characters."""
        sizes = [[(len(self.lines[at]), self._spans[at].kind) for at in piece.lines] for piece in self.pieces]
        return [sum(n for n, kind in own if kind == VERBATIM) / sum(n for n, _ in own) for own in sizes]

    def statements(self) -> list[list[int]]:
        """For each piece, the numbers of the entry's statements that it holds."""
        numbers = {span: number for number, span in enumerate(self.entry.statements)}
        return [[numbers[self._spans[at]] for at in piece.lines if self._spans[at] in numbers] for piece in self.pieces]

    def _piece(self, run: list[int]) -> Piece:
        """Its mark changes with whatever would end a finding on it, so that it is then read again."""
        entry, spans = self.entry, [self._spans[at] for at in run]
        links = addresses(entry.text[spans[0].start : spans[-1].end])
        header = [readable(entry.header_of(span)) for span in spans if span.kind == TABLE_ROW][:1]
        mark = number_of(entry.context or entry.key, *(self.lines[at] for at in run), *links, *header)
        return Piece(mark, tuple(run), self._lead(run[0]))

    def _runs(self) -> Iterator[list[int]]:
        run: list[int] = []
        for at, line in enumerate(self.lines):
            if run and sum(len(self.lines[n]) for n in run) + len(line) > PIECE and not self._leads_into(at):
                yield run
                run = []
            run.append(at)
        if run:
            yield run

    def _leads_into(self, at: int) -> bool:
        """A table's header, or a line like "To deploy, run:", says nothing without the next."""
        heads_table = (self._spans[at - 1].kind, self._spans[at].kind) == (VERBATIM, TABLE_ROW)
        return heads_table or (self.lines[at - 1].endswith(":") and not self.lines[at].endswith(":"))

    def _lead(self, at: int) -> int | None:
        kinds = [span.kind for span in self._spans[: at + 1]]
        if kinds[at] == TABLE_ROW:
            above = next((n for n in reversed(range(at)) if kinds[n] != TABLE_ROW), None)
            return above if above is not None and kinds[above] == VERBATIM else None
        for above in reversed(range(at)):
            if self.lines[above].endswith(":") and self._bullet(above + 1):
                return above
            if "\n\n" in self._between(above + 1) and not self._bullet(above + 1):
                break
        return None

    def _between(self, at: int) -> str:
        return self.entry.text[self._spans[at - 1].end if at else 0 : self._spans[at].start]

    def _bullet(self, at: int) -> str:
        before = self._between(at).rpartition("\n")[2] if self._spans[at].kind == SENTENCE else ""
        marker = readable(before.replace(">", ""), markup=False)
        return f"{' ' * before.startswith('  ')}{marker} " if marker else ""

    def _gap(self, at: int) -> str:
        between = self._between(at)
        if not at:
            return self._bullet(at)
        if self._bullet(at):
            return f"\n{self._bullet(at)}"
        if "\n\n" in between:
            return "\n\n"
        return "\n" if "\n" in between and not self.lines[at - 1].endswith(".") else " "
