"""An entry with its provenance and hints, and what a reply should say about the container's state."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from ingest.api.reading import Link, Snapshot, change_of, graph_of, has_changed, marked, standing_of
from ingest.api.store import Edge, Entry
from ingest.api.text import readable, shorten
from wire_server.render.lean import has_markdown, lean
from wire_server.tools.results import Dispute, EdgeEnd, Hints, Meta, Provenance, Relationship, Replacement, WireMeta

MOST_TAGS = MOST_COPIES = MOST_REPLACEMENTS = 10
MOST_DISPUTES = 5
DISPUTED_START = 60  # characters; enough to find the statement in its passage


def present(
    snapshot: Snapshot, entry: Entry, detailed: bool, copies: Iterable[str] = (), shown: Mapping[str, str] | None = None
) -> dict[str, Any]:
    """The fields that a match and a navigated entry share.

    `shown` maps a superseding edge to the passage listed for it.
    """
    source, graph = snapshot.sources[entry.source], graph_of(snapshot)
    replacements = [
        Replacement(
            id=(shown or {}).get(last.id, last.from_id),
            scope=edge.scope,
            outdated=edge.to_quote if edge.scope == "statement" else None,
        )
        for edge, last in graph.successions(entry.id, entry.source)[:MOST_REPLACEMENTS]
    ]
    links = graph.links(entry.id, entry.source)
    hints = Hints(
        has_siblings=source.entries - 1,
        relationship_types=dict(Counter(link.edge.type for link in links)) or None,
        superseded_by=replacements or None,
        disputed_by=[_dispute(snapshot, link) for link in links if link.edge.type == "contradicts"][:MOST_DISPUTES]
        or None,
    )
    changed, standing = change_of(snapshot, entry.id, entry.source), standing_of(snapshot, entry.source)
    provenance = Provenance(
        source=source.label,
        chunk_index=entry.index,
        total_chunks=source.entries,
        section_header=" > ".join(entry.headings) or None,
        chunk_summary=entry.summary or None,
        ingested_at=source.ingested_at,
        document_date=source.date or None,
        changed_at=changed.day or None,
        changed_by=changed.by if detailed and changed.day else None,
        standing=None if standing.kind == "current" else standing.kind,
        standing_reason=None if standing.kind == "current" else standing.reason,
        preferred=is_preferred(snapshot, entry.source) or None,
        status=source.status or None,
        tags=source.tags[:MOST_TAGS] or None,
        copies=sorted({snapshot.sources[name].label for name in copies if name != source.name})[:MOST_COPIES] or None,
        path=(source.path or None) if detailed else None,
        title=source.title if detailed else None,
        **entry.place,
    )
    return {
        "id": entry.id,
        "content": entry.text,
        "provenance": provenance,
        "meta": Meta(wire=WireMeta(navigate=hints)),
    }


def is_preferred(snapshot: Snapshot, source: str) -> bool:
    return source in marked(snapshot) and marked(snapshot)[source][1].word == "preferred"


def _dispute(snapshot: Snapshot, link: Link) -> Dispute:
    other_id, source = link.other
    own, other = (readable(lean(quote, False, has_markdown(source)), markup=False) for quote in link.quotes)
    changed = change_of(snapshot, other_id, source).day
    return Dispute(
        id=other_id,
        source=snapshot.sources[source].label,
        quote=other,
        changed_at=changed or None,
        document_date=None if changed else snapshot.sources[source].date or None,
        preferred=is_preferred(snapshot, source) or None,
        disputed=shorten(own, DISPUTED_START),
    )


def _end(snapshot: Snapshot, entry_id: str, source: str, quote: str) -> EdgeEnd:
    changed = change_of(snapshot, entry_id, source).day
    return EdgeEnd(id=entry_id, source=snapshot.sources[source].label, quote=quote, changed_at=changed or None)


def relationship(snapshot: Snapshot, edge: Edge) -> Relationship:
    return Relationship(
        id=edge.id,
        type=edge.type,
        basis=edge.basis,
        confidence=edge.confidence,
        scope=edge.scope,
        start=_end(snapshot, edge.from_id, edge.from_source, edge.from_quote),
        to=_end(snapshot, edge.to_id, edge.to_source, edge.to_quote),
        reason=edge.reason or None,
        reporter=edge.reporter or None,
    )


def disk_notes(snapshot: Snapshot, names: Iterable[str]) -> list[str]:
    roots = {root.prefix: root.path for root in snapshot.manifest.roots}
    sources = (snapshot.sources[name] for name in dict.fromkeys(names))
    changed = [
        shorten(source.name, 200)
        for source in sources
        if source.root in roots and has_changed(source, roots[source.root])
    ]
    return (
        [f"Changed on disk since it was read: {', '.join(changed[:5])}. Run wire ingest to update."] if changed else []
    )
