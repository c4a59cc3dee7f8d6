"""A person's word on edges: confirming, rejecting, settling a conflict, taking that back, and listing by verdict."""

from ingest.api.facts import FACT_PREFIX, withdraw_what_followed
from ingest.api.reading import (
    Snapshot,
    graph_of,
    identity,
    resolutions_of,
    resolved,
    reviewed_edges,
    side_of,
    unsure_edges,
    verdicts_of,
)
from ingest.api.runtime import BadRequestError, NotFoundError
from ingest.api.store import TYPES, Edge, Store
from ingest.api.text import shorten
from ingest.api.writing import names_meant, put_verdicts


def _ways(snapshot: Snapshot, edge_id: str) -> list[Edge]:
    """The edge, and then the other ways in which the same was found."""
    if edge_id.startswith(FACT_PREFIX):
        raise NotFoundError(
            f"{shorten(edge_id, 100)} is a fact. Give one of its findings, which `wire conflicts` lists."
        )
    reviewed = reviewed_edges(snapshot)
    named = [edge for edge in reviewed if edge.id == edge_id] or snapshot.edges({"id": [edge_id]})
    if not named:
        raise NotFoundError(
            f"There is no edge {shorten(edge_id, 100)}; its statements may have changed. List the edges again."
        )
    found = [named[0], *snapshot.edges({"to_id": [named[0].to_id]}), *reviewed]
    return [edge for edge in found if identity(edge) == identity(named[0])]


def judge_edge(store: Store, edge_id: str, verdict: str | None) -> None:
    """None takes the verdict back. Confirming a settled conflict leaves it settled."""
    keys = {edge.key for edge in store.read(lambda snapshot: _ways(snapshot, edge_id))}
    with store.commit() as commit:
        if verdict == "rejected":
            withdraw_what_followed(commit, keys)
        put_verdicts(
            commit, dict.fromkeys(keys, verdict), resolutions_of(commit.before) if verdict == "confirmed" else {}
        )


def resolve_edge(store: Store, edge_id: str, keep: str) -> None:
    edge = store.read(lambda snapshot: _ways(snapshot, edge_id))[0]
    if edge.type != "contradicts":
        raise BadRequestError(f"{edge_id} is no conflict, but of the type {edge.type}. Confirm or reject it instead.")
    ends = {True: (edge.from_id, edge.from_source), False: (edge.to_id, edge.to_source)}
    given = set(names_meant(store.manifest(), keep))
    endings = tuple(f"/{name}" for name in given)
    sides = [start for start, end in ends.items() if given.intersection(end)] or [
        start for start, (_, source) in ends.items() if source.endswith(endings) or source.rpartition("/")[0] in given
    ]
    if len(sides) != 1 or side_of(edge, True) == side_of(edge, False):
        names = [end[edge.from_source != edge.to_source] for end in ends.values()]
        raise BadRequestError(f"{shorten(keep, 100)} does not name one side of {edge_id}. Keep {' or '.join(names)}.")
    with store.commit() as commit:
        put_verdicts(commit, {edge.key: "confirmed"}, {edge.key: side_of(edge, sides[0])})


def edges_with(snapshot: Snapshot, verdict: str | None) -> list[Edge]:
    """With no verdict named, those that stand."""
    if verdict is None:
        return graph_of(snapshot).edges
    if verdict == "unsure":
        edges = unsure_edges(snapshot)
    elif verdict in ("confirmed", "rejected"):
        given, standing = verdicts_of(snapshot), graph_of(snapshot).by_id
        found = resolved([*snapshot.edges(), *reviewed_edges(snapshot)], resolutions_of(snapshot))
        judged = sorted(
            (standing.get(e.id, e) for e in found if given.get(e.key) == verdict), key=lambda e: e.id in standing
        )
        edges = list({identity(edge): edge for edge in judged}.values())
    else:
        raise BadRequestError(f"There is no verdict {shorten(str(verdict), 100)}. Give confirmed, rejected or unsure.")
    return sorted(edges, key=lambda edge: (TYPES.index(edge.type), edge.from_source, edge.to_source, edge.id))
