"""The paragraphs, lists and tables of an office document, whichever library read it, as blocks."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from ingest.read.inline import TITLE, unmarked
from ingest.read.tables.lines import laid_out
from ingest.read.tables.markdown import table_blocks
from ingest.text.document import Block, heading
from ingest.text.markup import plain

BULLET = "-"
_ROMAN = [(1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l"), (40, "xl")]
_ROMAN += [(10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i")]


@dataclass
class Paragraph:
    text: str  # with the marks of `inline`
    level: int = 0  # of a heading
    label: str = ""  # its bullet, or its number as it is shown
    depth: int = 0  # in a list
    is_code: bool = False
    is_automatic: bool = True  # its label changes when a clause is added, and its statements must not

    @property
    def is_title(self) -> bool:
        return TITLE in self.text


class Cell(NamedTuple):
    content: "list[Paragraph | Grid]"
    rows: int = 1
    columns: int = 1


class Grid(NamedTuple):
    rows: list[list[Cell]]  # each with the cells that start in it


Flow = list[Paragraph | Grid]


def emphasised(runs: Iterable[tuple[str, bool, bool]]) -> str:
    """Each run is its text, and whether it is bold and italic. An editor cuts one phrase into many."""
    texts = []
    for (bold, italic), same in groupby(runs, lambda run: run[1:]):
        stars, text = "**" * bold + "*" * italic, "".join(run[0] for run in same)
        is_wordy = stars and re.search(r"\w", unmarked(text))
        texts.append(re.sub(r"\S(?:.*\S)?", rf"{stars}\g<0>{stars}", text) if is_wordy else text)
    return "".join(texts)


def numeral(number: int, kind: str) -> str:
    """`kind` is how the first is written: 1, a, A, i or I."""
    if kind not in ("a", "A", "i", "I") or not 0 < number < 4000:
        return str(number)
    text = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26) if kind in "aA" else ""
    for worth, letters in _ROMAN if kind in "iI" else ():
        times, number = divmod(number, worth)
        text += letters * times
    return text.upper() if kind.isupper() else text


def paragraphs_in(flow: Flow) -> Iterator[Paragraph]:
    """Those in tables too."""
    for part in flow:
        cells = [cell for row in part.rows for cell in row] if isinstance(part, Grid) else []
        yield from [part] if isinstance(part, Paragraph) else (one for c in cells for one in paragraphs_in(c.content))


def blocks_of(flow: Flow) -> list[Block]:
    blocks: list[Block] = []
    indents: list[int] = []  # the depths of the list that the last block is
    for part in flow:
        if isinstance(part, Grid):
            blocks, indents = [*blocks, *_table(part)], []
        elif not (text := _tidy(part)) and not (part.level and part.label):
            continue
        elif part.level or part.is_title or not _is_item(part):
            blocks.append(_alone(part, text))
            indents = []
        else:
            above = blocks.pop() if indents else Block("")
            indents = [*(depth for depth in indents if depth < part.depth), part.depth]
            bullet = "" if re.fullmatch(r"-|\d{1,3}[.)]", part.label) else "- "
            indent = "  " * (len(indents) - 1)
            item = f"{indent}{bullet}{part.label} " + text.replace("\n", f"\n{indent}  ")
            labels = (*above.labels, part.label) if bullet and part.is_automatic else above.labels
            blocks.append(Block(f"{above.text}\n{item}".lstrip("\n"), labels=tuple(dict.fromkeys(labels))))
    return blocks


def _tidy(paragraph: Paragraph) -> str:
    lines = unmarked(paragraph.text).split("\n")
    return "\n".join(lines if paragraph.is_code else filter(None, (" ".join(line.split()) for line in lines))).strip()


def _is_item(paragraph: Paragraph) -> bool:
    """A clause such as 2.2 is a paragraph of its own, and so is a number beside bold words, which may be a heading."""
    is_bold = paragraph.label != BULLET and not paragraph.depth and re.fullmatch(r"\*\*[^*]+\*\*\s*", paragraph.text)
    return bool(paragraph.label) and not is_bold and not re.search(r"\d\.\d|\w \w", paragraph.label)


def _alone(paragraph: Paragraph, text: str) -> Block:
    label = f"{paragraph.label} " if paragraph.label not in ("", BULLET) else ""
    if (paragraph.level or paragraph.is_title) and len(text) < 400:
        return heading(label + plain(text), paragraph.level or 1)
    if paragraph.is_code:
        return Block(f"```\n{text}\n```", "code")
    if re.fullmatch(r"\*\*[^*]+\*\*", text):
        return Block(f"**{label}{text[2:]}")
    return Block(label + text, labels=(paragraph.label,) if label and paragraph.is_automatic else ())


def _table(grid: Grid) -> list[Block]:
    """One that only arranges the page, as a box or around other tables, is read as its content."""
    parts = [part for row in grid.rows for cell in row for part in cell.content]
    holds_sections = len(grid.rows) < 3 and any(isinstance(part, Grid) or part.level for part in parts)
    if holds_sections or all(len(row) < 2 for row in grid.rows):
        return blocks_of(parts)
    return table_blocks(
        *laid_out([(_cell(cell.content), cell.rows, cell.columns) for cell in row] for row in grid.rows)
    )


def _cell(content: Flow) -> str:
    texts = []
    for part in content:
        if isinstance(part, Grid):
            texts += [", ".join(filter(None, (_cell(cell.content) for cell in row))) for row in part.rows]
        else:  # a cell may hold nothing but its row's automatic number
            texts.append(f"{part.label * (part.label != BULLET)} {_tidy(part)}".strip())
    texts = list(filter(None, texts))
    ends = [" " if re.search(r"[.,;:!?][*~]*$", text) else "; " for text in texts[:-1]]
    return "".join(text + end for text, end in zip(texts, [*ends, ""], strict=False))
