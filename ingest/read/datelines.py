"""The lines in which a document dates itself, or says when it ends."""

import re
from collections.abc import Iterable, Iterator

from ingest.text.dates import dates_in
from ingest.text.document import Block
from ingest.text.markup import plain

SHORT_LINE = 120

_DATELINE = re.compile(
    r"\b(?:edition|version|issued|issue \d+|updated|reviewed|revised|rev|released|published|prepared|effective|dated?"
    r"|approved|adopted|in force|(?:valid|prices|rates|fees|appl(?:y|ies)\b.*) from|written|held|posted"
    r"|as (?:at|of))\b",
    re.I,
)
_LOOKS_AHEAD = re.compile(
    r"\b(?:until|till|through|thru|exp|expir\w+|next|due|deadline|review|(?:valid|up) to|ends?|clos(?:es|ing)|before"
    r"|renew\w*|to be \w+|by(?=\W*$))\b\D*$",
    re.I,
)
_REVISED_IN = re.compile(r"\brev(?:ised)?\.?:? (0?[1-9]|1[0-2])/(?:20)?([0-2]\d)(?![\d/])", re.I)
_ENDS = re.compile(
    r"\W*(?:(?:th(?:is|ese) (?:\w+ ){1,2}|(?:offer|prices|rates|fees) )(?:is |are )?)?(?:expires?(?: on)?|expir\w+ date"
    r"|(?:valid|good|effective|in force|appl(?:y|ies)|runs?|holds?)(?: only)?(?: for \w+)?(?: from .{4,25})?"
    r" (?:until|to|through|thru)):? ",
    re.I,
)
_SENTENCE_END = re.compile(r"(?<=\w\w\w\w)\. (?=[A-Z])")
_GOES_ON = re.compile(r"renew|thereafter|exten[ds]|unless|\bor\b", re.I)


def opening_lines(opening: list[Block]) -> Iterator[str]:
    """A header that was typed as a paragraph has a sentence for each line."""
    for line in (plain(line[:600]) for b in opening if b.kind == "text" for line in b.text.split("\n", 6)[:6]):
        yield from [line] if len(line) < SHORT_LINE else _SENTENCE_END.split(line)[:3]


def datelines(opening: list[Block]) -> Iterator[str]:
    """Short lines that date the document, as against sentences that mention a date."""
    lines = [line for block in opening[:4] if block.kind == "text" for line in block.text.split("\n", 4)[:4]]
    sentences = (part for line in opening_lines(opening[:2]) for part in _SENTENCE_END.split(line))
    return _dating([*lines, *filter(_DATELINE.match, sentences)], also_alone=True)


def margin_datelines(margins: Iterable[str]) -> Iterator[str]:
    """A date alone in a margin is as often the day of printing."""
    in_full = (_REVISED_IN.sub(r"revised 20\2-\1-01", line) for line in margins)
    return _dating(in_full, also_alone=False)


def _dating(lines: Iterable[str], also_alone: bool) -> Iterator[str]:
    for line in lines:
        if len(line) < SHORT_LINE and (written := next(dates_in(line), None)):
            before = line[: written.start]
            alone = also_alone and len(line) - (written.end - written.start) < 20
            is_stamp = _DATELINE.search(before) and not re.search(r"\b(?:is|was|were|are|has|have|will)\b", before)
            if (alone or is_stamp) and not _LOOKS_AHEAD.search(before):
                yield line


def is_expiry(name: str) -> bool:
    written = next(dates_in(name), None)
    return bool(written and re.search(r"\b(?:until|till|expir\w+|valid to|ends)\W*$", name[: written.start], re.I))


def ending(lines: Iterable[str]) -> tuple[str, str] | None:
    """The last day on which the document says that it applies, by the later reading of the date; and those words."""
    for line in lines:
        if (said := _ENDS.match(line)) and not _GOES_ON.search(line):
            written = next(dates_in(line[said.end() :]), None)
            if written and written.start == 0:
                last = max(filter(None, (written.day_first, written.month_first)))
                return last.isoformat(), line[: said.end() + written.end]
    return None
