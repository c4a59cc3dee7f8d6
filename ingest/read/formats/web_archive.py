"""A page saved with its pictures in one MIME message, as browsers, Word and Confluence do."""

import email
import email.policy
import re

from ingest.read.formats import html
from ingest.read.formats.encoding import decode, without_bom
from ingest.runtime.errors import UnreadableError
from ingest.text.dates import first_date
from ingest.text.document import Document


def is_one(data: bytes) -> bool:
    return bool(re.match(rb"\W{0,5}[\w-]+: ", data) and re.search(rb"(?im)^\W{0,3}MIME-Version: ", data[:4000]))


def read(data: bytes, as_records: bool = False) -> Document:
    message = email.message_from_bytes(without_bom(data).lstrip(), policy=email.policy.default)
    pages = [part for part in message.walk() if part.get_content_type() == "text/html"]
    if not pages:
        raise UnreadableError("it holds no web page; export it again")
    warnings: list[str] = []
    if any(part.defects for part in message.walk()):
        warnings.append("its structure is damaged, so parts may be missing; export it again")
    # Excel gives each sheet a part. A browser's further parts are frames, mostly advertisements.
    parts = [(page.get_payload(decode=True), page.get_content_charset()) for page in pages[: None if as_records else 1]]
    texts = [decode(content, warnings, charset) for content, charset in parts if isinstance(content, bytes)]
    document = html.parse("".join(texts), as_records)
    document.saved = document.saved or first_date(str(message["Date"] or ""))
    document.warnings += warnings
    return document
