"""The names, identifiers and defined terms in a passage."""

import re
from collections.abc import Iterable, Iterator

from ingest.text.dates import MONTH_NAMES
from ingest.text.keywords import STOP_WORDS, is_identifier
from ingest.text.markup import plain

MOST_TERMS = 100  # in one chunk
LONGEST = 60

_DEFINED = re.compile(
    r"(?:\*\*|__|[\"“])([^\W\d][^*_\"”\n]{1,40}?)(?:\*\*|__|[\"”]) +(?:means|refers to|is defined as|stands for"
    r"|is an?|are|is the)\b"
    r"|(?:^|[.!?] +)(?:An? |The )?([^\W\d][\w-]*(?: [\w-]+){0,2}) (?:means|refers to|is defined as|stands for)\b"
    r"|\((?:the |an? )?[\"“]([A-Z][\w -]{1,40})[\"”]\)",
    re.M,
)
_CAPITALISED = r"[A-ZÀ-ÖØ-Þ][^\W_]*(?:[-'’&][^\W\d_]{2,})*"
_NAME = re.compile(rf"(?<![\w./@-]){_CAPITALISED}(?:(?: (?:of|de|van|von|la|the))* {_CAPITALISED})*(?![\w]|[-./]\w)")
_CODE = re.compile(
    r"(?<![\w./-])(?:--[a-z][\w-]+|@\w[\w-]*/[\w.-]*\w|(?=[\w./-]*?(?:[\d_]|[a-z][A-Z]))\w+(?:[-./]\w+)*)"
)
_MEASURE = re.compile(r"[\d.,]+-?[^\W\d]{0,12}|[\d./-]+(?<!\.\d)(?<!\.\d\d)|\d+[-.]\d+")
_NOT_NAMES = {
    *STOP_WORDS,
    *MONTH_NAMES,
    *(f"{day}day" for day in ("mon", "tues", "wednes", "thurs", "fri", "satur", "sun")),
}
_NOT_NAMES |= {
    "all",
    "each",
    "every",
    "no",
    "not",
    "some",
    "after",
    "before",
    "while",
    "however",
    "also",
    "both",
    "use",
    "see",
}


def defined_terms(text: str) -> list[str]:
    terms = (next(filter(None, found.groups())).strip() for found in _DEFINED.finditer(text))
    return [term for term in terms if term.split()[0].lower() not in STOP_WORDS]


def terms_in(text: str, sentences: Iterable[str]) -> list[str]:
    """Each as `kind:term`.

    A lone capital that opens a sentence is kept as `opening`, and counts if it is a name elsewhere.
    """
    words = re.sub(r"\S*://\S+|\]\([^)]*\)", " ", text)
    found = [f"defined:{term}" for term in defined_terms(text)]
    found += [
        f"identifier:{code}" for code in _CODE.findall(words) if is_identifier(code) and not _MEASURE.fullmatch(code)
    ]
    found += [name for sentence in sentences for name in _names(plain(sentence))]
    return [term for term in dict.fromkeys(found) if len(term.partition(":")[2]) <= LONGEST][:MOST_TERMS]


def _names(sentence: str) -> Iterator[str]:
    for found in _NAME.finditer(sentence):
        words = found[0].split()
        opens = not sentence[: found.start()].strip(' #"“(') or sentence[: found.start()].rstrip().endswith(
            (":", "|", ".")
        )
        while words and words[0].lower() in _NOT_NAMES and not (words[0].isupper() and len(words[0]) > 1):
            words, opens = words[1:], False
        name = " ".join(words)
        if len(name) > 1 and not is_identifier(name.replace(" ", "-").lower() if " " in name else name):
            yield f"{'opening' if opens and len(words) == 1 and not name.isupper() else 'name'}:{name}"
        if opens and len(words) > 1:  # "Ask Procurement" is a name only from its second word on
            yield f"opening:{' '.join(words[1:])}"
