"""The values in a sentence, in units that can be compared: "a quarter of an hour" equals "15 minutes"."""

import math
import re
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from ingest.text.case import lowered
from ingest.text.dates import MONTH_NAMES, MONTHS, dates_in

DAY = 86_400
CALENDAR = ("date", "day of year")
_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBER_WORDS = {word: n for n, word in enumerate(_SMALL.split())} | {w: 10 * n for n, w in enumerate(_TENS.split(), 2)}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 1e3, "k": 1e3, "million": 1e6, "billion": 1e9}
_FRACTIONS = {"half": 1 / 2, "third": 1 / 3, "quarter": 1 / 4, "fifth": 1 / 5, "tenth": 1 / 10}
_SIZES: dict[str, dict[str, float]] = {
    "time": {"ms millisecond": 0.001, "second sec": 1, "minute min": 60, "hour hr h": 3600, "day night": DAY}
    | {"week": 7 * DAY, "fortnight": 14 * DAY, "month": 30.4 * DAY, "year": 365 * DAY},
    "bytes": {"byte": 1, "kb kib kilobyte": 1e3, "mb mib megabyte": 1e6, "gb gib gigabyte": 1e9, "tb terabyte": 1e12},
    "length": {"mm millimetre millimeter": 0.001, "cm centimetre centimeter": 0.01, "m metre meter": 1}
    | {"km kilometre kilometer": 1000, "mile mi": 1609.3, "ft foot feet": 0.3048, "inch inche": 0.0254},
    "mass": {"mcg microgram": 1e-6, "mg milligram": 0.001, "g gram": 1, "kg kilo kilogram": 1000, "lb": 453.6},
    "area": {"hectare": 1e4, "acre": 4047},
    "volume": {"ml millilitre milliliter": 0.001, "litre liter": 1},
    "share": {"% percent": 0.01},
    "temperature": {"°c ° degree": 1},
    "$": {"$ dollar usd": 1, "cent": 0.01},
    "€": {"€ euro eur": 1},
    "£": {"£ pound gbp": 1, "p pence": 0.01},
}
_UNITS = {
    name: (dimension, size)
    for dimension, sizes in _SIZES.items()
    for names, size in sizes.items()
    for name in names.split()
}
_TIME_UNIT = "second|minute|hour|day|week|fortnight|month|year"
_WORD = "|".join(sorted(_NUMBER_WORDS, key=len, reverse=True))
_NUMBER = (
    rf"\d{{1,3}}(?:,\d{{3}})+(?:\.\d+)?|\d+(?:\.\d+)?|(?:{_WORD})(?:[- ](?:{_WORD}))?\b|an?(?= "
    rf"(?:{'|'.join(_SCALES)})\b)"
)
_UNIT = "|".join(map(re.escape, sorted(_UNITS, key=len, reverse=True)))
_AMOUNT = re.compile(
    rf"(?<![\w.#/-])(?:(?P<sign>[$€£]) ?)?(?P<number>{_NUMBER}"
    r"|(?:(?<=for )|(?<=within )|(?<=after )|(?<=least )|(?<=than )|(?<=to ))an?(?= (?!second)"
    rf"(?:{_TIME_UNIT})\b)|an?(?= fortnight))"
    rf"(?P<half> and a half)?(?: ?(?P<scale>{'|'.join(_SCALES)})\b)?"
    rf"(?:[- ]?(?P<kind>(?:(?:working|business|calendar|consecutive|full|paid|unused|clear) ){{0,2}})(?P<unit>"
    rf"(?:{_UNIT}|per cent))s?(?![a-z]))?"
    rf"(?![\w]|[.-]\d)",
    re.I,
)
_FRACTION = re.compile(
    rf"\b(?:(?P<count>a|one|two|three)[- ](?P<part>{'|'.join(_FRACTIONS)})s?(?= of)|(?P<bare>quarter)(?= of an)"
    rf"|half)(?:(?: of)? an? (?P<unit>{_TIME_UNIT}))?\b",
    re.I,
)
_CLOCK = re.compile(
    r"(?<![\w:.])(?:(\d{1,2})(?:[:.](\d\d))? ?([ap])\.?m\b\.?|(\d{1,2}):(\d\d)(?![\d:])|(noon|midday|midnight)\b)", re.I
)
_MONTH = "|".join(name.capitalize() for name in MONTH_NAMES)
_DAY_OF_YEAR = re.compile(
    rf"\b(\d{{1,2}})(?:st|nd|rd|th)? (?:of )?({_MONTH})\b|\b({_MONTH}) (\d{{1,2}})(?:st|nd|rd|th)?\b"
)
_DAY_OF_MONTH = re.compile(
    r"(?<=the )(\d{1,2})(?:st|nd|rd|th)\b(?! [A-Za-z]{4})|\b(last|first)(?: working| business)? day of (?:each"
    r"|every|the) month"
)
_WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
_WEEKDAY = re.compile(rf"\b({'|'.join(_WEEKDAYS)})s?\b")
_TIMES = re.compile(rf"\b(once|twice) (?:an?|per|every|each) ({_TIME_UNIT})\b|\b(?:an? \w+ |every )(fortnight)\b", re.I)
_PER = re.compile(rf"(?: [\w-]+){{0,3}}? (?:per|every|each|an?) ({_TIME_UNIT})\b", re.I)
_LABEL = re.compile(
    r"(?:(?<=\w )[A-Z][\w-]*|[A-Z]{2,}|(?i:section|step|chapter|figure|table|room|level|tier|phase|grade|type"
    r"|week|stage|version)) $"
)


class Quantity(NamedTuple):
    start: int
    end: int
    dimension: str
    readings: tuple[float, ...]  # two working weeks are 14 days, or 10
    rate: float | None = None  # a second, where a count is "per" some time
    unit: float = 1  # the size of the unit that it was written in

    def equals(self, other: "Quantity") -> bool:
        if self.dimension != other.dimension:
            return False
        if self.dimension == "date":  # its readings are its first and last day
            return self.readings[0] <= other.readings[1] and other.readings[0] <= self.readings[1]
        if self.rate and other.rate:
            return math.isclose(self.rate, other.rate, rel_tol=0.001)
        # Months and miles are no round number of days and metres. Within one unit, any difference is one.
        rough = self.unit != other.unit and self.dimension in ("time", "length", "mass", "area")
        return any(math.isclose(a, b, rel_tol=0.0135 if rough else 1e-9) for a in self.readings for b in other.readings)


def quantities(text: str) -> list[Quantity]:
    found: list[Quantity] = []
    for quantity in _candidates(text):
        if not any(quantity.start < other.end and other.start < quantity.end for other in found):
            found.append(quantity)
    return sorted(found)


def _candidates(text: str) -> Iterator[Quantity]:
    """The more particular reading of a place comes first."""
    for written in dates_in(text) if re.search(r"\d\d", text) else ():
        if day := written.day_first or written.month_first:
            has_day = len(re.findall(r"\d+", text[written.start : written.end])) > 1
            yield Quantity(
                written.start, written.end, "date", (day.toordinal(), day.toordinal() + (0 if has_day else 30))
            )
    for found in _DAY_OF_YEAR.finditer(text):
        yield Quantity(
            *found.span(), "day of year", (MONTHS[(found[2] or found[3]).lower()] * 100 + int(found[1] or found[4]),)
        )
    for found in _DAY_OF_MONTH.finditer(text):
        yield Quantity(*found.span(), "day of month", (int(found[1] or (31 if found[2] == "last" else 1)),))
    for found in _CLOCK.finditer(text):
        hour = (
            int(found[1]) % 12 + 12 * (found[3].lower() == "p")
            if found[1]
            else int(found[4] or 12 * (lowered(found[6]) != "midnight"))
        )
        yield Quantity(*found.span(), "clock", (hour % 24 * 60 + int(found[2] or found[5] or 0),))
    for found in _WEEKDAY.finditer(text):
        yield Quantity(*found.span(), "weekday", (_WEEKDAYS.index(found[1]),))
    for found in _TIMES.finditer(text):  # how often, as the time between
        times = 2 if lowered(found[1] or "") == "twice" else 1
        yield Quantity(*found.span(), "time", (_UNITS[lowered(found[2] or found[3])][1] / times,))
    yield from filter(None, (_amount(text, found) for found in _AMOUNT.finditer(text) if found["half"]))
    for found in _FRACTION.finditer(text):
        share = (
            _NUMBER_WORDS.get(lowered(found["count"] or ""), 1)
            * _FRACTIONS[lowered(found["part"] or found["bare"] or "half")]
        )
        dimension, size = _UNITS[lowered(found["unit"])] if found["unit"] else ("share", 1)
        yield Quantity(*found.span(), dimension, (share * size,))
    yield from filter(None, (_amount(text, found) for found in _AMOUNT.finditer(text)))


def _amount(text: str, found: re.Match[str]) -> Quantity | None:
    written = lowered(found["number"])
    value = (
        float(written.replace(",", ""))
        if written[0].isdigit()
        else sum(_NUMBER_WORDS.get(w, 1) for w in re.split("[- ]", written))
    )
    value = (value + 0.5 * bool(found["half"])) * _SCALES.get(lowered(found["scale"] or ""), 1)
    if unit := found["sign"] or lowered(found["unit"] or "").replace(" ", ""):
        dimension, size = _UNITS[unit]
        readings = [value * size]
        if re.search("working|business", found["kind"] or "", re.I):
            readings.append(value * size * (5 / 7 if unit == "week" else 7 / 5))
        return Quantity(found.start(), found.end(), dimension, tuple(readings), unit=size)
    if re.fullmatch(r"1[0-9]{3}|20\d\d", written) and not re.match(r" [a-z]{3,}s\b", text[found.end() :]):
        return Quantity(
            *found.span(), "date", (date(int(written), 1, 1).toordinal(), date(int(written), 12, 31).toordinal())
        )
    pronoun = written == "one" and not re.match(
        r" (?!(?:of|is|and|or|that|who|to|in|for|with|can|another)\b)[a-z]", text[found.end() :]
    )
    before = text[: found.start()][-30:]
    trailing = re.match(r"[.,;:)]|$", text[found.end() :]) and re.search(
        r"\b(?!(?:is|are|was|be|of|to|at|than|by|and|or|only)\b)[a-z]*[a-rt-z] $", before
    )
    numbered = written.isdigit() and re.fullmatch(r"[A-Z][a-z]+ ", before)  # as "Order 12" opens a sentence
    return None if pronoun or trailing or numbered or _LABEL.search(before) else _count(text, found, value)


def _count(text: str, found: re.Match[str], value: float) -> Quantity:
    per = _PER.match(text, found.end())
    return Quantity(*found.span(), "count", (value,), value / _UNITS[lowered(per[1])][1] if per else None)
