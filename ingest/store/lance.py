"""Connecting to LanceDB, and saying things in its language.

No other module imports it, and this one only when it is needed: the import takes two seconds.
"""

import functools
import operator
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from ingest.store.failures import explained
from ingest.store.files import Files

Where = Mapping[str, Collection[str] | Collection[int]]  # every column holds one of its values
INDEX_CACHE_BYTES, METADATA_CACHE_BYTES = 256 << 20, 4 << 20  # each commit adds to them, and the defaults are gigabytes


def _lancedb() -> Any:
    """Always the package: a thread that starts at a submodule, while another starts here, gets a half-made module."""
    import lancedb

    return lancedb


def connect(files: Files) -> Any:
    session = _lancedb().Session(INDEX_CACHE_BYTES, METADATA_CACHE_BYTES)
    with explained(files.uri):
        return _lancedb().connect(f"{files.uri}/tables", storage_options=files.lance_options() or None, session=session)


def index_kinds() -> Any:
    return _lancedb().index


def match(words: Sequence[str], every: bool) -> Any:
    return _lancedb().query.MatchQuery(" ".join(words), "keywords", operator="AND" if every else "OR")


def condition(where: Where) -> Any:
    """An expression, never a formatted string: names are the user's text."""
    return functools.reduce(operator.and_, (_lancedb().col(name).isin(list(values)) for name, values in where.items()))


def impossible(where: Where) -> bool:
    return not all(where.values())
