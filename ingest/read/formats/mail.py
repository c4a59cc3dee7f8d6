"""A message or a mailbox, with the text of its attachments."""

import email
import email.policy
import re
from dataclasses import replace
from email.message import MIMEPart

from ingest.read.formats import READERS, ending_of, html, reader_for
from ingest.read.formats.encoding import decode, without_bom
from ingest.read.formats.plain import blocks_of
from ingest.runtime.errors import UnreadableError, first_line
from ingest.text.dates import first_date
from ingest.text.document import Block, Document, heading

MOST_WARNINGS = 20  # of a mailbox
DEEPEST = 10  # messages inside messages
_SEPARATOR = re.compile(rb"(?<![^\r\n])From [^\r\n]*(?:\r\n?|\n)(?=[\w-]+:)")


def read(data: bytes) -> Document:
    message = email.message_from_bytes(without_bom(data), policy=email.policy.default)
    if not any(name in message for name in ("From", "To", "Subject", "Date")):
        raise UnreadableError("it has no mail headers; if it is plain text, give it the ending .txt")
    return from_message(message)


def read_mailbox(data: bytes) -> Document:
    """Each message is a section with its own day, and one that cannot be read costs no other."""
    before, *messages = _SEPARATOR.split(without_bom(data))
    if not messages:
        return read(before)
    box = Document(fields={"from": "several senders", "messages": len(messages)})
    for number, content in enumerate(messages, 1):
        try:
            one = read(re.sub(rb"(?m)^>(>*From )", rb"\1", content))
        except Exception as error:
            box.warnings.append(f"its message {number} was not read: {first_line(error)}")
            continue
        place = {"message": number, **({"sent": one.date} if one.date else {})}
        blocks = one.blocks if one.title else [heading("(no subject)", 1), *one.blocks]
        box.blocks += [replace(block, place={**block.place, **place}) for block in blocks]
        box.tables += one.tables
        box.warnings += [f"in its message {number}, {warning}" for warning in one.warnings]
    if len(box.warnings) > MOST_WARNINGS:
        box.warnings[MOST_WARNINGS:] = [f"it has {len(box.warnings) - MOST_WARNINGS} more such faults"]
    box.is_collection = True
    return box


def from_message(message: MIMEPart, depth: int = 0) -> Document:
    headers = {name: str(message[name]) for name in ("From", "To", "Cc", "Date") if message[name]}
    document = Document(title=str(message["Subject"] or "").strip(), date=first_date(headers.get("Date", "")))
    document.saved = document.date
    document.fields = {name.lower(): value for name, value in headers.items()}
    document.blocks += [heading(document.title, 1)] if document.title else []
    document.blocks.append(Block("\n".join(f"{name}: {value}" for name, value in headers.items()), "code"))
    if any(part.defects for part in message.walk()):
        document.warnings.append("its structure is damaged, so parts may be missing; export it again")
    body = _body(message)
    if body is not None:
        text = decode(_content(body), document.warnings, body.get_content_charset())
        blocks = (
            html.parse(text).blocks if body.get_content_subtype() == "html" else blocks_of(text, guess_headings=False)
        )
        document.blocks += [replace(block, line=None, level=block.level + 1) for block in blocks]
    for part in _attachments(message, body):
        _attach(document, part, depth)
    return document


def _body(message: MIMEPart) -> MIMEPart | None:
    """Its plain form, unless that is empty, or has lost a table's cells or the line through struck words."""
    text, page = message.get_body(("plain",)), message.get_body(("html",))
    needs_page = page is not None and re.search(rb"line-through|<(?:s|del|strike|sup|th)\b", _content(page), re.I)
    return page if page is not None and (text is None or needs_page or not _content(text).strip()) else text


def _content(part: MIMEPart) -> bytes:
    payload = part.get_payload(decode=True)
    return payload if isinstance(payload, bytes) else b""


def _attachments(message: MIMEPart, body: MIMEPart | None) -> list[MIMEPart]:
    if message.get_content_maintype() != "multipart":
        return [] if message is body else [message]
    parts = [found for part in message.iter_parts() for found in _attachments(part, body)]
    alternative = message.get_content_subtype() == "alternative"
    return [
        part for part in parts if part.get_filename() or not (alternative or part.get_content_maintype() == "image")
    ]


def _attach(document: Document, part: MIMEPart, depth: int) -> None:
    enclosed = part.get_content_type() == "message/rfc822"
    name = (
        part.get_filename()
        or ("message.eml" if enclosed else f"part.{part.get_content_subtype().replace('plain', 'txt')}")
    )[:200]
    place = {"attachment": name}
    document.blocks.append(heading(f"Attachment: {name}", 2, place))
    try:
        if enclosed or ending_of(name) == ".eml":
            if depth >= DEEPEST:
                raise UnreadableError(f"messages nest deeper than {DEEPEST} levels")
            inner = from_message(
                part.get_content()
                if enclosed
                else email.message_from_bytes(_content(part), policy=email.policy.default),
                depth + 1,
            )
        elif ending_of(name) in READERS:
            inner = reader_for(name)(_content(part))
        else:
            raise UnreadableError("there is no reader for it")
    except Exception as error:  # the message itself still goes in
        document.warnings.append(f"its attachment {name} was not read: {first_line(error)}")
        return
    document.blocks += [replace(b, line=None, level=b.level + 2, place={**b.place, **place}) for b in inner.blocks]
    document.tables += [
        replace(table, name=table.name or name.rpartition(".")[0], attachment=name) for table in inner.tables
    ]
    document.warnings += [f"in its attachment {name}, {warning}" for warning in inner.warnings]
