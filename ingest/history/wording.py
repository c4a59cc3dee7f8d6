"""A text as its words, so that wrapping, markup, letter case and a link's new path are no change."""

import html
import re
import unicodedata
from typing import NamedTuple

_NO_WORDS = re.compile(r"\]\((?!\w+:)[^()\n]*\)|</?[a-z!][^<>]*>|^[\W_]*$|^[ \t>*+#=-]*(?:\d{1,3}[.)](?= ))?", re.M)
_NOT_OF_A_WORD = re.compile(r"(?:[^\w\n%$€£¥<>=+]|_)+")
_BREAKS = re.compile(r" ?\n[ \n]*")
BESIDE = 12  # characters


def words_of(text: str) -> str:
    """With one space or one line break between them."""
    text = html.unescape(_NO_WORDS.sub(" ", unicodedata.normalize("NFKC", text).casefold()))
    return _BREAKS.sub("\n", _NOT_OF_A_WORD.sub(" ", text)).strip()


class Excerpt(NamedTuple):
    words: str  # with a space on each side
    after: str  # what followed it
    start: int  # where to look first


class Wording:
    def __init__(self, text: str) -> None:
        self._lines = f"\n{words_of(text)}\n"
        self._flat = self._lines.replace("\n", " ")

    def excerpt(self, text: str, start: int = 0) -> Excerpt | None:
        """None if it does not hold these words."""
        words = f" {words_of(text)} ".replace("\n", " ")
        if not words.strip() or ((at := self._flat.find(words, start)) < 0 and (at := self._flat.find(words)) < 0):
            return None
        end = at + len(words)
        return Excerpt(words, self._flat[end : end + BESIDE] if self._lines[end - 1] == "\n" else "?", at)

    @property
    def whole(self) -> Excerpt:
        return Excerpt(self._flat, "", 0)

    def holds(self, excerpt: Excerpt) -> bool:
        """If its line used to go on, then its end has been cut off."""
        at = self._flat.find(excerpt.words, max(excerpt.start - 2000, 0))
        if at < 0 and (at := self._flat.find(excerpt.words)) < 0:
            return False
        end = at + len(excerpt.words)
        return self._lines[end - 1] == "\n" or excerpt.after in ("?", self._flat[end : end + BESIDE])
