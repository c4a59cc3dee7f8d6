"""A sentence as a claim: its words, names and values, and whether it asserts anything that could be disputed."""

import re
from dataclasses import dataclass

from ingest.relate.edges import End
from ingest.relate.inferred.quantities import Quantity, quantities
from ingest.store.rows import TABLE_ROW, Entry, Source, Span
from ingest.text.dates import MONTH_NAMES
from ingest.text.genres import DOCUMENT
from ingest.text.keywords import STOP_WORDS, is_identifier, stems, title_words, tokens
from ingest.text.markup import plain
from ingest.text.tense import tells_of_past

LONGEST = 450  # characters; a longer sentence makes too many claims to compare as one
FEWEST_WORDS = 3  # of content; with fewer and no value, it is a label

_NEGATION = re.compile(
    r"\b(?:not?(?! (?:more|less|later|fewer) than| only)(?: longer(?! than))?|never)\b|(?<=can)not\b|n['’]t\b", re.I
)
_UNASSERTED = re.compile(
    r"\?\W*$|:$|://|\b(?:would|could|might|perhaps|maybe|propos\w+|suggest\w*|whether"
    r"|for (?:example|instance)|e\.g|exception|used to|previously|formerly)\b",
    re.I,
)
_FIELD = re.compile(r"[\w -]{1,25}:(?: \S+){1,3}")  # as in a header or a form, and true of its own document alone
_WHEN = (
    r"now|today|tomorrow|immediately|(?:this|next) (?:week|month|quarter|term|year|release|version)|20\d\d"
    rf"|(?:this |next |\d{{1,2}}(?:st|nd|rd|th)? )?(?-i:[A-Z][a-z]+day|{'|'.join(map(str.capitalize, MONTH_NAMES))})"
    r"(?:,? \d+(?:st|nd|rd|th)?){0,2}"
)
_START_DATE = re.compile(
    rf"\b(?:(?:starting|beginning|effective)(?: on| from| in)?|(?:with effect |as )?from|as of) (?:{_WHEN})\b"
    r"(?![\w ]{0,12}\b(?:to|until|through) (?:\d|(?-i:[A-Z]))),?",  # "from Monday to Friday" is a span, and no start
    re.I,
)
_CHANGE = re.compile(
    _START_DATE.pattern
    + r"|\b(?:(?:ha(?:ve|s)|['’]ve)(?: been| now)? (?:raised|lowered|increased|decreased|reduced|cut|extended|changed)"
    r"|(?:is|are) (?:rising|increasing|changing|going (?:up|down))"
    r"|(?:rises|increases|drops|falls|goes (?:up|down)|changes)(?= (?:from|to) [$€£\d])"
    r"|no longer(?! than)|going forward|with immediate effect|(?<!for )(?<!right )now(?! that))\b",
    re.I,
)
_DECIDED = re.compile(r"^(?:\w+ ){0,3}\w+ed that ")
_FORMER_VALUE = re.compile(r"\b(?:instead of|rather than|in place of|from|was|not) $", re.I)
_POINTS_ELSEWHERE = re.compile(
    r"\b(?:this|these) (?!(?:is|are|was|month|week|year)\b)\w|^(?:it|they|that|those|this|these|he|she|such|the next)\b"
    r"|\b(?:above|below|following|here)\b[,.:]",
    re.I,
)
_QUOTED = re.compile(r"`[^`]*`|\"[^\"]*\"|“[^”]*”|‘[^’]*’|(?<!\w)'[^']*'(?!\w)|^([*_])[^*_]+\1?\W*$")
_INTRODUCES_EXAMPLE = re.compile(r"\b(?:examples?|e\.g|for instance|like this|such as|write|say)\b[^.\n]*:\W*\n", re.I)
# A heading of these words alone says that what follows is only shown or weighed. "Payment options" names a subject.
_SHOWING = stems("example sample template option alternative considered rejected pros cons old previous former history")
_NUMBERS_AND_GENRES = re.compile(rf"\d|:.*|\b{DOCUMENT}s?\b", re.I)
_STYLE_GUIDE = re.compile(r"\bstyle ?guide\b|\bhouse style\b", re.I)  # its sentences are specimens
_COMMAND = re.compile(r"(?<!\S)(?:--?[A-Za-z]|\||&&)")
HOLLOW = stems(
    "must may shall not no never all every each per up only also just own any more most least within after "
    "before get receive"
)


@dataclass(frozen=True)
class Claim:
    end: End
    text: str  # without markup
    frame: tuple[str, ...]  # its words in order, without values, negation and announcement
    words: frozenset[str]  # the stems of those that carry content
    names: frozenset[str]  # those of them that are proper names or identifiers
    values: tuple[Quantity, ...]
    former: tuple[Quantity, ...]  # those that it says it replaces
    negated: bool
    change: str  # the words that announce one, if any
    deictic: bool  # its subject is named elsewhere
    past: bool
    shown: bool  # as a quotation, an example or a command, and not in the document's own voice
    row: bool  # of a table
    title: str
    titled: bool  # False: the title is only the file's name
    heading: str
    date: str

    @property
    def context(self) -> frozenset[str]:
        return frozenset(stems(f"{self.title} {self.heading}"))


def statement_text(entry: Entry, span: Span) -> str:
    """What the models read. A table's row is given its column names."""
    text = entry.text[span.start : span.end]
    if span.kind != TABLE_ROW:
        return plain(text)
    header = entry.header_of(span)
    names, cells = ([plain(cell) for cell in line.strip().strip("|").split("|")] for line in (header, text))
    if len(names) != len(cells):
        return ", ".join(filter(None, cells))
    return "; ".join([cells[0], *(f"{name}: {cell}" for name, cell in zip(names[1:], cells[1:], strict=True) if cell)])


def claim_of(source: Source, entry: Entry, span: Span, rule: str = "") -> Claim | None:
    """None for a question, a guess, an exception or a label. `rule` is what to read of a record."""
    text = rule or statement_text(entry, span)
    if len(text) > LONGEST or _UNASSERTED.search(text) or (_FIELD.fullmatch(text) and not rule):
        return None
    values, change = quantities(text), _CHANGE.search(text)
    places = [*((v.start, v.end) for v in values), *(found.span() for found in _CHANGE.finditer(text))]
    rest = _NEGATION.sub(" ", _DECIDED.sub("", _without(text, places)))
    words = stems(rest) - HOLLOW
    if len(words) < (1 if values else FEWEST_WORDS):
        return None
    former = [value for value in values if change and _FORMER_VALUE.search(text[: value.start])]
    if change:
        values = [value for value in values if _is_new_value(text, value, change)]
    return Claim(
        end=End(entry.id, entry.source, entry.text[span.start : span.end]),
        text=text,
        frame=title_words(rest),
        words=frozenset(words),
        names=frozenset(_names(rest) & words),
        values=tuple(values),
        former=tuple(former),
        negated=bool(_NEGATION.search(text)),
        change=change[0].lower() if change else "",
        deictic=bool(_POINTS_ELSEWHERE.search(rest)),
        past=tells_of_past(text) and not change,
        shown=_is_quoted(entry, span, len(values)) or _is_example(source, entry, span) or _is_command(text, span),
        row=span.kind == TABLE_ROW,
        title=source.title if source.titled or source.root else "",  # a note's name means nothing
        titled=source.titled,
        heading=entry.headings[-1] if entry.headings and entry.headings[-1] != source.title else "",
        date=source.date,
    )


def without_preamble(text: str) -> str:
    """Of "It was agreed that from 1 July lunch is free", the last three words."""
    return " ".join(_START_DATE.sub("", _DECIDED.sub("", text)).split())


def _without(text: str, places: list[tuple[int, int]]) -> str:
    for start, end in places:
        text = text[:start] + ";" * (end - start) + text[end:]
    return text


def _names(text: str) -> set[str]:
    """The capital that opens a sentence makes no name."""
    named = (
        token
        for at, token in enumerate(tokens(text))
        if is_identifier(token) or token.isdigit() or token.isupper() or (at and token[0].isupper())
    )
    return stems(" ".join(name for name in named if name.lower() not in STOP_WORDS))


def _is_new_value(text: str, value: Quantity, change: re.Match[str]) -> bool:
    """As against the day that a change starts, or the value that it leaves behind."""
    return not (change.start() <= value.start < change.end() or _FORMER_VALUE.search(text[: value.start]))


def _is_quoted(entry: Entry, span: Span, values: int) -> bool:
    if entry.text[: span.start].rpartition("\n")[2].lstrip().startswith(">"):
        return True
    unquoted, quotes = _QUOTED.subn(" ", entry.text[span.start : span.end])
    return bool(quotes) and (len(quantities(plain(unquoted))) < values or len(stems(unquoted)) < FEWEST_WORDS)


def _is_example(source: Source, entry: Entry, span: Span) -> bool:
    headings = (stems(_NUMBERS_AND_GENRES.sub(" ", heading)) for heading in entry.headings)
    in_showing_section = any(words and words <= _SHOWING for words in headings)
    introduced = _INTRODUCES_EXAMPLE.search(entry.text, 0, span.start)
    return bool(in_showing_section or introduced or _STYLE_GUIDE.search(source.title))


def _is_command(text: str, span: Span) -> bool:
    """It opens with a prompt or in lower case, as does an item that only continues a sentence, or it has a flag."""
    return span.kind != TABLE_ROW and bool(_COMMAND.search(text) or not re.match(r"[A-Z]|[$€£]?\d", text))
