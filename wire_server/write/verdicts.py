"""Confirming and rejecting edges."""

from ingest.api.reading import Snapshot, identity
from ingest.api.runtime import NotFoundError
from ingest.api.store import Store
from ingest.api.text import shorten
from ingest.api.writing import put_verdicts


def judge_edge(store: Store, edge_id: str, verdict: str) -> None:
    def keys(snapshot: Snapshot) -> set[str]:
        named = snapshot.edges({"id": [edge_id]})
        if not named:
            raise NotFoundError(
                f"There is no edge {shorten(edge_id, 100)}; its statements may have changed. List the edges again."
            )
        return {
            edge.key for edge in snapshot.edges({"to_id": [named[0].to_id]}) if identity(edge) == identity(named[0])
        }

    about = store.read(keys)
    with store.commit() as commit:
        put_verdicts(commit, dict.fromkeys(about, verdict))
