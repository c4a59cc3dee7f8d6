"""A document's title, dates, status and header fields, from wherever its author put them. File times never count."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import chain, filterfalse, islice
from pathlib import PurePosixPath
from typing import Any

from ingest.read.datelines import datelines, ending, is_expiry, margin_datelines, opening_lines
from ingest.read.header import CHANGE_FIELDS, DATE_FIELDS, by_name, header_fields, opening_of
from ingest.read.name_signs import name_sign
from ingest.read.signs import approvals, is_banner, own_sign
from ingest.read.status import Sign, standing_of
from ingest.text.dates import dates_in, first_date, is_believable
from ingest.text.document import Block, Document
from ingest.text.genres import is_kept_up, is_role
from ingest.text.markup import shorten
from ingest.text.revisions import latest_revision, revision_in, stated_revision

# The days that libraries and blank templates leave in a file's properties.
_TEMPLATE_DAYS = {"2000-01-01", "2006-08-16", "2006-09-16", "2013-01-27", "2013-12-23", "2015-06-05"}
_OFFICE = re.compile(r"\.(?:docx?|pptx?|xlsx?|od[tps]|pdf)$", re.I)
_OF_A_PRODUCT = re.compile(r"guide|manual|spec|protocol|reference|release|notes|\bapi\b|data ?sheet", re.I)
GRACE = timedelta(days=365)
JUST_APPROVED = timedelta(days=14)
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
        sign=_sign(sign, document, name, title, _is_just_approved(opening, saved))
        or _ended(document, opening, margins)
        or _before_first_version(revision or revision_in(stem.replace("_", " ")), f"{title} {name}", opening),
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


def _is_just_approved(opening: list[Block], saved: str) -> bool:
    """The next draft of a policy still bears the last approval, but is saved long after it."""
    ages = (date.fromisoformat(saved) - date.fromisoformat(day) for day in approvals(opening) if saved)
    return any(timedelta() <= age <= JUST_APPROVED for age in ages)


def _sign(own: Sign | None, document: Document, name: str, title: str, approved: bool) -> list[Any]:
    if own and (standing := standing_of(own.word)):
        return [standing, own.reason, False]
    rows = (" ".join(map(str, row)) for table in document.tables for row in [table.columns, *table.rows[:200]])
    text = "\n".join(islice(chain((block.text for block in document.blocks), rows), 2000))
    sign = name_sign(name, title, text)
    return list(sign) if sign and not (approved and sign.standing == "draft") else []


def _ended(document: Document, opening: list[Block], margins: list[str]) -> list[Any]:
    """Documents stay in use for a while after their stated end, so the sign holds from a year later."""
    headings = [block.name for block in document.blocks[:2] if block.kind == "heading"]
    if "from" in document.fields or not (end := ending([*headings, *opening_lines(opening[:2]), *margins])):
        return []
    return ["outdated", f"it says “{end[1]}”", False, str(date.fromisoformat(end[0]) + GRACE)]


def _before_first_version(revision: str, names: str, opening: list[Block]) -> list[Any]:
    """In document control, 1.0 is the first approved version. A web page's or a manual's number may be a product's."""
    controlled = _OFFICE.search(names) and not _OF_A_PRODUCT.search(names)
    if not (controlled and re.fullmatch(r"0\.\d+", revision)) or any(approvals(opening)):
        return []
    return ["draft", f"its version, {revision}, comes before the first", False]


def _listed(value: Any) -> list[str]:
    items = value if isinstance(value, list) else re.split(r"[,;]" if "," in str(value) else r"\s+", str(value or ""))
    return [tag for item in items if item is not None and (tag := str(item).strip().lstrip("#")[:100])]
