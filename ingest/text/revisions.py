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
            opens_a_part = re.search(r"(?:^|[|·•(,.–—-] ?| / |\t|  |\d )$", line[: found.start()])
            ends_it = re.match(r"$|\W(?:\W|$)| ?[|·•(–—-]| / |\t|  | (?:\w{3,9} )?\d", line[found.end() :])
            stated += [found[0]] if opens_a_part and ends_it and not _OF_ANOTHER.search(line[: found.start()]) else []
    return next(filter(None, map(revision_in, stated)), "")


def latest_revision(tables: Iterable[str]) -> str:
    """From the table in which a document lists its own versions, with their dates."""
    for table in tables:
        header, *rows = ([cell.strip(" *") for cell in row.strip("| ").split("|")] for row in table.split("\n")[:100])
        if re.sub(r"\W+", "_", header[0].lower()).strip("_") in _FIELDS and "date" in " ".join(header).lower():
            labels = [revision_in(f"version {row[0].lstrip('vV')}") for row in rows]
            if labels := [label for label in labels if label and label.count(".") < 2]:
                return max(labels, key=numbers_of)
    return ""


def numbers_of(label: str) -> tuple[int, ...]:
    """For ordering. A letter is its place in the alphabet."""
    return (ord(label) - ord("A") + 1,) if label.isalpha() else tuple(map(int, filter(None, label.split("."))))
