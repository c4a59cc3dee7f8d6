"""What the tools return. In JSON, names are camelCase and empty fields are left out."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from ingest.api.store import Basis, EdgeType, Scope


class Result(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, validate_by_name=True, serialize_by_alias=True)

    def data(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_none=True)


class Provenance(Result):
    source: str
    chunk_index: int
    total_chunks: int
    section_header: str | None = None
    chunk_summary: str | None = None
    ingested_at: str
    document_date: str | None = None
    changed_at: str | None = None
    changed_by: Literal["git", "document", "seen", "file"] | None = None
    standing: Literal["outdated", "draft"] | None = None
    standing_reason: str | None = None
    preferred: bool | None = None
    status: str | None = None
    tags: list[str] | None = None
    lines: str | None = None
    page: int | None = None
    slide: int | None = None
    sheet: str | None = None
    row: int | None = None
    time: str | None = None
    cell: int | None = None
    message: int | None = None
    sent: str | None = None
    attachment: str | None = None
    copies: list[str] | None = None
    path: str | None = None
    title: str | None = None


class Replacement(Result):
    id: str
    scope: Scope
    outdated: str | None = None


class Dispute(Result):
    id: str
    source: str
    quote: str
    changed_at: str | None = None
    document_date: str | None = None  # where no change is known
    preferred: bool | None = None
    disputed: str  # the start of this passage's own statement


class Hints(Result):
    has_siblings: int
    relationship_types: dict[str, int] | None = None
    superseded_by: list[Replacement] | None = None
    disputed_by: list[Dispute] | None = None


class WireMeta(Result):
    navigate: Hints


class Meta(Result):
    wire: WireMeta


class Match(Result):
    id: str
    score: float | None = None
    content: str
    excerpt: bool | None = None
    provenance: Provenance
    meta: Meta = Field(validation_alias="_meta", serialization_alias="_meta")
    score_parts: dict[str, float] | None = None
    query_index: int | None = None  # with moreQueries; 0 is `query`
    also_best_for: list[int] | None = None
    exact_lines: list[int] | None = None
    exact_fields: dict[str, str] | None = None  # of its document: the file's name, and front matter

    @property
    def hints(self) -> Hints:
        return self.meta.wire.navigate


LeadStanding = Literal["outdated", "draft", "disputed"]


class Lead(Result):
    id: str
    source: str
    section: str | None = None
    line: int | None = None
    page: int | None = None
    slide: int | None = None
    row: int | None = None
    text: str
    changed_at: str | None = None
    standing: LeadStanding | None = None


class SearchResult(Result):
    matches: list[Match]
    leads: list[Lead] | None = None
    keyword_only: bool | None = None
    total_count: int | None = None  # with exact
    next_offset: int | None = None
    note: str | None = None


class Evidence(Result):
    start: str = Field(validation_alias="from", serialization_alias="from")
    to: str


class Neighbour(Match):
    edge_id: str | None = None
    edge_type: EdgeType | None = None
    edge_direction: str | None = None
    basis: Basis | None = None
    confidence: float | None = None
    scope: Scope | None = None
    evidence: Evidence | None = None
    reason: str | None = None
    reporter: str | None = None
    via: str | None = None  # past the first hop: the entry that this edge was followed from


class NavigateResult(Result):
    entries: list[Neighbour]
    total_count: int
    next_offset: int | None = None
    note: str | None = None


class FieldSummary(Result):
    name: str
    type: str
    filled: int | None = None
    min: Any = None
    max: Any = None
    common: dict[str, int] | None = None


class EntityRow(Result):
    id: str
    entity_type: str
    source: str | None = None
    fields: dict[str, Any]
    provenance: dict[str, Any] | None = None


class EntityType(Result):
    name: str
    count: int
    source: str | None = None
    fields: list[FieldSummary]
    samples: list[EntityRow] | None = None


class FileProblem(Result):
    source: str
    reason: str


class AuditProgress(Result):
    rounds: int
    rounds_left: int | None = None  # the state of a container that was never audited leaves it out
    findings: int
    unsure: int | None = None


class AuditState(AuditProgress):
    percent_read: int
    summary: str


class Place(Result):
    source: str
    section_header: str | None = None
    changed_at: str | None = None


class AuditEntry(Result):
    id: str
    content: str
    provenance: Place


class AuditResult(Result):
    round: str | None = None
    progress: AuditProgress
    entries: list[AuditEntry]
    note: str | None = None


class Refusal(Result):
    index: int
    reason: str


class ReportResult(Result):
    recorded: list[str]
    refused: list[Refusal]
    progress: AuditProgress
    note: str | None = None


class AuditRun(Result):
    """What `wire audit` did."""

    rounds_read: int = 0
    rounds_failed: int = 0  # they stay open
    recorded: list[str] = []
    warnings: list[str] = []
    progress: AuditProgress
    done: bool = False


class ExploreResult(Result):
    description: str | None = None
    entity_types: list[EntityType] | None = None
    folders: dict[str, int] | None = None
    tags: dict[str, int] | None = None
    date_range: dict[str, str] | None = None
    relationships: dict[str, int] | None = None
    audit: AuditState | None = None
    standings: dict[str, int] | None = None  # of the documents that are not current
    files: dict[str, int] | None = None
    failed: list[FileProblem] | None = None
    skipped: list[FileProblem] | None = None
    warnings: list[FileProblem] | None = None
    rows: list[EntityRow] | None = None
    total_count: int | None = None
    next_offset: int | None = None
    note: str | None = None


class WriteResult(Result):
    entry_id: str
    source: str
    note: str | None = None


class DeleteResult(Result):
    entry_id: str
    deleted: Literal["note", "edge"]


class EdgeEnd(Result):
    id: str
    source: str
    quote: str
    changed_at: str | None = None


class Marking(Result):
    pattern: str
    mark: Literal["outdated", "draft", "current", "preferred", "clear"]
    at: str
    sources: int  # that it covers now


class Relationship(Result):
    id: str
    type: EdgeType
    basis: Basis
    confidence: float
    scope: Scope
    start: EdgeEnd = Field(validation_alias="from", serialization_alias="from")
    to: EdgeEnd
    reason: str | None = None
    reporter: str | None = None


class Status(Result):
    container: str
    description: str | None = None
    format_version: int
    model: str | None = None
    model_revision: str | None = None
    sources: int
    chunks: int
    records: int
    relationships: int
    relationship_types: dict[str, int]
    audit: AuditState | None = None
    paths: dict[str, str]
    pending: dict[str, int]
    failed: list[FileProblem]
    skipped: list[FileProblem]
    warnings: list[FileProblem]
    activity: str | None = None  # what the ingest is doing about the pending work, or why it cannot
    ingesting: bool | None = None  # an ingest is at work on it just now
    without_graph: bool | None = None  # its last ingest had --no-graph, so the relationships stay pending
    only_in_cloud: int | None = None  # files among the skipped
    upgrades: list[str] | None = None  # what the next ingest will do again, because newer code does it otherwise
    damage: list[str] | None = None
    remedy: str | None = None
