"""Raised and lowered signs that a PDF draws apart from their line, put back where they stand in it."""

import re
from collections import defaultdict

from ingest.read.inline import LOWERED, RAISED, marked
from ingest.read.pages.rows import Piece

LONGEST = 4  # signs
LEAST_SHIFT, MOST_SHIFT = 0.2, 0.7  # sizes of the line's type


def with_exponents(runs: list[Piece]) -> list[Piece]:
    by_height = defaultdict(list)
    for run in runs:
        by_height[run.y // 10].append(run)
    kept = []
    for run in sorted(runs, key=lambda run: -run.left):
        near = (one for step in (-1, 0, 1) for one in by_height[run.y // 10 + step]) if len(run.text) <= LONGEST else ()
        if line := next((one for one in near if _belongs_to(run, one)), None):
            _put_in(line, run)
        else:
            kept.append(run)
    return kept


def _belongs_to(run: Piece, line: Piece) -> bool:
    is_shifted = LEAST_SHIFT * line.size < abs(run.y - line.y) < MOST_SHIFT * line.size
    return is_shifted and run.size < 0.9 * line.size and line.left < run.left < line.right + 1.5 and len(line.text) > 1


def _put_in(line: Piece, run: Piece) -> None:
    """Inside a run, its place is a space. The letters' widths are unknown, so the nearest is taken."""
    text, words = marked(run.text, RAISED if run.y > line.y else LOWERED), line.text
    guess = len(words) * (run.left - line.left) / (line.right - line.left)
    gaps = [found.span() for found in re.finditer(" +", words)] if run.left < line.right - 1.5 else []
    start, _ = min(gaps, key=lambda gap: abs(gap[0] - guess) - 4 * (gap[1] - gap[0]), default=(len(words), 0))
    line.text, line.right = words[:start] + text + words[start + 1 :], max(line.right, run.right)
