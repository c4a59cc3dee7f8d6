"""Zip files under other names: Office documents and EPUB."""

import io
import zipfile
from collections.abc import Mapping

from lxml import etree

from ingest.runtime.errors import UnreadableError
from ingest.runtime.settings import limit

OLE = bytes.fromhex("d0cf11e0a1b11ae1")


def checked_zip(data: bytes) -> zipfile.ZipFile:
    if data.startswith(OLE):
        raise UnreadableError(
            "it is locked with a password, cut short, or from before Office 97; save an unlocked copy in today's format"
        )
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except zipfile.BadZipFile:
        raise UnreadableError("it is cut short, or is not what its ending says; save it again") from None
    most = limit("WIRE_MAX_UNPACKED_MB")
    if sum(member.file_size for member in archive.infolist()) > most << 20:
        raise UnreadableError(f"it unpacks to more than {most} MB; split it, or raise WIRE_MAX_UNPACKED_MB")
    if damaged := archive.testzip():  # the Office parsers pass over a broken part in silence
        raise UnreadableError(f"its part {damaged} is damaged; save it again")
    return archive


def parse_part(archive: zipfile.ZipFile, name: str) -> etree._Element:
    """An empty element where it is missing. Entities are never expanded."""
    if name not in archive.namelist():
        return etree.Element("missing")
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, huge_tree=True)
    return etree.fromstring(archive.read(name), parser)


def with_parts(archive: zipfile.ZipFile, parts: Mapping[str, etree._Element]) -> bytes:
    """A copy with these parts in place of its own, and with its pictures emptied, which no reader looks at."""
    with zipfile.ZipFile(copy := io.BytesIO(), "w") as changed:
        for name in dict.fromkeys(archive.namelist()):
            if name in parts:
                changed.writestr(name, etree.tostring(parts[name], encoding="utf-8", xml_declaration=True))
            else:
                changed.writestr(name, b"" if "/media/" in name or name.startswith("Pictures/") else archive.read(name))
    return copy.getvalue()


def attribute(node: etree._Element | None, name: str, default: str = "") -> str:
    """Whatever its namespace."""
    values = (
        (value for key, value in node.items() if str(key).rpartition("}")[2] == name) if node is not None else iter(())
    )
    return str(next(values, default))


def is_on(flag: etree._Element | None) -> bool:
    return flag is not None and attribute(flag, "val") not in ("0", "false", "off", "none")
