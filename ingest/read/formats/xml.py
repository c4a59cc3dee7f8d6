"""XML, with RSS and Atom feeds as articles. Entities that a document declares are refused, so it can open nothing."""

import re
from collections import defaultdict
from dataclasses import replace
from typing import Any
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from ingest.read.formats import html
from ingest.read.formats.encoding import decode
from ingest.read.formats.structured import from_value
from ingest.read.formats.yaml_values import DEEPEST
from ingest.runtime.errors import UnreadableError
from ingest.text.dates import first_date
from ingest.text.document import Block, Document, heading


def parse_xml(data: bytes) -> Element:
    declared = re.match(rb"\s*<\?xml[^>]*encoding=[\"']([\w-]+)", data)
    text = decode(data, [], declared[1].decode() if declared and not declared[1].lower().startswith(b"utf") else None)
    try:
        root: Element = fromstring(re.sub(r"^\s*<\?xml[^>]*\?>", "", text))
    except DefusedXmlException:
        raise UnreadableError(
            "it declares XML entities, which are never expanded; save it with them written out"
        ) from None
    except ParseError as error:
        raise UnreadableError(f"it is not well-formed XML ({error}); mend it there") from None
    return root


def read(data: bytes) -> Document:
    root = parse_xml(data)
    if _name(root.tag) in ("rss", "feed", "RDF") and (
        items := [*root.iterfind(".//{*}item"), *root.iterfind("{*}entry")]
    ):
        return _feed(root, items)
    value = _value(root, 0)
    return from_value(value if isinstance(value, dict) else {_name(root.tag): value}, [], typed=False)


def _name(tag: str) -> str:
    return tag.rpartition("}")[2]


def _value(element: Element, depth: int) -> Any:
    if depth > DEEPEST:
        raise UnreadableError(f"it nests deeper than {DEEPEST} levels; flatten it")
    attributes = {_name(name): value for name, value in element.attrib.items()}
    if not len(element) or any((text or "").strip() for text in (element.text, *(child.tail for child in element))):
        text = " ".join("".join(element.itertext()).split())  # prose with inline tags stays prose
        return {**attributes, **({"text": text} if text else {})} if attributes else text
    children: dict[str, list[Any]] = defaultdict(list)
    for child in element:
        name = _name(child.tag)
        children[f"{name}_" if name in attributes else name].append(_value(child, depth + 1))
    return {**attributes, **{name: values[0] if len(values) == 1 else values for name, values in children.items()}}


def _feed(root: Element, items: list[Element]) -> Document:
    document = Document(title=(root.findtext(".//{*}title") or "").strip())
    for item in items:
        parts = {_name(child.tag): "".join(child.itertext()).strip() for child in item}
        date = first_date(
            next((parts[key] for key in ("updated", "pubDate", "published", "date") if key in parts), "").replace(
                "T", " "
            )
        )
        body = next((parts[key] for key in ("encoded", "content", "description", "summary") if parts.get(key)), "")
        document.blocks += [
            heading(parts.get("title") or "Untitled", 1),
            Block(" ".join(filter(None, [date, parts.get("link")]))),
        ]
        document.blocks += [replace(block, level=block.level + 1) for block in html.parse(body).blocks]
        document.date = max(document.date, date)
    return document
