"""Which conflicts a reply touched. The fix list puts those first that searches return most."""

from ingest.api.reading import Snapshot, graph_of
from wire_server.tools.results import SearchResult


def conflicts_in(snapshot: Snapshot, result: SearchResult) -> set[str]:
    """The keys of the edges between statements, at its matches and at its flagged leads."""
    ids = [match.id for match in result.matches if match.hints.relationship_types]
    ids += [lead.id for lead in result.leads or () if lead.standing]
    edges = (link.edge for entry_id in ids for link in graph_of(snapshot).links(entry_id, ""))
    return {edge.key for edge in edges if edge.scope == "statement" and edge.type in ("contradicts", "supersedes")}
