"""Stage three, first half: the edges that need no model.

It goes in steps, each one commit. Changed sources are registered first, which marks the sources that they bear on as
pending. Those are then resolved a slice at a time.
"""

import functools
import json
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import asdict, dataclass, field

from ingest.relate.declared.declarations import Resolved, declared_edges, resolve
from ingest.relate.declared.directory import Directory
from ingest.relate.declared.editions import edition_edge, lineage_of, predecessors
from ingest.relate.declared.index import Index, hashed
from ingest.relate.declared.mentions import Titles
from ingest.relate.declared.references import Reference, references_in
from ingest.relate.declared.register import Registration, names_of, registration
from ingest.relate.edges import End, make_edge
from ingest.runtime.engine import InterruptedIngestError, weighed
from ingest.runtime.ids import digest, prefix_of
from ingest.stages.mishaps import Mishaps
from ingest.stages.run import Run
from ingest.store.commit import Commit
from ingest.store.rows import Edge, Entry, Row, Source, stored_json
from ingest.store.snapshot import Snapshot
from ingest.store.upkeep import upkeep

SLICE = 2048  # chunks in one step
BACKLOG = 50  # sources


@dataclass
class _Resolution:
    left: int  # sources still pending after it
    rows: list[Row] = field(default_factory=list)
    redone: list[str] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)
    mishaps: Mishaps = field(default_factory=lambda: Mishaps("declared"))

    def store(self, commit: Commit) -> None:
        commit.delete("declared", {"source": [row["source"] for row in self.rows]})
        commit.add("declared", self.rows)
        commit.delete("edges", {"owner": self.redone})
        commit.add("edges", [edge.row() for edge in self.edges])
        commit.delete("warnings", {"source": self.redone, "stage": [self.mishaps.stage]})
        self.mishaps.store(commit)
        if not self.left:
            commit.manifest.resolved = commit.manifest.counts.revision


def declare_pending(run: Run, only: Collection[str] | None = None) -> None:
    """With `only`, a backlog of other sources is left to the ingest that is working through it."""
    while (manifest := run.store.manifest()).resolved != manifest.counts.revision:
        serial, step = run.store.read(lambda snapshot: (snapshot.manifest.serial, _step(snapshot, only)))
        if step is None:
            return
        if isinstance(step, _Resolution) and step.left + len(step.rows) > BACKLOG:
            run.progress("Following references", manifest.counts.sources - step.left, manifest.counts.sources)
        with run.store.commit() as commit:
            # It was worked out without the lock, so that notes need not wait. If one came, it is worked out again.
            if step := step if commit.before.manifest.serial == serial else _step(commit.before, only):
                step.store(commit)
        upkeep(run.store)
        if run.interrupted():
            raise InterruptedIngestError


def _step(snapshot: Snapshot, only: Collection[str] | None) -> Registration | _Resolution | None:
    if changes := registration(snapshot):
        return changes
    pending = wanted = sorted(snapshot.column("declared", "source", {"pending": [True]}))
    if only is not None and (len(pending) > BACKLOG + len(only) or not snapshot.manifest.graph):
        wanted = [name for name in pending if name in only]
    if pending and not wanted:
        return None
    some = next(weighed((snapshot.sources[name] for name in wanted), lambda source: source.chunks + 1, SLICE), [])
    return _Resolver(snapshot, some).resolution(len(pending) - len(some))


class _Resolver:
    def __init__(self, snapshot: Snapshot, sources: list[Source]) -> None:
        self._snapshot, self._sources, self._index = snapshot, sources, Index(snapshot)
        self._directory, self._titles = Directory(self._index), Titles(self._index)
        self._lineages = functools.cache(lambda name: predecessors(self._index.peek(*name)))
        self._other_chunks = functools.lru_cache(16)(lambda name: snapshot.entries({"source": [name]}, ["chunks"]))
        self._own_chunks: dict[str, list[Entry]] = defaultdict(list)
        for entry in snapshot.entries({"source": [source.name for source in sources]}, ["chunks"]):
            self._own_chunks[entry.source].append(entry)

    def resolution(self, left: int) -> _Resolution:
        done = _Resolution(left)
        for row in self._snapshot.rows("declared", where={"source": [source.name for source in self._sources]}):
            source, changed = self._snapshot.sources[row["source"]], True
            edges: list[Edge] = []  # those found before a rule fails are kept
            self._index.asked = set()
            names_of(source, done.mishaps)
            with done.mishaps.guarding(source.name):
                changed = self._resolve(source, row, edges)
            ends = {hashed(("end", name)) for edge in edges for name in (edge.from_source, edge.to_source)}
            asked = self._index.asked.union(ends if changed else row["asked"])
            done.rows.append({**row, "asked": sorted(asked), "pending": False})
            done.redone += [source.name] * changed
            done.edges += edges
        return done

    def _resolve(self, source: Source, row: Row, edges: list[Edge]) -> bool:
        """Whether its edges were found again, as they are if anything that it refers to has changed."""
        chunks = self._chunks(source)
        references = (
            [Reference(**one) for one in stored_json(row["references"])]
            if row["references"]
            else references_in(source, chunks)
        )
        resolved, earlier = list(resolve(references, source, self._directory)), self._earlier(source)
        signature = self._signature(source, resolved, earlier)
        if signature == row["resolved"]:
            return False
        row["references"], row["resolved"] = json.dumps([asdict(one) for one in references]), signature
        edges += _note_links(self._snapshot, source, chunks)
        edges += (edge for one in resolved for edge in declared_edges(one, source, self._chunks))
        edges += filter(None, (edition_edge(source, old, chunks, self._chunks(old)) for old in earlier))
        edges += (edge for entry in chunks for edge in self._titles.edges(source, entry))
        return True

    def _chunks(self, source: Source) -> list[Entry]:
        return self._own_chunks.get(source.name) or self._other_chunks(source.name)

    def _earlier(self, source: Source) -> list[Source]:
        if not (lineage := lineage_of(source)):
            return []
        self._index.asked.add(hashed(lineage))
        return self._lineages(lineage).get(source.name, [])

    def _signature(self, source: Source, resolved: list[Resolved], earlier: list[Source]) -> str:
        named = [s for one in resolved for s in (one.actor, one.target.source)]
        links = (source.note or {}).get("links", [])
        linked = [target for link in links for target in self._index.find("id", prefix_of(link["to"]))]
        return digest(*(one.revision for one in (source, *named, *earlier, *linked)))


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
