"""Changes to a Word document's parts, after which anydoc counts its clauses as Word does."""

import re
from collections.abc import Iterator

from lxml import etree

from ingest.read.formats.archives import attribute

LEVELS, DEEPEST_STYLE = 9, 12
_PADDED = re.compile("\ufdda(\\w*)\ufddb")


def share(part: etree._Element, numbering: etree._Element) -> None:
    """Lists of one definition count on from each other, unless one says where it starts."""
    firsts: dict[str, str] = {}
    same = {
        attribute(one, "numId"): firsts.setdefault(
            attribute(one.find("{*}abstractNumId"), "val"), attribute(one, "numId")
        )
        for one in numbering.iterfind("{*}num")
        if one.find("{*}lvlOverride") is None
    }
    for used in part.iterfind(".//{*}numPr/{*}numId"):
        for key, value in used.items():
            used.set(key, same.get(value, value))


def mark_padding(numbering: etree._Element) -> bool:
    """anydoc would write section 1.01 as 1.1. Gives whether any number is of that kind."""
    kinds = [kind for kind in numbering.iterfind("*/{*}lvl/{*}numFmt") if attribute(kind, "val") == "decimalZero"]
    for level in (next(kind.iterancestors()) for kind in kinds):
        place = f"%{int(attribute(level, 'ilvl', '0')) + 1}"
        for pattern in next(level.iterancestors()).iterfind("{*}lvl/{*}lvlText"):
            for key, value in pattern.items():
                pattern.set(key, value.replace(place, f"\ufdda{place}\ufddb"))
    return bool(kinds)


def padded(text: str) -> str:
    return _PADDED.sub(lambda found: found[1].zfill(2), text)


def state_styled(part: etree._Element, styles: dict[str, etree._Element], numbering: etree._Element) -> None:
    """Each paragraph that its style numbers gets its list and level as its own."""
    definitions = {attribute(one, "abstractNumId"): one for one in numbering.iterfind("{*}abstractNum")}
    linked = {
        (attribute(one, "numId"), attribute(link, "val")): attribute(link.getparent(), "ilvl")
        for one in numbering.iterfind("{*}num")
        if (definition := definitions.get(attribute(one.find("{*}abstractNumId"), "val"))) is not None
        for link in definition.iterfind("{*}lvl/{*}pStyle")
    }
    for settings in part.findall(".//{*}p/{*}pPr[{*}pStyle]"):
        chain = list(_based_on(attribute(settings.find("{*}pStyle"), "val"), styles))
        inherited = [own for key in chain for own in styles[key].iterfind("{*}pPr")]
        if listed := _first("numId", [settings, *inherited]):
            by_link = next((linked[listed, key] for key in chain if (listed, key) in linked), "")
            level = _first("ilvl", [settings]) or by_link or _first("ilvl", inherited) or "0"
            _set_number(settings, listed, level)


def count_skipped_levels(part: etree._Element) -> None:
    """Where 1.1.1 follows 1, Word has counted a 1.1, and goes on with 1.2. An empty clause stands in for it."""
    reached: dict[str, int] = {}
    for settings in part.findall(".//{*}p/{*}pPr[{*}numPr]"):
        listed, level = _first("numId", [settings]), _first("ilvl", [settings])
        if listed in ("", "0"):
            continue
        paragraph, depth = next(settings.iterancestors()), min(int(level), LEVELS) if level.isdecimal() else 0
        if next(paragraph.iterancestors("{*}tc"), None) is None:  # a cell would show the empty clause's number
            for skipped in range(reached.get(listed, -1) + 1, depth):
                paragraph.addprevious(clause := etree.Element(paragraph.tag))
                _set_number(etree.SubElement(clause, settings.tag), listed, str(skipped))
        reached[listed] = depth


def _based_on(key: str, styles: dict[str, etree._Element]) -> Iterator[str]:
    """The style and those above it, which may form a circle."""
    for _ in range(DEEPEST_STYLE):
        if key in styles:
            yield key
            key = attribute(styles[key].find("{*}basedOn"), "val")


def _first(name: str, settings: list[etree._Element]) -> str:
    return next((attribute(found, "val") for one in settings for found in one.iterfind(f"{{*}}numPr/{{*}}{name}")), "")


def _set_number(settings: etree._Element, listed: str, level: str) -> None:
    space = str(settings.tag).removesuffix("pPr")
    etree.strip_elements(settings, f"{space}numPr")
    number = etree.SubElement(settings, f"{space}numPr")
    for name, value in (("ilvl", level), ("numId", listed)):
        etree.SubElement(number, f"{space}{name}", {f"{space}val": value})
