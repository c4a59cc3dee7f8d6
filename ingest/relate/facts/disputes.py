"""The pairs of statements that a fix list is made of: every conflict, and what readers found to be superseded."""

from dataclasses import dataclass
from typing import NamedTuple

from ingest.relate.graph import graph_of
from ingest.relate.resolutions import side_of
from ingest.relate.reviewed import SETTLER, edges_of_findings
from ingest.store.findings import Finding, findings_of, live_findings
from ingest.store.journal import FINDINGS
from ingest.store.rows import DOUBT, MUTUAL, Edge
from ingest.store.snapshot import Snapshot
from ingest.store.verdicts import resolutions_of, verdicts_of


class Statement(NamedTuple):
    id: str
    source: str
    quote: str  # as its edge has it
    lines: tuple[str, ...]
    headings: tuple[str, ...] = ()
    twins: tuple[str, ...] = ()  # other sources that had the same words when it was reported
    header: tuple[str, ...] = ()  # of a row, its table's


@dataclass(frozen=True, eq=False)
class Dispute:
    edge: Edge  # as it was found, before any verdict
    ends: tuple[Statement, Statement]  # in the edge's order
    finding: str = ""  # its name; empty for a local rule's
    live: bool = True  # False: a side was mended. It still names its fact, and holds the rest together
    follows: str = ""  # of a finding that settling made: the key of an edge of its fact

    def loser(self, kept: str) -> Statement | None:
        """`kept` is the side that holds, as a verdict stores it. None, if that is no longer one of its sides."""
        return {side_of(self.edge, True): self.ends[1], side_of(self.edge, False): self.ends[0]}.get(kept)


def disputes_of(snapshot: Snapshot) -> list[Dispute]:
    """The readers' in the order in which they were reported, then the rules'."""
    verdicts = verdicts_of(snapshot)

    def counts(edge: Edge) -> bool:
        return verdicts.get(edge.key) == "confirmed" or (edge.finder != DOUBT and edge.key not in verdicts)

    reported = [one for one in _reported(snapshot) if counts(one.edge)]
    known = {one.edge.id for one in reported if one.live}
    inferred = [one for one in _inferred(snapshot) if counts(one.edge) and one.edge.id not in known]
    standing, settled = graph_of(snapshot).by_id, resolutions_of(snapshot)
    # Settling takes the conflicts among the losers out of the graph, but not out of their fact.
    shown = {end for one in inferred if one.edge.id in standing or one.edge.key in settled for end in one.ends}
    return reported + [one for one in inferred if shown.issuperset(one.ends)]


def named_statements(snapshot: Snapshot) -> set[Statement]:
    """Those that have a finding of their own, in any fact, or had one that a person rejected. None is a mere copy."""
    verdicts = verdicts_of(snapshot)
    found = (*_reported(snapshot), *_inferred(snapshot))
    return {end for one in found if not one.follows or verdicts.get(one.edge.key) == "rejected" for end in one.ends}


def released_statements(snapshot: Snapshot) -> list[Statement]:
    """The losers of settled findings that have ended, unless still disputed. A mended one has no location."""
    kept, reported = resolutions_of(snapshot), _reported(snapshot)
    ended = (one for one in reported if not one.live and one.edge.key in kept)
    losers = [loser for one in ended if (loser := one.loser(kept[one.edge.key]))]
    disputed = {(end.id, end.lines) for one in reported if one.live for end in one.ends} if losers else set()
    return [one for one in losers if (one.id, one.lines) not in disputed]


def _reported(snapshot: Snapshot) -> list[Dispute]:
    def build() -> list[Dispute]:
        edges, live = edges_of_findings(snapshot), live_findings(snapshot)
        return [
            _of_finding(name, finding, edges[name], name in live)
            for name, finding in findings_of(snapshot).items()
            if finding.type in ("contradicts", "supersedes")
        ]

    return snapshot.derived("reported disputes", [FINDINGS, "sources"], build)


def _of_finding(name: str, finding: Finding, edge: Edge, live: bool) -> Dispute:
    sides = sorted(finding.sides, key=lambda side: (side.source, side.id)) if edge.type in MUTUAL else finding.sides
    start, end = (
        Statement(
            side.id,
            side.source,
            quote,
            tuple(side.lines),
            tuple(side.headings),
            tuple(dict(side.twins)),
            tuple(side.header),
        )
        for side, quote in zip(sides, (edge.from_quote, edge.to_quote), strict=True)
    )
    follows = "".join(finding.about) if finding.reports.keys() == {SETTLER} else ""
    return Dispute(edge, (start, end), name, live, follows)


def _inferred(snapshot: Snapshot) -> list[Dispute]:
    def of_edge(edge: Edge) -> Dispute:
        start = Statement(edge.from_id, edge.from_source, edge.from_quote, (edge.from_quote,))
        return Dispute(edge, (start, Statement(edge.to_id, edge.to_source, edge.to_quote, (edge.to_quote,))))

    def build() -> list[Dispute]:
        conflicts = {edge.id: edge for edge in snapshot.edges() if edge.type == "contradicts"}
        return [of_edge(conflicts[edge_id]) for edge_id in sorted(conflicts)]

    return snapshot.derived("inferred disputes", ["edges"], build)
