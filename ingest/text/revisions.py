"""Version numbers and revision letters, as documents and their names carry them."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

_LABEL = r"\d{1,3}(?:\.\d{1,3})*|(?-i:[A-Z])"
REVISION = re.compile(
    rf"(?<![a-z])(?:v\.? ?(?=\d)|(?:ver|version|rev|revision|edition|issue)(?:[ ._:#-]*(?=\d)|[ ._:-]+))"
    rf"(?P<label>{_LABEL}|(?<=rev[ ._-])[a-z])(?![a-z\d])|(?<![a-z])(?-i:[Rr]ev|REV)(?P<glued>(?-i:[A-Z]))(?![a-z])"
    r"|\b(?P<ordinal>\d+)(?:st|nd|rd|th) edition",
    re.I,
)
_FIELDS = ("version", "revision", "rev", "issue", "edition", "version_no", "version_number", "revision_no")
_OF_ANOTHER = re.compile(r"supers|replac|previous|\b(?:is|was|the|in|to|of|see)\b", re.I)
LONGEST_STAMP = 120


def revision_in(text: str) -> str:
    found = REVISION.search(text)
    return (found["label"] or found["glued"] or found["ordinal"]).upper() if found else ""


def stated_revision(fields: Mapping[str, Any], lines: Iterable[str]) -> str:
    """From a field, or from a short line that opens the document or stands in its margin."""
    stated = [f"version {str(fields[name]).lstrip('vV')}" for name in _FIELDS if fields.get(name)]
    for line in lines:
        if len(line) < LONGEST_STAMP and (found := REVISION.search(line)):
            opens_a_part = re.search(r"(?:^|[|·•(,.–—-] ?|\t|\d )$", line[: found.start()])
            ends_it = re.match(r"$|\W(?:\W|$)| ?[|·•(–—-]|\t", line[found.end() :])
            stated += [found[0]] if opens_a_part and ends_it and not _OF_ANOTHER.search(line[: found.start()]) else []
    return next(filter(None, map(revision_in, stated)), "")


def numbers_of(label: str) -> tuple[int, ...]:
    """For ordering. A letter is its place in the alphabet."""
    return (ord(label) - ord("A") + 1,) if label.isalpha() else tuple(map(int, filter(None, label.split("."))))
