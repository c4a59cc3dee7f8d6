"""Passages that only label their document. They match its every topic through its title, and answer nothing."""

import re

from ingest.api.store import HEADING, Entry
from ingest.api.text import is_header_name, is_status, keywords, readable

LONGEST, LONGEST_HEADER = 250, 1000  # characters; a longer passage says something
REMARK = 6  # words; a line that goes with a status, such as "Amended by ADR 9"

_WORD = re.compile(r"[^\W_]")
_FIELD = re.compile(r"[\W_]*+(\w[\w -]{0,29}?)[*_` ]*+[:=|]\s*(.*)")
_NAMES_STATUS = re.compile(r"[\W\d]*+(?:\w+ )?status\W*", re.I)
_DAY = re.compile(r"\W*+\d[\d./-]*+\W*")


def is_label(entry: Entry, is_alone: bool, words: list[str]) -> bool:
    """A heading, a status, a header or a rule, unless the query's `words` ask for just what it says.

    An entry `is_alone` if its source has no other.
    """
    if entry.table is not None or len(entry.text) > (LONGEST if entry.index else LONGEST_HEADER):
        return False
    if entry.spans and all(span.kind == HEADING for span in entry.spans):  # such as a slide with only a title
        is_asked = 2 * len(set(keywords(entry.text)).intersection(words)) > len(words)
        return not (is_asked and (entry.index > 0 or is_alone))
    lines = [line for line in entry.body.split("\n") if _WORD.search(line)]
    if not lines:
        return True
    if is_alone and not entry.text.lstrip().startswith(("---", "+++")):
        return False
    return _is_a_status(entry, lines) or (entry.index == 0 and _is_a_header(lines, words))


def is_asked_for(label: Entry, words: list[str]) -> bool:
    """The query has one of its words that is not in its document's title."""
    return not set(keywords(label.text)).difference(keywords(label.context.partition(" > ")[0])).isdisjoint(words)


def _is_a_status(entry: Entry, lines: list[str]) -> bool:
    if (field := _FIELD.fullmatch(lines[0])) and _NAMES_STATUS.fullmatch(field[1]):
        lines = [*filter(_WORD.search, [field[2]]), *lines[1:]]
    elif _NAMES_STATUS.fullmatch(lines[0]):
        lines = lines[1:]
    elif not any(map(_NAMES_STATUS.fullmatch, entry.headings[-1:])):
        return False
    first, *rest = [readable(line) for line in lines] or [""]
    undated = first[day.end() :] if (day := _DAY.match(first)) else first
    return (not first or is_status(undated)) and all(len(line.split()) <= REMARK for line in rest)


def _is_a_header(lines: list[str], words: list[str]) -> bool:
    """Fields about the document, such as its date and author. A venue and a phone number are content."""
    if not _FIELD.match(lines[0]) and not _NAMES_STATUS.fullmatch(lines[-2 if len(lines) > 1 else 0]):
        return False
    if len(lines) > 1 and _NAMES_STATUS.fullmatch(lines[-2]):  # its value is on a line of its own
        lines = [*lines[:-2], f"Status: {lines[-1]}"]
    fields = [field for line in lines if (field := _FIELD.fullmatch(readable(line))) and len(field[2].split()) <= 8]
    if len(fields) < len(lines) or 2 * sum(is_header_name(field[1]) for field in fields) < len(fields):
        return False
    telling = (field[0] for field in fields if field[1].lower() not in ("title", "status", "date"))
    return set(keywords(" ".join(telling))).isdisjoint(words)
