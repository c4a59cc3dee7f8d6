"""Type that changes a word's meaning, as text: struck out, hidden, raised or lowered.

A reader puts such words between a pair of marks, which are characters that Unicode keeps for a program's own use.
"""

import re
from itertools import groupby

from ingest.chunk.sentences import sentences

STRUCK, HIDDEN, RAISED, LOWERED = "\ufdd0\ufdd1", "\ufdd2\ufdd3", "\ufdd4\ufdd5", "\ufdd6\ufdd7"
TITLE = "\ufdd8"  # anywhere in a paragraph that has the Title style
_MARK = re.compile("([\ufdd0-\ufdd8])")
_READS_WELL = re.compile(r"st|nd|rd|th|e|er|re|ère|ème|o|a|º|ª|[®™©*∗†‡,/]+|TM|SM|\[.*\]", re.I)


def marked(text: str, marks: str) -> str:
    return f"{marks[0]}{text}{marks[1]}" if marks else text


def unmarked(text: str) -> str:
    """With what the marks stand for."""
    if not _MARK.search(text):
        return text
    opened: list[str] = []
    runs: list[tuple[str, str]] = []
    for piece in filter(None, _MARK.split(text)):
        if not _MARK.match(piece):
            runs += [] if HIDDEN[0] in opened else [("".join(opened), piece)]
        elif (opening := chr(ord(piece) & ~1)) == piece:
            opened.append(piece)
        elif opening in opened:
            opened.remove(opening)
    shown = ""
    for is_struck, some in groupby(runs, lambda run: STRUCK[0] in run[0]):
        words = ""
        for shift, same in groupby(some, lambda run: (RAISED[0] in run[0], LOWERED[0] in run[0])):
            piece = "".join(text for _, text in same)
            words += _raised(piece) if shift[0] else _lowered(piece, words) if shift[1] else piece
        shown += struck(words) if is_struck else words
    return shown


def struck(text: str) -> str:
    """Each sentence and line has its own marks, since a reply may show one without the others."""
    text = text.replace("~~", "")
    pieces, after = [], 0
    for start, end in sentences(text):
        pieces += [text[after:start], re.sub(r"\S(?:.*\S)?", r"~~\g<0>~~", text[start:end])]
        after = end
    return "".join(pieces) + text[after:]


def _raised(text: str) -> str:
    """So that ten to the sixth, or a price with a footnote, does not read as one longer number."""
    words = text.strip()
    if not words or _READS_WELL.fullmatch(words):
        return text
    return text.replace(words, f"^({words})" if " " in words else f"^{words}", 1)


def _lowered(text: str, before: str) -> str:
    """CO2 reads well as it is."""
    return f"_{text}" if before[-1:].isdigit() and text[:1].isdigit() else text
