"""Connecting to LanceDB, and saying things in its language.

No other module imports it. The package comes first here, because a thread that starts at one of its submodules, while
another starts at the package, is handed a half-made module.
"""

import functools
import operator
from collections.abc import Collection, Mapping
from typing import Any

import lancedb
from lancedb.expr import col
from lancedb.index import FTS, BTree, IvfSq
from lancedb.query import MatchQuery

from ingest.store.failures import explained
from ingest.store.files import Files

__all__ = ["FTS", "BTree", "IvfSq", "MatchQuery", "Where", "condition", "connect", "impossible"]

Where = Mapping[str, Collection[str] | Collection[int]]  # every column holds one of its values
INDEX_CACHE_BYTES, METADATA_CACHE_BYTES = 256 << 20, 4 << 20  # each commit adds to them, and the defaults are gigabytes


def connect(files: Files) -> Any:
    session = lancedb.Session(INDEX_CACHE_BYTES, METADATA_CACHE_BYTES)
    with explained(files.uri):
        return lancedb.connect(f"{files.uri}/tables", storage_options=files.lance_options() or None, session=session)


def condition(where: Where) -> Any:
    """An expression, never a formatted string: names are the user's text."""
    return functools.reduce(operator.and_, (col(name).isin(list(values)) for name, values in where.items()))


def impossible(where: Where) -> bool:
    return not all(where.values())
