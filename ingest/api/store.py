"""A container, and the types of what it holds. This does not import LanceDB, so the handshake can use it."""

from ingest.models.cache import JUDGE_MODEL, RERANK_MODEL, SENTENCE_MODEL, ModelName, downloaded
from ingest.stages.report import IngestReport, RepairReport
from ingest.store.keys import Key, all_keys, editing_keys, rescued_keys
from ingest.store.manifest import Manifest, Root
from ingest.store.rows import (
    EDGE_PREFIX,
    HEADING,
    MUTUAL,
    SENTENCE,
    TABLE_ROW,
    TYPES,
    VERBATIM,
    Basis,
    Edge,
    EdgeType,
    Entry,
    Row,
    Scope,
    Source,
    Span,
)
from ingest.store.store import Store

__all__ = [
    "EDGE_PREFIX",
    "HEADING",
    "JUDGE_MODEL",
    "MUTUAL",
    "RERANK_MODEL",
    "SENTENCE",
    "SENTENCE_MODEL",
    "TABLE_ROW",
    "TYPES",
    "VERBATIM",
    "Basis",
    "Edge",
    "EdgeType",
    "Entry",
    "IngestReport",
    "Key",
    "Manifest",
    "ModelName",
    "RepairReport",
    "Root",
    "Row",
    "Scope",
    "Source",
    "Span",
    "Store",
    "all_keys",
    "downloaded",
    "editing_keys",
    "rescued_keys",
]
