"""Plain text and reStructuredText: paragraphs, under headings that are underlined, numbered or in capitals."""

import re
from collections.abc import Iterator

from ingest.read.formats.encoding import decode
from ingest.text.document import Block, Document
from ingest.text.markup import plain

_RULE = re.compile(r"([=\-~^#*+\"'`_])\1{2,}\s*")
_TABLE_EDGE = re.compile(r"\s*(?:\+[-=+]+\+|=+(?: +=+)+)\s*")
_NUMBERED = re.compile(r"(\d{1,2}(?:\.\d{1,2})*)\.? +[A-Z][^.:;,]*")
_TIME = re.compile(r"\d[ T:]\d\d:\d\d:\d\d")  # after a date, as a program's log has it
LEAST_LOG_LINES = 20
_CODE_DIRECTIVE = re.compile(r"\s*\.\. (?:code|code-block|sourcecode|math|raw|productionlist)::")


def read(data: bytes) -> Document:
    return _read(data, guess_headings=True)


def read_rst(data: bytes) -> Document:
    """Not through docutils, which loses the lines' own text and obeys `include`."""
    return _read(data, guess_headings=False)


def _read(data: bytes, guess_headings: bool) -> Document:
    document = Document()
    text = decode(data, document.warnings)
    opening = [line for line in text[:20_000].split("\n") if line.strip() and not line[0].isspace()]
    if len(opening) >= LEAST_LOG_LINES and 2 * sum(bool(_TIME.search(line[:60])) for line in opening) > len(opening):
        return Document([Block(text, "code", 1)], warnings=document.warnings, is_dump=True)  # cut at lines' ends
    document.blocks = blocks_of(text, guess_headings)
    header = document.blocks[0].text if document.blocks else ""
    if re.match(r"[A-Z][\w-]*: ", header) and (title := re.search(r"^(?:Title|Subject): +(.+)", header, re.M)):
        document.title = plain(title[1])
    return document


def blocks_of(text: str, guess_headings: bool = True) -> list[Block]:
    blocks: list[Block] = []
    styles: list[str] = []
    literal_below: int | None = None  # the indentation past which lines are code
    for number, lines in _paragraphs(text):
        indent = len(lines[0]) - len(lines[0].lstrip())
        if literal_below is not None and indent > literal_below:
            blocks.append(Block("\n".join(lines), "code", number))
            continue
        if found := _underlined(lines) or (guess_headings and _shouted(lines, first=not blocks)):
            size, name, style = found
            styles += [] if style in styles else [style]
            blocks.append(Block("\n".join(lines[:size]), "heading", number, styles.index(style) + 1, plain(name)))
            number, lines = number + size, lines[size:]
        if lines:
            blocks.append(_body(lines, number))
        opens_code = (
            lines
            and not guess_headings
            and (_CODE_DIRECTIVE.match(lines[0]) or re.match(r"(?!\s*\.\. ).*::\s*$", lines[-1]))
        )
        literal_below = indent if opens_code else None
    return blocks


def _paragraphs(text: str) -> Iterator[tuple[int, list[str]]]:
    held: list[str] = []
    for number, line in enumerate([*text.split("\n"), ""], 1):
        if line.strip():
            held.append(line)
        elif held:
            yield number - len(held), held
            held = []


def _underlined(lines: list[str]) -> tuple[int, str, str] | None:
    over = int(bool(_RULE.fullmatch(lines[0])))
    if (
        len(lines) > over + 1
        and _RULE.fullmatch(lines[over + 1])
        and re.search(r"\w", lines[over])
        and len(lines[over]) < 200
    ):
        return over + 2, lines[over].strip(), lines[over + 1][0] * (over + 1)
    return None


def _shouted(lines: list[str], first: bool) -> tuple[int, str, str] | None:
    """A heading with no markup. The first line of a file may be its title in any letter case."""
    line = lines[0].strip()
    if len(line) > 80 or line[-1] in ".,;!" or ": " in line or "|" in line or not re.search(r"[^\W\d]{3}", line):
        return None
    if wiki := re.fullmatch(r"(={1,6}) *([^=].*?) *\1", line):
        return 1, wiki[2], wiki[1]
    if hashes := re.match(r"(#{1,6}) +(.+)", line):
        return 1, hashes[2], hashes[1]
    numbered = _NUMBERED.fullmatch(line)
    if line.isupper() and not re.search(r"[_=\t]|^[-*•]", line) and not (len(lines) > 1 and lines[1].isupper()):
        return 1, line.rstrip(":"), "title" if first else "." * (numbered[1].count(".") + 1 if numbered else 1)
    if len(lines) == 1 and (first or (numbered and len(line.split()) <= 7)) and not line.endswith(":"):
        return 1, line, "title" if first or not numbered else "." * (numbered[1].count(".") + 1)
    return None


def _body(lines: list[str], number: int) -> Block:
    text = "\n".join(lines)
    if _TABLE_EDGE.fullmatch(lines[0]) and len(lines) > 2:
        header = next(
            (at + 1 for at, line in enumerate(lines[:-1]) if at and _TABLE_EDGE.fullmatch(line) and "=" in line), 0
        )
        return Block(text, "table", number, header_lines=header)
    if len(lines) > 2 and "|" in lines[0] and re.fullmatch(r"[\s|:-]+", lines[1]):
        return Block(text, "table", number, header_lines=2)
    return Block(text, "code" if _CODE_DIRECTIVE.match(text) or text.startswith((">>> ", ".. _")) else "text", number)
