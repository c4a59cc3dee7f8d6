"""A passage's words as a reader sees them, and as two spellings of them can be compared."""

import re
import unicodedata

from ingest.text.keywords import UNSPACED
from ingest.text.markup import plain

# What `plain` leaves: link targets with spaces in them, and references with their definitions.
_LINK = re.compile(r"!?\[([^\[\]]*)\](?:\([^()]*\)|\[[^\[\]]*\])|^\[[^\[\]]+\]: \S+$")
_ADDRESS = re.compile(r"\]\(\s*<?((?:https?|mailto):[^\s<>()]+)")
_TOKEN = re.compile(rf"[{UNSPACED}]|\d+(?:[.,:]\d+)+|(?:(?![{UNSPACED}])[^\W_])+|[^\w\s]")
_MARKUP = frozenset("*`#|[]\\\"'‘’‚“”„«»‹›")
_DASHES = str.maketrans(dict.fromkeys("‐‑‒–—−", "-"))
_CONTROLS = re.compile(
    r"[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u00ad\u200b\u202a-\u202e\u2066-\u2069\U000e0000-\U000e007f]"
)


def readable(text: str, markup: bool = True) -> str:
    """On one line, and without characters that a person would not see."""
    text = _CONTROLS.sub("", text)
    return " ".join((_LINK.sub(r"\1", plain(text)) if markup else text).split())


def addresses(text: str) -> list[str]:
    """Of the web and mail links that `readable` hides. A link within the folder changes with every move."""
    return _ADDRESS.findall(text)


def wording(text: str) -> list[str]:
    """Words, numbers and signs, whatever the letter case, white space, markup characters and quote marks."""
    folded = unicodedata.normalize("NFKC", _CONTROLS.sub("", text)).casefold().translate(_DASHES)
    return [token for token in _TOKEN.findall(folded) if token not in _MARKUP]


def words_alone(text: str) -> list[str]:
    """Without punctuation either. A unit that is written as a sign counts as a word."""
    return [t for t in wording(text) if t[0].isalnum() or t == "%" or unicodedata.category(t[0]) == "Sc"]
