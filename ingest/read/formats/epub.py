"""EPUB: its pages in reading order."""

import posixpath
from urllib.parse import unquote

from ingest.read.formats import html
from ingest.read.formats.archives import checked_zip
from ingest.read.formats.xml import parse_xml
from ingest.runtime.errors import UnreadableError
from ingest.text.dates import first_date
from ingest.text.document import Document


def read(data: bytes) -> Document:
    archive = checked_zip(data)
    rootfile = parse_xml(archive.read("META-INF/container.xml")).find(".//{*}rootfile")
    path = rootfile.get("full-path", "") if rootfile is not None else ""
    package = parse_xml(archive.read(path))
    names = set(archive.namelist())
    locked = archive.read("META-INF/encryption.xml") if "META-INF/encryption.xml" in names else b""
    files = {item.get("id"): unquote(item.get("href", "")) for item in package.iterfind(".//{*}item")}
    document = Document(
        title=(package.findtext(".//{*}title") or "").strip(),
        date=first_date((package.findtext(".//{*}date") or "")[:10]),
    )
    document.saved = package.findtext(".//{*}meta[@property='dcterms:modified']") or ""
    if author := package.findtext(".//{*}creator"):
        document.fields["author"] = author
    for reference in package.iterfind(".//{*}itemref"):
        name = posixpath.normpath(posixpath.join(posixpath.dirname(path), files.get(reference.get("idref"), "")))
        if name.encode() in locked:
            raise UnreadableError("it is protected by DRM; use a copy without it")
        if name in names:
            # An HTML parser takes XHTML's <title/> for an opening tag, and the rest of the page for its text.
            document.blocks += html.read(archive.read(name).replace(b"<title/>", b"")).blocks
        else:
            document.warnings.append(f"its part {name} is missing")
    return document
