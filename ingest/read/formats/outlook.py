"""Outlook's `.msg`, put into the form of any other mail."""

import email.policy
from email.message import EmailMessage
from email.utils import format_datetime

from oxmsg import Message

from ingest.read.formats import mail
from ingest.read.formats.archives import OLE
from ingest.text.document import Document

SENDER_NAME, TO_NAMES, CC_NAMES, DELIVERED = 0x0C1A, 0x0E04, 0x0E03, 0x0E06  # Outlook's numbers for its properties


def read(data: bytes) -> Document:
    if not data.startswith(OLE[:4]):  # other programs give this ending to ordinary mail
        return mail.read(data)
    given, message = Message.load(data), EmailMessage(email.policy.default)
    stated, text_of = (
        {name.lower(): value for name, value in given.message_headers.items()},
        given.properties.str_prop_value,
    )
    sent = given.sent_date or given.properties.date_prop_value(DELIVERED)
    headers = {
        "Subject": given.subject,
        "From": given.sender or text_of(SENDER_NAME),
        "To": stated.get("to") or (text_of(TO_NAMES) or "").replace(";", ","),
        "Cc": stated.get("cc") or (text_of(CC_NAMES) or "").replace(";", ","),
        "Date": stated.get("date") or (sent and format_datetime(sent)),
    }
    for name, value in headers.items():
        if words := " ".join(str(value or "").replace("\0", "").split()):
            message[name] = words
    message.set_content((given.body or "").rstrip("\0"))
    if page := given.html_body:
        message.add_alternative(page.rstrip("\0"), "html")
    unread = []
    for attachment in given.attachments:
        name = " ".join((attachment.file_name or "unnamed").replace("\0", "").split())
        if attachment.file_bytes is None:
            unread.append(f"its attachment {name} was not read: it is an Outlook item or a link; save it on its own")
        else:
            message.add_attachment(attachment.file_bytes, "application", "octet-stream", filename=name)
    document = mail.from_message(message)
    document.warnings += unread
    if not (given.body or page):
        document.warnings.append("it has no text, or only in Outlook's own rich form; save it as .eml")
    return document
