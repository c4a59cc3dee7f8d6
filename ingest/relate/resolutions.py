"""A conflict that a person has settled: the side that holds supersedes the other statement."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from ingest.runtime.ids import digest
from ingest.store.rows import Edge

FINDER = "resolution"


def side_of(edge: Edge, start: bool) -> str:
    """What a side is known by wherever it moves: its words, or its source where both have the same."""
    source, quote = (edge.from_source, edge.from_quote) if start else (edge.to_source, edge.to_quote)
    return digest(quote if edge.from_quote != edge.to_quote else source)


def resolved(edges: Iterable[Edge], kept: Mapping[str, str]) -> Iterator[Edge]:
    """`kept` gives the side that holds, by the conflict's key. The edge keeps its id, so that this can be undone."""
    for edge in edges:
        if edge.key not in kept or kept[edge.key] not in (side_of(edge, True), side_of(edge, False)):
            yield edge
            continue
        if kept[edge.key] != side_of(edge, True):
            old = edge
            edge = replace(edge, from_id=old.to_id, from_source=old.to_source, from_quote=old.to_quote)
            edge = replace(edge, to_id=old.from_id, to_source=old.from_source, to_quote=old.from_quote)
        yield replace(edge, type="supersedes", finder=FINDER, basis="confirmed", confidence=1.0)
