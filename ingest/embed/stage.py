"""Stage two: a vector for every entry that has none."""

import functools
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing
from typing import Any, TypeVar

from ingest.models.cache import ModelName
from ingest.models.load import load
from ingest.models.vectors import Floats
from ingest.read.formats import is_dump
from ingest.runtime.engine import InterruptedIngestError, batched, weighed
from ingest.stages.run import Run
from ingest.store.rows import Entry, Source
from ingest.store.snapshot import Snapshot
from ingest.store.upkeep import upkeep

T = TypeVar("T")
COMMIT_SECONDS = 10.0
LONG_DOCUMENT = 300  # chunks


def passage_text(entry: Entry) -> str:
    return f"{entry.context}\n{entry.body}" if entry.context else entry.body


def _embed(model: ModelName, entries: list[Entry]) -> Floats:
    return load(model).embed([passage_text(entry) for entry in entries])


def embed_pending(run: Run, model: ModelName, only: Collection[str] | None = None) -> int:
    """The number of entries sent to the model. Documents go first, so that no table or log holds them up."""
    waiting = run.store.read(lambda snapshot: _waiting(snapshot, only))
    total = sum(count for _, count in waiting)
    done = sent = 0
    texts = [source for source, _ in waiting if source.related_chunks]
    bulky = sorted((s for s in texts if is_dump(s.name) or s.chunks > LONG_DOCUMENT), key=lambda source: source.chunks)
    later = {source.name for source in bulky}
    for table, sources in (
        ("chunks", [source for source in texts if source.name not in later]),
        ("records", [source for source, _ in waiting if source.records]),
        ("chunks", bulky),
    ):
        for some in weighed(sources, lambda source: source.embeddable, run.engine.slice):
            entries = run.store.read(functools.partial(_without_vectors, some, table))
            sent += len({entry.key for entry in entries})
            for count in fill(run, "vectors", "vector", entries, functools.partial(_embed, model), model):
                done += count
                run.progress("Embedding", done, total)
    return sent


def _waiting(snapshot: Snapshot, only: Collection[str] | None) -> list[tuple[Source, int]]:
    held = Counter(snapshot.column("vectors", "source", None if only is None else {"source": only}))
    sources = [source for source in snapshot.sources.values() if only is None or source.name in only]
    # The latest first: a file that was just edited should not queue behind a long first ingest.
    sources.sort(key=lambda source: source.ingested_at, reverse=True)
    return [(source, missing) for source in sources if (missing := source.embeddable - held[source.name]) > 0]


def _without_vectors(sources: Sequence[Source], table: str, snapshot: Snapshot) -> list[Entry]:
    names = [source.name for source in sources]
    if table == "chunks":
        entries = snapshot.entries({"source": names}, [table])
    else:
        small = [(s.name, [n for n, about in enumerate(s.tables) if about["embedded"]]) for s in sources]
        entries = [
            e for name, numbers in small for e in snapshot.entries({"source": [name], "table": numbers}, [table])
        ]
    held, order = set(snapshot.column("vectors", "id", {"source": names})), {name: n for n, name in enumerate(names)}
    return sorted((entry for entry in entries if entry.id not in held), key=lambda entry: order[entry.source])


def fill(
    run: Run,
    table: str,
    column: str,
    entries: list[Entry],
    compute: Callable[[list[Entry]], Any],
    model: ModelName | None,
) -> Iterator[int]:
    """Store `compute`'s value for each entry, once for entries that are alike. Yields how many more are done."""
    alike: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        alike[entry.key].append(entry)
    batches = list(batched((same[0] for same in alike.values()), run.engine.batch))
    ready: list[tuple[Entry, Any]] = []
    last_commit = time.monotonic()
    with closing(run.engine.map(compute, batches)) as results:
        for batch, values in zip(batches, results, strict=True):
            new = [(same, value) for entry, value in zip(batch, values, strict=True) for same in alike[entry.key]]
            ready += new
            yield len(new)
            stop = run.interrupted()
            if stop or batch is batches[-1] or time.monotonic() - last_commit > COMMIT_SECONDS:
                store_values(run, table, column, ready, model)
                ready, last_commit = [], time.monotonic()
            if stop:
                raise InterruptedIngestError


def store_values(run: Run, table: str, column: str, ready: list[tuple[Entry, Any]], model: ModelName | None) -> None:
    with run.store.commit() as commit:
        # The lock was not held while the model ran: a note may have been rewritten, or a source removed.
        where = {"id": [entry.id for entry, _ in ready]}
        standing = {
            (r["id"], r["key"]) for t in ("chunks", "records") for r in commit.before.rows(t, ["id", "key"], where)
        }
        held = set(commit.before.column(table, "id", where))
        wanted = [
            (entry, value) for entry, value in ready if (entry.id, entry.key) in standing and entry.id not in held
        ]
        if model in (None, commit.manifest.model):
            commit.add(table, [{"id": e.id, "source": e.source, "key": e.key, column: value} for e, value in wanted])
    upkeep(run.store)
