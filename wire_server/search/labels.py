"""Passages that only label their document. They match its every topic through its title, and answer nothing."""

import re

from ingest.api.store import HEADING, Entry
from ingest.api.text import is_status, keywords, readable

LONGEST, LONGEST_HEADER = 250, 1000  # characters; a longer passage says something

_WORD = re.compile(r"[^\W_]")
_FIELD = re.compile(r"\W*([\w -]{1,30}?)\W*[:=|]\s*(.*)")
_DATE = re.compile(r"\W*(?:date|created|updated|last updated)\W*:.{0,30}", re.I)


def is_label(entry: Entry, is_alone: bool, words: list[str]) -> bool:
    """A heading, a status, a date, a header or a rule, unless the query's `words` ask for just what it says.

    An entry `is_alone` if its source has no other.
    """
    if entry.table is not None or len(entry.text) > (LONGEST if entry.index else LONGEST_HEADER):
        return False
    if entry.spans and all(span.kind == HEADING for span in entry.spans):  # such as a slide with only a title
        is_asked = 2 * len(set(keywords(entry.text)).intersection(words)) > len(words)
        return not (is_asked and (entry.index > 0 or is_alone))
    lines = [line for line in entry.body.split("\n") if _WORD.search(line)]
    under_status = any(heading.lower().strip(": ") == "status" for heading in entry.headings[-1:])
    if lines and not under_status and not _FIELD.match(lines[0]):
        return False
    said = [line for line in map(readable, lines) if not (_DATE.fullmatch(line) or _states_status(line, under_status))]
    if not said:
        return not is_alone or not lines
    fields = [_FIELD.fullmatch(line) for line in said]
    if entry.index or len(lines) < 2 or not all(field and len(field[2].split()) <= 8 for field in fields):
        return False
    return set(keywords(" ".join(field[0] for field in fields if field and field[1] != "title"))).isdisjoint(words)


def is_asked_for(label: Entry, words: list[str]) -> bool:
    """The query has one of its words that is not in its document's title."""
    return not set(keywords(label.text)).difference(keywords(label.context.partition(" > ")[0])).isdisjoint(words)


def _states_status(line: str, under_status: bool) -> bool:
    field = _FIELD.fullmatch(line)
    return is_status(field[2]) if field and field[1].lower() == "status" else under_status and is_status(line)
