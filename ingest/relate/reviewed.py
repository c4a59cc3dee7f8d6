"""The edges that findings make."""

from dataclasses import replace

from ingest.relate.edges import End, make_edge
from ingest.store.findings import Finding, findings_of, live_findings
from ingest.store.journal import FINDINGS
from ingest.store.rows import DOUBT, Edge
from ingest.store.snapshot import Snapshot
from ingest.store.verdicts import verdicts_of

FINDER = "audit"
SETTLER = "(settling)"  # the reporter of the findings that settling a fact makes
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


def edges_of_findings(snapshot: Snapshot) -> dict[str, Edge]:
    """By the findings' names, those that have ended included."""
    return snapshot.derived(
        "edges of findings", [FINDINGS], lambda: {name: edge_of(one) for name, one in findings_of(snapshot).items()}
    )


def reviewed_edges(snapshot: Snapshot) -> list[Edge]:
    def select() -> list[Edge]:
        edges = edges_of_findings(snapshot)
        return [edges[name] for name in live_findings(snapshot)]

    return snapshot.derived("reviewed edges", [FINDINGS, "sources"], select)


def reported_edges(snapshot: Snapshot) -> list[Edge]:
    """The reviewed ones, less those that settling made."""
    return [edge for edge in reviewed_edges(snapshot) if edge.reporter != SETTLER]


def unsure_edges(snapshot: Snapshot) -> list[Edge]:
    """Those that wait for a person's verdict."""
    edges, verdicts = reported_edges(snapshot), verdicts_of(snapshot)
    sure = {edge.id for edge in edges if edge.finder != DOUBT}
    return list({edge.id: edge for edge in edges if edge.id not in sure and edge.key not in verdicts}.values())
