"""HTML, without its navigation and footers."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode

from ingest.read.formats.encoding import decode
from ingest.read.formats.markdown import table_block
from ingest.text.dates import first_date
from ingest.text.document import Block, Document, heading

_UNSEEN = "script, style, noscript, template, svg, iframe, object, select, button, [hidden], [aria-hidden=true]"
_FURNITURE = "nav, footer, [role=navigation], [role=contentinfo], [role=banner], [role=search], [role=dialog]"
_DATES = (
    "meta[property='article:modified_time'], meta[property='article:published_time'], meta[name=date], "
    "meta[name='dcterms.modified'], meta[name='dcterms.date'], meta[name='dc.date' i], header time[datetime]"
)
_SAVED = "meta[property='article:modified_time'], meta[name='dcterms.modified' i], meta[name='last-modified' i]"
_INLINE = frozenset(
    """-text a abbr b bdi bdo br cite code del em font i img ins kbd label mark q s samp small span strong sub sup time
    tt u var wbr""".split()
)
_BREAK = "\x01"
DEEPEST = 200  # below this, elements count as plain text


def read(data: bytes) -> Document:
    warnings: list[str] = []
    declared = re.search(rb"charset=[\"']?(?!utf)([\w-]+)", data[:2000], re.I)
    document = parse(decode(data, warnings, declared[1].decode() if declared else None))
    document.warnings += warnings
    return document


def parse(text: str) -> Document:
    tree = LexborHTMLParser(text)
    dates = (
        first_date((node.attributes.get("content") or node.attributes.get("datetime") or "")[:10])
        for node in tree.css(_DATES)
    )
    document = Document(date=next(filter(None, dates), ""))
    document.saved = next(filter(None, (node.attributes.get("content") for node in tree.css(_SAVED))), "")
    title = " ".join(node.text().split()) if (node := tree.css_first("title")) else ""
    for selector in (_UNSEEN, _FURNITURE):
        for node in reversed(tree.css(selector)):
            if selector == _UNSEEN or not _quotes_or_notes(node):
                node.decompose()
    main = tree.css_first("main, [role=main]")
    if root := (main if main and main.text().strip() else tree.body):
        document.blocks = list(_blocks(root, 0))
    if not any(block.level == 1 for block in document.blocks[:3]):
        document.title = title
    return document


def _quotes_or_notes(node: LexborNode) -> bool:
    """A footer that names a quotation's author, or holds footnotes, is content."""
    return bool(node.parent and node.parent.tag in ("blockquote", "figure")) or "footnote" in (
        node.attributes.get("class") or ""
    )


def _inline(node: LexborNode, depth: int = 0) -> str:
    if node.tag == "-text" or depth > DEEPEST:
        return node.text()
    if node.tag in ("br", "img"):
        return _BREAK if node.tag == "br" else f" {node.attributes.get('alt') or ''} "
    text = "".join(_inline(child, depth + 1) for child in node.iter(include_text=True) if child.tag != "-comment")
    address = (node.attributes.get("href") or "") if node.tag == "a" else ""
    if text.strip() and re.fullmatch(
        r"[^:#?/][^:]*\.\w{2,5}(?:#.*)?", address
    ):  # a link to a file beside it can become an edge
        return f"[{text.strip()}]({address.replace(' ', '%20')})"
    return text if node.tag in _INLINE else f" {text} "


def _tidy(text: str) -> str:
    return "\n".join(filter(None, (" ".join(line.split()) for line in text.replace("\u200b", "").split(_BREAK))))


def _blocks(parent: LexborNode, depth: int) -> Iterator[Block]:
    run = ""
    for node in parent.iter(include_text=True):
        tag = node.tag or ""
        if tag == "-comment":
            continue
        if depth > DEEPEST or (
            tag in _INLINE and (tag == "-text" or not node.css_first("p, div, table, h1, h2, h3, ul, ol"))
        ):
            run += _inline(node)
            continue
        if text := _tidy(run):
            yield Block(text)
        run = ""
        if re.fullmatch("h[1-6]", tag):
            yield from [heading(name, int(tag[1]))] if (name := _tidy(_inline(node)).strip("#¶ ")) else []
        elif tag == "pre":
            yield Block(f"```\n{_inline(node).replace(_BREAK, chr(10)).strip()}\n```", "code")
        elif tag in ("ul", "ol") and not node.css_first("h1, h2, h3, h4, pre, table"):
            yield Block("\n".join(_items(node, 0)))
        elif (
            tag == "table"
            and len(node.css("table")) == 1
            and len(node.css("tr")) > 1
            and not node.css_first("h1, h2, h3")
        ):
            yield from (Block(_tidy(caption.text())) for caption in node.css("caption"))
            yield from table_block([[cell for one in row.iter() for cell in _cells(one)] for row in node.css("tr")])
        else:
            yield from _blocks(node, depth + 1)
    if text := _tidy(run):
        yield Block(text)


def _cells(cell: LexborNode) -> list[str]:
    span = cell.attributes.get("colspan") or ""
    return (
        [_tidy(_inline(cell)), *[""] * (min(int(span), 50) - 1 if span.isdecimal() else 0)]
        if cell.tag in ("td", "th")
        else []
    )


def _items(listed: LexborNode, depth: int) -> Iterator[str]:
    for number, item in enumerate((node for node in listed.iter(include_text=True) if node.text().strip()), 1):
        children = list(item.iter(include_text=True)) if item.tag == "li" else [item]
        nested = [child for child in children if child.tag in ("ul", "ol") and depth < 20]
        if text := _tidy(
            "".join(
                _inline(child) for child in children if child.tag != "-comment" and not any(child is n for n in nested)
            )
        ):
            yield f"{'  ' * depth}{f'{number}.' if listed.tag == 'ol' else '-'} {text}"
        for child in nested:
            yield from _items(child, depth + 1)
