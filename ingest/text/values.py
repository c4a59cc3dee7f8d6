"""A table's cells as text."""

from typing import Any

EMPTY = {"", "-", "–", "—", "n/a", "na", "null", "none", "nan", "?", "\\n"}
EMPTY |= {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}  # a spreadsheet's errors


def as_text(cell: Any) -> str:
    if isinstance(cell, float):
        return f"{cell:.15g}"  # spreadsheets keep 2019 as 2019.0
    if hasattr(cell, "isoformat"):
        return str(cell.isoformat()).removesuffix("T00:00:00")
    return "" if cell is None else str(cell).lower() if isinstance(cell, bool) else str(cell)
