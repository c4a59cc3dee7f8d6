"""Source code, cut at its definitions. They are found by keyword and indentation, which needs no grammar."""

import re
from itertools import pairwise

from ingest.read.formats.encoding import decode
from ingest.text.document import Block, Document

_MODIFIERS = (
    r"(?:(?:export|default|pub(?:\([\w ]+\))?|public|private|protected|internal|static|final|abstract|async|unsafe"
    r"|open|data|sealed|override|suspend|declare)\s+)*"
)
_DEFINITION = re.compile(
    rf"{_MODIFIERS}(?:"
    r"(?:def|class|function\*?|fn|fun|struct|enum|trait|interface|module|object|record|impl(?:<[^>]*>)?|type|sub"
    r"|message|service)\s+(?:self\.)?([\w$]+)"
    r"|func\s+(?:\([^)]*\)\s*)?(\w+)"
    r"|(?:const|let|var)\s+([\w$]+)[^=]{0,80}=\s*(?:async\s*)?(?:function\b|(?:\([^)]*\)|\w+)[^=;]{0,80}=>)"
    r"|(?i:create\s+(?:or\s+replace\s+)?(?:table|view|function|procedure)\s+(?:if\s+not\s+exists\s+)?)([\w.]+)"
    r"|(?!(?:if|for|while|switch|catch|return|else|do|new|with|elif|await|throw|case|match)\b)"
    r"(?:[\w:<>,*&\[\]]+[ *&]+){0,4}([\w:~]+) ?\([^;()]*\)[\w :<>,\[\]]{0,60}\{\s*$"
    r")"
)
_PREAMBLE = re.compile(r"\s*(?:@|#|//|/\*|\*|--|\[\w)")  # decorators and comments belong to what follows
_CONTAINER = re.compile(r"\b(?:class|impl|trait|interface|module|object|struct|enum|namespace)\b")
LONGEST_LINE = 300
SPLIT_FROM = 1200  # characters; a smaller class stays whole


def read(data: bytes) -> Document:
    document = Document()
    lines = decode(data, document.warnings).split("\n")
    document.blocks = _blocks(lines, 0, len(lines), 0, 1)
    return document


def _blocks(lines: list[str], start: int, end: int, indent: int, level: int) -> list[Block]:
    names: dict[int, tuple[int, str]] = {}
    floor = start + (level > 1)
    for at in range(floor, end):
        line = lines[at]
        if (
            len(line) < LONGEST_LINE
            and len(line) - len(line.lstrip()) == indent
            and (found := _DEFINITION.match(line.lstrip()))
        ):
            first = at
            while (
                first > floor
                and _PREAMBLE.match(lines[first - 1])
                and not lines[first - 1].startswith(("#include", "#!"))
            ):
                first -= 1
            names[first], floor = (at, next(filter(None, found.groups()))), at + 1
    blocks = []
    for first, last in pairwise(sorted({start, *names, end})):
        text = "\n".join(lines[first:last]).rstrip()
        at, name = names.get(first, (first, ""))
        inner = next((len(line) - len(line.lstrip()) for line in lines[at + 1 : last] if line.strip(" {")), 0)
        if name and level < 4 and len(text) > SPLIT_FROM and inner > indent and _CONTAINER.search(lines[at]):
            opening, *members = _blocks(lines, first, last, inner, level + 1)
            blocks += [Block(opening.text, "code", opening.line, level, name), *members]
        else:
            blocks.append(Block(text, "code", first + 1, level if name else 0, name))
    return blocks
