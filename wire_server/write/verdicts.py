"""Confirming and rejecting edges."""

from ingest.relate.standing import identity
from ingest.runtime.errors import NotFoundError
from ingest.store.snapshot import Snapshot
from ingest.store.store import Store
from ingest.store.verdicts import put_verdicts
from ingest.text.markup import shorten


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
