"""Reading one commit: its entries, its graph, and whether its files have changed since."""

from ingest.discover.walk import has_changed, within
from ingest.models.vectors import Floats
from ingest.relate.graph import Graph, Link, graph_of
from ingest.relate.reviewed import edge_of, reviewed_edges, unsure_edges
from ingest.relate.standing import identity
from ingest.store.snapshot import Snapshot
from ingest.store.verdicts import verdicts_of
from ingest.text.bm25 import bm25

__all__ = [
    "Floats",
    "Graph",
    "Link",
    "Snapshot",
    "bm25",
    "edge_of",
    "graph_of",
    "has_changed",
    "identity",
    "reviewed_edges",
    "unsure_edges",
    "verdicts_of",
    "within",
]
