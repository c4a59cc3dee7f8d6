"""Stage three, first half: the edges that need no model.

It goes in steps, each one commit. Changed sources are registered first, which marks the sources that they bear on as
pending. Those are then resolved a slice at a time.
"""

import functools
import json
from collections import defaultdict
from collections.abc import Collection
from dataclasses import asdict, dataclass, field
from typing import Any

from ingest.relate.declared.declarations import resolve
from ingest.relate.declared.directory import Directory
from ingest.relate.declared.finders import FINDERS, Subject
from ingest.relate.declared.index import Index, hashed
from ingest.relate.declared.lineage import MOST_MEMBERS, Edition, Evidence, edition_of, lineages_of, predecessors
from ingest.relate.declared.mentions import Titles
from ingest.relate.declared.references import Reference, references_in
from ingest.relate.declared.registration import Registration, names_of, registration
from ingest.runtime.engine import InterruptedIngestError, weighed
from ingest.runtime.ids import digest, prefix_of
from ingest.stages.rule_failures import RuleFailures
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
    failures: RuleFailures = field(default_factory=lambda: RuleFailures("declared"))

    def store(self, commit: Commit) -> None:
        commit.delete("declared", {"source": [row["source"] for row in self.rows]})
        commit.add("declared", self.rows)
        commit.delete("edges", {"owner": self.redone})
        commit.add("edges", [edge.row() for edge in self.edges])
        commit.delete("warnings", {"source": self.redone, "stage": [self.failures.stage]})
        self.failures.store(commit)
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
        # Only a backlog gives way. Otherwise a file that never rests would keep the later stages from their turn.
        if isinstance(step, _Resolution) and step.left and run.interrupted():
            raise InterruptedIngestError


def _step(snapshot: Snapshot, only: Collection[str] | None) -> Registration | _Resolution | None:
    if changes := registration(snapshot):
        return changes
    pending = wanted = sorted(snapshot.column("declared", "source", {"pending": [True]}))
    if only is not None and (len(pending) > BACKLOG + len(only) or not snapshot.manifest.graph):
        wanted = [name for name in pending if name in only]
    if pending and not wanted:
        return None
    some = next(
        weighed((snapshot.sources[name] for name in wanted), lambda source: source.related_chunks + 1, SLICE), []
    )
    return _Resolver(snapshot, some).resolution(len(pending) - len(some))


class _Resolver:
    def __init__(self, snapshot: Snapshot, sources: list[Source]) -> None:
        self._snapshot, self._sources, self._index = snapshot, sources, Index(snapshot)
        self._directory, self._titles = Directory(self._index), Titles(self._index)
        self._edition = functools.cache(lambda name: edition_of(snapshot.sources[name]))
        self._other_chunks = functools.lru_cache(16)(lambda name: snapshot.entries(self._where(name), ["chunks"]))
        self._own_chunks: dict[str, list[Entry]] = defaultdict(list)
        for entry in snapshot.entries(
            {"source": [source.name for source in sources if source.related_chunks]}, ["chunks"]
        ):
            self._own_chunks[entry.source].append(entry)

    def _where(self, name: str) -> dict[str, list[Any]]:
        """Of a source that is found by keyword only, the opening is enough."""
        return {"source": [name], **({"index": [0]} if self._snapshot.sources[name].keyword_only else {})}

    def resolution(self, left: int) -> _Resolution:
        done = _Resolution(left)
        for row in self._snapshot.rows("declared", where={"source": [source.name for source in self._sources]}):
            source = self._snapshot.sources[row["source"]]
            self._index.asked = set()
            names_of(source, done.failures)
            subject, references = self._subject(source, row["references"], done.failures)
            signature = self._signature(subject)
            if signature == row["resolved"]:  # nothing that it refers to has changed, so its edges stand
                self._index.asked.update(row["asked"])
            else:
                done.redone.append(source.name)
                done.edges += self._edges(subject, done.failures)
            asked = sorted(self._index.asked)
            done.rows.append({**row, "references": references, "resolved": signature, "asked": asked, "pending": False})
        return done

    def _subject(self, source: Source, stored: str, failures: RuleFailures) -> tuple[Subject, str]:
        """With its references as they are stored."""
        resolved, earlier = [], []
        with failures.guarding(source.name):
            stored = stored or json.dumps([asdict(one) for one in references_in(source, self._chunks(source))])
            resolved = list(resolve([Reference(**one) for one in stored_json(stored)], source, self._directory))
        with failures.guarding(source.name):
            earlier = self._earlier(source)
        return Subject(self._snapshot, source, resolved, earlier, self._titles, self._chunks), stored

    def _edges(self, subject: Subject, failures: RuleFailures) -> list[Edge]:
        edges: list[Edge] = []
        for finder in FINDERS:
            with failures.guarding(subject.source.name):
                edges += finder(subject)
        self._index.asked.update(hashed(("end", name)) for edge in edges for name in (edge.from_source, edge.to_source))
        return edges

    def _chunks(self, source: Source) -> list[Entry]:
        return self._own_chunks.get(source.name) or self._other_chunks(source.name)

    def _earlier(self, source: Source) -> list[tuple[Edition, Evidence]]:
        own, index = self._edition(source.name), self._index
        names = [name for name in lineages_of(own) if index.count(*name) <= MOST_MEMBERS]
        members = {member.name for name in names for member in index.find(*name)} - {source.name}
        return predecessors(own, list(map(self._edition, sorted(members))))

    def _signature(self, subject: Subject) -> str:
        named = [source for one in subject.references for source in (one.actor, one.target.source)]
        links = (subject.source.note or {}).get("links", [])
        linked = [target for link in links for target in self._index.find("id", prefix_of(link["to"]))]
        earlier = [old.source for old, _ in subject.earlier_editions]
        return digest(*(one.revision for one in (subject.source, *named, *earlier, *linked)))
