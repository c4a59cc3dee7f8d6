"""The sign that decides a document's standing: its own words, its name, its stated end, or its being unfinished."""

import re
from datetime import date, timedelta
from itertools import chain, islice
from pathlib import PurePosixPath
from typing import Any

from ingest.read.datelines import ending, opening_lines
from ingest.read.header import opening_of
from ingest.read.name_signs import name_sign
from ingest.read.signs import approvals
from ingest.read.status import Sign, standing_of
from ingest.text.document import Block, Document
from ingest.text.gaps import gaps_in
from ingest.text.genres import is_occasion
from ingest.text.revisions import revision_in

_OFFICE = re.compile(r"\.(?:docx?|pptx?|xlsx?|od[tps]|pdf)$", re.I)
_OF_A_PRODUCT = re.compile(r"guide|manual|spec|protocol|reference|release|notes|\bapi\b|data ?sheet", re.I)
_TO_FILL_IN = re.compile(r"template|\bforms?\b|letter|script|sample|example|tracker", re.I)
SHORT_DOCUMENT = 200  # blocks; a longer one has gaps by chance
GRACE = timedelta(days=365)
JUST_APPROVED = timedelta(days=14)


def strongest_sign(own: Sign | None, document: Document, name: str, title: str, saved: str, revision: str) -> list[Any]:
    """The fields of the store's Sign, if it has one."""
    if own and (standing := standing_of(own.word)):
        return [standing, own.reason, False]
    opening, names = opening_of(document.blocks), f"{title} {name}"
    if sign := _named(document, name, title, _is_just_approved(opening, saved)) or _ended(document, opening):
        return sign
    if not _OFFICE.search(name) or any(approvals(opening)):  # a wiki page or a README is in use however rough it is
        return []
    revision = revision or revision_in(PurePosixPath(name).stem.replace("_", " "))
    return _unfinished(document, names) or _before_first_version(revision, names)


def _is_just_approved(opening: list[Block], saved: str) -> bool:
    """The next draft of a policy still bears the last approval, but is saved long after it."""
    ages = (date.fromisoformat(saved) - date.fromisoformat(day) for day in approvals(opening) if saved)
    return any(timedelta() <= age <= JUST_APPROVED for age in ages)


def _named(document: Document, name: str, title: str, approved: bool) -> list[Any]:
    rows = (" ".join(map(str, row)) for table in document.tables for row in [table.columns, *table.rows[:200]])
    text = "\n".join(islice(chain((block.text for block in document.blocks), rows), 2000))
    sign = name_sign(name, title, text)
    return list(sign) if sign and not (approved and sign.standing == "draft") else []


def _ended(document: Document, opening: list[Block]) -> list[Any]:
    """Documents stay in use for a while after their stated end, so the sign holds from a year later."""
    headings = [block.name for block in document.blocks[:2] if block.kind == "heading"]
    lines = [*headings, *opening_lines(opening[:2]), *document.margins[:40]]
    if "from" in document.fields or not (end := ending(lines)):
        return []
    return ["outdated", f"it says “{end[1]}”", False, str(date.fromisoformat(end[0]) + GRACE)]


def _unfinished(document: Document, names: str) -> list[Any]:
    """A document in use may have one kind of gap. A template or minutes may have several."""
    if len(document.blocks) > SHORT_DOCUMENT or _TO_FILL_IN.search(names) or is_occasion(names):
        return []
    gaps = gaps_in("\n".join(block.text for block in document.blocks if block.kind != "code"))
    return ["draft", f"it has gaps such as “{gaps[0]}” and “{gaps[1]}”", False] if len(gaps) > 1 else []


def _before_first_version(revision: str, names: str) -> list[Any]:
    """In document control, 1.0 is the first approved version. A manual's number may be its product's."""
    if re.fullmatch(r"0\.\d+", revision) and not _OF_A_PRODUCT.search(names):
        return ["draft", f"its version, {revision}, comes before the first", False]
    return []
