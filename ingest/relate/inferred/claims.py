"""A sentence as a claim: its words, names and values, and whether it asserts anything that could be disputed."""

import re
import zlib
from dataclasses import dataclass

from ingest.read.metadata import field_name
from ingest.relate.edges import End
from ingest.relate.genres import is_report
from ingest.relate.inferred.quantities import CALENDAR, Quantity, quantities
from ingest.store.rows import TABLE_ROW, Entry, Source, Span
from ingest.text.keywords import STOP_WORDS, is_identifier, stems, tokens
from ingest.text.markup import plain
from ingest.text.tense import FINITE_S, PAST, PRESENT, tells_of_past

LONGEST = 450  # characters; a longer sentence makes too many claims to compare as one

NEGATION = re.compile(
    r"\b(?:not?(?! (?:more|less|later|fewer|longer) than| only)|never|cannot|nobody|nothing|none|neither"
    r"|forbidden|prohibited"
    r"|banned|barred|disallowed|non(?=-\w+able))\b|n['’]t\b",
    re.I,
)
_UNASSERTED = re.compile(
    r"\?\W*$|:$|\b(?:would|could|might|perhaps|maybe|suppos\w+|imagine|propos\w+|suggest\w*|consider(?:ed|ing)"
    r"|rejected|whether"
    r"|hypothe\w+|what if|for (?:example|instance)|e\.g|exception|exempt\w*|used to|previously|formerly|myth"
    r"|rumou?r\w*|withdrawn|obsolete)\b"
    r"|\b(?:said|says|stated|claimed|read)\W{1,3}[\"“]",
    re.I,
)
_UNDECIDED_SECTION = re.compile(
    r"\b(?:alternatives?|options?|rejected|considered|examples?|history|open (?:questions|issues)|references"
    r"|pros|cons)\b",
    re.I,
)
_CHANGE = re.compile(
    r"\b(?:(?:from|starting|beginning|as of|as from|effective|with effect from)(?: on| from| in| with)? "
    r"(?:the )?(?:start of )?"
    r"(?:now|today|tomorrow|immediately|this|next|\d{1,2}(?:st|nd|rd|th)? (?-i:[A-Z])|(?-i:[A-Z][a-z]+day)"
    r"|20\d\d|january|february|march|april|(?-i:May)|june|july|august"
    r"|september|october|november|december)(?![\w ]{0,12}\b(?:to|until) (?:\d|(?-i:[A-Z])))"
    r"|(?:ha(?:ve|s)|['’]ve)(?: been| now| just)? (?:raised|lowered|increased|decreased|reduced|cut|extended"
    r"|shortened|changed|moved|doubled|halved|risen|dropped|gone (?:up|down)|switched)"
    r"|(?:is|are) (?:rising|increasing|changing|moving|going (?:up|down)|being (?:raised|reduced|cut|extended))"
    r"|(?:rises|increases|drops|falls|goes (?:up|down)|changes|moves) (?:from [\w$€£.,% ]{1,20} )?to(?= [$€£\d]"
    r"| (?-i:[A-Z]))"
    r"|no longer|going forward|with immediate effect|henceforth|(?<!for )(?<!right )now(?! that)|correction)",
    re.I,
)
_FORMER_VALUE = re.compile(
    r"(?:instead of|rather than|up from|down from|previously|was|not)(?: the)?(?: old| previous)? $", re.I
)
_DEICTIC = re.compile(
    r"\b(?:this|these) (?!(?:is|are|was|month|week|year|term|release|morning)\b)\w|^(?:it|they|that|those|this"
    r"|these|he|she|such)\b|\b(?:above|below|following|here)\b[,.:]",
    re.I,
)
_PARTY = r"(?:[Tt]he )?[A-Z][\w&-]*(?:(?: of| and)? [A-Z][\w&-]*)*(?: (?:team|group|department|office))?"
_HOLDER = re.compile(
    rf"\b(?:is|are) (?:owned|maintained|chaired|led|headed|run) by ({_PARTY})"
    rf"|^({_PARTY}) (?:owns|maintains|chairs|leads|heads|(?:is|are) (?:responsible for|in charge of))\b"
)
HOLLOW = stems(
    "must may shall not no never all every each per up only also just own any more most least within after "
    "before get receive"
)


@dataclass(frozen=True)
class Claim:
    end: End
    text: str  # without markup
    words: frozenset[str]  # stems, without the values
    names: frozenset[str]  # those of them that are proper names or identifiers
    values: tuple[Quantity, ...]
    negated: bool
    finite: bool  # a whole sentence, as against an item or an order
    past: bool
    announces: bool  # a change
    deictic: bool  # its subject is named elsewhere
    title: str
    heading: str
    date: str
    report: bool

    @property
    def context(self) -> frozenset[str]:
        return frozenset(stems(f"{self.title} {self.heading}"))


def statement_text(entry: Entry, span: Span) -> str:
    """What the models read. A table's row is given its column names."""
    text = entry.text[span.start : span.end]
    if span.kind != TABLE_ROW:
        return plain(text)
    above = entry.text[: span.start].rpartition("\n\n")[2].split("\n")
    header = next((line for line in above if "|" in line), "")
    names, cells = ([plain(cell) for cell in line.strip().strip("|").split("|")] for line in (header, text))
    if len(names) != len(cells):
        return ", ".join(filter(None, cells))
    return "; ".join([cells[0], *(f"{name}: {cell}" for name, cell in zip(names[1:], cells[1:], strict=True) if cell)])


def without_announcement(text: str) -> str:
    """Of "From 1 July, lunch is free", what follows the comma."""
    opening, comma, rest = text.partition(", ")
    return rest if comma and _CHANGE.match(opening) and len(opening) < 40 else _CHANGE.sub(" ", text)


def claim_of(source: Source, entry: Entry, span: Span) -> Claim | None:
    """None for a question, a guess, a quotation of something else, an exception, a label or code."""
    text = statement_text(entry, span)
    heading = entry.headings[-1] if entry.headings and entry.headings[-1] != source.title else ""
    if len(text) > LONGEST or _UNASSERTED.search(text) or _UNDECIDED_SECTION.search(heading) or "://" in text:
        return None
    values = sorted([*quantities(text), *_holders(text)])
    change = _CHANGE.search(text)
    rest = text
    for value in reversed(values):
        rest = f"{rest[: value.start]} ; {rest[value.end :]}"
    words = stems(NEGATION.sub(" ", _CHANGE.sub(" ", rest))) - HOLLOW
    finite = bool(PRESENT.search(text) or FINITE_S.search(text) or PAST.search(text))
    only_dates = all(value.dimension in CALENDAR for value in values)
    header = re.match(r"[\w -]{1,25}: ", text) or (
        entry.index == 0 and values and not finite and len(words) < 8 and source.date
    )
    own_field = entry.index == 0 and field_name(text.partition(":")[0]) in source.fields  # about this document alone
    if len(words) < (1 if values else 3) or own_field or (header and only_dates and not PRESENT.search(text)):
        return None
    if change:
        values = [value for value in values if not _not_the_new_value(text, value, change)]
    named = [
        t
        for at, t in enumerate(tokens(rest))
        if is_identifier(t) or t.isdigit() or (t[0].isupper() and (at or t.isupper()))
    ]
    return Claim(
        end=End(entry.id, entry.source, entry.text[span.start : span.end]),
        text=text,
        words=frozenset(words),
        names=frozenset(stems(" ".join(name for name in named if name.lower() not in STOP_WORDS)) & words),
        values=tuple(values),
        negated=bool(NEGATION.search(text)),
        finite=finite,
        past=tells_of_past(text) and not change,
        announces=bool(change),
        deictic=bool(_DEICTIC.search(_CHANGE.sub(" ", text))),
        title=source.title if source.titled else "",
        heading=heading,
        date=source.date,
        report=is_report(source.title),
    )


def _holders(text: str) -> list[Quantity]:
    """Who owns or leads a thing is a value: there is one, so another name is a conflict and not another subject."""
    found = [(match.span(1) if match[1] else match.span(2), match[1] or match[2]) for match in _HOLDER.finditer(text)]
    return [
        Quantity(*span, "holder", (zlib.crc32(" ".join(sorted(stems(name) - {"team"})).encode()) * 1e-3,))
        for span, name in found
    ]


def _not_the_new_value(text: str, value: Quantity, change: re.Match[str]) -> bool:
    """The day a change starts, or the value it leaves behind."""
    before = text[: value.start]
    moved_from = before.endswith("from ") and re.match(r"[\w ]{0,16} to ", text[value.end :])
    return bool(change.start() <= value.start < change.end() or moved_from or _FORMER_VALUE.search(before))
