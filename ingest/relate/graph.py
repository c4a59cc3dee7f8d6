"""The standing edges, by the entries that they touch."""

import functools
from collections import Counter, defaultdict
from collections.abc import Collection
from typing import NamedTuple

from ingest.relate.documents import CURRENT, Standing, documents_of, own_standings
from ingest.relate.resolutions import FINDER as RESOLVED
from ingest.relate.resolutions import resolved
from ingest.relate.reviewed import reviewed_edges
from ingest.relate.standing import standing_edges
from ingest.store.journal import FINDINGS, VERDICTS
from ingest.store.rows import Edge
from ingest.store.snapshot import Snapshot
from ingest.store.verdicts import resolutions_of, verdicts_of
from ingest.text.keywords import stems


class Link(NamedTuple):
    """An edge, seen from one of its ends."""

    edge: Edge
    outgoing: bool

    @property
    def other(self) -> tuple[str, str]:
        """The id and source at the far end."""
        edge = self.edge
        return (edge.to_id, edge.to_source) if self.outgoing else (edge.from_id, edge.from_source)

    @property
    def quotes(self) -> tuple[str, str]:
        """Of this end, and of the far one."""
        edge = self.edge
        return (edge.from_quote, edge.to_quote) if self.outgoing else (edge.to_quote, edge.from_quote)


class Succession(NamedTuple):
    edge: Edge  # the one that retires the entry
    last: Edge  # the one at the end of the chain, whose start is current


class Graph:
    def __init__(self, edges: list[Edge]) -> None:
        self.edges = edges
        # Numbers, not objects, since every change to the edges has this built again: 2n is edge n seen from its
        # start, and 2n + 1 from its end. By entry id, or by source where the scope is all of it.
        self._at: dict[str, list[int]] = defaultdict(list)
        for number, edge in enumerate(edges):
            self._at[edge.from_id if edge.scope == "statement" else edge.from_source].append(2 * number)
            for place in (edge.to_source,) if edge.scope == "document" else edge.to_ids or (edge.to_id,):
                self._at[place].append(2 * number + 1)
        self._circular = _circular([edge for edge in edges if edge.type == "supersedes"])

    @functools.cached_property
    def by_id(self) -> dict[str, Edge]:
        return {edge.id: edge for edge in self.edges}

    @functools.cached_property
    def counts(self) -> dict[str, int]:
        return dict(Counter(edge.type for edge in self.edges))

    @functools.cached_property
    def replaced(self) -> dict[str, str]:
        """The sources that are superseded whole, each with its successor."""
        whole = (edge for edge in reversed(self.edges) if edge.type == "supersedes" and edge.scope == "document")
        return {edge.to_source: edge.from_source for edge in whole if edge.id not in self._circular}

    @functools.cached_property
    def retiring_statements(self) -> dict[str, list[Edge]]:
        """By the entry in which they retire one."""
        found = defaultdict(list)
        for edge in self.edges:
            if edge.type == "supersedes" and edge.scope == "statement" and edge.id not in self._circular:
                found[edge.to_id].append(edge)
        return dict(found)

    @functools.cached_property
    def _in_source(self) -> dict[str, list[Link]]:
        links = defaultdict(list)
        for edge in self.edges:
            links[edge.from_source].append(Link(edge, True))
            links[edge.to_source].append(Link(edge, False))
        return links

    def links(self, entry_id: str, source: str) -> list[Link]:
        ends = sorted([*self._at.get(source, ()), *self._at.get(entry_id, ())])
        return [Link(self.edges[end // 2], end % 2 == 0) for end in ends]

    def links_of_source(self, source: str) -> list[Link]:
        return self._in_source.get(source, [])

    def successions(self, entry_id: str, source: str, among: Collection[str] | None = None) -> list[Succession]:
        """What replaces this entry now, or as far as these sources go.

        Sources that supersede each other in a circle retire nothing.
        """
        found = {}
        for edge in self._retiring(entry_id, source):
            waiting, seen = [edge], {edge.id}
            while waiting:
                last = waiting.pop()
                later = [e for e in self._retiring(last.from_id, last.from_source) if _replaces(e, last)]
                later = [
                    newer
                    for newer in later
                    if among is None or last.from_source not in among or newer.from_source in among
                ]
                if not later and (last.from_id != entry_id or last.finder == RESOLVED):
                    found[last.from_id, edge.scope, edge.to_quote if edge.scope == "statement" else ""] = Succession(
                        edge, last
                    )
                waiting += [newer for newer in later if newer.id not in seen]
                seen.update(newer.id for newer in later)
        return list(found.values())

    def _retiring(self, entry_id: str, source: str) -> list[Edge]:
        incoming = (link.edge for link in self.links(entry_id, source) if not link.outgoing)
        return [edge for edge in incoming if edge.type == "supersedes" and edge.id not in self._circular]


def _replaces(later: Edge, earlier: Edge) -> bool:
    """Whether `later` retires the very thing that `earlier` put in place."""
    if later.scope == "document":
        return True
    if (
        earlier.finder == RESOLVED
        and later.scope == "statement"
        and not stems(later.from_quote) & stems(earlier.to_quote)
    ):
        return False  # the sentence in the middle states two facts, and has lost on the other
    return earlier.scope == "statement" and (later.scope == "section" or later.to_quote == earlier.from_quote)


def _circular(supersessions: list[Edge]) -> set[str]:
    def ends(edge: Edge) -> tuple[object, object]:
        if edge.scope == "statement":
            return (edge.from_id, edge.from_quote), (edge.to_id, edge.to_quote)
        return edge.from_source, edge.to_source if edge.scope == "document" else edge.to_id

    pairs = {edge.id: ends(edge) for edge in supersessions}
    if not {new for new, _ in pairs.values()} & {old for _, old in pairs.values()}:
        return set()
    import networkx

    circles = networkx.strongly_connected_components(networkx.DiGraph(list(pairs.values())))
    circle_of = {node: number for number, circle in enumerate(circles) for node in circle}
    return {edge_id for edge_id, (new, old) in pairs.items() if circle_of[new] == circle_of[old]}


def graph_of(snapshot: Snapshot) -> Graph:
    documents, reviewed = documents_of(snapshot), reviewed_edges(snapshot)
    tables = ("edges", VERDICTS, FINDINGS, *["sources"] * (FINDINGS in snapshot.manifest.journal))

    def build() -> Graph:
        edges = resolved([*snapshot.edges(), *reviewed], resolutions_of(snapshot))
        return Graph(standing_edges(edges, verdicts_of(snapshot), documents))

    return snapshot.kept("graph", (*map(snapshot.manifest.state_of, tables), documents), build)


def standing_of(snapshot: Snapshot, source: str) -> Standing:
    if own := own_standings(snapshot).get(source):
        return own
    newer = graph_of(snapshot).replaced.get(source)
    return Standing("outdated", f"superseded by {snapshot.sources[newer].label}") if newer else CURRENT
