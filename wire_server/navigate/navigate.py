"""wire_navigate: from an entry to its edges, its neighbours, its source, or what is like it."""

from collections.abc import Iterator

from ingest.api.reading import Link, Snapshot, bm25, graph_of
from ingest.api.store import MUTUAL, Entry
from ingest.api.text import keywords
from wire_server.render.provenance import disk_notes, present
from wire_server.search.encoders import Encoders
from wire_server.search.filters import find_entry
from wire_server.search.query import Query
from wire_server.search.ranking import LARGEST_POOL, VECTOR_WEIGHT, rank
from wire_server.tools.arguments import NavigateArguments
from wire_server.tools.results import Evidence, NavigateResult, Neighbour

OWN_ARGUMENTS = {
    "relationships": ("type", "direction", "depth"),
    "siblings": ("range",),
    "source": ("query",),
    "similar": (),
}
RANKED_LIMIT, LIMIT = 5, 100
MOST_SIMILAR = 50
IN_MEMORY = 500  # entries; a longer source is ranked by the store's indexes


def navigate(snapshot: Snapshot, arguments: NavigateArguments, encoders: Encoders) -> NavigateResult:
    arguments.refuse_unused(arguments.mode, ("entry_id", "limit", "offset", *OWN_ARGUMENTS[arguments.mode]))
    entry, by_name = find_entry(snapshot, arguments.entry_id)
    ranked = arguments.mode == "similar" or bool(arguments.query)
    window = slice(arguments.offset, arguments.offset + (arguments.limit or (RANKED_LIMIT if ranked else LIMIT)))
    detailed = arguments.response_format == "detailed"
    notes: list[str] = []
    if arguments.mode == "relationships":
        steps = list(_walk(snapshot, entry, by_name, arguments))
        others = snapshot.by_id([link.other[0] for link, _ in steps[window]])
        total, found = (
            len(steps),
            [_related(snapshot, others[link.other[0]], link, via, detailed) for link, via in steps[window]],
        )
        notes += (
            [] if steps else ["It has no such edges. Modes siblings, source and similar give its other surroundings."]
        )
    elif ranked:
        query = Query(arguments.query or "", snapshot.manifest, encoders)
        scored = _best_in_source(snapshot, entry.source, query) if arguments.query else _similar(snapshot, entry, notes)
        others = snapshot.by_id([entry_id for entry_id, _ in scored[window]])
        total = len(scored)
        found = [
            Neighbour(**present(snapshot, others[i], detailed), score=round(score, 2)) for i, score in scored[window]
        ]
        notes += query.notes
    else:
        indexes: range | list[int] = range(snapshot.sources[entry.source].entries)
        if arguments.mode == "siblings":
            around = indexes[max(entry.index - arguments.range, 0) : entry.index + arguments.range + 1]
            indexes = [index for index in around if index != entry.index or not arguments.range]
        listed = snapshot.entries({"source": [entry.source], "index": indexes[window]})
        total, found = len(indexes), [Neighbour(**present(snapshot, one, detailed)) for one in listed]
    return NavigateResult(
        entries=found, total_count=total, note=" ".join([*notes, *disk_notes(snapshot, [entry.source])]) or None
    )


def _walk(
    snapshot: Snapshot, start: Entry, whole_source: bool, arguments: NavigateArguments
) -> Iterator[tuple[Link, str | None]]:
    """Breadth first, each edge once, with the entry that it was followed from."""
    graph = graph_of(snapshot)
    first = graph.links_of_source(start.source) if whole_source else graph.links(start.id, start.source)
    frontier: list[tuple[Link, str | None]] = [(link, None) for link in first]
    followed: set[str] = set()
    for _ in range(arguments.depth):
        reached: dict[tuple[str, str], None] = {}
        for link, via in frontier:
            this_way = link.edge.type in MUTUAL or arguments.direction in (
                "both",
                "outgoing" if link.outgoing else "incoming",
            )
            if this_way and link.edge.type in (arguments.type or [link.edge.type]) and link.edge.id not in followed:
                followed.add(link.edge.id)
                reached[link.other] = None
                yield link, via
        frontier = [(link, entry_id) for entry_id, source in reached for link in graph.links(entry_id, source)]


def _related(snapshot: Snapshot, other: Entry, link: Link, via: str | None, detailed: bool) -> Neighbour:
    edge = link.edge
    return Neighbour(
        **present(snapshot, other, detailed),
        edge_id=edge.id,
        edge_type=edge.type,
        edge_direction="outgoing" if link.outgoing else "incoming",
        basis=edge.basis,
        confidence=edge.confidence,
        scope=edge.scope,
        evidence=Evidence(start=edge.from_quote, to=edge.to_quote),
        reason=edge.reason or None,
        reporter=edge.reporter or None,
        via=via,
    )


def _best_in_source(snapshot: Snapshot, source: str, query: Query) -> list[tuple[str, float]]:
    """Words are weighed within the source, where its own subject is in every passage and tells nothing."""
    if snapshot.sources[source].entries > IN_MEMORY:
        return [(c.id, min(max(c.score, 0), 1)) for c in rank(snapshot, query.words, lambda: query.vector, {source}, 1)]
    entries = snapshot.entries({"source": [source]})
    lexical = bm25([keywords(f"{entry.context} {entry.body}") for entry in entries], query.words)
    dense = [] if query.vector is None else next(snapshot.nearest(query.vector[None], IN_MEMORY, {source}))
    low = min(dense[-1]["score"], dense[0]["score"] - 0.1) if dense else 0
    near = {row["id"]: (row["score"] - low) / (dense[0]["score"] - low) for row in dense}
    weight, top = VECTOR_WEIGHT if dense else 0, max(lexical) or 1
    scored = [
        (e.id, weight * near.get(e.id, 0) + (1 - weight) * score / top)
        for e, score in zip(entries, lexical, strict=True)
    ]
    return sorted(scored, key=lambda pair: -pair[1])


def _similar(snapshot: Snapshot, entry: Entry, notes: list[str]) -> list[tuple[str, float]]:
    _, vector = snapshot.vectors({"id": [entry.id]})
    if not len(vector):
        notes.append("This entry has no vector to compare. Search for its words instead.")
        return []
    own = snapshot.sources[entry.source].embeddable
    others = None if own < LARGEST_POOL else snapshot.sources.keys() - {entry.source}
    rows = next(snapshot.nearest(vector, 2 * MOST_SIMILAR + (0 if others else own), others))
    distinct = {row["key"]: row for row in reversed(rows) if row["source"] != entry.source}
    return sorted(((row["id"], row["score"]) for row in distinct.values()), key=lambda pair: (-pair[1], pair[0]))[
        :MOST_SIMILAR
    ]
