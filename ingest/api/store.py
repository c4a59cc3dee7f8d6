"""A container, and the types of what it holds. This does not import LanceDB, so the handshake can use it."""

from ingest.models.cache import (
    JUDGE_MODEL,
    RERANK_MODEL,
    SENTENCE_MODEL,
    ModelName,
    cached,
    downloaded,
    embedder_named,
    model_cache,
)
from ingest.stages.report import IngestReport, RepairReport
from ingest.store.activity import READING, activity_of
from ingest.store.keys import Key, all_keys, editing_keys, rescued_keys
from ingest.store.location import container_names
from ingest.store.manifest import Manifest, Root
from ingest.store.returned import Tally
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
    "READING",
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
    "Tally",
    "activity_of",
    "all_keys",
    "cached",
    "container_names",
    "downloaded",
    "editing_keys",
    "embedder_named",
    "model_cache",
    "rescued_keys",
]
