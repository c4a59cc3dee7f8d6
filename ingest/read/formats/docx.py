"""Word's current format, as Word shows it with every tracked change accepted."""

import re
import zipfile
from collections.abc import Iterator

from lxml import etree

from ingest.read.flow import Flow, Paragraph, paragraphs_in
from ingest.read.formats import anydoc_flow, docx_numbers
from ingest.read.formats.archives import attribute, is_on, parse_part, with_parts
from ingest.read.formats.properties import add_properties, side_part
from ingest.read.formats.symbols import symbol
from ingest.read.inline import HIDDEN, LOWERED, RAISED, TITLE, marked
from ingest.text.document import Document

_TEXT_PART = re.compile(r"word/(?:document\d*|footnotes|endnotes)\.xml")
_MARGIN_PART = re.compile(r"word/(header|footer)\d*\.xml")
_SHIFTS = {"superscript": RAISED, "subscript": LOWERED}


def read(archive: zipfile.ZipFile, document: Document) -> tuple[list[str], Flow, list[str]]:
    add_properties(document, archive)
    styles = {attribute(style, "styleId"): style for style in side_part(archive, "word/styles.xml").iter("{*}style")}
    parts = {name: parse_part(archive, name) for name in filter(_TEXT_PART.fullmatch, archive.namelist())}
    numbering = side_part(archive, "word/numbering.xml")
    for part in parts.values():
        _accept_changes(part)
        _write_out_signs(part)
        docx_numbers.state_styled(part, styles, numbering)
        docx_numbers.share(part, numbering)
        docx_numbers.count_skipped_levels(part)
        _mark_styles(part, styles)
        _keep_places(part)
        _embolden_underlined(part)
    padded = {"word/numbering.xml": numbering} if docx_numbers.mark_padding(numbering) else {}
    flow = anydoc_flow.read(with_parts(archive, parts | padded), "docx")
    for one in paragraphs_in(flow) if padded else ():
        one.label, one.text = docx_numbers.padded(one.label), docx_numbers.padded(one.text)
    for comment in side_part(archive, "word/comments.xml").iter("{*}comment"):
        if text := " ".join(_lines(comment)).strip():
            flow.append(Paragraph(f"**Comment ({attribute(comment, 'author') or 'unsigned'}):** {text}"))
    margins: dict[str, list[str]] = {"header": [], "footer": []}
    for found in filter(None, map(_MARGIN_PART.fullmatch, archive.namelist())):
        part = side_part(archive, found[0])
        document.margins += filter(None, (watermark.get("string") for watermark in part.iter("{*}textpath")))
        margins[found[1]] += _lines(part)
    return margins["header"], flow, margins["footer"]


def _lines(part: etree._Element) -> Iterator[str]:
    for paragraph in part.iter("{*}p"):
        if paragraph.find(".//{*}p") is None:
            runs = (node for node in paragraph.iterfind(".//{*}r/*") if str(node.tag).endswith(("}t", "}tab", "}br")))
            yield "".join(node.text or "\t" * (not str(node.tag).endswith("}t")) for node in runs)


def _remove(node: etree._Element) -> None:
    if (parent := node.getparent()) is not None:
        parent.remove(node)


def _accept_changes(part: etree._Element) -> None:
    """anydoc drops deleted words, but not a deleted row, nor a deleted paragraph's number."""
    for mark in part.findall(".//{*}tr/{*}trPr/{*}del"):
        _remove(next(mark.iterancestors("{*}tr")))
    gone = (part.iterfind(f".//{{*}}p/{{*}}pPr/{{*}}rPr/{{*}}{name}") for name in ("del", "moveFrom", "vanish"))
    paragraphs = [next(mark.iterancestors("{*}p")) for marks in gone for mark in marks if is_on(mark)]
    for change in list(part.iter("{*}del", "{*}moveFrom")):
        _remove(change)
    for run in part.findall(".//{*}r/{*}rPr/{*}vanish/../.."):
        if is_on(run.find("{*}rPr/{*}vanish")):
            _remove(run)
    for paragraph in paragraphs:  # without its end, it runs on into the next
        following = paragraph.getnext()
        if not any(node.text for node in paragraph.iter("{*}t")):
            _remove(paragraph)
        elif following is not None and following.tag == paragraph.tag:
            paragraph.extend([child for child in following if not str(child.tag).endswith("}pPr")])
            _remove(following)


def _mark_styles(part: etree._Element, styles: dict[str, etree._Element]) -> None:
    """The Title style's id differs with the language of Word, and its name does not."""
    names = {key: attribute(name, "val") for key, style in styles.items() for name in style.iterfind("{*}name")}
    for used in part.iterfind(".//{*}p/{*}pPr/{*}pStyle"):
        if names.get(key := attribute(used, "val"), key).lower() == "title":
            for text in next(used.iterancestors("{*}p")).findall(".//{*}t")[:1]:
                text.text = f"{TITLE}{text.text or ''}"
    for setting in part.findall(".//{*}r/{*}rPr/{*}rStyle") + part.findall(".//{*}r/{*}rPr/{*}vertAlign"):
        run, style = next(setting.iterancestors("{*}r")), styles.get(attribute(setting, "val"))
        shift = setting if style is None else style.find("{*}rPr/{*}vertAlign")
        if style is not None and is_on(style.find("{*}rPr/{*}vanish")):
            _remove(run)
        for text in run.iterfind("{*}t") if shift is not None else ():
            text.text = marked(text.text or "", _SHIFTS.get(attribute(shift, "val"), ""))


def _new_run(beside: etree._Element, text: str) -> etree._Element:
    space = str(beside.tag).partition("}")[0]
    run = etree.Element(f"{space}}}r")
    etree.SubElement(run, f"{space}}}t", {"{http://www.w3.org/XML/1998/namespace}space": "preserve"}).text = text
    return run


def _write_out_signs(part: etree._Element) -> None:
    """Symbols, and the answers in a form's older kinds of field, which are not stored as text."""
    for sign in list(part.iter("{*}sym", "{*}noBreakHyphen")):
        text = symbol(attribute(sign, "font"), int(attribute(sign, "char"), 16)) if attribute(sign, "char") else "-"
        sign.addnext(_new_run(sign, text)[0])
        _remove(sign)
    for field in part.findall(".//{*}ffData/{*}checkBox") + part.findall(".//{*}ffData/{*}ddList"):
        given = next((one for name in ("checked", "result", "default") for one in field.iterfind(f"{{*}}{name}")), None)
        choices = dict(enumerate(attribute(entry, "val") for entry in field.iterfind("{*}listEntry")))
        answer = choices.get(int(attribute(given, "val", "0")), "") if choices else "[x]" if is_on(given) else "[ ]"
        next(field.iterancestors("{*}r")).addprevious(_new_run(field, answer))


def _keep_places(part: etree._Element) -> None:
    """A text box follows the paragraph that it is anchored in, and an empty paragraph keeps its number."""
    for box in part.findall(".//{*}txbxContent"):
        if (run := next(box.iterancestors("{*}r"), None)) is not None:
            next(run.iterancestors("{*}p"), part).append(run)
    for paragraph in part.findall(".//{*}p[{*}pPr]"):
        if paragraph.find(".//{*}r") is None:
            paragraph.append(_new_run(paragraph, HIDDEN))
    for control in [*part.iterfind(".//{*}tbl/{*}sdt"), *part.iterfind(".//{*}tbl/{*}customXml")]:
        for row in [row for row in control.iter("{*}tr") if next(row.iterancestors("{*}tbl")) is control.getparent()]:
            control.addprevious(row)  # anydoc passes over rows inside a repeating section


def _embolden_underlined(part: etree._Element) -> None:
    """A line that is underlined throughout is a heading, as one in bold is."""
    for paragraph in part.iterfind("{*}body/{*}p"):
        lines = [run.find("{*}rPr/{*}u") for run in paragraph.iter("{*}r") if run.findtext("{*}t", "").strip()]
        if all(map(is_on, lines)) and paragraph.find("{*}hyperlink") is None:
            for line in (line for line in lines if line is not None):
                line.addprevious(etree.Element(str(line.tag).removesuffix("u") + "b"))
