"""A filled form: each value beside its label."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from ingest.read.pages.rows import BULLET, LABEL, Piece, Row, joined, spacing
from ingest.read.tables.lines import is_value

TICKS = ("[x]", "[ ]")
SMALL = 0.85  # of the value's type, for a label above it
REACH = 16  # points from a box to a label above or below it


class Field(NamedTuple):
    value: str  # one of TICKS for a box to tick; empty where nothing was entered
    left: float
    bottom: float
    right: float
    top: float
    name: str = ""  # what the form calls it, for where no label is near


def with_fields(pieces: list[Piece], fields: Iterable[Field], size: float) -> list[Piece]:
    """A label is taken once. A field among other fields is a table's cell, and stays where it is."""
    fields, labels, filled = sorted(fields, key=lambda field: (-field.top, field.left)), list(pieces), []
    for field in fields:
        label = _label_of(field, labels, fields)
        if label and label.is_boxed:  # it stays within its own cell
            labels.remove(label)
            filled.append(replace(label, text=_labelled(label, field)))
        elif label and field.value:
            labels.remove(label)
            text = _labelled(label, field)
            right = label.right if label.y > field.top or label.y < field.bottom else max(label.right, field.left)
            filled.append(replace(label, text=text, left=min(label.left, field.left), right=right, is_field=True))
        elif label:  # nothing was entered
            labels.remove(label)
            filled.append(replace(label, is_field=True))
        elif field.value:
            is_cell = any(other is not field and _is_level(other, (field.top + field.bottom) / 2) for other in fields)
            text = field.value if is_cell or not field.name else f"{field.name}: {field.value}"
            y = next(
                (one.y for one in pieces if _is_level(field, one.y)), max(field.bottom + 3, field.top - 1.3 * size)
            )
            filled.append(Piece(text, field.left, min(field.right, field.left + len(text) * size / 2), y, size))
    return [*labels, *filled]


def _labelled(label: Piece, field: Field) -> str:
    if field.value in TICKS:
        return f"{field.value} {label.text}"
    return f"{label.text.rstrip(': ')}: {field.value}" if field.value else label.text


def _is_level(field: Field, y: float) -> bool:
    return field.bottom - 4 <= y <= field.top - 2


def _label_of(field: Field, labels: list[Piece], fields: list[Field]) -> Piece | None:
    level = [label for label in labels if _is_level(field, label.y)]
    beside = [other for other in fields if other is not field and _is_level(other, (field.top + field.bottom) / 2)]
    before = max((one for one in level if one.left < field.left - 1), key=lambda one: (one.right, one.y), default=None)
    after = min((one for one in level if one.left >= field.right - 2), key=lambda one: one.left, default=None)
    if before and any(before.right <= other.left < field.left for other in beside):
        before = None
    if field.value in TICKS:
        near = after and after.left - field.right < min(
            REACH * 2, field.left - before.right + 4 if before else REACH * 2
        )
        return after if near else before
    following = min((other.left for other in beside if other.left >= field.right - 2), default=None)
    if before:
        return None if following is not None and not (after and after.left < following) else before
    over = [
        one for one in labels if field.left - REACH <= one.left < field.right and -REACH < one.y - field.top < REACH
    ]
    under = [one for one in labels if field.left - REACH <= one.left < field.right and 0 < field.bottom - one.y < REACH]
    is_column = any(abs(other.left - field.left) < 2 and -2 < field.bottom - other.top < 5 for other in fields)
    above = min((one for one in over if one.y > field.bottom), key=lambda one: (one.y, one.left), default=None)
    return None if is_column else above or max(under, key=lambda one: (one.y, -one.left), default=None)


def paired(rows: list[Row]) -> list[Row]:
    """Where a row is only labels with their values, as in a printed form, each pair becomes a row of its own.

    If two in a row have the same label, they are the particulars of two parties, and stay in their columns.
    """
    rows = _with_captions(rows)
    pairs = [row if row[0].is_boxed else _pairs(row) for row in rows]
    labels = ([piece.text.partition(":")[0] for piece in row if ":" in piece.text] for row in pairs)
    has_parties = any(len(set(own)) < len(own) for own in labels)
    result: list[Row] = []
    for row, own in zip(rows, pairs, strict=True):
        if row[0].is_boxed or len(row) == 1:
            result.append(row)
        elif any(piece.text.startswith(TICKS) for piece in own[1:]) and all(piece.is_field for piece in own[1:]):
            result.append([replace(own[0], text=" ".join(piece.text for piece in own), is_field=True)])  # choices
        elif all(piece.is_field or ": " in piece.text or piece.text.endswith(":") for piece in own):
            result += [own] if has_parties else [[replace(piece, is_field=True)] for piece in own]
        else:
            result.append(own if len(own) == 1 else row)
    return result


def _pairs(row: Row) -> Row:
    if len(row) == 2 and (BULLET.match(row[0].text) or LABEL.fullmatch(row[0].text)) and not is_value(row[1].text):
        return [joined(row[0], row[1])]  # an item, or a clause with its number
    pairs: Row = []
    for piece in row:
        if pairs and pairs[-1].text.endswith(":") and not piece.text.endswith(":") and not piece.is_field:
            pairs[-1] = replace(joined(pairs[-1], piece), is_field=True)
        else:
            pairs.append(piece)
    return pairs


def _with_captions(rows: list[Row]) -> list[Row]:
    """Labels in small type, each over its value. A table's header has more than one row under it."""
    result: list[Row] = []
    for at, row in enumerate(rows):
        above, below = rows[at - 1], rows[at + 1] if at + 1 < len(rows) else None
        under = [next((one for one in row if abs(one.left - label.left) < 8), None) for label in above]
        is_last = not below or below[0].size < SMALL * row[0].size or spacing(row, below) > 3 or len(below) < len(row)
        is_captioned = at and result[-1] is above and above[0].size < SMALL * row[0].size and spacing(above, row) < 3
        if is_captioned and is_last and sum(map(bool, under)) == len(row) and (len(above) > 1 or _is_formed(result)):
            texts = (
                f"{label.text.rstrip(':')}: {one.text if one else ''}" for label, one in zip(above, under, strict=True)
            )
            result[-1:] = [
                [replace(row[0], text=text.strip(), left=label.left, is_boxed=False, is_field=True)]
                for label, text in zip(above, texts, strict=True)
            ]
        else:
            result.append(row)
    return result


def _is_formed(rows: list[Row]) -> bool:
    return len(rows) > 1 and rows[-2][0].is_field
