"""Finding a reader's quote in its entry, and the whole sentences that it was taken from."""

import re
from collections.abc import Iterator

from ingest.chunk.sentences import MARKER
from ingest.relate.edges import LONGEST_QUOTE
from ingest.store.rows import Entry
from ingest.text.wording import readable, words_alone

_ELISION = re.compile(r"…|\.\.\.")
_MARKERS = re.compile(f"^{MARKER.pattern}", re.M)
TELLING = 4  # words; a shorter quote that fits two sentences does not say which is meant
Words = list[tuple[str, int]]  # each with the number of its span


def quoted_lines(entry: Entry, quote: str) -> list[str]:
    """The sentences or rows that the quote touches, as the source has them. None, if they cannot be told."""
    lines = [entry.text[span.start : span.end] for span in entry.parts]
    for words in _readings(entry):
        for spelling in (quote, readable(_MARKERS.sub("", quote))):
            parts = [part for text in _ELISION.split(spelling) if (part := words_alone(text))]
            if touched := _touched(words, parts):
                return [lines[number] for number in touched]
    return []


def shown_quote(lines: list[str], given: str) -> str:
    """The whole of them, unless an edge would cut off the part that matters."""
    whole = " ".join(" ".join(lines).split())
    return next((text for text in (whole, readable(whole)) if len(text) <= LONGEST_QUOTE), readable(given))


def _readings(entry: Entry) -> Iterator[Words]:
    """Without link targets, as a round shows it, and with them; each without and with the numbers of lists."""
    ends = [0, *(span.end for span in entry.parts)]
    for clean in (readable, str):
        for markers in (False, True):
            yield [
                (word, number)
                for number, span in enumerate(entry.parts)
                for text in (entry.text[ends[number] : span.start] * markers, clean(entry.text[span.start : span.end]))
                for word in words_alone(text)
            ]


def _touched(words: Words, parts: list[list[str]]) -> list[int]:
    text, touched, start = [word for word, _ in words], set(), 0

    def whole(at: int, size: int) -> bool:
        return all(not 0 < edge < len(words) or words[edge - 1][1] != words[edge][1] for edge in (at, at + size))

    for part in parts:
        size = len(part)
        places = [
            at for at in range(start, len(text) - size + 1) if text[at] == part[0] and text[at : at + size] == part
        ]
        places = [at for at in places if len(parts) == 1 and whole(at, size)][:1] or places
        if not places or (sum(map(len, parts)) < TELLING and len({words[at][1] for at in places}) > 1):
            return []
        at = places[0]
        touched |= {number for _, number in words[at : at + size]}
        start = at + size
    return sorted(touched)
