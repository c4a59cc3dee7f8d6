"""What the tables' rows are in Python."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Literal, NamedTuple, Self

from ingest.runtime.errors import StoreError

Row = dict[str, Any]
EdgeType = Literal["supersedes", "contradicts", "corroborates", "elaborates"]
Scope = Literal["document", "section", "statement"]
Basis = Literal["declared", "inferred", "reviewed", "confirmed"]

TYPES = ("supersedes", "contradicts", "corroborates", "elaborates")
MUTUAL = ("contradicts", "corroborates")
EDGE_PREFIX = "edge-"
DOUBT = "doubt"  # the finder of an edge that stands only once it is confirmed
OUTDATED = "/outdated"  # the owner of an inferred edge that a newer finder has yet to find again; no source's name
SUMMARY_LENGTH = 36  # every match pays for it
SENTENCE, TABLE_ROW, VERBATIM, HEADING = range(4)  # the kinds of span


def stored_json(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        raise StoreError("A row of the container is damaged. Run `wire repair`, which keeps its notes.") from None


@dataclass(frozen=True, slots=True)
class Flat:
    """A row whose fields are its table's columns."""

    def row(self) -> Row:
        return {column.name: getattr(self, column.name) for column in fields(self)}


class Span(NamedTuple):
    start: int
    end: int
    kind: int


@dataclass(frozen=True, slots=True)
class Entry:
    """A chunk or a record."""

    id: str
    source: str
    index: int
    text: str
    key: str  # equal for entries that the model would see alike
    summary: str
    context: str  # the title and headings that are indexed with the text
    headings: list[str]
    place: dict[str, Any]  # lines, page, slide, sheet, row, time, attachment
    spans: list[Span]
    table: int | None = None  # of a record: which of its source's tables
    # These two are stored inside `place`.
    jumps: Sequence[Sequence[int]] = ()  # an offset in the text, and its line in the file
    own_start: int = 0  # after a table's header or a list's lead-in that it repeats

    @classmethod
    def from_row(cls, row: Row) -> Self:
        flat = row.get("spans") or []
        spans = [Span(*flat[at : at + 3]) for at in range(0, len(flat), 3)]
        place = stored_json(row["place"])
        inside = {name: place.pop(name) for name in ("jumps", "own_start") if name in place}
        return cls(**{**row, **inside, "place": place, "spans": spans})

    @property
    def body(self) -> str:
        """The text without the headings that open it."""
        first = next((span for span in self.spans if span.kind != HEADING), None)
        return self.text[first.start :] if first and self.spans[0].kind == HEADING else self.text

    @property
    def parts(self) -> list[Span]:
        """Its spans. A record is all one."""
        return self.spans or [Span(0, len(self.text), VERBATIM)]

    @property
    def statements(self) -> list[Span]:
        return [span for span in self.spans if span.kind in (SENTENCE, TABLE_ROW)]

    def line_at(self, offset: int) -> int | None:
        """In its file. None where the text is not the file's own lines, or was stored without its jumps."""
        if "lines" not in self.place:
            return None
        first, last = map(int, self.place["lines"].split("-"))
        if not self.jumps and self.text.count("\n") != last - first:
            return None
        start, line = next((jump for jump in reversed(self.jumps) if jump[0] <= offset), (0, first))
        return line + self.text.count("\n", start, offset)

    def header_of(self, row: Span) -> str:
        """The first line of the row's table."""
        above = self.text[: row.start].rpartition("\n\n")[2].split("\n")
        return next((line for line in above if "|" in line), "")


@dataclass(frozen=True)
class Entries:
    """One source's, ready to be stored."""

    chunks: list[Row]
    records: Any  # an Arrow table, or None
    tables: list[Row]


class Stamp(NamedTuple):
    """Its text is stored with a source. While that stays the same, the file need not be read."""

    file: str = ""  # size and times
    settings: str = ""  # a hash of the tags, and of how the file is to be read
    version: str = ""  # of its reader and of the chunker

    @classmethod
    def of(cls, text: str) -> Self:
        return cls(*text.split("|"))

    def __str__(self) -> str:
        return "|".join(self)

    @property
    def size(self) -> int:
        return int(self.file.partition(":")[0] or 0)

    def outdated(self) -> str:
        return str(self._replace(version=""))


class Sign(NamedTuple):
    """What shows that a source is not current, in its own words or in its name."""

    standing: Literal["outdated", "draft"]
    reason: str
    of_root: bool = False  # only the followed folder's own name says so
    since: str = ""  # the day from which it holds


@dataclass(frozen=True, slots=True)
class Source(Flat):
    name: str
    root: str  # the prefix of the root that it came from; empty for a note
    path: str
    stamp: str  # a Stamp
    digest: str  # of its bytes
    revision: str  # new each time it is stored
    ingested_at: str
    title: str
    titled: bool  # False: the title is only the file's name
    date: str
    status: str
    tags: list[str]
    first_id: str
    chunks: int
    records: int
    embeddable: int
    warnings: list[str]
    details: str  # JSON: fields, tables, the five below and, of a note, what was written

    def _detail(self, name: str) -> Any:
        """Every source is asked, and few have it."""
        return stored_json(self.details).get(name) if f'"{name}": ' in self.details else None

    @property
    def saved(self) -> str:
        """The day of its last change, by its own properties."""
        return self._detail("saved") or ""

    @property
    def caption(self) -> str:
        return self._detail("caption") or ""

    @property
    def stated_revision(self) -> str:
        return self._detail("revision") or ""

    @property
    def sign(self) -> Sign | None:
        return Sign(*found) if (found := self._detail("sign")) else None

    @property
    def keyword_only(self) -> bool:
        """Its text is too long for vectors, terms and edges."""
        return bool(self._detail("keyword_only"))

    @property
    def related_chunks(self) -> int:
        return 0 if self.keyword_only else self.chunks

    @property
    def entries(self) -> int:
        return self.chunks + self.records

    @property
    def fields(self) -> dict[str, Any]:
        return dict(stored_json(self.details).get("fields", {}))

    @property
    def tables(self) -> list[Row]:
        return list(stored_json(self.details).get("tables", [])) if self.records else []

    @property
    def note(self) -> Row | None:
        return None if self.root else dict(stored_json(self.details)["note"])

    @property
    def label(self) -> str:
        """The name shown as provenance. Notes of one author share it."""
        return self.name if self.root else self.name.rpartition("/")[0]


@dataclass(frozen=True, slots=True)
class Edge(Flat):
    id: str
    key: str  # what a verdict is about: the type and the two statements, wherever they stand
    type: EdgeType
    basis: Basis
    confidence: float
    scope: Scope
    finder: str
    owner: str  # the source whose words declare it, if any
    from_id: str
    from_source: str
    from_quote: str
    to_id: str
    to_source: str
    to_quote: str
    to_ids: list[str] = field(default_factory=list)  # of a section: all its entries
    # Of a finding. Its edge is made on reading, so the table has no columns for these.
    reason: str = ""
    reporter: str = ""


@dataclass(frozen=True, slots=True)
class Problem(Flat):
    source: str
    root: str
    kind: Literal["skipped", "failed"]
    reason: str
    stamp: str = ""
