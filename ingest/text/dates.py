"""Dates as people write them."""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple

from ingest.text.case import lowered

EARLIEST_CHANGE = "1985-01-01"
MONTH_NAMES = "january february march april may june july august september october november december".split()
MONTHS = {name[:size]: number for number, name in enumerate(MONTH_NAMES, 1) for size in (3, 4, 9)}
_MONTH = rf"(?P<month>{'|'.join(sorted(MONTHS, key=len, reverse=True))})\b\.?"
_DAY, _YEAR = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?", r"(?P<year>(?:1\d|2[01])\d\d)"
_WRITTEN = [
    re.compile(rf"(?<![^\W_]){pattern}(?!\d)", re.I)
    for pattern in (
        rf"{_YEAR}[-/._](?P<month>\d{{1,2}})[-/._]{_DAY}",
        rf"{_DAY}\.?[-\s/](?:of )?{_MONTH},?[-\s/]{_YEAR}",
        rf"{_MONTH}[-\s]{_DAY},?[-\s]{_YEAR}",
        rf"{_YEAR}-{_MONTH}-{_DAY}",
        rf"{_DAY}-{_MONTH}-(?P<year>\d\d)",
        rf"(?P<one>\d{{1,2}})(?P<mark>[-/.])(?P<two>\d{{1,2}})(?P=mark){_YEAR}",
        r"(?P<one>\d{1,2})(?P<mark>/)(?P<two>\d{1,2})/(?P<year>\d\d)",
        r"(?P<one>\d\d)(?P<mark>\.)(?P<two>\d\d)\.(?P<year>\d\d)",
        rf"{_MONTH},? {_YEAR}",
    )
]


class Written(NamedTuple):
    start: int
    end: int
    day_first: date | None  # the two differ only for a date like 01/02/2024
    month_first: date | None


def dates_in(text: str) -> Iterator[Written]:
    """In the order of the text."""
    found: list[Written] = []
    for pattern in _WRITTEN:
        for match in pattern.finditer(text):
            if (written := _read(match)) and not any(w.start < written.end and written.start < w.end for w in found):
                found.append(written)
    return iter(sorted(found))


def leading_date(text: str) -> Written | None:
    """A full date at the very start of a cell."""
    for pattern in _WRITTEN[:-1]:
        if (match := pattern.match(text)) and (written := _read(match)):
            return written
    return None


def first_date(text: str, order: str | None = None) -> str:
    """In ISO form. One whose day and month could be swapped counts only if `order` settles it."""
    for written in dates_in(text):
        readings = {written.day_first, written.month_first} - {None}
        chosen = (
            readings.pop()
            if len(readings) == 1
            else {"dmy": written.day_first, "mdy": written.month_first}.get(order or "")
        )
        if chosen:
            return chosen.isoformat()
    return ""


def is_believable(day: str) -> bool:
    """As the day of a change. A clock that was never set gives an earlier one, and time zones allow for tomorrow."""
    return EARLIEST_CHANGE <= day <= (datetime.now(UTC) + timedelta(days=1)).date().isoformat()


def _read(match: re.Match[str]) -> Written | None:
    parts = match.groupdict()
    year = int(parts["year"])
    year += 0 if year > 99 else 2000 if year < 69 else 1900
    if "one" in parts:
        one, two = int(parts["one"]), int(parts["two"])
        day_first = _date(year, two, one)
        month_first = None if parts["mark"] == "." and day_first else _date(year, one, two)  # dots mean day first
    else:
        month = MONTHS.get(lowered(parts["month"])) or int(parts["month"])
        day_first = month_first = _date(year, month, int(parts.get("day") or 1))
    return Written(*match.span(), day_first, month_first) if day_first or month_first else None


def _date(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day)
    except ValueError:
        return None


def in_utc(moment: str) -> str:
    """An ISO time that has an offset, moved to UTC, so that text order is time order. Anything else stays as it is."""
    try:
        parsed = datetime.fromisoformat(moment)
        return parsed.astimezone(UTC).isoformat(timespec="seconds").replace("+00:00", "Z") if parsed.tzinfo else moment
    except (ValueError, OverflowError):
        return moment
