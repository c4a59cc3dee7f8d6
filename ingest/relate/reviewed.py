"""The edges that findings make."""

from dataclasses import replace

from ingest.relate.edges import End, make_edge
from ingest.store.findings import Finding, live_findings
from ingest.store.journal import FINDINGS
from ingest.store.rows import DOUBT, Edge
from ingest.store.snapshot import Snapshot
from ingest.store.verdicts import verdicts_of

FINDER = "audit"
SURE, UNSURE = 0.95, 0.5  # confidences


def edge_of(finding: Finding) -> Edge:
    """It is flagged while any of its reporters is sure."""
    reporter, report = max(finding.reports.items(), key=lambda item: (item[1].sure, item[1].at))
    start, end = (End(side.id, side.source, side.quote) for side in finding.sides)
    finder, confidence = (FINDER, SURE) if report.sure else (DOUBT, UNSURE)
    edge = make_edge(
        finding.type, start, end, finder=finder, basis="reviewed", confidence=confidence, about=finding.about
    )
    return replace(edge, reason=report.reason, reporter=reporter)


def reviewed_edges(snapshot: Snapshot) -> list[Edge]:
    return snapshot.derived(
        "reviewed edges", [FINDINGS, "sources"], lambda: list(map(edge_of, live_findings(snapshot).values()))
    )


def unsure_edges(snapshot: Snapshot) -> list[Edge]:
    """Those that wait for a person's verdict."""
    edges, verdicts = reviewed_edges(snapshot), verdicts_of(snapshot)
    sure = {edge.id for edge in edges if edge.finder != DOUBT}
    return list({edge.id: edge for edge in edges if edge.id not in sure and edge.key not in verdicts}.values())
