"""A document's title, date, status and header fields, from wherever its author put them. File times never count."""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from ingest.text.case import lowered
from ingest.text.dates import dates_in, first_date
from ingest.text.document import Block, Document
from ingest.text.markup import plain, shorten

# In order of preference: when the text took its present form, before when it was begun.
DATE_FIELDS = (
    *("last_updated", "updated", "last_modified", "modified", "revised", "effective", "effective_date"),
    *("effective_from", "date", "report_date", "issue_date", "published", "issued", "last_reviewed", "created"),
)
_NOT_CURRENT = re.compile(
    r"\W*(?:part(?:ial)?ly )?(super[sc]e{1,2}ded|replaced|deprecated|obsoleted?|outdated|withdrawn|rejected"
    r"|retired|archived"
    r"|expired|revoked|rescinded|abandoned|draft|proposed|deferred)\b",
    re.I,
)
_SELF_RETIRED = re.compile(
    r"\b(?:this|the following) (?:document|page|policy|guide|standard|procedure|record|memo|article|file|runbook"
    r"|(?-i:[A-Z]{2,5})) "
    r"(?:is|was|has been) (?:now )?(?:(super[sc]e{1,2}ded|deprecated|obsolete|outdated|withdrawn|retired"
    r"|archived|rescinded)"
    r"|out of date|no longer (?:in force|valid|current|maintained))",
    re.I,
)
_BANNER = re.compile(
    r"[\W_]*(deprecated|obsolete|outdated|super[sc]eded|archived|withdrawn)[*_]*\s*(?:$|[:.!\]—–-])", re.I
)
_FIELD_LINE = re.compile(
    r"^[ \t>]*(?:[-*+] +)?[:*_]{0,2}([A-Za-z][\w-]*(?: [\w-]+){0,2})[*_]{0,2}:[*_]{0,2}[ \t]+(\S.*)$", re.M
)
_FIELD_ROW = re.compile(r"^\| *([^|\n]{1,40}?):? *\| *([^|\n]+?) *\| *$", re.M)
_FIELD_ITEM = re.compile(r"^ *\* - (.{1,40})\n +- (.+)$", re.M)
_DATELINE = re.compile(
    r"\b(?:edition|version|issued|updated|reviewed|revised|released|published|prepared|effective|dated?"
    r"|approved|adopted"
    r"|in force|valid from|written|held|posted)\b",
    re.I,
)
OPENING_BLOCKS = 6
LONGEST_FIELD = 1000


@dataclass(frozen=True)
class Metadata:
    title: str
    titled: bool
    date: str
    status: str  # empty where the document is current
    tags: list[str]
    fields: dict[str, Any]


def field_name(text: str) -> str:
    return re.sub(r"[\W_]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", plain(text))).strip("_").lower()


def describe(document: Document, name: str, date_order: str | None) -> Metadata:
    opening = _opening(document.blocks)
    fields = {**_header_fields(opening), **document.fields}
    known = {field_name(key): value for key, value in fields.items()}
    first_heading = next((block for block in document.blocks[:3] if block.kind == "heading"), None)
    top = min((block.level for block in document.blocks if block.kind == "heading"), default=0)
    headline = first_heading.name if first_heading and first_heading.level == top else ""
    title = document.title or str(document.fields.get("title") or "") or headline or str(known.get("title") or "")
    stem = PurePosixPath(name).stem
    stated = [str(known[key]) for key in DATE_FIELDS if known.get(key)]
    candidates = [*stated, *_datelines(opening), title, stem]
    date = document.date or next(filter(None, (first_date(text, date_order) for text in candidates)), "")
    if not date and any(next(dates_in(text), None) for text in stated):
        document.warnings.append(f"its date, {stated[0]}, could be day or month first: set --date-order dmy or mdy")
    return Metadata(
        title=shorten(" ".join((title or stem).split()), 300),
        titled=bool(title),
        date=date,
        status=_status(known, document.blocks, opening),
        tags=[*_listed(known.get("tags")), *document.tags],
        fields=fields,
    )


def _opening(blocks: list[Block]) -> list[Block]:
    """What stands before the first section."""
    second_heading = [at for at, block in enumerate(blocks[:OPENING_BLOCKS]) if block.kind == "heading"][1:2]
    return [block for block in blocks[: min([OPENING_BLOCKS, *second_heading])] if block.kind != "code"]


def _header_fields(opening: list[Block]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for block in opening:
        text = block.text[:5000]
        lines = _FIELD_LINE.findall(text)
        found = [*_FIELD_ROW.findall(text), *_FIELD_ITEM.findall(text), *lines]
        names = {field_name(key) for key, _ in found}
        # Prose has colons too, and tables have two columns: a header names at least one thing that headers name.
        if names & {*DATE_FIELDS, "status", "title", "author", "owner", "version", "from", "subject", "tags"}:
            fields |= {field_name(key): plain(value)[:LONGEST_FIELD] for key, value in found if field_name(key)}
    return fields


def _datelines(opening: list[Block]) -> list[str]:
    """Short lines that date the document, as against sentences that mention a date."""
    lines = [line for block in opening[:4] if block.kind == "text" for line in block.text.split("\n", 4)[:4]]
    return [
        line
        for line in lines
        if len(line) < 120
        and (written := next(dates_in(line), None))
        and (len(line) - (written.end - written.start) < 20 or _is_stamp(line[: written.start]))
    ]


def _is_stamp(before_date: str) -> bool:
    return bool(_DATELINE.search(before_date)) and not re.search(r"\b(?:is|was|were|are|has|have|will)\b", before_date)


def _status(known: dict[str, Any], blocks: list[Block], opening: list[Block]) -> str:
    stated = [str(known.get("status") or "")]
    for at, block in enumerate(blocks[:12]):
        if block.kind == "heading" and field_name(block.name) == "status":
            under = blocks[at + 1 : at + 4]
            under = under[: next((n for n, b in enumerate(under) if b.kind == "heading"), len(under))]
            stated += [line for below in under for line in plain(below.text).split("\n")]
    for text in stated:
        if (found := _NOT_CURRENT.match(text)) and not re.search(
            r"\| *(?:accepted|deprecated)|, (?:accepted|rejected)", text, re.I
        ):
            return _spelled(found[1], "part" in found[0].lower())
    if any(
        known.get(key)
        for key in ("superseded_by", "replaced_by", "obsoleted_by")
        if str(known.get(key)).lower() not in ("none", "n/a", "-")
    ):
        return "superseded"
    if flag := next((key for key in ("deprecated", "archived", "obsolete", "draft") if known.get(key) is True), None):
        return flag
    for block in opening:
        if found := _SELF_RETIRED.search(plain(block.text[:600])) or _BANNER.match(block.text):
            return _spelled(found[1] or "outdated", False)
    return ""


def _spelled(word: str, partly: bool) -> str:
    word = "superseded" if lowered(word).startswith("super") else lowered(word)
    return f"partly {word}" if partly else word


def _listed(value: Any) -> list[str]:
    items = value if isinstance(value, list) else re.split(r"[,;]" if "," in str(value) else r"\s+", str(value or ""))
    return [tag for item in items if item is not None and (tag := str(item).strip().lstrip("#")[:100])]
