"""HTML, without its navigation and footers."""

import re
from collections.abc import Iterator
from contextlib import suppress

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from ingest.read.flow import numeral
from ingest.read.formats.encoding import decode
from ingest.read.inline import LOWERED, RAISED, STRUCK, marked, unmarked
from ingest.read.tables.grids import add_grid
from ingest.read.tables.lines import Hints, Line, Merge, laid_out
from ingest.read.tables.markdown import table_blocks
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
    """-text a abbr b bdi bdo br cite code del em font i img ins kbd label mark q s samp small span strike strong sub
    sup time tt u var wbr""".split()
)
# For each mark: the tags that ask for it, and the style that does.
_LOOKS = {
    STRUCK: ("s, del, strike", re.compile(r"text-decoration(?:-line)?\s*:[^;]*line-through", re.I)),
    RAISED: ("sup", re.compile(r"vertical-align\s*:\s*super", re.I)),
    LOWERED: ("sub", re.compile(r"vertical-align\s*:\s*sub", re.I)),
}
_BREAK = "\x01"
DEEPEST = 200  # below this, elements count as plain text


def read(data: bytes, as_records: bool = False) -> Document:
    warnings: list[str] = []
    declared = re.search(rb"charset=[\"']?(?!utf)([\w-]+)", data[:2000], re.I)
    document = parse(decode(data, warnings, declared[1].decode() if declared else None), as_records)
    document.warnings += warnings
    return document


def parse(text: str, as_records: bool = False) -> Document:
    """With `as_records` it is a workbook in all but its format, and its tables are read as sheets."""
    tree = LexborHTMLParser(text)
    dates = (
        first_date((node.attributes.get("content") or node.attributes.get("datetime") or "")[:10])
        for node in tree.css(_DATES)
    )
    document = Document(date=next(filter(None, dates), ""))
    document.saved = next(filter(None, (node.attributes.get("content") for node in tree.css(_SAVED))), "")
    title = " ".join(node.text().split()) if (node := tree.css_first("title")) else ""
    _mark_looks(tree)
    for selector in (_UNSEEN, _FURNITURE):
        for node in reversed(tree.css(selector)):
            if selector == _UNSEEN or not _quotes_or_notes(node):
                node.decompose()
    main = tree.css_first("main, [role=main]")
    if root := (main if main and main.text().strip() else tree.body):
        for table in [table for table in root.css("table") if as_records and _holds_data(table)]:
            lines, merges = _grid(table)
            name = _tidy(_inline(caption)) if (caption := table.css_first("caption")) else ""
            add_grid(
                document,
                lines,
                name=name or f"table {len(document.tables) + 1}" * bool(document.tables),
                hints=Hints(merges),
            )
            table.decompose()
        document.blocks[:0] = _blocks(root, 0)
    if not any(block.level == 1 for block in document.blocks[:3]):
        document.title = title
    return document


def _mark_looks(tree: LexborHTMLParser) -> None:
    """By tag, by an element's own style, and by the page's style sheet, as editors' exports have it."""
    sheet = re.sub(r"/\*.*?(?:\*/|$)|<!--|-->", "", " ".join(node.text() for node in tree.css("style")), flags=re.S)
    rules = [rule.split("{")[-2:] for rule in sheet.split("}") if "{" in rule]
    for marks, (tags, style) in _LOOKS.items():
        nodes = [*tree.css(tags), *(n for n in tree.css("[style]") if style.search(n.attributes.get("style") or ""))]
        for selector in (selector for selector, settings in rules if style.search(settings)):
            with suppress(SelectolaxError):
                nodes += tree.css(selector.rpartition(";")[2].strip() or tags)
        texts = {text.mem_id: text for node in nodes for text in node.traverse(include_text=True) if text.is_text_node}
        for text in texts.values():
            text.replace_with(marked(text.text(), marks))


def _holds_data(table: LexborNode) -> bool:
    """Others only arrange the page."""
    return len(table.css("table")) == 1 and len(table.css("tr")) > 1 and not table.css_first("h1, h2, h3")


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
    text = unmarked(" ".join(text.replace("\u200b", "").split()).replace(_BREAK, "\n"))
    return "\n".join(filter(None, (" ".join(line.split()) for line in text.split("\n"))))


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
            yield Block(f"```\n{unmarked(_inline(node).replace(_BREAK, chr(10))).strip()}\n```", "code")
        elif tag in ("ul", "ol") and not node.css_first("h1, h2, h3, h4, pre, table"):
            yield Block("\n".join(_items(node, 0)))
        elif tag == "table" and _holds_data(node):
            yield from (Block(_tidy(_inline(caption))) for caption in node.css("caption"))
            yield from table_blocks(*_grid(node))
        else:
            yield from _blocks(node, depth + 1)
    if text := _tidy(run):
        yield Block(text)


def _grid(table: LexborNode) -> tuple[list[Line], list[Merge]]:
    """A cell spans no further than its own head, body or foot, and the foot is shown last."""
    groups = sorted(
        table.css("thead, tbody, tfoot"), key=lambda group: ("thead", "tbody", "tfoot").index(group.tag or "")
    )
    return laid_out(
        [
            (
                _tidy(_inline(cell)),
                min(_number(cell, "rowspan", 1) or len(rows), len(rows) - at),
                _number(cell, "colspan", 1) or 1,
            )
            for cell in row.iter()
            if cell.tag in ("td", "th")
        ]
        for rows in (group.css("tr") for group in groups)
        for at, row in enumerate(rows)
    )


def _number(node: LexborNode, name: str, default: int) -> int:
    written = (node.attributes.get(name) or "").strip()[:9]
    return int(written) if written.isdecimal() else default


def _items(listed: LexborNode, depth: int) -> Iterator[str]:
    step, kind = -1 if "reversed" in listed.attributes else 1, listed.attributes.get("type") or "1"
    number = _number(listed, "start", sum(node.tag == "li" for node in listed.iter()) if step < 0 else 1) - step
    for item in (node for node in listed.iter(include_text=True) if node.tag != "-comment" and node.text().strip()):
        children = list(item.iter(include_text=True)) if item.tag == "li" else [item]
        nested = [child for child in children if child.tag in ("ul", "ol") and depth < 20]
        own = (child for child in children if child.tag != "-comment" and not any(child is one for one in nested))
        number = _number(item, "value", number + step) if item.tag == "li" else number
        label = f"{'- ' * (kind in 'aAiI')}{numeral(number, kind)}." if listed.tag == "ol" else "-"
        if text := _tidy("".join(map(_inline, own))):
            is_done = "checked" in (item.attributes.get("class") or "").split() or item.css_first("input[checked]")
            is_task = "task-list" in (listed.attributes.get("class") or "") or item.css_first("input[type=checkbox]")
            yield f"{'  ' * depth}{label} {('[x] ' if is_done else '[ ] ') * bool(is_task and not nested)}{text}"
        for child in nested:
            yield from _items(child, depth + 1)
