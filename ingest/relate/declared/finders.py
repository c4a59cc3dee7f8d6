"""The ways to find a source's edges without a model. A new way is one function and one line in the table."""

import functools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from ingest.relate.declared.declarations import Chunks, Resolved, declared_edges
from ingest.relate.declared.editions import COMPARED, edition_edge
from ingest.relate.declared.lineage import Edition, Evidence, edition_of
from ingest.relate.declared.mentions import Titles
from ingest.relate.edges import End, make_edge
from ingest.store.rows import Edge, Entry, Source
from ingest.store.snapshot import Snapshot


@dataclass(frozen=True)
class Subject:
    """A source, with all that its edges may depend on."""

    snapshot: Snapshot
    source: Source
    references: list[Resolved]
    earlier_editions: list[tuple[Edition, Evidence]]
    titles: Titles
    chunks_of: Chunks


def _references(subject: Subject) -> Iterator[Edge]:
    for resolved in subject.references:
        yield from declared_edges(resolved, subject.source, subject.chunks_of)


def _editions(subject: Subject) -> Iterator[Edge]:
    @functools.cache
    def entries(name: str) -> list[Entry]:
        source = subject.snapshot.sources[name]
        if not source.records:
            return subject.chunks_of(source)[:COMPARED]
        return subject.snapshot.entries({"source": [name], "index": range(COMPARED)})

    for old, evidence in subject.earlier_editions:
        new = edition_of(subject.source)
        if edge := edition_edge(new, old, evidence, entries(new.source.name), entries(old.source.name)):
            yield edge


def _mentions(subject: Subject) -> Iterator[Edge]:
    for entry in subject.chunks_of(subject.source):
        yield from subject.titles.edges(subject.source, entry)


def _note_links(subject: Subject) -> Iterator[Edge]:
    """A link to an entry is about that passage, and lasts as long as it does. A link to a source is about all of it."""
    snapshot, note = subject.snapshot, subject.source
    for link in (note.note or {}).get("links", []):
        target = snapshot.source_of(link["to"])
        entry = snapshot.by_id([target.first_id if link["whole"] else link["to"]]) if target else {}
        for other in entry.values():
            quote = target.title if target and target.titled and link["whole"] else other.body
            yield make_edge(
                link["type"],
                End(note.first_id, note.name, subject.chunks_of(note)[0].body),
                End(other.id, other.source, quote),
                finder="link",
                basis="declared",
                scope="document" if link["type"] == "supersedes" and link["whole"] else "statement",
                owner=note.name,
            )


FINDERS: list[Callable[[Subject], Iterable[Edge]]] = [_references, _editions, _mentions, _note_links]
