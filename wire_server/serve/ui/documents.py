"""What the page says of a document as a whole: its standing, what replaced it, and a person's mark."""

from collections.abc import Iterable
from typing import Any

from ingest.api.reading import Snapshot, graph_of, marked, standing_of
from wire_server.render.provenance import disk_notes
from wire_server.search.filters import find_source


def document_states(snapshot: Snapshot, ids: Iterable[str]) -> list[dict[str, Any] | None]:
    """For each source's name or entry's id. None, where the document is gone."""
    return [_state(snapshot, given) for given in ids]


def _state(snapshot: Snapshot, given: str) -> dict[str, Any] | None:
    named = find_source(snapshot, given)
    if not (source := named or snapshot.source_of(given)):
        return None
    standing, (pattern, mark) = standing_of(snapshot, source.name), marked(snapshot).get(source.name, (None, None))
    whole = [one.last for one in graph_of(snapshot).successions("", source.name) if one.edge.scope == "document"]
    return {
        "source": source.name,
        "standing": standing.kind,
        "reason": standing.reason,
        "newer": whole[0].from_source if whole else None,
        "mark": mark and mark.word,
        "markedAs": pattern,
        "isStale": bool(disk_notes(snapshot, [source.name])),
        "passageIsGone": not named and not snapshot.by_id([given]),
    }
