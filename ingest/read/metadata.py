"""A document's title, dates, status and header fields, from wherever its author put them. File times never count."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import filterfalse, islice
from pathlib import PurePosixPath
from typing import Any

from ingest.read.datelines import datelines, is_expiry, margin_datelines, opening_lines
from ingest.read.header import CHANGE_FIELDS, DATE_FIELDS, by_name, header_fields, opening_of
from ingest.read.signs import is_banner, own_sign
from ingest.read.standing import strongest_sign
from ingest.text.dates import dates_in, first_date, is_believable
from ingest.text.document import Block, Document
from ingest.text.genres import is_kept_up, is_role
from ingest.text.markup import shorten
from ingest.text.revisions import latest_revision, stated_revision

# The days that libraries and blank templates leave in a file's properties.
_TEMPLATE_DAYS = {"2000-01-01", "2006-08-16", "2006-09-16", "2013-01-27", "2013-12-23", "2015-06-05"}
LONGEST_NOTICE = timedelta(days=366)  # from saving a document to the date that it states


@dataclass(frozen=True)
class Metadata:
    title: str
    titled: bool
    date: str
    status: str  # empty where the document is current
    tags: list[str]
    fields: dict[str, Any]
    saved: str  # the day of its last change, by its own properties
    caption: str  # of a document without a title: a first line that reads as one
    revision: str  # as its header gives it: "2.1" or "B"
    sign: list[Any]  # the fields of the store's Sign, if it has one


def describe(document: Document, name: str, date_order: str | None) -> Metadata:
    document = replace(document, blocks=[]) if document.is_collection else document
    opening = opening_of(document.blocks)
    fields = {**header_fields(opening), **document.fields}
    known = by_name(fields)
    title, stem = _title(document, known), PurePosixPath(name).stem
    stated = [str(known[key]) for key in DATE_FIELDS if known.get(key)]
    names = [title, re.sub(r"\([^()]*conflict[^()]*\)", "", stem, flags=re.I)]
    margins = document.margins[:40]
    candidates = [*stated, *datelines(opening), *filterfalse(is_expiry, names), *margin_datelines(margins)]
    dated = document.date or next(filter(None, (first_date(text, date_order) for text in candidates)), "")
    if not dated and any(next(dates_in(text), None) for text in stated):
        document.warnings.append(f"its date, {stated[0]}, could be day or month first: set --date-order dmy or mdy")
    sign = own_sign(document, known, opening, title)
    lines, saved = [*opening_lines(opening), *margins], _saved(document, known, dated, date_order)
    revision = stated_revision(known, lines) or latest_revision(_tables(document.blocks))
    return Metadata(
        title=shorten(" ".join((title or stem).split()), 300),
        titled=bool(title),
        date=dated,
        status=sign.word if sign else "",
        tags=[*_listed(known.get("tags")), *document.tags],
        fields=fields,
        saved=saved,
        caption="" if title else _caption(opening),
        revision=revision,
        sign=strongest_sign(sign, document, name, title, saved, revision),
    )


def _title(document: Document, known: dict[str, Any]) -> str:
    """Neither a banner such as "DRAFT" nor a first section such as "Purpose" is one."""
    headings = [block for block in document.blocks if block.kind == "heading"]
    real = [block for block in headings if not (is_banner(block.name) and len(headings) > 1)]
    first = real[0] if real and any(real[0] is block for block in document.blocks[:3]) else None
    on_top = first and first.level == min(block.level for block in real)
    headline = first.name if first and on_top and not (is_role(first.name) and len(real) > 1) else ""
    given = "" if is_banner(document.title) and real else document.title
    return given or str(document.fields.get("title") or "") or headline or str(known.get("title") or "")


def _caption(opening: list[Block]) -> str:
    """It must name a kind of document, since a letterhead stands in the same place."""
    lines = (line.strip() for line in islice(opening_lines(opening), 2))
    return next((line for line in lines if is_kept_up(line) and re.fullmatch(r"[^.:]{4,80}", line)), "")


def _tables(blocks: list[Block]) -> Iterator[str]:
    return (block.text for block in [*blocks[:10], *blocks[10:][-3:]] if block.kind == "table")


def _saved(document: Document, known: dict[str, Any], dated: str, date_order: str | None) -> str:
    """Properties that are much older than the text says it is came with a template."""
    day = first_date(document.saved[:40])
    stale = day and dated and date.fromisoformat(dated) - date.fromisoformat(day) > LONGEST_NOTICE
    days = [
        "" if stale or (day in _TEMPLATE_DAYS and day != dated) else day,
        *(first_date(str(known[name]), date_order) for name in CHANGE_FIELDS if known.get(name)),
    ]
    return next(filter(is_believable, days), "")


def _listed(value: Any) -> list[str]:
    items = value if isinstance(value, list) else re.split(r"[,;]" if "," in str(value) else r"\s+", str(value or ""))
    return [tag for item in items if item is not None and (tag := str(item).strip().lstrip("#")[:100])]
