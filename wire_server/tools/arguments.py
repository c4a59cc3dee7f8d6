"""Each tool's arguments. One model gives the schema, the validation, the refusal and the reference page."""

import json
import re
from collections.abc import Mapping
from datetime import UTC, date, datetime, timedelta
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from ingest.api.store import EdgeType
from wire_server.tools.parsing import DEEPEST, Arguments, Lenient

LONGEST_QUERY = 10_000
MOST_FURTHER_QUERIES = 7
LONGEST_LITERAL = 500
LONGEST_NAME = 4096
LONGEST_NOTE = 200_000
LONGEST_QUOTE, LONGEST_REASON, MOST_FINDINGS, MOST_SKIPPED = 10_000, 2000, 200, 100
FARTHEST = 10**9
Format = Literal["concise", "detailed"]
Operator = Literal["eq", "neq", "gt", "gte", "lt", "lte", "contains", "in"]

_OFFSET: Any = Field(0, ge=0, le=FARTHEST, description="Items to skip.")
_FORMAT: Any = Field("concise", description="detailed adds paths etc.")
_SOURCE: Any = Field([], max_length=1000, description='Source prefixes or globs, e.g. ["docs/hr", "*.pdf"].')
_EXACT: Any = Field(None, max_length=LONGEST_LITERAL, description="A literal string that must occur, in any case.")
_NESTING = (dict, list, tuple)
_DAYS = {"d": 1, "w": 7, "m": 30, "y": 365}


def _not_only_spaces(text: str) -> str:
    if text.isspace():
        raise ValueError("is only white space")
    return text


Exact = Annotated[str, AfterValidator(_not_only_spaces)]


class SearchArguments(Arguments):
    synonyms: ClassVar = {"topk": "limit"}
    caps: ClassVar = {"limit": 50}

    query: str = Field(max_length=LONGEST_QUERY, description="A question, keywords or an identifier.")
    more_queries: list[Annotated[str, Field(max_length=LONGEST_QUERY)]] = Field(
        [], max_length=MOST_FURTHER_QUERIES, description="Up to 7 more: other wordings, or each claim of a draft."
    )
    exact: Exact | None = _EXACT
    limit: int = Field(5, ge=1, description="Matches, at most 50.")
    offset: int = _OFFSET
    source: list[str] = _SOURCE
    tags: list[str] = Field([], max_length=100, description="Tags that must all be present.")
    since: str | None = Field(None, description="Documents dated on or after: 2025-01-31, or an age like 7d.")
    before: str | None = Field(None, description="Documents dated before; same forms as since.")
    changed_since: str | None = Field(None, description="Passages changed on or after; same forms.")
    leads: bool = Field(True, description="false leaves them out.")
    response_format: Format = _FORMAT

    @property
    def is_filtered(self) -> bool:
        return bool(self.source or self.tags or self.since or self.before or self.changed_since)

    @model_validator(mode="before")
    @classmethod
    def _exact_is_a_query(cls, given: Any) -> Any:
        if (
            isinstance(given, Mapping)
            and isinstance(given.get("exact"), str | int)
            and given.get("query") in (None, "")
        ):
            return {**given, "query": given["exact"]}
        return given

    @model_validator(mode="after")
    def _a_match_for_each_query(self) -> Self:
        if "limit" not in self.model_fields_set and len(self.more_queries) >= self.limit:
            self.limit = 1 + len(self.more_queries)
        return self

    @field_validator("more_queries")
    @classmethod
    def _none_blank(cls, queries: list[str]) -> list[str]:
        if not all(map(str.strip, queries)):
            raise ValueError("holds an empty query")
        return queries

    @field_validator("query")
    @classmethod
    def _not_blank(cls, query: str) -> str:
        if not query.strip():
            raise ValueError("is empty")
        return query

    @field_validator("since", "before", "changed_since")
    @classmethod
    def _as_date(cls, text: str) -> str | None:
        text = text.strip()
        if age := re.fullmatch(r"(\d{1,3}|\d{4}(?=d)) ?([dwmy])", text, re.I):
            return (datetime.now(UTC) - timedelta(days=int(age[1]) * _DAYS[age[2].lower()])).date().isoformat()
        try:
            return date.fromisoformat((text + "-01-01")[:10]).isoformat() if text else None
        except ValueError:
            raise ValueError("is neither an ISO date like 2025-01-31 nor an age like 7d") from None


class NavigateArguments(Arguments):
    caps: ClassVar = {"limit": 100, "depth": 3, "range": 50}

    entry_id: str = Field(max_length=LONGEST_NAME, description="A match's id, or a source's name.")
    mode: Literal["relationships", "siblings", "source", "similar"] = Field("relationships", description="What to get.")
    type: list[EdgeType] = Field([], description="relationships: only these edge types.")
    direction: Literal["incoming", "outgoing", "both"] = Field(
        "both", description="relationships: incoming is what others do to this entry."
    )
    depth: int = Field(1, ge=1, description="relationships: hops, 1 to 3.")
    range: int = Field(2, ge=0, description="siblings: chunks on each side, at most 50.")
    query: str | None = Field(None, max_length=LONGEST_QUERY, description="source: give its best passages for this.")
    limit: int | None = Field(None, ge=1, description="Entries, at most 100.")
    offset: int = _OFFSET
    response_format: Format = _FORMAT


class Filter(Lenient):
    synonyms: ClassVar = {"op": "operator"}

    field: str = Field(max_length=LONGEST_NAME, description="Field name.")
    operator: Operator = Field("eq", description="Comparison.")
    value: Any = Field(None, description="A list for in; null means empty.")


class Order(Lenient):
    field: str = Field(max_length=LONGEST_NAME, description="Field name.")
    direction: Literal["asc", "desc"] = Field("asc", description="Order.")

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, given: Any) -> Any:
        return {"field": given} if isinstance(given, str) else given


class ExploreArguments(Arguments):
    caps: ClassVar = {"limit": 100}

    mode: Literal["schema", "list", "filter", "get", "text"] | None = Field(
        None, description="The other arguments imply it."
    )
    entity_type: str | None = Field(
        None, max_length=LONGEST_NAME, description="Document, Term, Relationship, Conflict or a table."
    )
    id: str | None = Field(None, max_length=LONGEST_NAME, description="One entity's id, or a source's name.")
    query: str | None = Field(None, max_length=LONGEST_QUERY, description="Keywords that must all occur.")
    exact: Exact | None = _EXACT
    filters: list[Filter] = Field([], max_length=100, description="Conditions that must all hold.")
    fields: list[str] = Field([], max_length=1000, description="Only these fields.")
    order_by: Order | None = Field(None, description="Sort order.")
    group_by: list[str] = Field(
        [], max_length=10, description="One row per group, with count and sums of number fields."
    )
    source: list[str] = _SOURCE
    limit: int = Field(25, ge=1, description="Rows, at most 100.")
    offset: int = _OFFSET
    response_format: Format = _FORMAT


class Link(Lenient):
    to: str = Field(max_length=LONGEST_NAME, description="An entry's id, or a source's name for all of it.")
    type: EdgeType = Field(description="What the note does to it.")


class WriteArguments(Arguments):
    content: str | dict[str, Any] = Field(description="The note: Markdown text, or an object.")
    tags: list[Annotated[str, Field(max_length=100)]] = Field([], max_length=100, description="Tags to find it by.")
    source: str = Field(
        "agent:mcp", pattern=r"^\w[\w:.@ /-]{0,99}$", description="Who it is from, in up to 100 plain characters."
    )
    metadata: dict[str, Any] = Field({}, description="Fields that wire_explore can filter on.")
    id: str | None = Field(None, max_length=LONGEST_NAME, description="A note's id, to update it in place.")
    links: list[Link] = Field([], max_length=100, description="Edges from this note to other entries.")
    response_format: Format = _FORMAT

    @field_validator("content", "metadata")
    @classmethod
    def _not_too_large(cls, value: Any) -> Any:
        level = [value]
        for _ in range(DEEPEST):
            inner = (one.values() if isinstance(one, dict) else one for one in level if isinstance(one, _NESTING))
            level = [item for items in inner for item in items]
        if any(isinstance(one, _NESTING) for one in level):
            raise ValueError(f"is nested more than {DEEPEST} levels deep; flatten it")
        if (
            len(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, allow_nan=False))
            > LONGEST_NOTE
        ):
            raise ValueError(f"is longer than {LONGEST_NOTE:,} characters; split it into several notes")
        return value


class DeleteArguments(Arguments):
    entry_id: str = Field(max_length=LONGEST_NAME, description="A note's id, or an edge's.")
    response_format: Format = _FORMAT


class AuditArguments(Arguments):
    source: list[str] = Field([], max_length=1000, description="Only these source prefixes or globs.")
    query: str | None = Field(None, max_length=LONGEST_QUERY, description="Only passages on this topic.")
    skip: int = Field(0, ge=0, le=MOST_SKIPPED, description="The round this many places later, to share the work.")


class Reported(Lenient):
    type: EdgeType = Field("contradicts", description="What from does to to.")
    from_: str = Field(alias="from", max_length=LONGEST_NAME, description="An entry's id.")
    from_quote: str = Field(max_length=LONGEST_QUOTE, description="Its sentence, word for word.")
    to: str = Field(max_length=LONGEST_NAME, description="The other's id.")
    to_quote: str = Field(max_length=LONGEST_QUOTE, description="Its sentence.")
    reason: str = Field("", max_length=LONGEST_REASON, description="What differs, in a line.")
    sure: bool = Field(True, description="false leaves it to a person.")


class ReportArguments(Arguments):
    round: str | None = Field(None, max_length=LONGEST_NAME, description="The round that was read; closes it.")
    findings: list[Reported] = Field(
        [], max_length=MOST_FINDINGS, description="One object for each pair; may be empty."
    )
