"""What an audit keeps to: some sources, a topic, or everything."""

import base64
import json
from typing import Self

from pydantic import BaseModel, Field

from ingest.api.audit import Focus
from ingest.api.reading import Snapshot
from ingest.api.runtime import BadRequestError, NotFoundError, digest
from wire_server.search.encoders import Encoders
from wire_server.search.filters import select_sources
from wire_server.search.query import Query
from wire_server.search.ranking import rank
from wire_server.tools.arguments import AuditArguments

ROUND_SIZE = 22_700  # characters of entries; the rest of a reply is for its note
SMALLEST_ROUND, LARGEST_ROUND = 4000, 400_000
ON_TOPIC, LEAST_RELEVANCE = 40, 0.3  # entries; and their share of the best one's score
USUAL_NAME, LONGEST_NAME = 160, 2000  # characters; what a name has above the first, it takes from its round


class Wish(BaseModel, frozen=True):
    """A round's name ends with this, so a report needs no memory of the call that asked for the round."""

    source: tuple[str, ...] = ()
    query: str = ""
    size: int = Field(default=ROUND_SIZE, ge=SMALLEST_ROUND, le=LARGEST_ROUND)

    @classmethod
    def of(cls, arguments: AuditArguments, size: int | None = None) -> Self:
        if size is not None and not SMALLEST_ROUND <= size <= LARGEST_ROUND:
            raise BadRequestError(f"A round's size is from {SMALLEST_ROUND} to {LARGEST_ROUND} characters.")
        wish = cls(source=tuple(arguments.source), query=(arguments.query or "").strip(), size=size or ROUND_SIZE)
        if len(wish.name) > LONGEST_NAME:
            raise BadRequestError(
                f"source and query together take up to {LONGEST_NAME * 3 // 4} bytes. Name a folder or a short topic."
            )
        return wish

    @property
    def name(self) -> str:
        values = json.dumps(list(self.model_dump().values()), ensure_ascii=False, separators=(",", ":"))
        name = base64.urlsafe_b64encode(values.encode()).decode().rstrip("=")
        return "" if self == Wish() else name

    @classmethod
    def of_round(cls, round_name: str) -> Self:
        """Everything, where the name does not tell."""
        try:
            values = json.loads(base64.urlsafe_b64decode(round_name.partition(".")[2] + "=="))
            return cls.model_validate(dict(zip(cls.model_fields, values, strict=True)))
        except (ValueError, TypeError, RecursionError):
            return cls()

    @property
    def scope(self) -> str:
        return digest(*sorted(self.source), self.query) if self.source or self.query else ""


def focus_of(snapshot: Snapshot, wish: Wish, encoders: Encoders) -> tuple[Focus, list[str]]:
    """With notes on what could not be kept to."""
    sources, notes = select_sources(snapshot, wish.source)
    if sources == set() and snapshot.sources:
        raise NotFoundError(" ".join(notes))  # an empty round would say "done"
    entries = None
    if wish.query:
        query = Query(wish.query, snapshot.manifest, encoders)
        best = rank(snapshot, query.words, lambda: query.vector, sources, ON_TOPIC)[:ON_TOPIC]
        shares = [(one, one.score / max(best[0].score, 1e-6)) for one in best]
        entries = {i: round(share, 2) for one, share in shares if share >= LEAST_RELEVANCE for i in sorted(one.copies)}
        notes += query.notes
    elif sources is not None:
        entries = dict.fromkeys(sorted(snapshot.column("vectors", "id", {"source": sources})), 1.0)
    return Focus(wish.size - max(len(wish.name) - USUAL_NAME, 0), wish.name, entries, wish.scope), notes
