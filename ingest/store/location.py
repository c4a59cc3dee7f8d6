"""Which folder or bucket a container's name means."""

import importlib.util
import os
import re
from pathlib import Path

from ingest.runtime import system
from ingest.runtime.errors import BadRequestError
from ingest.store.files import Files, LocalFiles
from ingest.store.manifest import MANIFEST


def files_at(location: str | os.PathLike[str]) -> Files:
    text = os.fspath(location)
    if text.startswith("s3://"):
        if not importlib.util.find_spec("boto3"):
            raise BadRequestError("S3 needs boto3, which the light installation leaves out. Install it as light[s3].")
        from ingest.store.s3 import S3Files

        return S3Files(text)
    if "://" in text or not text.strip():
        raise BadRequestError(f"{text!r} is no container. Give a name, a folder or s3://bucket/name.")
    if isinstance(location, str) and re.fullmatch(r"\w[\w.-]*", text):
        places = [folder / text for folder in system.container_folders()]
        return LocalFiles(next(filter(os.path.isdir, places), places[0]))
    return LocalFiles(Path(text).expanduser().resolve())


def container_names() -> list[str]:
    """Of those that exist in the usual places."""
    marks = (MANIFEST, "tables")
    return sorted(
        {p.parent.name for top in system.container_folders() for mark in marks for p in top.glob(f"*/{mark}")}
    )
