"""Which folder or bucket a container's name means."""

import os
import re
from pathlib import Path

import platformdirs

from ingest.runtime.errors import BadRequestError
from ingest.store.files import Files, LocalFiles


def files_at(location: str | os.PathLike[str]) -> Files:
    text = os.fspath(location)
    if text.startswith("s3://"):
        from ingest.store.s3 import S3Files

        return S3Files(text)
    if "://" in text or not text.strip():
        raise BadRequestError(f"{text!r} is no container. Give a name, a folder or s3://bucket/name.")
    if isinstance(location, str) and re.fullmatch(r"\w[\w.-]*", text):
        return LocalFiles(platformdirs.user_data_path("wire", appauthor=False) / text)
    return LocalFiles(Path(text).expanduser().resolve())
