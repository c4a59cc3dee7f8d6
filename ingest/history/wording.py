"""A text as its words, so that wrapping, markup, letter case and a link's new path are no change."""

import html
import re
import unicodedata
from typing import Literal, NamedTuple

from ingest.read.formats import READERS, ending_of

Style = Literal["markdown", "prose", "code"]

_MARKUP = re.compile(
    r"\]\((?!\w+:)[^()\n]{0,2000}\)|</?(?![a-z]+:/)[a-z!][^<>]*>|^ *(?:```|~~~)[\w+-]*$|^[ -/:-@\[-`{-~\t\r]*+$"
    r"|^[ \t>*+#=]*+(?:[ \t>*+#=-]*-(?!\d))?(?:\d{1,3}[.)](?= ))?|<(?=[a-z]+:/)([^<>\s]*)>",
    re.M,
)
_HEADING = re.compile(r"^(?=#{1,6} |.+\n[=-]{3,}\r?$)", re.M)
_SYMBOLS = "\u2600-\u27bf\U0001f300-\U0001faff"  # ticks, crosses and other emoji
_TOKEN = re.compile(rf"(?:(?<![\w-])-(?=\d))?[^\W_]+|[%$€£¥<>=+{_SYMBOLS}]|~~|\n|\f")
_CODE_TOKEN = re.compile(r"\w+|[-+*/<>=!&|%^]|\n")
BESIDE, NEXT_SECTION = 12, 200  # characters


def style_of(name: str) -> Style:
    """In code, operators and tags count too."""
    reader = READERS.get(ending_of(name), "")
    return "markdown" if reader == "markdown.read" else "code" if reader in ("code.read", "xml.read") else "prose"


def words_of(text: str, style: Style = "prose") -> str:
    """With one space or one line break between them. The break before a Markdown heading is a form feed."""
    text = unicodedata.normalize("NFKC", text).removeprefix("\ufeff").casefold().replace("\f", "\n")
    if style == "code":
        tokens = _CODE_TOKEN.findall(text)
    else:
        text = _HEADING.sub("\f\n", text) if style == "markdown" else text
        tokens = _TOKEN.findall(html.unescape(_MARKUP.sub(r" \1 ", text)))
    sections = (filter(None, map(str.strip, section.split("\n"))) for section in " ".join(tokens).split("\f"))
    return "\f".join(filter(None, map("\n".join, sections)))


def on_one_line(words: str) -> str:
    return words.replace("\n", " ").replace("\f", " ")


class Excerpt(NamedTuple):
    words: str  # with a space on each side
    after: str  # what followed it
    ends: str  # the break after it, or a space
    start: int  # where to look first


class Wording:
    def __init__(self, text: str, style: Style) -> None:
        self._style = style
        self._has_sections = style == "markdown" and bool(_HEADING.search(text))
        self._lines = f"\n{words_of(text, style)}" + ("\f" if self._has_sections else "\n")
        self._flat = on_one_line(self._lines)

    def excerpt(self, text: str, start: int = 0) -> Excerpt | None:
        """None if it does not hold these words."""
        words = on_one_line(f" {words_of(text, self._style)} ")
        if not words.strip() or (at := self._find(words, start)) < 0:
            return None
        end = at + len(words)
        ends = self._lines[end - 1]
        return Excerpt(words, self._flat[end : end + (NEXT_SECTION if ends == "\f" else BESIDE)], ends, at)

    @property
    def whole(self) -> Excerpt:
        return Excerpt(self._flat, "", "\n", 0)

    def holds(self, excerpt: Excerpt) -> bool:
        """If its line or its section used to go on, then its end has been cut off."""
        if (at := self._find(excerpt.words, max(excerpt.start - 2000, 0))) < 0:
            return False
        end = at + len(excerpt.words)
        ended = "\f" if excerpt.ends == "\f" and self._has_sections else "\f\n"
        return excerpt.ends == " " or self._lines[end - 1] in ended or self._flat[end : end + BESIDE] in excerpt.after

    def _find(self, words: str, start: int) -> int:
        return at if (at := self._flat.find(words, start)) >= 0 else self._flat.find(words)
