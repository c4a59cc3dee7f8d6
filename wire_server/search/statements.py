"""The parts of a passage that a reply can show apart, and what each needs beside it to be understood."""

import re
from dataclasses import dataclass, field

from ingest.api.store import HEADING, SENTENCE, TABLE_ROW, VERBATIM, Entry
from ingest.api.text import BULLET, asks, introduces

CODE_PIECE = 300  # characters of code that are shown together
SHORT_LIST = 200  # a lead-in brings this much of its list

# Code inside a list's item, which the chunker takes for sentences.
_NESTED_CODE = re.compile(
    r"^ +```.*?(?:^ *```|\Z)|(?<=\n\n) {6,}(?![-*+] |\d+[.)] )\S.*?(?=\n {0,5}\S|\Z)", re.M | re.S
)
_LINK_DEFINITION = re.compile(r"\[[^\[\]^]+\]: +\S+(?: +[\"'(].*)?$", re.M)
_LEANS_BACK = re.compile(
    r"[*_(]*(?:It|They|This|These|That|Those|He|She|Otherwise|However|Instead|Then|If (?:so|not))\b"
)


@dataclass(slots=True)
class Statement:
    """A sentence, an item, a row, a table's header, a few lines of code, or a whole record."""

    start: int  # with an item's bullet
    end: int
    kind: int
    number: int | None  # its row among the entry's sentence vectors
    is_item: bool = False
    asks: bool = False
    introduces: bool = False
    leans_back: bool = False
    is_code: bool = False
    is_address: bool = False  # the definition of a link
    lead: int | None = None  # the question that it answers, its lead-in or its header
    needs: list[int] = field(default_factory=list)
    fellows: list[int] = field(default_factory=list)  # its list's lead-in, and how each item opens


def statements_of(entry: Entry) -> list[Statement]:
    text, found, number = entry.text, list[Statement](), 0
    for span in entry.parts:
        if span.kind == VERBATIM:
            last = found[-1] if found else None
            is_sign = not any(map(str.isalnum, text[span.start : span.end]))  # a fence, or the rule under a header
            if last and last.kind == TABLE_ROW and is_sign and text[span.start] == "|":  # a row of dashes
                found.append(Statement(span.start, span.end, TABLE_ROW, None))
            elif last and last.kind == VERBATIM and (span.end - last.start <= CODE_PIECE or is_sign):
                last.end = span.end
            else:
                found.append(Statement(span.start, span.end, VERBATIM, None))
        elif span.kind != HEADING:
            line = text.rfind("\n", 0, span.start) + 1
            opens_line = span.kind == SENTENCE and not (found and found[-1].end > line)
            is_item = opens_line and bool(BULLET.match(text, line, span.start))
            has_label = opens_line and bool(text[line : span.start].strip(" \t>"))  # a bullet, or a clause's number
            found.append(Statement(line if has_label else span.start, span.end, span.kind, number, is_item))
            number += 1
    code = [block.span() for block in _NESTED_CODE.finditer(text)] if "```" in text or "      " in text else []
    for one in found:
        one.is_code = one.kind == VERBATIM or any(start < one.end and one.start < end for start, end in code)
        one.asks = one.kind == SENTENCE and asks(text, one.start, one.end)
        is_prose = one.kind == SENTENCE or one.end < entry.own_start
        one.introduces = is_prose and introduces(text, one.start, one.end)
        one.leans_back = one.kind == SENTENCE and bool(_LEANS_BACK.match(text, one.start))
        one.is_address = one.kind == SENTENCE and bool(_LINK_DEFINITION.match(text, one.start))
    _connect(found, text)
    _group_items(found, text)
    return found


def _connect(statements: list[Statement], text: str) -> None:
    open_leads: list[tuple[int, int]] = []  # of the lists that we are in: each lead-in's place, and its own depth
    depth = -1  # how far the current item is indented; -1 outside a list
    for at, one in enumerate(statements):
        before = statements[at - 1] if at else None
        is_apart = before is None or "\n\n" in text[before.end : one.start]
        if one.is_item:
            depth = len(text[one.start : one.end]) - len(text[one.start : one.end].lstrip(" \t>"))
        elif is_apart and text[one.start - 1 : one.start] not in (" ", "\t"):
            depth = -1
        if one.is_item or depth < 0:
            open_leads = [lead for lead in open_leads if lead[1] < depth]
        if before and one.kind == TABLE_ROW:
            one.lead = before.lead if before.kind == TABLE_ROW else at - 1 if before.kind == VERBATIM else None
        elif one.is_item:
            one.lead = open_leads[-1][0] if open_leads else None
        elif before and (before.asks or before.introduces):
            one.lead = at - 1
        if one.asks or one.introduces:
            open_leads.append((at, depth))
        if one.lead is not None:
            _bind(statements, one.lead, at)
        elif one.leans_back and not is_apart:
            one.needs.append(at - 1)


def _bind(statements: list[Statement], above: int, at: int) -> None:
    lead, one = statements[above], statements[at]
    one.needs.append(above)  # "Never do any of these:" turns an item's meaning round
    if above == at - 1 or (lead.introduces and one.end - lead.end <= SHORT_LIST):
        lead.needs.append(at)


def _group_items(statements: list[Statement], text: str) -> None:
    """The items under one lead-in are often conditions or reasons, of which a part misleads."""
    lists: dict[int, list[int]] = {}
    item: Statement | None = None
    for at, one in enumerate(statements):
        if one.is_item:
            item = one
            if one.lead is not None and statements[one.lead].introduces:
                one.fellows = lists.setdefault(one.lead, [one.lead])
                one.fellows.append(at)
        elif item and "\n\n" not in text[statements[at - 1].end : one.start]:
            one.fellows = item.fellows
        else:
            item = None
