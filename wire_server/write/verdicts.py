"""Confirming and rejecting edges, and listing them by verdict."""

from ingest.api.reading import Snapshot, graph_of, identity, reviewed_edges, unsure_edges, verdicts_of
from ingest.api.runtime import BadRequestError, NotFoundError
from ingest.api.store import TYPES, Edge, Store
from ingest.api.text import shorten
from ingest.api.writing import put_verdicts


def judge_edge(store: Store, edge_id: str, verdict: str) -> None:
    def keys(snapshot: Snapshot) -> set[str]:
        reviewed = reviewed_edges(snapshot)
        named = [edge for edge in reviewed if edge.id == edge_id] or snapshot.edges({"id": [edge_id]})
        if not named:
            raise NotFoundError(
                f"There is no edge {shorten(edge_id, 100)}; its statements may have changed. List the edges again."
            )
        ways = [*snapshot.edges({"to_id": [named[0].to_id]}), *reviewed]
        return {edge.key for edge in ways if identity(edge) == identity(named[0])}

    about = store.read(keys)
    with store.commit() as commit:
        put_verdicts(commit, dict.fromkeys(about, verdict))


def edges_with(snapshot: Snapshot, verdict: str | None) -> list[Edge]:
    """With no verdict named, those that stand."""
    if verdict in (None, "confirmed"):
        return [edge for edge in graph_of(snapshot).edges if verdict in (None, edge.basis)]
    if verdict == "unsure":
        edges = unsure_edges(snapshot)
    elif verdict == "rejected":
        given, found = verdicts_of(snapshot), [*snapshot.edges(), *reviewed_edges(snapshot)]
        edges = list({edge.id: edge for edge in found if given.get(edge.key) == verdict}.values())
    else:
        raise BadRequestError(f"There is no verdict {shorten(str(verdict), 100)}. Give confirmed, rejected or unsure.")
    return sorted(edges, key=lambda edge: (TYPES.index(edge.type), edge.from_source, edge.to_source, edge.id))
