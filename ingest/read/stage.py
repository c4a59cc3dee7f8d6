"""Stage one: bring the stored text in line with the files. From here on they answer keyword queries."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ingest.discover.walk import Found, discover, identity, printable, unreadable, within
from ingest.read.formats import has_reader
from ingest.read.prepare import Job, Prepared, source_for
from ingest.read.sandbox import dismiss_workers, prepare_apart
from ingest.runtime.engine import weighed
from ingest.runtime.errors import UnreadableError
from ingest.runtime.ids import digest
from ingest.stages.report import IngestReport, Remark
from ingest.stages.run import Run
from ingest.store.manifest import Root
from ingest.store.rows import Problem, Source
from ingest.store.sources import drop_sources, put_sources
from ingest.store.upkeep import upkeep

COMMIT_ENTRIES, COMMIT_SECONDS = 4000, 3.0  # whichever comes first
BATCH_BYTES, BATCH_FILES = 200_000, 50


@dataclass(frozen=True)
class _Task:
    file: Found
    root: Root
    digest: str
    job: Job


@dataclass
class _Outcome:
    """What the stage has found out and not yet committed."""

    problems: list[Problem] = field(default_factory=list)
    restamped: list[Source] = field(default_factory=list)  # touched, but with the same bytes
    present: set[str] = field(default_factory=set)


def sync_text(run: Run, roots: Sequence[Root], report: IngestReport, retry_failed: bool) -> None:
    known, troubles = run.store.read(lambda snapshot: (snapshot.sources, snapshot.problems))
    settled = {p.source: p for p in troubles if p.stamp and not (retry_failed and p.kind == "failed")}
    outcome = _Outcome()
    changed: list[tuple[Found, Root]] = []
    for root in roots:
        listing = discover(root, run.store.files.uri, has_reader)
        outcome.problems += listing.problems
        for file in listing.files:
            if file.name in known and known[file.name].stamp == file.stamp:
                report.unchanged += 1
                outcome.present.add(file.name)
            elif file.name in settled and settled[file.name].stamp == file.stamp:
                outcome.problems.append(settled[file.name])
            else:
                changed.append((file, root))
    try:
        _read_and_store(run, changed, known, outcome, report)
    finally:
        dismiss_workers()
    _conclude(run, roots, known, troubles, outcome, report)


def _tasks(changed: list[tuple[Found, Root]], known: dict[str, Source], outcome: _Outcome) -> Iterator[_Task]:
    for file, root in changed:
        try:
            data = file.path.read_bytes()
        except FileNotFoundError:
            continue
        except OSError as error:
            outcome.problems.append(Problem(file.name, root.prefix, "failed", unreadable(error)))
            continue
        before, hashed = known.get(file.name), digest(data)
        if before and before.digest == hashed and before.stamp.partition("|")[2] == file.stamp.partition("|")[2]:
            outcome.restamped.append(replace(before, stamp=file.stamp, path=printable(str(file.path))))
        else:
            yield _Task(file, root, hashed, Job(file.name, data, root.reading.date_order, root.reading.decimal))


def _prepare(tasks: list[_Task]) -> list[tuple[_Task, Prepared | UnreadableError]]:
    return [(replace(task, job=replace(task.job, data=b"")), prepare_apart(task.job)) for task in tasks]


def _read_and_store(
    run: Run, changed: list[tuple[Found, Root]], known: dict[str, Source], outcome: _Outcome, report: IngestReport
) -> None:
    ready: list[tuple[Source, Prepared]] = []
    done, last_commit = 0, time.monotonic()

    def commit_ready() -> None:
        with run.store.commit() as commit:
            put_sources(commit, ready)
            commit.manifest.counts.unread = len(changed) - done - len(outcome.restamped)
        ready.clear()
        upkeep(run.store)

    if len(changed) > BATCH_FILES:
        commit_ready()  # so that replies can say what is coming
    batches = weighed(
        _tasks(changed, known, outcome), lambda task: len(task.job.data) + BATCH_BYTES // BATCH_FILES, BATCH_BYTES
    )
    for results in run.engine.map(_prepare, batches, uses_model=False):
        for task, prepared in results:
            file, prefix = task.file, task.root.prefix
            if isinstance(prepared, UnreadableError):
                outcome.problems.append(Problem(file.name, prefix, "failed", str(prepared), file.stamp))
            elif not prepared.chunks and not prepared.tables:
                outcome.problems.append(Problem(file.name, prefix, "skipped", "it holds no text", file.stamp))
            else:
                where = {"root": prefix, "path": printable(str(file.path)), "stamp": file.stamp, "digest": task.digest}
                ready.append((source_for(file.name, prepared, tags=file.tags, note=None, **where), prepared))
                outcome.present.add(file.name)
                report.updated += file.name in known
                report.added += file.name not in known
        done += len(results)
        run.progress("Reading", done + len(outcome.restamped), len(changed))
        if (
            sum(source.entries for source, _ in ready) >= COMMIT_ENTRIES
            or time.monotonic() - last_commit > COMMIT_SECONDS
        ):
            commit_ready()
            last_commit = time.monotonic()
    if ready:
        commit_ready()


def _conclude(
    run: Run,
    roots: Sequence[Root],
    known: dict[str, Source],
    troubles: list[Problem],
    outcome: _Outcome,
    report: IngestReport,
) -> None:
    """Removal comes last, so that a renamed file finds its vectors under the old name."""
    manifest = run.store.manifest()
    synced = {root.prefix for root in roots}
    others = {root.prefix for root in manifest.roots} - synced
    failed = [problem.source for problem in outcome.problems if problem.kind == "failed"]
    outcome.present.update(source.name for source in outcome.restamped)
    absent = [s.name for s in known.values() if s.root and s.root not in others and s.name not in outcome.present]
    gone = [name for name in absent if not any(within(name, kept) for kept in failed)]
    outdated = [problem for problem in troubles if problem.root not in others]
    moved = {r.prefix: identity(Path(r.path)) for r in roots if r.prefix not in failed and Path(r.path).is_dir()}
    moved = {
        root.prefix: moved[root.prefix] for root in roots if moved.get(root.prefix, root.identity) != root.identity
    }
    if gone or outcome.restamped or manifest.counts.unread or moved or set(outdated) != set(outcome.problems):
        with run.store.commit() as commit:
            drop_sources(commit, gone)
            restamped = [source for source in outcome.restamped if source.name in commit.before.sources]
            commit.delete("sources", {"name": [source.name for source in restamped]})
            commit.add("sources", [source.row() for source in restamped])
            if set(outdated) != set(outcome.problems):
                commit.delete("problems", {"root": {problem.root for problem in outdated}})
                commit.add("problems", [problem.row() for problem in outcome.problems])
            commit.manifest.counts.unread = 0
            for root in commit.manifest.roots:
                root.identity = moved.get(root.prefix, root.identity)
    report.unchanged += len(outcome.restamped)
    report.removed += len(gone)
    for problem in sorted(outcome.problems, key=lambda problem: problem.source):
        remarks = report.failed if problem.kind == "failed" else report.skipped
        remarks.append(Remark(source=problem.source, reason=problem.reason))
    for source in run.store.read(lambda snapshot: snapshot.sources).values():
        if source.root in synced:
            report.warnings += [Remark(source=source.name, reason=warning) for warning in source.warnings]
