"""A table's cells as text, and which of them are blank or codes."""

import re
from typing import Any, NamedTuple

EMPTY = {"", "-", "–", "—", "n/a", "na", "null", "none", "nan", "?", "\\n"}
EMPTY |= {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}  # a spreadsheet's errors
_CODE_NAME = re.compile(r"(?:^|[\W_])(?:zip|postcode|postal|phone|tel|fax|mobile|iban|isbn|version)(?:$|[\W_])", re.I)


class Formatted(NamedTuple):
    """A cell that its sheet shows otherwise than it stores it: 0.075 as 7.5%."""

    value: Any
    text: str


def is_code_name(name: str) -> bool:
    return bool(_CODE_NAME.search(name))


def as_text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, Formatted):
        return cell.text
    if isinstance(cell, float):
        return f"{cell:.15g}"  # spreadsheets keep 2019 as 2019.0
    if hasattr(cell, "isoformat"):
        return str(cell.isoformat()).removesuffix("T00:00:00")
    return "" if cell is None else str(cell).lower() if isinstance(cell, bool) else str(cell)
