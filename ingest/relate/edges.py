"""Making an edge, with an id that lasts as long as its two statements."""

from collections.abc import Sequence
from typing import NamedTuple

from ingest.runtime.ids import digest
from ingest.store.rows import EDGE_PREFIX, MUTUAL, Basis, Edge, EdgeType, Scope, Source
from ingest.text.markup import shorten

LONGEST_QUOTE = 400


class End(NamedTuple):
    id: str
    source: str
    quote: str


def whole(source: Source, quote: str = "") -> End:
    return End(source.first_id, source.name, quote or source.title)


def make_edge(
    kind: EdgeType,
    start: End,
    end: End,
    *,
    finder: str,
    basis: Basis = "inferred",
    confidence: float = 1.0,
    scope: Scope = "statement",
    owner: str = "",
    to_ids: Sequence[str] = (),
    about: Sequence[str] = (),
) -> Edge:
    """`about` tells apart edges whose quotes cannot, such as those between three editions of one title."""
    if kind in MUTUAL:
        start, end = sorted((start, end), key=lambda side: (side.source, side.id))
    quotes = [shorten(" ".join(side.quote.split()), LONGEST_QUOTE) for side in (start, end)]
    key = digest(kind, *(sorted(quotes) if kind in MUTUAL else quotes), *about)
    return Edge(
        id=EDGE_PREFIX + digest(key, start.source, end.source, length=12),
        key=key,
        type=kind,
        basis=basis,
        confidence=round(confidence, 2),
        scope=scope,
        finder=finder,
        owner=owner,
        from_id=start.id,
        from_source=start.source,
        from_quote=quotes[0],
        to_id=end.id,
        to_source=end.source,
        to_quote=quotes[1],
        to_ids=list(to_ids),
    )
