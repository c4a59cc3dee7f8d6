"""OpenDocument text and slides. anydoc reads them, once what it would misread is put right."""

import zipfile
from collections.abc import Iterator

from lxml import etree

from ingest.read.flow import Flow, Paragraph
from ingest.read.formats import anydoc_flow
from ingest.read.formats.archives import attribute, parse_part, with_parts
from ingest.read.formats.properties import add_properties, side_part
from ingest.read.inline import HIDDEN, LOWERED, RAISED, TITLE
from ingest.runtime.errors import UnreadableError
from ingest.text.document import Document

_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_PARAGRAPHS = (f"{_TEXT}p", f"{_TEXT}h")


def read_text(archive: zipfile.ZipFile, document: Document) -> tuple[list[str], Flow, list[str]]:
    content, comments = _prepared(archive, document)
    _part_text_boxes(content)
    _carry_numbers(content)
    pages = side_part(archive, "styles.xml").findall("{*}master-styles/{*}master-page")
    header, footer = (
        [_text(line) for page in pages for line in page.iterfind(f"{{*}}{side}//{_TEXT}p")]
        for side in ("header", "footer")
    )
    return header, [*anydoc_flow.read(with_parts(archive, {"content.xml": content}), "odt"), *comments], footer


def read_slides(archive: zipfile.ZipFile, document: Document) -> Iterator[Flow]:
    """One at a time, since anydoc does not say where a slide ends."""
    content, _ = _prepared(archive, document)
    etree.strip_elements(content, f"{_TEXT}page-number", with_tail=False)
    for deck in content.findall("{*}body/{*}presentation"):
        for page in deck.findall("{*}page"):
            deck[:] = [page]
            yield anydoc_flow.read(with_parts(archive, {"content.xml": content}), "odp", "Notes: ")


def _prepared(archive: zipfile.ZipFile, document: Document) -> tuple[etree._Element, Flow]:
    """The content, and the comments that were taken out of it."""
    if side_part(archive, "META-INF/manifest.xml").find(".//{*}encryption-data") is not None:
        raise UnreadableError("it is locked with a password; save an unlocked copy")
    add_properties(document, archive)
    content = parse_part(archive, "content.xml")
    etree.strip_elements(content, f"{_TEXT}tracked-changes", with_tail=False)  # it holds what was deleted
    comments: Flow = [
        Paragraph(f"**Comment ({one.findtext('{*}creator') or 'unsigned'}):** {' '.join(map(_text, one.iter('{*}p')))}")
        for one in content.iter("{*}annotation")
    ]
    etree.strip_elements(content, "{*}annotation", with_tail=False)
    styles = [*side_part(archive, "styles.xml").iterfind("{*}styles/{*}style"), *content.iterfind("*/{*}style")]
    marks = {attribute(style, "name"): _marks(style) for style in styles}
    for node in list(content.iter(f"{_TEXT}span", *_PARAGRAPHS)):
        if own := marks.get(attribute(node, "style-name")):
            node.text = own[0] + (node.text or "")
            etree.SubElement(node, f"{_TEXT}span").text = own[1:]
    return content, comments


def _marks(style: etree._Element) -> str:
    if "Title" in (attribute(style, "name"), attribute(style, "parent-style-name")):
        return TITLE
    look = style.find("{*}text-properties")
    if attribute(look, "display") == "none":
        return HIDDEN
    shift = attribute(look, "text-position") or "0"
    return "" if shift.startswith("0") else LOWERED if shift.startswith(("sub", "-")) else RAISED


def _carry_numbers(content: etree._Element) -> None:
    """A list that goes on after a paragraph may do so at any depth, and anydoc carries only its top level's count."""
    last: dict[str, etree._Element] = {}  # by id, and by style: the list that another may go on from
    carried: dict[etree._Element, list[int]] = {}
    for listed in content.iter(f"{_TEXT}list"):
        if next(listed.iterancestors(f"{_TEXT}list"), None) is None:
            style, goes_on = attribute(listed, "style-name"), attribute(listed, "continue-numbering") == "true"
            before = last.get(attribute(listed, "continue-list") or (style if goes_on else ""))
            counts = [] if before is None else list(carried[before])
            _count(listed, counts, 0)
            carried[listed] = counts
            last |= dict.fromkeys(filter(None, (style, attribute(listed, "id"))), listed)


def _count(listed: etree._Element, counts: list[int], depth: int) -> None:
    """`counts` has the last number at each depth. Only an item that goes on from an earlier one is given its own."""
    for item in listed.iterchildren(f"{_TEXT}list-item"):
        only_nests = len(item) > 0 and item[0].tag == f"{_TEXT}list"
        goes_on, given = depth < len(counts), attribute(item, "start-value")
        if not (only_nests and goes_on):
            counts[depth:] = [int(given) if given.isdecimal() else counts[depth] + 1 if goes_on else 1]
        if goes_on and item.getprevious() is None:
            item.set(f"{_TEXT}start-value", str(counts[depth]))
        for inner in item.iterchildren(f"{_TEXT}list"):
            _count(inner, counts, depth + 1)


def _part_text_boxes(content: etree._Element) -> None:
    """Each goes after the paragraph that it is anchored in."""
    for paragraph in list(content.iter(*_PARAGRAPHS)):
        shapes = [child for child in paragraph if "drawing:1.0}" in str(child.tag)]
        boxes = [
            box for shape in shapes for box in [*shape.iterfind("{*}text-box"), shape] if box.find("{*}p") is not None
        ]
        for inner in reversed([part for box in boxes for part in box if "drawing:1.0}" not in str(part.tag)]):
            if str(inner.tag).startswith(_TEXT) or str(inner.tag).endswith("}table"):
                paragraph.addnext(inner)


def _text(node: etree._Element) -> str:
    parts = (" " if str(child.tag).endswith(("}tab", "}s", "}line-break")) else _text(child) for child in node)
    return (node.text or "") + "".join(part + (child.tail or "") for part, child in zip(parts, node, strict=True))
