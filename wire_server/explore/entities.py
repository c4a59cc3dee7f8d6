"""The entity types that wire_explore offers: Document, Term, Relationship, Conflict, and one for each table."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

import pyarrow.compute as pc

from ingest.api.health import MARKS
from ingest.api.reading import CHANGES, Snapshot, change_of, graph_of, last_change, standing_of
from ingest.api.runtime import NotFoundError, digest
from ingest.api.store import Row, Source
from ingest.api.text import fold, is_code_name, keywords, query_keywords, shorten, stems
from wire_server.explore.columns import Columns
from wire_server.explore.conflicts import conflict_columns, find_conflicts
from wire_server.tools.parsing import did_you_mean

TERM_PREFIX = "term:"
MOST_FRONT_MATTER_FIELDS = 60
TABLES_IN_MEMORY = 8
SOURCES_OF_TERM = 5


@dataclass(frozen=True)
class Kind:
    name: str
    load: Callable[[], Columns]
    find: Callable[[Columns, str], list[str]]  # the ids that hold all of a query's words, best first
    source: Source | None = None  # of a table
    table: Row | None = None
    nested: str = ""  # the field that one entity has beyond its row, and that is paged
    has_sources: bool = False  # a row stands for several, and lists them

    @property
    def is_fix_list(self) -> bool:
        return self.nested == "places"


def kinds_in(snapshot: Snapshot, returned: Callable[[], Mapping[str, int]]) -> dict[str, Kind]:
    def cached(name: str, tables: list[str], build: Callable[[Snapshot], Columns]) -> Callable[[], Columns]:
        return lambda: snapshot.derived(name, tables, lambda: build(snapshot))

    def with_graph(name: str, build: Callable[[Snapshot], Columns]) -> Callable[[], Columns]:
        version = tuple(map(snapshot.manifest.state_of, ("sources", CHANGES, MARKS)))
        return lambda: snapshot.kept(name, (version, graph_of(snapshot)), lambda: build(snapshot))

    built_in = [
        Kind(
            "Document",
            with_graph("documents", _documents),
            lambda _, query: _find_documents(snapshot, query),
            nested="outline",
        ),
        Kind("Term", cached("terms", ["chunks"], _terms), _find_terms, nested="mentions", has_sources=True),
        Kind("Relationship", with_graph("relationships", _relationships), _find_in_fields),
    ]
    tables = snapshot.derived("table names", ["sources"], lambda: _table_names(snapshot))
    conflicts = Kind(
        "WireConflict" if "conflict" in map(str.lower, tables) else "Conflict",  # a user's table keeps its name
        lambda: conflict_columns(snapshot, returned()),
        lambda _, query: find_conflicts(snapshot, query),
        nested="places",
        has_sources=True,
    )
    return {
        kind.name: kind
        for kind in [*built_in, conflicts, *(_table_kind(snapshot, name, *at) for name, at in tables.items())]
    }


def kind_named(kinds: dict[str, Kind], given: str) -> Kind:
    alike = [
        k
        for name, k in kinds.items()
        if given.lower() in (name.lower(), f"{name.lower()}s", k.source and k.source.name.lower())
    ]
    alike = [kind for kind in alike if not kind.is_fix_list] or alike
    if kind := kinds.get(given) or (alike[0] if len(alike) == 1 else None):
        return kind
    raise NotFoundError(
        f"There is no entityType {shorten(given, 100)}.{did_you_mean(given, kinds)} Types: "
        f"{shorten(', '.join(kinds), 3000)}."
    )


def _table_names(snapshot: Snapshot) -> dict[str, tuple[Source, int, Row]]:
    """A table's own name, or its file's. Where two would be the same, both get as much of their path as tells them
    apart.
    """
    places = [
        (source, number, table) for source in snapshot.sources.values() for number, table in enumerate(source.tables)
    ]

    def names(source: Source, number: int, table: Row) -> list[str]:
        path = PurePosixPath(source.name)
        parts = [*path.parent.parts, path.stem, *filter(None, [table["name"]])]
        return [
            *("/".join(parts[-size:]) for size in range(1, len(parts) + 1)),
            f"{source.name}#{table['name']}",
            f"{source.name}#{number + 1}",
        ]

    options = [names(*place) for place in places]
    uses = Counter(name.lower() for found in [*options, ["document", "term", "relationship"]] for name in found)
    return {
        next((n for n in found if uses[n.lower()] == 1), found[-1]): place
        for found, place in zip(options, places, strict=True)
    }


def _table_kind(snapshot: Snapshot, name: str, source: Source, number: int, table: Row) -> Kind:
    def load() -> Columns:
        slot = ord(digest(source.name, str(number), length=1)) % TABLES_IN_MEMORY
        return snapshot.kept(
            f"records {slot}",
            (source.revision, number),
            lambda: Columns.of_records(snapshot, source.name, number, table["columns"]),
        )

    def find(_: Columns, query: str) -> list[str]:
        where: dict[str, Any] = {"source": [source.name], "table": [number]}
        return [
            row["id"] for row in snapshot.matching("records", query_keywords(query), table["rows"], where, every=True)
        ]

    return Kind(name, load, find, source, table)


def _documents(snapshot: Snapshot) -> Columns:
    sources = list(snapshot.sources.values())
    standings = [standing_of(snapshot, source.name) for source in sources]
    fields: dict[str, tuple[str, Any]] = {
        "title": ("text", [source.title for source in sources]),
        "date": ("date", [source.date or None for source in sources]),
        "changedAt": ("date", [last_change(snapshot, source).day or None for source in sources]),
        "standing": ("text", [standing.kind for standing in standings]),
        "standingReason": ("text", [standing.reason or None for standing in standings]),
        "status": (
            "text",
            [source.status or _stated_status(source) for source in sources],
        ),
        "tags": ("list", [source.tags for source in sources]),
        "chunks": ("integer", [source.chunks for source in sources]),
        "records": ("integer", [source.records or None for source in sources]),
    }
    own = [source.fields for source in sources]
    names = Counter(name for found in own for name in found if name.lower() not in map(str.lower, fields))
    fields |= {
        name: _front_matter(name, [found.get(name) for found in own])
        for name, _ in names.most_common(MOST_FRONT_MATTER_FIELDS)
    }
    return Columns.of([source.name for source in sources], [source.name for source in sources], fields)


def _stated_status(source: Source) -> str | None:
    """Of "Accepted. Supersedes ADR 7.", what comes before the full stop."""
    return re.split(r"[.(;,]", str(source.fields.get("status") or ""))[0].strip().lower() or None


def _front_matter(name: str, cells: list[Any]) -> tuple[str, list[Any]]:
    def text(cell: Any) -> str:
        return shorten(cell if isinstance(cell, str) else json.dumps(cell, ensure_ascii=False), 1000)

    filled = [cell for cell in cells if cell is not None]
    classes = {type(cell) for cell in filled}
    if list in classes:
        return "list", [
            None if c is None else [text(item) for item in (c if isinstance(c, list) else [c])] for c in cells
        ]
    if classes == {bool} or (classes == {int} and max(map(abs, filled)) < 2**63):
        return "boolean" if bool in classes else "integer", cells
    if (
        filled
        and not is_code_name(name)
        and all(re.fullmatch(r"-?(?:0|[1-9]\d{0,14})(?:\.\d+)?", str(cell)) for cell in filled)
    ):
        return "number", [None if cell is None else float(cell) for cell in cells]
    dates = filled and all(re.match(r"\d{4}-\d\d-\d\d", str(cell)) for cell in filled)
    return "date" if dates else "text", [None if cell is None else text(cell) for cell in cells]


def _find_documents(snapshot: Snapshot, query: str) -> list[str]:
    """Those named so come first, then those with a passage that holds the words."""

    def described() -> dict[str, set[str]]:
        return {
            n: set(keywords(f"{n} {s.title} {' '.join(s.tags)} {s.fields}")) | stems(n.replace("/", " "))
            for n, s in snapshot.sources.items()
        }

    words = query_keywords(query)
    named = [
        name
        for name, held in snapshot.derived("document words", ["sources"], described).items()
        if words and held.issuperset(words)
    ]
    holding = snapshot.matching("chunks", words, snapshot.manifest.rows("chunks"), every=True)
    return list(dict.fromkeys([*named, *(row["source"] for row in holding)]))


def _relationships(snapshot: Snapshot) -> Columns:
    edges = graph_of(snapshot).edges
    names = ["type", "fromSource", "fromQuote", "toSource", "toQuote", "basis", "confidence", "scope", "fromId", "toId"]
    fields = {
        name: (
            "number" if name == "confidence" else "text",
            [getattr(edge, re.sub("([A-Z])", r"_\1", name).lower()) for edge in edges],
        )
        for name in names
    }
    fields |= {name: ("text", [getattr(edge, name) or None for edge in edges]) for name in ("reason", "reporter")}
    fields["fromChangedAt"] = ("date", [change_of(snapshot, e.from_id, e.from_source).day or None for e in edges])
    fields["toChangedAt"] = ("date", [change_of(snapshot, e.to_id, e.to_source).day or None for e in edges])
    return Columns.of([edge.id for edge in edges], [edge.from_source for edge in edges], fields)


def _find_in_fields(columns: Columns, query: str) -> list[str]:
    words = set(query_keywords(query))
    rows = columns.rows(0, len(columns), ["type", "fromSource", "fromQuote", "toSource", "toQuote", "reason"])
    return [row_id for row_id, _, fields in rows if words and words.issubset(keywords(" ".join(fields.values())))]


def term_mentions(snapshot: Snapshot) -> dict[str, Row]:
    """By a term's id: its name, its kind, and the entries and sources that mention it."""

    def build() -> dict[str, Row]:
        if not snapshot.manifest.rows("chunks"):
            return {}
        chunks = (
            snapshot.arrow("chunks", ["id", "source", "index", "terms"])
            .sort_by([("source", "ascending"), ("index", "ascending")])
            .combine_chunks()
        )
        flat = (
            chunks.select(["id", "source"])
            .take(pc.list_parent_indices(chunks["terms"]))
            .append_column("term", pc.list_flatten(chunks["terms"]))
        )
        terms: dict[str, Row] = defaultdict(lambda: {"places": {}})
        groups = flat.group_by("term", use_threads=False).aggregate([("id", "list"), ("source", "list")]).to_pylist()
        for group in sorted(groups, key=lambda group: (group["term"].startswith("opening"), group["term"])):
            kind, _, name = group["term"].partition(":")
            key = TERM_PREFIX + name.casefold()
            if (
                kind != "opening" or key in terms
            ):  # a capital that opens a sentence is a name only if it is one elsewhere
                terms[key].setdefault("name", name)
                terms[key].setdefault("kind", kind)
                terms[key]["places"] |= dict(zip(group["id_list"], group["source_list"], strict=True))
        return dict(sorted(terms.items(), key=lambda item: (-len(item[1]["places"]), item[0])))

    return snapshot.derived("mentions", ["chunks"], build)


def _terms(snapshot: Snapshot) -> Columns:
    terms = list(term_mentions(snapshot).values())
    sources = [sorted(set(term["places"].values())) for term in terms]
    fields = {
        "name": ("text", [term["name"] for term in terms]),
        "kind": ("text", [term["kind"] for term in terms]),
        "mentionCount": ("integer", [len(term["places"]) for term in terms]),
        "sourceCount": ("integer", [len(names) for names in sources]),
        "sources": ("list", sources),
    }
    return Columns.of([TERM_PREFIX + term["name"] for term in terms], [None] * len(terms), fields)


def _find_terms(columns: Columns, query: str) -> list[str]:
    """The very name first, then names that hold its words."""
    words, exact = stems(query), fold(query).casefold().strip(" \"'`")
    ids = columns.table["id"].to_pylist()
    start = min((word[:3] for word in words), default=exact)
    names = {term: name for term in ids if start in (name := fold(term.removeprefix(TERM_PREFIX))).casefold()}
    found = [term for term, name in names.items() if name.casefold() == exact or (words and words <= stems(name))]
    return sorted(found, key=lambda term: names[term].casefold() != exact)
