"""How a document says of itself that it is outdated or a draft: in its fields, title, opening or margins."""

import re
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from ingest.read.header import RELATION_FIELDS, field_name
from ingest.text.case import lowered
from ingest.text.document import Block, Document
from ingest.text.genres import DOCUMENT, MAY_BE_A_THING, is_occasion
from ingest.text.markup import LINK, plain, shorten

RETIRED = r"super[sc]e{1,2}ded|deprecated|obsoleted?|outdated|withdrawn|retired|archived|rescinded|revoked"
_ENDED = r"out[ -]of[ -]date|no longer (?:in (?:force|use|effect)|valid|current|maintained|applicable|used|applies)"
_UNAPPROVED = r"not (?:yet )?(?:approved|adopted)|unapproved|(?:pending|awaiting) approval"
_STATUS = re.compile(
    rf"\W*(?P<partly>part(?:ial)?ly )?(?:(?:final|working|first) )?(?P<word>{RETIRED}|replaced|rejected|expired"
    rf"|abandoned|draft|proposed|deferred|wip|in review|{_UNAPPROVED}|{_ENDED})\b",
    re.I,
)
_TEMPLATE = re.compile(r"[|/] *(?:accepted|approved|deprecated)|, (?:accepted|rejected)", re.I)
_DRAFT = re.compile(rf"draft|propos|deferred|wip|in review|for |{_UNAPPROVED}", re.I)
_WHEN = r"(?: (?:on|in|as of|since|from))?(?: [A-Z][a-z]+)? v?\d[\w ,./-]*"
# All of a line, or of a part of it that is set apart.
_STAMP = re.compile(
    rf"(?:(?:working|final|first|second|revised|confidential|v(?:ersion )?[\d.]+) )?(?P<word>{RETIRED}|{_ENDED}"
    rf"|replaced(?= by| in | on | \w+ \d)|(?:old|previous)(?= (?:version|edition))|draft|{_UNAPPROVED}"
    rf"|(?-i:OLD|WIP|PROPOSED|EXPIRED|VOID|REPLACED))(?: (?:version|edition|copy|document|only))?"
    rf"(?:{_WHEN}| (?:by|in favou?r of|for (?:discussion|comment|review|approval|consultation)|not for|do not)\b.*)?",
    re.I,
)
_NOT_TO_BE_USED = re.compile(rf"(?:do not|don['’]?t) use(?: this {DOCUMENT})?(?:\W*$|\W+(?:see|use)\b)", re.I)
_FOR_DISCUSSION = re.compile(r"For (?:discussion|comment|consultation)(?: (?:at|by|with|only)\b[^:]*)?")
_APART = re.compile(r" [-–—/] |[–—|·•()\[\]\t]|[.!;,:](?: |$)| {3,}")
_LABEL = re.compile(
    r"[\W_]*(?:(?:note|nb|warning|caution|important|attention|danger|info|update|status)\b[\W_]+)*", re.I
)
_DENIED = re.compile(
    r"[^:]*: *(?:no|none|false|n/a|-|[\d.]+ ?(?:m|ft|mm|cm|%))\W*$|.*\b(?:accepted|supersedes)\b", re.I
)
_OF_ITSELF = re.compile(
    rf"(?:^|[.!:] )(?:please note(?: that)?:? )?(?:this|the following|these) (?:[\w-]+ )??(?:{DOCUMENT}s?|copy|content"
    rf"|(?-i:[A-Z]{{2,5}})|(?=is an? \w+ (?:copy|version|page|document))) ?"
    r"(?:(?:is|are|was|ha(?:s|ve)(?: now| since)? been)(?: now| currently| still)? )?"
    rf"(?:an? (?:early |working )?|in )?(?P<word>{RETIRED}|{_ENDED}|replaced(?= by)|draft(?=[,.;]| and| for| only|$)"
    rf"|(?:old|previous)(?= version| edition))\b"
    r"(?![\w ]{0,30}\b(?:in parts?|in places|if|when|unless|after|once|every|each|annually|automatically)\b)",
    re.I,
)
_UNSETTLED = re.compile(
    r"\W*(?:tb[cd]|pending|awaiting|not yet|to be (?:set|confirmed|agreed|decided))\b|.*\bpending\b", re.I
)
SHORT_LINE = 100
LONGEST_QUOTE = 80


class Sign(NamedTuple):
    word: str  # the document's status
    reason: str


def standing_of(status: str) -> Literal["", "outdated", "draft"]:
    """Empty where the document, or most of it, is current."""
    return "" if not status or status.startswith("partly") else "draft" if _DRAFT.match(status) else "outdated"


def own_sign(document: Document, fields: dict[str, Any], opening: list[Block], title: str) -> Sign | None:
    """A message speaks of other documents, so of its words only a whole sentence about itself counts."""
    places = [_in_status(fields, document.blocks), _in_fields(fields), _in_sentences(opening)]
    if "from" not in fields:
        places += [_in_title(title, document.blocks), _in_banners(opening, title), _in_margins(document.margins)]
    return next((sign for place in places for sign in place), None)


def is_banner(line: str) -> bool:
    """It is a sign and nothing else, and so cannot be a title."""
    return bool(_STAMP.fullmatch(line.strip("*_[]()!-: ")))


def _sign(word: str, where: str, words: str) -> Sign:
    word = lowered(word)
    if word.startswith("super"):
        word = "superseded"
    elif " " in word or word in ("old", "previous", "wip", "unapproved"):
        word = "draft" if _DRAFT.match(word) else "outdated"
    return Sign(word, f"{where} “{shorten(' '.join(words.split()), LONGEST_QUOTE)}”")


def _in_status(fields: dict[str, Any], blocks: list[Block]) -> Iterator[Sign]:
    stated = [str(fields.get(name) or "") for name in ("status", "document_status", "state", "lifecycle")]
    for at, block in enumerate(blocks[:12]):
        if block.kind == "heading" and field_name(block.name) == "status":
            under = blocks[at + 1 : at + 4]
            under = under[: next((n for n, b in enumerate(under) if b.kind == "heading"), len(under))]
            stated += [plain(below.text) for below in under]
    for text in stated:
        if (found := _STATUS.match(text)) and not _TEMPLATE.search(text):
            sign = _sign(found["word"], "its status is", text)
            yield sign._replace(word=f"partly {sign.word}") if found["partly"] else sign


def _in_fields(fields: dict[str, Any]) -> Iterator[Sign]:
    for name, value in fields.items():
        text, word = str(value), ""
        if RELATION_FIELDS.get(name) == "superseded_by":
            word = "superseded" * bool(
                value and re.search(r"\w", text) and not re.match(r"\W*(?:no|n/a|tb[cd]|x+\b)", text, re.I)
            )
        elif name in ("deprecated", "archived", "obsolete", "outdated", "draft"):
            word = name * (text.lower() in ("true", "yes"))
        elif name == "tags" and isinstance(value, list):
            word = next((tag for tag in ("archived", "outdated", "draft") if tag in value), "")
        elif name in ("version", "revision"):
            word = "draft" * ("draft" in text.lower())
        elif re.fullmatch(r"effective(?:_date|_from)?|approved(?:_by|_on)?|approval_date", name):
            word = "draft" * bool(_UNSETTLED.match(text))
        if word:
            yield _sign(word, "it says", f"{name.replace('_', ' ')}: {text}")


def _in_sentences(opening: list[Block]) -> Iterator[Sign]:
    for block in opening:
        for text in (_unlabelled(block.text[:600]), *map(_unlabelled, block.text[:600].split("\n")[1:3])):
            if not (found := _OF_ITSELF.search(text)):
                continue
            # After another sentence, "this procedure" is the one just described.
            if not MAY_BE_A_THING.search(found[0]) if found.start() else text[0].isupper() or "\n" not in block.text:
                yield _sign(found["word"], "it says", re.split(r"(?<=[.!]) ", text[found.start() :].lstrip(".!: "))[0])


def _in_title(title: str, blocks: list[Block]) -> Iterator[Sign]:
    """As in "Leave policy (draft)" and "Draft leave policy", but not in "Draft angles"."""
    parts = _parts(title)
    words = [found["word"] for part in parts if len(parts) > 1 and (found := _STAMP.fullmatch(part))]
    if not title.isupper():
        words += re.findall(rf"^({RETIRED.upper()}|DRAFT)\b|\b({RETIRED.upper()}|DRAFT|OLD)$", title)
    if re.match(rf"draft (?:\S+ ){{0,5}}{DOCUMENT}\b", title, re.I):
        prose = " ".join(block.text for block in blocks[:200] if block.kind != "heading" and plain(block.text) != title)
        words += [] if re.search(r"(?<!this )\bdraft", prose, re.I) else ["draft"]
    yield from (_sign("".join(word), "its title is", title) for word in words)


def _in_banners(opening: list[Block], title: str) -> Iterator[Sign]:
    for number, block in enumerate(opening):
        if block.kind in ("table", "code") or re.match(r"\s*(?:[-*+]|\d+[.)]) ", block.text):
            continue
        if block.kind == "heading" and (block.name == title or not (block.name.isupper() or number == 0)):
            continue
        # Further down, a line may be the wrapped end of a sentence.
        lines = LINK.sub("link", block.name or block.text[:600]).split("\n")
        for line in lines if max(map(len, lines)) < SHORT_LINE * 0.6 else lines[:2]:
            text = _unlabelled(line)
            parts = _parts(text)[: None if len(text) < SHORT_LINE and ":" not in text else 1]
            yield from _stamped(text, parts, "it says")
            if number < 3 and not is_occasion(title) and _FOR_DISCUSSION.fullmatch(text):
                yield _sign("draft", "it says", text)


def _in_margins(margins: list[str]) -> Iterator[Sign]:
    for line in margins[:40]:
        text = " | ".join(map(_unlabelled, line[:300].split("\t")))
        yield from _stamped(text, _parts(text), "its margin says")


def _stamped(text: str, parts: list[str], where: str) -> Iterator[Sign]:
    if _DENIED.match(text) or not text[:1].isalnum() or (text[0].islower() and len(text.split()) > 2):
        return
    for part in parts:
        if (found := _STAMP.fullmatch(part)) and (not part[0].islower() or not re.search(r"[.,;](?: |$)", text)):
            yield _sign(found["word"], where, text)
    if _NOT_TO_BE_USED.match(text) or any(part.upper() == part == "DO NOT USE" for part in parts[1:]):
        yield _sign("outdated", where, text)


def _unlabelled(text: str) -> str:
    text = plain(text)
    label = _LABEL.match(text)
    return text[label.end() :] if label else text


def _parts(text: str) -> list[str]:
    return [part for one in _APART.split(text) if (part := one.strip("*_=~#!- "))]
