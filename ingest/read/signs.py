"""How a document says of itself that it is outdated or a draft: in its fields, title, opening or margins."""

import re
from collections.abc import Iterator
from typing import Any

from ingest.read.status import (
    ACCEPTED,
    ENDED,
    MONTH,
    PLACEHOLDER,
    RETIRED,
    UNAPPROVED,
    Sign,
    in_fields,
    in_status,
    is_blank,
    sign_of,
    standing_of,
)
from ingest.text.dates import dates_in
from ingest.text.document import Block, Document
from ingest.text.genres import DOCUMENT, MAY_BE_A_THING, is_occasion, is_standing
from ingest.text.markup import LINK, plain

_WHEN = rf"(?: (?:on|in|as of|since|from))?(?: (?:{MONTH}))? v?\d[\w ,./-]*"
# All of a line, or of a part of it that is set apart. "Superseded version 2" names another document.
_STAMP = re.compile(
    rf"(?:(?:working|final|first|second|revised|confidential|v(?:ersion )?[\d.]+) )?(?P<word>{RETIRED}|{ENDED}"
    rf"|replaced(?= by| in | on | (?:{MONTH}) \d)|old(?= (?:version|edition))|draft|{UNAPPROVED}"
    r"|(?:consultation|discussion)(?= (?:copy|version|draft))|(?-i:OLD|WIP|PROPOSED|PRELIMINARY|EXPIRED|VOID|REPLACED))"
    r"(?:(?<=draft) version| (?:version|edition|copy|draft|document|only)(?! v?\d))?"
    rf"(?:{_WHEN}| (?:by|in favou?r of|for (?:discussion|comment|review|approval|consultation)|not for|do not)\b.*)?",
    re.I,
)
_NOT_TO_BE_USED = re.compile(rf"(?:do not|don['’]?t) use(?: this {DOCUMENT})?(?:[^\w:]*$|\W+(?:see|use)\b)", re.I)
_FOR_DISCUSSION = re.compile(
    r"(?:Proposal f|F)or (?:discussion|comment|consultation)(?: (?:at|by|with|only)\b[^:]*|\..*)?"
    rf"|(?:.*\. )?Nothing (?:here|in this \w+) (?:is|has been) (?:agreed|approved|decided|final)\b.*"
    r"|(?:A p|P)roposal (?:for|to) the (?i:board|trustees|governors|directors|(?:\S+ ){0,2}(?:committee|meeting))\b.*"
    rf"|.* [-–—] (?:{UNAPPROVED})(?:[,.].*)?"
)
_GIVEN_UP = re.compile(
    r"we (?:(?:do not|don['’]?t)(?=[^.,;]* any ?more)|no longer|(?:have )?stopped) \w+ "
    rf"(?:(?:it|things) (?:this way|like this)|th(?:is|ese)(?: (?:{DOCUMENT}|sheet|list|slide)s?)?"
    r"(?=\W*$|[,.;!]| [-–—] | (?:any ?more|after|since|in \w* ?\d{4})\b))",
    re.I,
)
_APART = re.compile(r" [-–—/] |[–—|·•()\[\]\t]|[.!;,:](?: |$)| {3,}")
_LABEL = re.compile(
    r"[\W_]*(?:(?:note|nb|warning|caution|important|attention|danger|info|update|status)\b[\W_]+)*", re.I
)
_DENIED = re.compile(
    r"[^:]*: *(?:[$€£]|[\d.,]+ ?(?:m|metres|meters|ft|feet|mm|cm|%|)\W*$)|[\w ]* (?:version|edition|document):"
    r"|.*\b(?:accepted|supersedes)\b|draft.*[,|] (?:approved|published)\b(?!.*(?:tb[cd]|pending))",
    re.I,
)
# Of "these records" or "the following policies", a document is seldom one itself.
_ITSELF = (
    rf"this (?:[\w-]+ )??(?:{DOCUMENT}|copy|content|(?-i:[A-Z]{{2,5}}))|this(?= is an? )"
    r"|these (?:[\w-]+ )??(?:terms|rules|regulations|guidelines|instructions|procedures|notes|docs|prices|fees)"
    r"|the following (?:document|page|content|guidance)"
)
_OF_ITSELF = re.compile(
    rf"(?:^|[.!:] )(?:please note(?: that)?:? )?(?:{_ITSELF}) "
    r"(?:(?:is|are|was(?! a)|ha(?:s|ve)(?: now| since)?(?: been)?)(?: now| currently| still)? )?"
    rf"(?:an? (?:early |working )?|in )?(?P<word>{RETIRED}|{ENDED}|expired|replaced(?= by )"
    rf"|(?:draft|{UNAPPROVED})(?=[,.;]| and| for| only| yet| by|$)"
    r"|(?:old|previous)(?= version| edition))\b"
    # It goes on with when or by what, and not with a habit or a condition.
    rf"(?=$| ?[^\w\s]| \d| (?:by|on|in|as|since|from|with|and|but|so|for(?! \w+ (?:years|months|days))|only|yet"
    rf"|because|please|see|use|now|copy|version|edition|page|document|{MONTH})\b)"
    r"(?![\w ]{0,30}\b(?:in parts?|in places|if|when|where|unless|after|once|every|each|annually|automatically)\b)"
    r"(?! by .* for .* only)",
    re.I,
)
_UNDATED = re.compile(
    rf"(?:^|[.;|] )(?:takes effect|effective|in force|approved|th(?:is|ese) \w+ appl\w+(?: \w+){{0,4}})"
    rf"(?: (?:on|from|by))? (?:{PLACEHOLDER})"
    r"|\b(?:rev|revision|version|issue|v)\.? ?(?:[A-Z]|[\d.]+) \((?:pending|proposed)\)",
    re.I,
)
_APPROVAL = re.compile(rf"(?:^|[.;|] ?)(?:v?[\d.]+ )?(?:{ACCEPTED})\b[^.;|]*", re.I)
_FORM = re.compile(r"\b(?:template|form)\b", re.I)
SHORT_LINE = 100


def own_sign(document: Document, fields: dict[str, Any], opening: list[Block], title: str) -> Sign | None:
    """A message speaks of other documents, so of its words only a whole sentence about itself counts."""
    places = [in_status(fields, document.blocks), in_fields(fields), _in_sentences(opening)]
    if "from" not in document.fields:
        places += [_in_title(title, document.blocks), _in_banners(opening, title), _in_margins(document.margins)]
    signs = [sign for place in places for sign in place]
    return next((sign for sign in signs if standing_of(sign.word)), signs[0] if signs else None)


def is_banner(line: str) -> bool:
    """It is a sign and nothing else, and so cannot be a title."""
    line = line.strip("*_[]()!-: ")
    stamp, _, remark = line.partition("-")
    return bool(
        _STAMP.fullmatch(line) or (stamp.isupper() and remark.strip().islower() and _STAMP.fullmatch(stamp.strip()))
    )


def approvals(opening: list[Block]) -> Iterator[str]:
    """The days on which it says that it was approved."""
    for line in (line for block in opening for line in block.text[:600].split("\n")):
        for approval in _APPROVAL.finditer(plain(line.replace("|", " ") if line.startswith("|") else line)):
            yield from (str(written.day_first or written.month_first) for written in dates_in(approval[0]))


def _in_sentences(opening: list[Block]) -> Iterator[Sign]:
    for block in opening:
        for text in (_unlabelled(block.text[:600]), *map(_unlabelled, block.text[:600].split("\n")[1:3])):
            if not (found := _OF_ITSELF.search(text)):
                continue
            # After another sentence, "this procedure" is the one just described.
            if not MAY_BE_A_THING.search(found[0]) if found.start() else text[0].isupper() or "\n" not in block.text:
                yield sign_of(
                    found["word"], "it says", re.split(r"(?<=[.!]) ", text[found.start() :].lstrip(".!: "))[0]
                )


def _in_title(title: str, blocks: list[Block]) -> Iterator[Sign]:
    """As in "Leave policy (draft)" and "Draft leave policy", but not in "Draft angles"."""
    parts = _parts(title)
    words = [found["word"] for part in parts if len(parts) > 1 and (found := _STAMP.fullmatch(part))]
    words = [word for word in words if word not in ("Retired", "retired") or is_standing(title)]  # as people are
    if not title.isupper():
        words += re.findall(rf"^({RETIRED.upper()}|DRAFT)\b|\b({RETIRED.upper()}|DRAFT|OLD)$", title)
    if re.match(rf"draft (?:\S+ ){{0,5}}{DOCUMENT}\b", title, re.I):
        prose = " ".join(block.text for block in blocks[:200] if block.kind != "heading" and plain(block.text) != title)
        words += [] if re.search(r"(?<!this )\bdraft", prose, re.I) else ["draft"]
    yield from (sign_of("".join(word), "its title is", title) for word in words)


def _in_banners(opening: list[Block], title: str) -> Iterator[Sign]:
    for number, block in enumerate(opening):
        if block.kind in ("table", "code") or re.match(r"\s*(?:[-*+]|\d+[.)]) ", block.text):
            continue
        if block.kind == "heading" and (block.name == title or not (block.name.isupper() or number == 0)):
            continue
        # Further down, a line may be the wrapped end of a sentence.
        lines = re.split(r"\n+", LINK.sub("link", block.name or block.text[:600]))
        for at, line in enumerate(lines if max(map(len, lines)) < SHORT_LINE * 0.6 else lines[:2]):
            text = _unlabelled(line)
            parts = _parts(text)[: None if len(text) < SHORT_LINE and ":" not in text else 1]
            is_history = re.search(r"\d", text) and any(_APPROVAL.match(plain(later)) for later in lines[at + 1 :])
            yield from (s for s in _stamped(text, parts, "it says") if not (is_history and s.word == "draft"))
            if _UNDATED.search(text) and not _FORM.search(title):
                yield sign_of("draft", "it says", text)
            if number < 2 and not is_occasion(title) and _GIVEN_UP.match(text):
                yield sign_of("outdated", "it says", text)
            if number < 3 and not is_occasion(title) and _FOR_DISCUSSION.fullmatch(text):
                yield sign_of("draft", "it says", text)


def _in_margins(margins: list[str]) -> Iterator[Sign]:
    for line in margins[:40]:
        text = " | ".join(map(_unlabelled, line[:300].split("\t")))
        yield from _stamped(text, _parts(text), "its margin says")
        if _UNDATED.search(text):
            yield sign_of("draft", "its margin says", text)


def _stamped(text: str, parts: list[str], where: str) -> Iterator[Sign]:
    if _DENIED.match(text) or not text[:1].isalnum() or (text[0].islower() and len(text.split()) > 2):
        return
    if (field := re.match(r"\w+ by:(.*)|\w+: *(no|none|false|n/a|-)\W*$", text, re.I)) and is_blank(field[1] or ""):
        return
    for part in parts:
        if (found := _STAMP.fullmatch(part)) and (not part[0].islower() or not re.search(r"[.,;](?: |$)", text)):
            yield sign_of(found["word"], where, text)
    if _NOT_TO_BE_USED.match(text) or any(part.upper() == part == "DO NOT USE" for part in parts[1:]):
        yield sign_of("outdated", where, text)


def _unlabelled(text: str) -> str:
    text = plain(text)
    label = _LABEL.match(text)
    return text[label.end() :] if label else text


def _parts(text: str) -> list[str]:
    return [part for one in _APART.split(text) if (part := re.sub(r"^[\W_]+|(?<=[^\W_])[\W_]+$", "", one))]
