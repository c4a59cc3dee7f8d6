"""Keeping a reply within what a client will show, and saying how to get the rest."""

import json
from collections.abc import Callable
from typing import Any, TypeVar

from ingest.api.text import shorten
from wire_server.tools.parsing import Arguments
from wire_server.tools.results import Result

R = TypeVar("R", bound=Result)

LONGEST_REPLY = 24_000  # characters, in JSON and in Markdown


def page(result: R, listed: str, arguments: Arguments, render: Callable[[R], str]) -> R:
    """As many of the `listed` items as fit. If the result has a totalCount, it also gets its nextOffset here."""
    items = getattr(result, listed)
    offset, total = getattr(arguments, "offset", 0), getattr(result, "total_count", None)

    def first(count: int, whole: R = result, remark: str = "") -> R:
        notes = [*arguments.notes, getattr(whole, "note", None), remark]
        update: dict[str, Any] = {listed: getattr(whole, listed)[:count]}
        if count < len(items) or (total is not None and count and offset + count < total):
            update["next_offset"] = offset + count
            notes += [
                "The reply was cut to fit." if count < len(items) else "There is more.",
                arguments.continued(offset + count),
            ]
        return whole.model_copy(update={**update, "note": " ".join(filter(None, notes)) or None})

    def fits(reply: R) -> bool:
        return (
            len(json.dumps(reply.data(), ensure_ascii=False)) <= LONGEST_REPLY and len(render(reply)) <= LONGEST_REPLY
        )

    if fits(reply := first(len(items))):
        return reply
    low, high = 0, len(items)  # `low` fit, `high` do not
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if fits(first(middle)) else (low, middle)
    if low:
        return first(low)
    size = LONGEST_REPLY // 2
    alone = result.model_copy(update={listed: items[:1]}).data()
    remark = "Values too long for one reply were shortened; ask for fewer fields."
    while not fits(reply := first(1, type(result).model_validate(_clipped(alone, size)), remark)) and size > 1:
        size //= 2
    return reply


def _clipped(value: Any, size: int) -> Any:
    if isinstance(value, dict):
        return {
            shorten(name, max(size, 100)): _clipped(item, size) for name, item in list(value.items())[: max(size, 30)]
        }
    if isinstance(value, list):
        return [_clipped(item, size) for item in value[:size]]
    return shorten(value, max(size, 100)) if isinstance(value, str) else value
