"""What a document's fields and its status section say of its standing."""

import html
import re
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from ingest.read.header import RELATION_FIELDS, field_name
from ingest.text.case import lowered
from ingest.text.dates import MONTH_NAMES
from ingest.text.document import Block
from ingest.text.markup import plain, shorten

RETIRED = r"super[sc]e{1,2}ded|deprecated|obsoleted?|outdated|withdrawn|retired|archived|rescinded|revoked"
ENDED = r"out[ -]of[ -]date|no longer (?:in (?:force|use|effect)|valid|current|maintained|applicable|used|applies)"
UNAPPROVED = (
    r"not (?:yet )?(?:been )?(?:approved|adopted|agreed)|unapproved|(?:pending|awaiting) (?:approval|sign.?off)"
)
ACCEPTED = r"accepted|approved|adopted|ratified|active|implemented|in force|published"
MONTH = "|".join(f"{name[:3]}(?:{name[3:]})?" for name in MONTH_NAMES)
PLACEHOLDER = r"tb[cd]\b|to be (?:set|confirmed|agreed|decided)|\[(?:insert |enter )?date\b|x{2,}\b|dd/mm"
# A task or a live policy may have these too, so they mark nothing. But such a document has replaced nothing yet.
UNDECIDED = ("under review", "under discussion", "in progress", "work in progress", "pending", "rfc", "cancelled")
LONGEST_QUOTE = 80

_REFUSED = "declined|not accepted"
_STATUS = re.compile(
    rf"\W*(?P<partly>part(?:ial)?ly )?(?:(?:final|working|first) )?(?P<word>{RETIRED}|replaced|rejected|{_REFUSED}"
    rf"|expired|abandoned|draft|proposed|proposal|deferred|wip|in review|{UNAPPROVED}|{ENDED}|{'|'.join(UNDECIDED)})\b"
    # Other words after it make a sentence about something else: "Rejected orders go back."
    r"(?=$| ?[^\w\s]| v?\d| (?:by|on|in|as|at|since|from|for|with|see|use|and|but|until|after|because|due|pending"
    rf"|awaiting|only|version|not|{MONTH})\b|(?<=eded) (?P<name>(?-i:[A-Z])))",
    re.I,
)
_ACCEPTED = re.compile(rf"(?:^|[^\w\s(] ?)(?:{ACCEPTED})(?:$| ?[^\w\s]| \d| (?:on|in|by|at|{MONTH})\b)", re.I)
_TEMPLATE = re.compile(r"[|/] *(?:accepted|approved|deprecated)|, (?:accepted|rejected)(?:,|$)", re.I)
_UNDONE = re.compile(r"~~[^~]*~~|(?:\[ \]|☐)[^\n☐☒☑]*|\[x\]|[☒☑]|<!--.*?-->|:[a-z_]+:(?!`)", re.I)
_DRAFT = re.compile(rf"draft|propos|prelim|consult|discuss|deferred|wip|in review|for |{UNAPPROVED}", re.I)
_UNSETTLED = re.compile(rf"[^\w\[]*(?:\[?(?:pending|awaiting|not yet|{PLACEHOLDER})|{PLACEHOLDER})", re.I)
_BLANK = re.compile(
    r"\W*$|\W*(?:no|not|none|nothing|nil|null|n/?a|false|current|tb[acd])\b|[^\d]*\b(?:x{2,}|n{3,})\b|[\[(<{][^\d\[]*[\])>}]$",
    re.I,
)


class Sign(NamedTuple):
    word: str  # the document's status
    reason: str


def standing_of(status: str) -> Literal["", "outdated", "draft"]:
    """Empty where the document, or most of it, is current."""
    if not status or status.startswith("partly") or status in UNDECIDED:
        return ""
    return "draft" if _DRAFT.match(status) else "outdated"


def sign_of(word: str, where: str, words: str) -> Sign:
    word = lowered(word)
    if word.startswith("super"):
        word = "superseded"
    elif re.fullmatch(_REFUSED, word):
        word = "rejected"
    elif word not in UNDECIDED and (
        " " in word or word in ("old", "previous", "wip", "unapproved", "consultation", "discussion")
    ):
        word = "draft" if _DRAFT.match(word) else "outdated"
    return Sign(word, f"{where} “{shorten(' '.join(words.split()), LONGEST_QUOTE)}”")


def is_blank(value: str) -> bool:
    """As a form's field is left: a dash, "n/a", or the form's own hint."""
    return bool(_BLANK.match(html.unescape(value).strip()))


def in_status(fields: dict[str, Any], blocks: list[Block]) -> Iterator[Sign]:
    """A status may be a history. Acceptance comes after a proposal, and retirement after acceptance."""
    stated = [str(fields.get(name) or "") for name in ("status", "document_status", "state", "lifecycle")]
    for at, block in enumerate(blocks[:12]):
        if block.kind == "heading" and field_name(block.name) == "status":
            under = blocks[at + 1 : at + 4]
            under = under[: next((n for n, b in enumerate(under) if b.kind == "heading"), len(under))]
            stated += [below.text[:1000] for below in under if not _lists_states(below.text[:1000])]
    stated = [_UNDONE.sub("; ", text) for text in stated]
    accepted = any(_ACCEPTED.search(plain(line)) for text in stated for line in text.split("\n"))
    for text in map(plain, stated):
        if (found := _STATUS.match(text)) and not _TEMPLATE.search(text):
            sign = sign_of(found["word"], "its status is", text.strip("; "))
            if not (accepted and (found["name"] or standing_of(sign.word) != "outdated")):
                yield sign._replace(word=f"partly {sign.word}") if found["partly"] else sign


def is_status(text: str) -> bool:
    """Such as "Accepted" or "Superseded by ADR 7", and no report on how something stands."""
    text = text.strip()
    return len(text) <= LONGEST_QUOTE and bool(_STATUS.match(text) or _ACCEPTED.search(text) or len(text.split()) == 1)


def _lists_states(text: str) -> bool:
    """It explains what each state of something means."""
    return len(re.findall(r"^ *[-*+] +\W*\w+\W*[:–—-] +[^\W\d]", text, re.M)) > 1


def in_fields(fields: dict[str, Any]) -> Iterator[Sign]:
    for name, value in fields.items():
        text, word = str(value), ""
        if RELATION_FIELDS.get(name) == "superseded_by":
            word = "superseded" * bool(value and (isinstance(value, list) or not is_blank(text)))
        elif name in ("deprecated", "archived", "obsolete", "outdated", "draft"):
            word = name * (text.lower() in ("true", "yes"))
        elif name == "tags" and isinstance(value, list):
            word = next((tag for tag in ("archived", "outdated", "draft") if tag in value), "")
        elif name in ("version", "revision"):
            word = "draft" * bool(re.match(r"[\W\dv]*draft(?!-\d)", text, re.I))
        elif re.fullmatch(r"effective(?:_date|_from)?|approved(?:_by|_on)?|approval_date", name):
            word = "draft" * bool(_UNSETTLED.match(text) or re.search(r"[(,–—-] ?pending(?: approval)?\W*$", text))
        if word:
            yield sign_of(word, "it says", f"{name.replace('_', ' ')}: {text}")
