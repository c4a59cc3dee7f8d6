"""The text of a page as pieces, and as rows of pieces on one baseline. Places are in points, and `y` grows upwards."""

import re
from bisect import bisect
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import reduce
from itertools import groupby, pairwise
from typing import NamedTuple

# In sizes of the type.
SAME_ROW, WORD_GAP, PART_GAP, PIECE_GAP = 0.45, 0.12, 0.45, 0.8
BULLET = re.compile("[•●○◦▪■□‣⁃∙·➢➤►✓\uf020-\uf0ff]")
LABEL = re.compile(
    r"(?:[-–*]|\(?(?:\d{1,3}|[a-z]|[ivx]{1,5})\)|(?:\d{1,2}|[a-z]|[ivx]{1,5})\.|\d{1,2}(?:\.\d{1,2})+\.?)"
)
_LEADER = re.compile(r"(?: ?\.){4,}$| \.\.(?: \.+)+$")
_FILLER = re.compile(r"( {3,}| *_{3,} *| *(?:\. ?){5,} *)")  # a typed gap, a line to write on, or leading dots


@dataclass(slots=True)
class Piece:
    """Words with no wide gap between them: a line of a column, or of a table's cell."""

    text: str
    left: float
    right: float
    y: float
    size: float
    is_bold: bool = False
    is_fixed: bool = False  # in a typewriter's face
    is_field: bool = False  # what was entered in a form
    is_boxed: bool = False  # between a table's upright rules, which are then its left and right
    parts: "tuple[Piece, ...]" = ()  # where it has gaps wider than a space


Row = list[Piece]


class Rule(NamedTuple):
    """A level line at the height `at`, or an upright one that far from the left."""

    start: float
    end: float
    at: float


def rows_of(pieces: Iterable[Piece]) -> list[Row]:
    """From the top down, and each from the left."""
    rows: list[Row] = []
    for piece in sorted(pieces, key=lambda piece: -piece.y):
        if rows and rows[-1][0].y - piece.y <= SAME_ROW * min(piece.size, rows[-1][0].size):
            rows[-1].append(piece)
        else:
            rows.append([piece])
    return [sorted(row, key=lambda piece: piece.left) for row in rows]


def pieces_of(runs: Iterable[Piece], upright: list[Rule]) -> list[Piece]:
    """A file draws its text in runs of any length, from a letter to a whole line of a table."""
    pieces: list[Piece] = []
    for row in rows_of(part for run in runs for part in _parts(run)):
        middle = row[0].y + row[0].size / 3
        walls = sorted({round(rule.at / 2) * 2 for rule in upright if rule.start < middle < rule.end})
        walls = walls if len(walls) > 2 else []  # two make only a box
        cells = [bisect(walls, run.left + min(run.size, run.right - run.left) / 2) for run in row]
        for cell, same in groupby(zip(cells, row, strict=True), lambda pair: pair[0]):
            own = _without_gaps([run for _, run in same])
            if 0 < cell < len(walls) and own[-1].right < walls[cell] + 3:
                own = [replace(reduce(joined, own), left=walls[cell - 1] + 2, right=walls[cell] - 2, is_boxed=True)]
            pieces += own
    for piece in (one for whole in pieces for one in (whole, *whole.parts)):
        piece.text = " ".join(_LEADER.sub("", piece.text).split())
    return [piece for piece in pieces if piece.text.strip(". ")]


def _without_gaps(runs: list[Piece]) -> list[Piece]:
    pieces = runs[:1]
    for run in runs[1:]:
        last, gap = pieces[-1], run.left - pieces[-1].right
        # Further along a row, or before a number, it is more likely a tick in a table.
        reach = (4 if len(pieces) == 1 else 1.6) * any(map(str.isalpha, run.text))
        if BULLET.fullmatch(last.text.strip()) and gap < reach * run.size:
            pieces[-1] = replace(run, text=f"{last.text.strip()} {run.text}", left=last.left)
        elif gap >= PIECE_GAP * min(run.size, last.size) * (1.6 if run.is_fixed and last.is_fixed else 1):
            pieces.append(run)
        elif not (run.text == last.text and abs(run.left - last.left) < 1):  # drawn twice, to look bold
            between = " " * (not -run.size < gap < WORD_GAP * run.size)
            pieces[-1] = joined(last, run, between)
            if gap > PART_GAP * run.size:
                pieces[-1].parts = (*(last.parts or [last]), run)
            elif last.parts:
                pieces[-1].parts = (*last.parts[:-1], joined(last.parts[-1], run, between))
    return pieces


def _parts(run: Piece) -> Iterator[Piece]:
    parts = _FILLER.split(run.text)
    step, at = (run.right - run.left) / max(len(run.text), 1), 0
    for number, part in enumerate(parts):
        if part.strip() and not number % 2:
            start, end = run.left + at * step, run.left + (at + len(part)) * step
            yield run if len(parts) == 1 else replace(run, text=part, left=start, right=end)
        at += len(part)


def joined(one: Piece, other: Piece, between: str = " ") -> Piece:
    longer = max(one, other, key=lambda piece: len(piece.text))
    is_bold, is_fixed = one.is_bold and other.is_bold, one.is_fixed and other.is_fixed
    text, right = one.text + between + other.text, max(one.right, other.right)
    return Piece(text, min(one.left, other.left), right, longer.y, longer.size, is_bold, is_fixed, other.is_field)


def spacing(above: Row, below: Row) -> float:
    """Between their baselines, in sizes of the type. Lines of a paragraph have about 1.2."""
    return (above[0].y - below[0].y) / max(min(above[0].size, below[0].size), 1)


def usual_spacing(rows: list[Row]) -> float:
    """That of the lines of one paragraph, which are the closest."""
    gaps = sorted(gap for above, below in pairwise(rows) if (gap := spacing(above, below)) >= 0.95)
    return gaps[len(gaps) // 5] if gaps else 1.2


def runs_on(text: str) -> bool:
    """Whether a line starts in the middle of a sentence. A script without capitals may always do so."""
    first = next((sign for sign in text[:3] if sign.isalnum()), "")
    return first.isalpha() and not first.isupper() and not LABEL.fullmatch(text.partition(" ")[0])


def is_ruled(rules: list[Rule], above: Piece, below: Piece, x: float) -> bool:
    return any(below.y + below.size / 2 < rule.at < above.y and rule.start <= x <= rule.end for rule in rules)
