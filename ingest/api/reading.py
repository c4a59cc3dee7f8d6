"""Reading one commit: its entries, its graph, and whether its files have changed since."""

from ingest.discover.walk import IN_CLOUD, has_changed, within
from ingest.models.vectors import Floats, unpack_all
from ingest.relate.documents import Standing
from ingest.relate.graph import Graph, Link, graph_of, standing_of
from ingest.relate.resolutions import resolved, side_of
from ingest.relate.reviewed import edge_of, reported_edges, reviewed_edges, unsure_edges
from ingest.relate.standing import identity
from ingest.store.changes import CHANGES, change_of, changed_since, last_change
from ingest.store.marks import covered, marked, marks_of
from ingest.store.snapshot import Snapshot
from ingest.store.verdicts import resolutions_of, verdicts_of
from ingest.text.bm25 import bm25

__all__ = [
    "CHANGES",
    "IN_CLOUD",
    "Floats",
    "Graph",
    "Link",
    "Snapshot",
    "Standing",
    "bm25",
    "change_of",
    "changed_since",
    "covered",
    "edge_of",
    "graph_of",
    "has_changed",
    "identity",
    "last_change",
    "marked",
    "marks_of",
    "reported_edges",
    "resolutions_of",
    "resolved",
    "reviewed_edges",
    "side_of",
    "standing_of",
    "unpack_all",
    "unsure_edges",
    "verdicts_of",
    "within",
]
