"""A column's type, and its cells in one spelling. A column is read one way throughout, and doubt is reported."""

import functools
import json
import math
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any

from ingest.text.dates import in_utc, leading_date
from ingest.text.values import EMPTY, Formatted, as_text, is_code_name

MOSTLY = 0.6  # of a column's cells must fit a type; the others keep their text and are left out of sums
YEARS_AHEAD = 10
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_TRUTHS = {"true": "true", "false": "false"}
_DRESSED = re.compile(
    r"([-+−(]?)\s*([$€£¥₹]|USD|EUR|GBP|CHF)?\s*([-−]?)([\d.,][\d.,'’\s]*?(?:[eE][-+]\d{1,2})?)\s*([$€£¥₹%]|USD"
    r"|EUR|GBP|CHF)?\s*([-)]?)"
)
_GROUPED = {
    mark: re.compile(
        rf"(?:0|[1-9]\d*|[1-9]\d{{0,2}}(?:[{other}'’\s]\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}}|(?=[{mark}]))"
        rf"(?:[{mark}]\d+)?(?:[eE][-+]?\d+)?"
    )
    for mark, other in (".,", ",.")
}
_MARKS = {"point": ".", "comma": ","}
_TIME = re.compile(r"(?:[ T,]+(\d{1,2}):(\d\d)(?::(\d\d)(?:\.\d+)?)? ?([AaPp][Mm])? ?(Z|UTC|[-+]\d\d:?\d\d)?)?")
_DATE_NAME = re.compile(r"date|day|datum|fecha|(?:ed|_at|_on)$", re.I)


@dataclass(frozen=True)
class Column:
    type: str
    cells: list[str | None]
    warnings: tuple[str, ...] = ()
    unit: str = ""  # a currency or %, which the numbers in `cells` have lost
    shown: dict[int, str] = field(default_factory=dict)  # by place, where the sheet shows a cell otherwise


def decimal_mark(columns: list[list[Any]]) -> str | None:
    """What a table's unambiguous numbers, such as 12,5 or 1,234.50, say about the others."""
    votes = {"point": 0, "comma": 0}
    for cells in columns:
        texts = {cell for cell in cells[:2000] if isinstance(cell, str) and cell}
        fits = {name: sum(_number(text, mark) is not None for text in texts) for name, mark in _MARKS.items()}
        if max(fits.values()) >= MOSTLY * len(texts) and fits["point"] != fits["comma"]:
            votes[max(fits, key=lambda name: fits[name])] += 1
    return next((name for name in votes if votes[name] == sum(votes.values()) > 0), None)


def numbers_in(cells: list[Any]) -> list[float]:
    """With NaN for the other cells. Empty unless most of the first cells are numbers."""
    cells = [cell.value if isinstance(cell, Formatted) else cell for cell in cells]
    sample = [cell for cell in cells[:200] if cell != "" and as_text(cell).lower() not in EMPTY]
    mark = _MARKS[decimal_mark([sample]) or "point"]

    @functools.cache
    def number(cell: Any) -> float:
        written = _number(cell, mark) if isinstance(cell, str) else cell if type(cell) in (int, float) else None
        return float(written) if written is not None and abs(float(written)) < 1e15 else math.nan

    is_numeric = sample and sum(not math.isnan(number(cell)) for cell in sample) >= len(sample) / 2
    return list(map(number, cells)) if is_numeric else []


def read_column(name: str, cells: list[Any], quoted: bool, decimal: str | None, date_order: str | None) -> Column:
    """`quoted`: the format has types, so text was meant as text."""
    shown = {at: cell.text for at, cell in enumerate(cells) if isinstance(cell, Formatted)}
    stored = [cell.value if isinstance(cell, Formatted) else cell for cell in cells] if shown else cells
    column = _typed(name, stored, quoted, decimal, date_order)
    if column.type == "text":  # nothing is summed, so the stored value has no use
        return replace(column, cells=[shown.get(at, cell) for at, cell in enumerate(column.cells)])
    signs = sorted(
        {found[2] or found[5] for text in set(shown.values()) if (found := _DRESSED.fullmatch(text))} - {None}
    )
    mixed = f"column {name} mixes {' and '.join(signs)}, and its sums add them up; group by a column that parts them"
    return replace(column, shown=shown, warnings=(*column.warnings, *[mixed] * (len(signs) > 1)))


def _typed(name: str, cells: list[Any], quoted: bool, decimal: str | None, date_order: str | None) -> Column:
    if any(isinstance(cell, list) for cell in cells):
        lists = (cell if isinstance(cell, list) else [cell] for cell in cells)
        return Column(
            "list",
            [json.dumps(items) if (items := [as_text(i) for i in one if i is not None]) else None for one in lists],
        )
    texts = [
        as_text(cell).replace("\xa0", " ").strip() if not isinstance(cell, float) or math.isfinite(cell) else ""
        for cell in cells
    ]
    distinct = {text for text in set(texts) if text.lower() not in EMPTY}
    native = {as_text(cell) for cell in cells if isinstance(cell, int | float) and not isinstance(cell, bool)}
    as_written = Column("text", [text or None for text in texts])
    if not distinct:
        return as_written
    if all(text.lower() in _TRUTHS for text in distinct):
        return Column("boolean", [_TRUTHS.get(text.lower()) for text in texts])
    if dates := _best(name, texts, distinct, _date_readings(date_order), "date", "--date-order dmy or mdy"):
        return _with_centuries(name, texts, dates)
    currencies = {found[2] or found[5] for text in distinct if (found := _DRESSED.fullmatch(text))} - {None}
    if (
        _are_codes(name, distinct, native)
        or (quoted and not native and not _are_amounts(distinct))
        or len(currencies) > 1
    ):
        return as_written
    readings = {
        mark: (lambda text, mark=mark: text if text in native else _number(text, _MARKS[mark])) for mark in _MARKS
    }
    numbers = _best(name, texts, distinct, readings, "number", "--decimal point or comma", decimal)  # type: ignore[arg-type]
    return replace(numbers, unit="".join(currencies)) if numbers else as_written


def _with_centuries(name: str, texts: list[str], column: Column) -> Column:
    """A year of two digits that lands far ahead may be a birth date. Beside others of the last century, it is one."""
    year = date.today().year
    days = {at: cell for at, cell in enumerate(column.cells) if cell and _ISO_DAY.match(cell)}
    is_past = any(day < "2000" for day in days.values())
    latest = year if is_past else year + YEARS_AHEAD
    ahead = [at for at, day in days.items() if int(day[:4]) > latest and day[:4] not in texts[at]]
    if not ahead:
        return column
    cells = list(column.cells)
    for at in ahead if is_past else ():
        cells[at] = f"19{days[at][2:]}"
    warning = (
        f"in column {name}, {texts[ahead[0]]} does not say its century and was taken as {cells[ahead[0]]}; write its "
        "years with four digits"
    )
    return replace(column, cells=cells, warnings=(*column.warnings, warning))


def _are_codes(name: str, texts: set[str], native: set[str]) -> bool:
    """As numbers they would lose their zeros or digits, or two would become one, as clauses 1.1 and 1.10 do."""
    written = texts - native
    padded = any(re.fullmatch(r"0\d+|\+?\d{16,}", text) for text in written)
    twins = any(re.fullmatch(r"\d+\.[1-9]0", text) and text[:-1] in written for text in written)
    clauses = twins and all(re.fullmatch(r"\d{1,2}(?:\.[1-9]\d?)?", text) for text in written)
    return (
        padded
        or clauses
        or any(re.fullmatch(r"-?\d{19,}", text) for text in native)
        or bool(written and is_code_name(name))
    )


def _are_amounts(texts: set[str]) -> bool:
    """Programs quote prices to keep them exact. Quoted whole numbers are more often ids."""
    return any("." in text for text in texts) and all(re.fullmatch(r"-?\d+(?:\.\d+)?", text) for text in texts)


def _best(
    name: str,
    texts: list[str],
    distinct: set[str],
    readings: dict[str, Callable[[str], str | None]],
    kind: str,
    option: str,
    preferred: str | None = None,
) -> Column | None:
    sample = sorted(distinct)[:: max(len(distinct) // 40, 1)]
    if not any(read(text) for read in readings.values() for text in sample):
        return None
    results = {
        way: {text: value for text in distinct if (value := read(text)) is not None} for way, read in readings.items()
    }
    most = max(map(len, results.values()))
    tied = [way for way, values in results.items() if len(values) == most]
    values = results[preferred if preferred in tied else tied[0]]
    odd = [text for text in texts if text in distinct and text not in values]
    filled = sum(text in distinct for text in texts)
    if len(odd) > (1 - MOSTLY) * filled:
        return None
    warning = ""
    if preferred not in tied and (
        doubtful := next((text for text in texts if results[tied[-1]].get(text) != values.get(text)), None)
    ):
        warning = (
            f"in column {name}, {doubtful} can be read two ways and was taken as {values.get(doubtful)}; settle it "
            f"with {option}"
        )
    elif odd:
        warning = (
            f"in column {name}, {len(odd)} cell(s) such as {odd[0][:40]!r} are no {kind}; comparisons and sums leave "
            "them out"
        )
    elif (
        kind == "number"
        and _DATE_NAME.search(name)
        and all(re.fullmatch(r"[2-5]\d{4}(?:\.\d+)?", v) for v in values.values())
    ):
        warning = (
            f"column {name} looks like a spreadsheet's day numbers and was read as numbers; format it as dates and "
            "export it again"
        )
    whole = kind == "number" and all(re.fullmatch(r"-?\d{1,18}", value) for value in values.values())
    cells = [values.get(text, text if text in distinct else None) for text in texts]
    return Column("integer" if whole else kind, cells, (warning,) if warning else ())


def _number(text: str, mark: str) -> str | None:
    if text.isascii() and text.isdigit():
        return text
    found = _DRESSED.fullmatch(unicodedata.normalize("NFKC", text))  # full-width digits, thin spaces
    if not found or (not found[4].isascii() and not re.fullmatch(r"[0-9.,'’\s]+", found[4])):
        return None
    if not _GROUPED[mark].fullmatch(found[4]) or (found[1] == "(") != (found[6] == ")"):
        return None
    digits = re.sub(rf"[^\deE+\-{mark}]", "", found[4]).replace(mark, ".").lower()
    digits = re.sub(r"\.0+$", "", digits) or "0"  # exports write whole numbers as 3.0
    negative = found[1] in ("-", "−", "(") or found[3] or found[6]
    return f"{'-' if negative else ''}{'0' if digits.startswith('.') else ''}{digits}"


def _date_readings(order: str | None) -> dict[str, Callable[[str], str | None]]:
    def reading(day_first: bool) -> Callable[[str], str | None]:
        def read(text: str) -> str | None:
            text = re.sub(r"^(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? ", "", text)
            written = leading_date(text) if len(text) < 50 else None
            day = written and (written.day_first if day_first else written.month_first)
            if not (written and day and (time := _TIME.fullmatch(text, written.end))):
                return None
            if not time[1]:
                return day.isoformat()
            hour = int(time[1]) % 12 + 12 * (time[4].lower() == "pm") if time[4] else int(time[1])
            return in_utc(
                f"{day.isoformat()}T{hour:02}:{time[2]}:{time[3] or '00'}{(time[5] or '').replace('UTC', 'Z')}"
            )

        return read

    return {way: reading(way == "dmy") for way in ("dmy", "mdy") if order in (None, way)}
