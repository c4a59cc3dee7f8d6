"""Stage three, first half: the edges that need no model.

Only sources whose references now mean something else are redone.
"""

import functools
import json
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import asdict, dataclass, field

from ingest.relate.declared.declarations import declared_edges, resolve
from ingest.relate.declared.directory import Directory
from ingest.relate.declared.editions import edition_edge, predecessors
from ingest.relate.declared.mentions import Titles, name_of
from ingest.relate.declared.references import Reference, references_in
from ingest.relate.edges import End, make_edge
from ingest.runtime.engine import weighed
from ingest.runtime.ids import digest
from ingest.stages.run import Run
from ingest.store.rows import Edge, Entry, Row, Source
from ingest.store.snapshot import Snapshot
from ingest.text.keywords import stems

SLICE = 2048  # chunks in memory at a time
MOST_LOOKUPS = 200  # with more new titles than this, scanning all the text is quicker than searching for each
MOST_MENTIONS = 1000
ATTEMPTS = 3
BACKLOG = 50  # sources


@dataclass
class _Changes:
    revision: str
    rows: list[Row] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)


def declare_pending(run: Run, only: Collection[str] | None = None) -> None:
    """With `only`, a backlog of other sources is left to the ingest that is working through it."""
    for _ in range(ATTEMPTS):
        manifest = run.store.manifest()
        if manifest.resolved == manifest.counts.revision:
            return
        if manifest.counts.sources - manifest.rows("references") > BACKLOG:
            run.progress("Following references", 0, 0)
        backlog = only is not None and (
            manifest.counts.sources - manifest.rows("references") > BACKLOG + len(only) or not manifest.graph
        )
        changes = run.store.read(functools.partial(_changes, only=only if backlog else None))
        with run.store.commit() as commit:
            # A note may have been written meanwhile. What concerns untouched sources holds; the next round does the
            # rest.
            standing = commit.before.sources
            rows = [row for row in changes.rows if _unchanged(standing, row.pop("revisions"))]
            owners = {row["source"] for row in rows}
            commit.delete("references", {"source": owners})
            commit.delete("edges", {"owner": owners})
            commit.add("references", rows)
            commit.add("edges", [edge.row() for edge in changes.edges if edge.owner in owners])
            commit.manifest.resolved = "" if backlog else changes.revision
        if backlog:
            return


def _unchanged(sources: dict[str, Source], revisions: dict[str, str]) -> bool:
    return all(name in sources and sources[name].revision == revision for name, revision in revisions.items())


def _with_chunks(snapshot: Snapshot, sources: list[Source]) -> Iterator[tuple[Source, list[Entry]]]:
    for some in weighed(sources, lambda source: source.chunks, SLICE):
        chunks: dict[str, list[Entry]] = defaultdict(list)
        for entry in snapshot.entries({"source": [source.name for source in some]}, ["chunks"]):
            chunks[entry.source].append(entry)
        yield from ((source, chunks[source.name]) for source in some)


def _changes(snapshot: Snapshot, only: Collection[str] | None) -> _Changes:
    sources = snapshot.sources
    stored = {row["source"]: row for row in snapshot.rows("references")}
    new = [source for source in sources.values() if source.name not in stored and (only is None or source.name in only)]
    references = {name: [Reference(**one) for one in json.loads(row["references"])] for name, row in stored.items()}
    references |= {source.name: references_in(source, chunks) for source, chunks in _with_chunks(snapshot, new)}

    directory, earlier, titles = Directory(sources), predecessors(sources.values()), Titles(sources.values())
    resolved = {name: list(resolve(found, sources[name], directory)) for name, found in references.items()}

    def depends_on(source: Source) -> dict[str, str]:
        named = [s for one in resolved[source.name] for s in (one.actor, one.target.source)]
        linked = [snapshot.source_of(link["to"]) for link in (source.note or {}).get("links", [])]
        return {s.name: s.revision for s in (source, *named, *earlier.get(source.name, []), *linked) if s}

    signatures = {
        name: digest(json.dumps(depends_on(source))) for name, source in sources.items() if name in references
    }
    stale = {name for name, row in stored.items() if row["resolved"] != signatures[name]}
    stale |= _mentioning(snapshot, [s for s in new if name_of(s) in titles.sources]) if stored else set()

    @functools.lru_cache(maxsize=16)
    def chunks_named(name: str) -> list[Entry]:
        return snapshot.entries({"source": [name]}, ["chunks"])

    def chunks_of(source: Source) -> list[Entry]:
        return chunks_named(source.name)

    changes = _Changes(snapshot.manifest.counts.revision)
    for source, chunks in _with_chunks(
        snapshot, [sources[name] for name in sorted(references) if name in stale or name not in stored]
    ):
        edges = [edge for one in resolved[source.name] for edge in declared_edges(one, source, chunks_of)]
        edges += filter(
            None, (edition_edge(source, old, chunks, chunks_of(old)) for old in earlier.get(source.name, []))
        )
        edges += (edge for entry in chunks for edge in titles.edges(source, entry))
        edges += _note_links(snapshot, source, chunks)
        changes.edges += edges
        ends = {name: sources[name].revision for edge in edges for name in (edge.from_source, edge.to_source)}
        found = json.dumps([asdict(reference) for reference in references[source.name]])
        revisions = {**ends, source.name: source.revision}
        changes.rows.append(
            {"source": source.name, "references": found, "resolved": signatures[source.name], "revisions": revisions}
        )
    return changes


def _mentioning(snapshot: Snapshot, titled: list[Source]) -> set[str]:
    """The sources that may name one of these titles."""
    if len(titled) > MOST_LOOKUPS:
        return set(snapshot.sources)
    queries = (sorted(stems(" ".join(name_of(source)))) for source in titled)
    return {row["source"] for words in queries for row in snapshot.matching("chunks", words, MOST_MENTIONS, every=True)}


def _note_links(snapshot: Snapshot, note: Source, chunks: list[Entry]) -> Iterator[Edge]:
    """A link to an entry is about that passage, and lasts as long as it does. A link to a source is about all of it."""
    for link in (note.note or {}).get("links", []):
        target = snapshot.source_of(link["to"])
        entry = snapshot.by_id([target.first_id if link["whole"] else link["to"]]) if target else {}
        for other in entry.values():
            quote = target.title if target and target.titled and link["whole"] else other.body
            start, end = End(note.first_id, note.name, chunks[0].body), End(other.id, other.source, quote)
            retired = link["type"] == "supersedes"
            yield make_edge(
                link["type"],
                start,
                end,
                finder="link",
                basis="declared",
                scope="document" if retired and link["whole"] else "statement",
                owner=note.name,
            )
