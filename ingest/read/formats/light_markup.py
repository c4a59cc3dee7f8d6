"""AsciiDoc and Org, line for line, so that a passage can be cited. Their converters lose the lines."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from ingest.read.formats.encoding import decode
from ingest.read.header import RELATION_FIELDS, field_name, is_header_name
from ingest.read.inline import struck
from ingest.read.tables.lines import laid_out
from ingest.read.tables.markdown import table_blocks
from ingest.text.document import Block, Document
from ingest.text.markup import plain

LONGEST_SPAN = 200


@dataclass(frozen=True)
class Dialect:
    """Each pattern of a stretch matches from a line's start, over as many lines as it has."""

    heading: re.Pattern[str]  # its signs, and its words
    unseen: re.Pattern[str]  # comments, settings, and the edges of a box
    code: re.Pattern[str]
    table: re.Pattern[str]
    read_table: Callable[[str], list[Block]]
    inline: Callable[[str], str]


def blocks_of(text: str, dialect: Dialect) -> Iterator[Block]:
    at, line, held = 0, 1, list[str]()
    kinds = {"code": dialect.code, "table": dialect.table, "unseen": dialect.unseen, "heading": dialect.heading}
    while at <= len(text):
        kind, found = next(((k, m) for k, pattern in kinds.items() if (m := pattern.match(text, at))), ("", None))
        end = text.find("\n", found.end() if found else at) % (len(text) + 1)
        stretch = text[at:end]
        if held and (found or not stretch.strip()):
            yield Block(dialect.inline("\n".join(held)), line=line - len(held))
            held = []
        if found and kind == "heading":
            yield Block(stretch, "heading", line, len(found[1]), plain(dialect.inline(found[2])))
        elif kind == "code":
            yield Block(stretch, "code", line)
        elif kind == "table":  # its rows are laid out anew, so it has no lines of its own
            yield from (replace(block, line=block.line and line) for block in dialect.read_table(stretch))
        elif not found and stretch.strip():
            held.append(stretch)
        at, line = end + 1, line + stretch.count("\n") + 1
    if held:
        yield Block(dialect.inline("\n".join(held)), line=line - len(held))


def _read(data: bytes, dialect: Dialect, setting: str) -> Document:
    document = Document()
    text = decode(data, document.warnings)
    for name, value in re.findall(setting, "\n".join(text.split("\n", 60)[:60]), re.M | re.I):
        key = {"revdate": "date", "revnumber": "version", "filetags": "tags"}.get(name.lower(), name.lower())
        if is_header_name(key) or field_name(key) in (*RELATION_FIELDS, "description"):
            document.fields.setdefault(key, value.replace(":", " ").strip() if key == "tags" else value.strip("<>[] "))
    if dialect is ASCIIDOC:
        values = dict(re.findall(r"^:([\w-]+): +(.{1,500})$", text, re.M))
        text = re.sub(r"\{([\w-]+)\}", lambda used: values.get(used[1], used[0]), text)
    document.blocks = list(blocks_of(text, dialect))
    return document


def read_asciidoc(data: bytes) -> Document:
    return _read(data, ASCIIDOC, r"^:([\w-]+): +(.+)")


def read_org(data: bytes) -> Document:
    return _read(data, ORG, r"^#\+([\w-]+): +(.+)")


def _asciidoc_inline(text: str) -> str:
    text = re.sub(r"\[\.?(?:line-through|strike)\](##?|\*\*?)([^#*]+)\1", lambda found: struck(found[2]), text)
    text = re.sub(r"(?<=\w)\^([^\s^]+)\^", r"^\1", text)
    text = re.sub(r"\b(?:(?:xref|link):|(?=https?:))([^\s\[\]]+)\[([^\[\]\n]+)\]", r"[\2](\1)", text)
    return re.sub(r"^(?:\*(\*+)|\.(\.*)) ", lambda item: "  " * len(item[1] or item[2]) + "- ", text, flags=re.M)


def _asciidoc_table(text: str) -> list[Block]:
    """Cells follow one another, on any lines. `cols`, or else the first line, says how many make a row."""
    setting, _, body = re.split(r"^(\|={3,})[ \t]*$", text, maxsplit=1, flags=re.M)
    body = body.strip().rpartition("\n")[0]
    opening = re.compile(r"(?:(?<!\S)(?:(\d+)?(?:\.(\d+))?\+)?[<^>.]*[adehlms]?)?(?<!\\)\|")
    before, *parts = opening.split(body)
    if before.strip():  # in another notation, such as CSV
        return [Block(text, "code", line=1)]
    cells = [
        (
            _asciidoc_inline(words).replace("\\|", "|"),
            min(int(tall or 1), LONGEST_SPAN),
            min(int(wide or 1), LONGEST_SPAN),
        )
        for wide, tall, words in zip(parts[::3], parts[1::3], parts[2::3], strict=True)
    ]
    width = sum(wide for _, _, wide in cells[: len(opening.findall(body.partition("\n")[0]))])
    if given := re.search(r'cols="([^"]*)"|cols=(\d+\*?)', setting):
        columns = re.split("[,;]", re.sub(r"^(\d+)$", r"\1*", given[1] or given[2] or ""))
        width = sum(int(times[1]) if (times := re.match(r" *(\d{1,3})\*", one)) else 1 for one in columns)
    rows: list[list[tuple[str, int, int]]] = []
    taken = [width]  # columns, in this row and in those that cells reach down into
    for words, tall, wide in cells:
        while taken[0] >= max(width, 1) or not rows:
            rows, taken = [*rows, []], taken[1:] or [0]
        rows[-1].append((words, tall, wide))
        taken += [0] * (tall - len(taken))
        taken[:tall] = [columns_taken + wide for columns_taken in taken[:tall]]
    return table_blocks(*laid_out(rows))


def _org_inline(text: str) -> str:
    text = re.sub(r"(?<![^\s(])\+(?=[^\s+\d])([^+\n]+?)(?<=\S)\+(?![\w+])", lambda found: struck(found[1]), text)
    text = re.sub(r"^[ \t]*:([\w-]+): +", r"\1: ", text, flags=re.M)  # a property
    return re.sub(r"\[\[(?:file:)?([^\[\]\n]+)\]\[([^\[\]\n]+)\]\]", r"[\2](\1)", text)


def _org_table(text: str) -> list[Block]:
    rule = next((at for at, row in enumerate(text.split("\n")[:-1]) if at and row.lstrip().startswith("|-")), 0)
    return [Block(_org_inline(text), "table", line=1, header_lines=rule + 1)]


ASCIIDOC = Dialect(
    heading=re.compile(r"(={1,6}|#{1,6}) +(\S.*)"),
    unseen=re.compile(
        r"(/{4,})[ \t]*\n(?:.*\n)*?\1|//.*|:!?[\w-]+!?:(?: .*)?$|(?:={4,}|\*{4,}|_{4,}|--|\+|<<<)[ \t]*$"
        r"|\[(?!(?:NOTE|TIP|WARNING|CAUTION|IMPORTANT)\]).*\][ \t]*$(?<!\]\])"
        r"|\[\[[\w:.-]+\]\]$|(?:ifn?def|ifeval|endif)::.*\[\]$",
        re.M,
    ),
    code=re.compile(r"(-{4,}|\.{4,}|```)\w*[ \t]*\n(?:.*\n)*?\1[ \t]*$", re.M),
    table=re.compile(r"(?:\[.*\]\n(?:\.\w.*\n)?)?\|={3,}[ \t]*\n(?:.*\n)*?\|={3,}"),
    read_table=_asciidoc_table,
    inline=_asciidoc_inline,
)
ORG = Dialect(
    heading=re.compile(r"(\*+) +(\S.*?)(?:[ \t]+:[\w@:]+:)?[ \t]*$", re.M),
    unseen=re.compile(
        r"(\*+) +COMMENT\b.*(?:\n(?!\*+ ).*|\n\1\*+ .*)*|[ \t]*(?:(?i:#\+begin_comment(?:.*\n)+?[ \t]*#\+end_comment)"
        r"|:LOGBOOK:(?:.*\n)+?[ \t]*:END:|:(?:PROPERTIES|END|ID):.*|#\+(?!(?i:caption):).*|#(?: .*)?$)",
        re.M,
    ),
    code=re.compile(r"[ \t]*#\+begin_(src|example)\b(?:.*\n)+?[ \t]*#\+end_\1", re.I),
    table=re.compile(r"[ \t]*\|.*(?:\n[ \t]*\|.*)+"),
    read_table=_org_table,
    inline=_org_inline,
)
