"""The fields of a header that an author typed: as lines, in a table, preformatted, or in wiki markup."""

import re
from collections.abc import Iterator
from typing import Any

from ingest.text.document import Block
from ingest.text.markup import plain

# In order of preference: when the text took its present form, before when it was begun.
CHANGE_FIELDS = ("last_updated", "updated", "last_update", "last_modified", "lastmod", "modified", "revised")
DATE_FIELDS = (
    *CHANGE_FIELDS,
    *("effective", "effective_date", "effective_from", "date", "report_date", "issue_date", "published", "issued"),
    *("last_reviewed", "reviewed", "created", "creation_date"),
)
RELATION_FIELDS = {
    **dict.fromkeys(("supersedes", "supercedes", "superseeds", "replaces", "obsoletes"), "supersedes"),
    **dict.fromkeys(("superseded_by", "superceded_by", "supersededby", "replaced_by", "obsoleted_by"), "superseded_by"),
}
OPENING_BLOCKS = 6
LONGEST_FIELD = 1000
PREFORMATTED_FIELDS = 3  # with fewer, a code block is an example

_HEADER_NAMES = {*DATE_FIELDS, *"status title author owner version revision from subject tags category".split()}
_NAME = r"[A-Za-z][\w-]*(?: [\w-]+){0,2}"
_FIELD_LINE = re.compile(rf"([ \t>]*)(?:[-*+;] +)?[:*_']{{0,3}}({_NAME})[*_']{{0,3}} ?::?[*_']{{0,3}}[ \t]+(\S.*)")
_FIELD_ROW = re.compile(r"^[|!]{1,2} *+([^|!\n]{1,40}?):? *+[|!]{1,2} *+((?:\[[^\[\]\n]*+\]|[^|\n])++)\|{0,2} *$", re.M)
_FIELD_ITEM = re.compile(r"^ *\* - (.{1,40})\n +- (.+)$", re.M)
_TEMPLATE_FIELD = re.compile(rf"^ *\| *({_NAME}) *= *(\S.*)$", re.M)
_COLUMN_GAP = re.compile(r"(?<=\S)(?: {3,}|\t+)(?=\S)")


def field_name(text: str) -> str:
    return re.sub(r"[\W_]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", plain(text))).strip("_").lower()


def is_header_name(text: str) -> bool:
    return not by_name({text: ""}).keys().isdisjoint(_HEADER_NAMES)


def by_name(fields: dict[str, Any]) -> dict[str, Any]:
    """`lastReviewedAt`, "Last reviewed on" and `date_last_reviewed` all go by `last_reviewed`."""
    named = {field_name(key): value for key, value in fields.items()}
    short = {re.sub(r"^date_|_(?:at|on|date)$", "", name): value for name, value in named.items()}
    return {name: value for name, value in short.items() if name in DATE_FIELDS} | named


def opening_of(blocks: list[Block]) -> list[Block]:
    """What stands before the first section. Code counts only where it heads a document of prose."""
    second_heading = [at for at, block in enumerate(blocks[:OPENING_BLOCKS]) if block.kind == "heading"][1:2]
    opening = blocks[: min([OPENING_BLOCKS, *second_heading])]
    first = next((block for block in opening if block.kind != "heading"), None)
    if first and _is_preformatted(first) and any(block.kind == "text" for block in blocks):
        return [block for block in opening if block.kind != "code" or block is first]
    return [block for block in opening if block.kind != "code"]


def _is_preformatted(block: Block) -> bool:
    untyped = re.match(r"(?:```|~~~)(?:te?xt)? *\n| {4}|\t", block.text)
    return bool(untyped) and len(list(_lines(block.text[:5000]))) >= PREFORMATTED_FIELDS


def header_fields(opening: list[Block]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for block in opening:
        text = block.text[:5000]
        rows = (pair for pattern in (_FIELD_ROW, _FIELD_ITEM, _TEMPLATE_FIELD) for pair in pattern.findall(text))
        found = {field_name(key): value for key, value in [*rows, *_lines(text)] if field_name(key)}
        # Prose has colons too, and tables have two columns: a header names at least one thing that headers name.
        if by_name(found).keys() & _HEADER_NAMES or (len(found) > 1 and found.keys() & RELATION_FIELDS.keys()):
            fields |= {name: plain(value)[:LONGEST_FIELD] for name, value in found.items()}
    return fields


def _lines(text: str) -> Iterator[tuple[str, str]]:
    """A header may have a second column, and a value may go on, indented, in the next line."""
    name, value, indent = "", "", 0
    for line in [*text.split("\n"), ""]:
        depth = len(line) - len(line.lstrip())
        field = _FIELD_LINE.fullmatch(line)
        goes_on = depth > indent and (value.endswith((",", " and")) or not field) and depth < len(line) / 2 + 10
        if name and goes_on and line.strip():
            value += " " + _COLUMN_GAP.split(line.strip())[0]
            continue
        if name:
            yield name, value
        name, value, indent = "", "", depth
        own, *beside = _COLUMN_GAP.split(field[3] if field else line)
        yield from ((other[2], other[3]) for other in map(_FIELD_LINE.fullmatch, beside) if other)
        if field:
            name, value = field[2], own.rstrip()
