"""A page of edges to review. It starts at an edge and not at a number, so that verdicts cannot shift it."""

from bisect import bisect_left
from typing import Any, Literal

from pydantic import BaseModel, Field

from ingest.api.facts import SETTLER
from ingest.api.reading import Snapshot, graph_of, resolutions_of, resolved, reviewed_edges, verdicts_of
from ingest.api.store import TYPES, Edge, EdgeType
from ingest.api.text import shorten
from wire_server.render.lean import has_markdown, lean
from wire_server.render.provenance import relationship
from wire_server.write.verdicts import edges_with

PAGE = 25
COMPARED = 500  # entries of each edition
SHOWN = 5  # of the sentences that only one edition has
ALIKE = 0.3  # documents that share less than this of their sentences differ everywhere, which tells nothing


class Wanted(BaseModel):
    types: list[EdgeType] = []
    verdict: Literal["unsure", "confirmed", "rejected"] | None = None
    ids: list[str] = Field([], max_length=1000)  # just these, whatever their verdicts
    start: str = ""  # the first edge, or the one after which it would stand
    at: str = ""  # an edge to list even if a verdict has since taken it off this list


def review_page(snapshot: Snapshot, wanted: Wanted) -> dict[str, Any]:
    found = {edge.id: edge for edge in [*snapshot.edges(), *reviewed_edges(snapshot)]}

    def place(edge_id: str) -> tuple[int, list[str], str]:
        """By the edge as it was found, since settling changes its type and direction."""
        edge = found[edge_id]
        return TYPES.index(edge.type), sorted((edge.from_source, edge.to_source)), edge_id

    listed = {} if wanted.ids else {edge.id: edge for edge in edges_with(snapshot, wanted.verdict)}
    listed = {name: edge for name, edge in listed.items() if not wanted.types or edge.type in wanted.types}
    asked = (found[name] for name in (*wanted.ids, wanted.at) if name in found and name not in listed)
    listed |= {edge.id: edge for edge in resolved(asked, resolutions_of(snapshot))}
    order = sorted(listed, key=place)
    first = bisect_left(order, place(wanted.start), key=place) if wanted.start in found else 0
    return {
        "edges": [_card(snapshot, listed[name]) for name in order[first : first + PAGE]],
        "before": first,
        "total": len(order),
        "earlier": order[max(first - PAGE, 0)] if first else None,
        "later": order[first + PAGE] if first + PAGE < len(order) else None,
    }


def _card(snapshot: Snapshot, edge: Edge) -> dict[str, Any]:
    card = relationship(snapshot, edge).data()
    quotes = [lean(end["quote"], False, has_markdown(end["source"])) for end in (card["from"], card["to"])]
    if quotes[0] != quotes[1]:  # or else a link's address is what differs
        card["from"]["quote"], card["to"]["quote"] = quotes
    return card | {
        "verdict": verdicts_of(snapshot).get(edge.key),
        "isSettled": edge.key in resolutions_of(snapshot),
        "stands": edge.id in graph_of(snapshot).by_id,
        "reporter": edge.reporter if edge.reporter != SETTLER else None,
        "differences": _differences(snapshot, edge) if edge.scope == "document" else None,
    }


def _differences(snapshot: Snapshot, edge: Edge) -> list[dict[str, Any]] | None:
    """For each of two editions, the sentences that the other lacks."""
    new, old = (_sentences(snapshot, name) for name in (edge.from_source, edge.to_source))
    if edge.from_quote != edge.to_quote and len(new.keys() & old.keys()) < ALIKE * min(len(new), len(old)):
        return None
    owns = [[text for text in one if text not in other] for one, other in ((new, old), (old, new))]
    return [{"sentences": [shorten(text, 300) for text in own[:SHOWN]], "count": len(own)} for own in owns]


def _sentences(snapshot: Snapshot, source: str) -> dict[str, None]:
    entries = snapshot.entries({"source": [source], "index": list(range(COMPARED))})
    texts = (entry.text[span.start : span.end] for entry in entries for span in entry.parts)
    return dict.fromkeys(" ".join(lean(text, False, has_markdown(source)).split()) for text in texts)
