"""MediaWiki's markup, line for line. Templates stay as they are written, since their text is not in the file."""

import re

import mwparserfromhell
from mwparserfromhell.nodes import Tag
from mwparserfromhell.wikicode import Wikicode

from ingest.read.formats.encoding import decode
from ingest.read.formats.light_markup import LONGEST_SPAN, Dialect, blocks_of
from ingest.read.inline import LOWERED, RAISED, STRUCK, unmarked
from ingest.read.tables.lines import laid_out
from ingest.read.tables.markdown import table_blocks
from ingest.text.document import Block, Document

_MARKS = {"s": STRUCK, "del": STRUCK, "strike": STRUCK, "sup": RAISED, "sub": LOWERED, "b": ("**", "**"), "i": "**"}
_MARKS |= {"ref": (" (", ")"), "code": "``", "tt": "``"}


def read(data: bytes) -> Document:
    document = Document()
    text = re.sub(
        r"<!--.*?(?:-->|$)", lambda found: "\n" * found[0].count("\n"), decode(data, document.warnings), flags=re.S
    )
    document.blocks = list(blocks_of(text, WIKI))
    document.tags = [name.strip() for name in re.findall(r"\[\[Category:([^\]|\n]+)", text)]
    return document


def _inline(text: str) -> str:
    text = re.sub(r"^([*#:;]*)[*#] *", lambda item: f"{'  ' * len(item[1])}- ", text, flags=re.M)
    return unmarked(_words(mwparserfromhell.parse(text)))


def _words(code: Wikicode) -> str:
    texts = []
    for node in code.nodes:
        if isinstance(node, Tag):
            is_struck = node.has("style") and "line-through" in str(node.get("style").value)
            opening, closing = STRUCK if is_struck else _MARKS.get(str(node.tag).lower(), ("", ""))
            texts.append(f"{opening}{_words(node.contents)}{closing}" if node.contents else " ")
        elif isinstance(node, mwparserfromhell.nodes.ExternalLink) and node.title:
            texts.append(f"[{_words(node.title)}]({node.url})")
        else:
            texts.append(node.normalize() if isinstance(node, mwparserfromhell.nodes.HTMLEntity) else str(node))
    return "".join(texts)


def _table(text: str) -> list[Block]:
    captions = [Block(_inline(caption)) for caption in re.findall(r"^ *\|\+(?:[^|\[\n]*\|)? *(.*)", text, re.M)]
    tables = _tags(mwparserfromhell.parse(re.sub(r"^ *\|\+.*\n", "", text, flags=re.M)), "table")
    if not tables:
        return [Block(_inline(text), line=1)]
    first = tables[0].contents  # the first row needs no sign of its own
    rows = [_tags(row, "th", "td") for row in (first, *(row.contents for row in _tags(first, "tr")))]
    cells = (
        [(unmarked(_words(cell.contents)), _span(cell, "rowspan"), _span(cell, "colspan")) for cell in row]
        for row in rows
        if row
    )
    return [*captions, *table_blocks(*laid_out(cells))]


def _tags(code: Wikicode, *names: str) -> list[Tag]:
    return [tag for tag in code.filter_tags(recursive=False) if str(tag.tag) in names]


def _span(cell: Tag, name: str) -> int:
    written = str(cell.get(name).value).strip()[:9] if cell.has(name) else ""
    return min(int(written) or 1, LONGEST_SPAN) if written.isdecimal() else 1


WIKI = Dialect(
    heading=re.compile(r"(={1,6}) *([^=\n].*?) *\1[ \t]*$", re.M),
    unseen=re.compile(r"(?:__[A-Z]+__|\[\[Category:[^\]\n]+\]\]|-{4,})[ \t]*$", re.M),
    code=re.compile(r" *<(source|syntaxhighlight)\b(?s:.*?)</\1>"),  # not <pre>, which often holds a header
    table=re.compile(r"\{\|.*\n(?:(?!\{\|).*\n|\{\|.*\n(?:(?!\|\}).*\n)*\|\}.*\n)*? *\|\}"),
    read_table=_table,
    inline=_inline,
)
