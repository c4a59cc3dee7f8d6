"""Zip files under other names: Office documents and EPUB."""

import io
import zipfile

from ingest.runtime.errors import UnreadableError
from ingest.runtime.settings import limit

_OLE = bytes.fromhex("d0cf11e0a1b11ae1")


def checked_zip(data: bytes) -> zipfile.ZipFile:
    if data.startswith(_OLE):
        raise UnreadableError(
            "it is locked with a password, or is in an old Office format; save an unlocked copy in the current one"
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
