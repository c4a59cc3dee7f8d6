"""Stage one: bring the stored text in line with the files. From here on they answer keyword queries."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from ingest.discover.walk import IN_CLOUD, Found, discover, identity, printable, unreadable, within
from ingest.read.changes import store_read
from ingest.read.exports import Exports
from ingest.read.formats import NOTE_FORMAT, version_for
from ingest.read.links import follow_moves, linked_among, note_missing
from ingest.read.prepare import Job, Prepared, source_for
from ingest.read.sandbox import dismiss_workers, prepare_apart
from ingest.runtime.engine import weighed
from ingest.runtime.errors import UnreadableError, WireError, described
from ingest.runtime.ids import digest
from ingest.stages.report import IngestReport, Remark
from ingest.stages.run import Run
from ingest.store.activity import READING
from ingest.store.manifest import Root
from ingest.store.marks import follow_marks
from ingest.store.rows import Problem, Source, Stamp
from ingest.store.sources import drop_sources, rewrite_sources
from ingest.store.upkeep import upkeep

COMMIT_ENTRIES, COMMIT_SECONDS = 4000, 3.0  # whichever comes first
BATCH_BYTES, BATCH_FILES = 200_000, 50
LARGE_FILE = 2_000_000  # bytes; larger ones are read last


@dataclass(frozen=True)
class _Task:
    file: Found
    root: Root
    digest: str
    job: Job

    def source(self, prepared: Prepared) -> Source:
        file = self.file
        where = {"root": self.root.prefix, "path": printable(file.path), "stamp": file.stamp, "digest": self.digest}
        return source_for(file.name, prepared, tags=file.tags, note=None, **where)

    def problem(self, kind: Literal["skipped", "failed"], reason: str) -> Problem:
        return Problem(self.file.name, self.root.prefix, kind, reason, self.file.stamp)


@dataclass
class _Outcome:
    """What the stage has found out and not yet committed."""

    problems: list[Problem] = field(default_factory=list)
    restamped: list[Source] = field(default_factory=list)  # touched or moved, but with the same bytes
    present: set[str] = field(default_factory=set)
    added: set[str] = field(default_factory=set)


def sync_text(run: Run, roots: Sequence[Root], report: IngestReport, retry_failed: bool) -> None:
    known, troubles = run.store.read(lambda snapshot: (snapshot.sources, snapshot.problems))
    settled = {p.source: p for p in troubles if p.stamp and not (retry_failed and p.kind == "failed")}
    outcome = _Outcome()
    changed: list[tuple[Found, Root]] = []
    listings = [discover(root, run.store.files.uri, version_for) for root in roots]
    exports = Exports(file for listing in listings for file in listing.files)
    for root, listing in zip(roots, listings, strict=True):
        outcome.problems += listing.problems
        for file in map(exports.stamped, listing.files):
            if (held := known.get(file.name)) and held.stamp == file.stamp and held.path == printable(file.path):
                report.unchanged += 1
                outcome.present.add(file.name)
            elif file.name in settled and settled[file.name].stamp == file.stamp:
                outcome.problems.append(settled[file.name])
            else:
                changed.append((file, root))
    missing = _gone(run, roots, known, outcome, {file.name for file, _ in changed})
    if run.store.read(lambda snapshot: linked_among(snapshot, missing)):
        with run.store.commit() as commit:
            note_missing(commit, missing)
    changed.sort(key=lambda one: max(Stamp.of(one[0].stamp).size, LARGE_FILE))
    behind = {file.name for file, _ in changed if file.name in known and is_behind(known[file.name])}
    if behind:
        run.announce(report, f"reading {len(behind)} files again, with today's readers and chunker")
        changed.sort(key=lambda one: one[0].name in behind and _untouched(one[0], known))  # edits need not wait
    try:
        _read_and_store(run, _tasks(changed, known, outcome, exports), len(changed), known, outcome, report)
    finally:
        dismiss_workers()
    _conclude(run, roots, known, troubles, outcome, report)


def _gone(run: Run, roots: Sequence[Root], known: dict[str, Source], outcome: _Outcome, unread: set[str]) -> set[str]:
    """Kept are notes, the sources of other roots, files that went to the cloud, and what lies under a failed one."""
    others = {"", *(root.prefix for root in run.store.manifest().roots)} - {root.prefix for root in roots}
    failed = [problem.source for problem in outcome.problems if problem.kind == "failed"]
    in_cloud = {problem.source for problem in outcome.problems if problem.reason == IN_CLOUD}
    absent = [name for name in known.keys() - outcome.present - unread - in_cloud if known[name].root not in others]
    return {name for name in absent if not any(within(name, kept) for kept in failed)}


def is_behind(source: Source) -> bool:
    """Whether other code than today's read it."""
    return Stamp.of(source.stamp).version != version_for(source.name if source.root else NOTE_FORMAT)


def _untouched(file: Found, known: dict[str, Source]) -> bool:
    return Stamp.of(file.stamp).file == Stamp.of(known[file.name].stamp).file


def _tasks(
    changed: list[tuple[Found, Root]], known: dict[str, Source], outcome: _Outcome, exports: Exports
) -> Iterator[_Task]:
    for file, root in changed:
        try:
            data = Path(file.path).read_bytes()
        except FileNotFoundError:
            continue
        except OSError as error:
            outcome.problems.append(Problem(file.name, root.prefix, "failed", unreadable(error)))
            continue
        before, hashed = known.get(file.name), digest(data)
        if before and before.digest == hashed and Stamp.of(before.stamp)[1:] == Stamp.of(file.stamp)[1:]:
            outcome.restamped.append(replace(before, stamp=file.stamp, path=printable(file.path)))
        else:
            job = Job(file.name, data, **root.reading.model_dump(), export=exports.export_of(file.name, data))
            yield _Task(file, root, hashed, job)


def _prepare(tasks: list[_Task]) -> list[tuple[_Task, Prepared | UnreadableError]]:
    return [(replace(task, job=replace(task.job, data=b"")), prepare_apart(task.job)) for task in tasks]


def _read_and_store(
    run: Run, tasks: Iterator[_Task], count: int, known: dict[str, Source], outcome: _Outcome, report: IngestReport
) -> None:
    ready: list[tuple[_Task, Prepared]] = []
    done, last_commit = 0, time.monotonic()

    def commit_ready() -> None:
        same = _commit(run, ready, outcome, count - done - len(outcome.restamped))
        for name in (task.file.name for task, _ in ready if task.file.name in outcome.present):
            report.unchanged += name in same
            report.updated += name in known and name not in same
            report.added += name not in known
            if name not in known:
                outcome.added.add(name)
        ready.clear()
        upkeep(run.store)

    if count > BATCH_FILES:
        commit_ready()  # so that replies can say what is coming
    batches = weighed(tasks, lambda task: len(task.job.data) + BATCH_BYTES // BATCH_FILES, BATCH_BYTES)
    for results in run.engine.map(_prepare, batches, uses_model=False):
        for task, prepared in results:
            if isinstance(prepared, UnreadableError):
                outcome.problems.append(task.problem("failed", str(prepared)))
            elif not prepared.chunks and not prepared.tables:
                outcome.problems.append(task.problem("skipped", "it holds no text"))
            else:
                ready.append((task, prepared))
        done += len(results)
        run.progress(READING, done + len(outcome.restamped), count)
        entries = sum(len(one.chunks) + sum(table["rows"] for table in one.tables) for _, one in ready)
        if entries >= COMMIT_ENTRIES or time.monotonic() - last_commit > COMMIT_SECONDS:
            commit_ready()
            last_commit = time.monotonic()
    if ready:
        commit_ready()


def _commit(run: Run, ready: list[tuple[_Task, Prepared]], outcome: _Outcome, unread: int) -> set[str]:
    """Gives the sources that came out as they were. Rows that the store cannot take are traced to their file."""
    try:
        with run.store.commit() as commit:
            same = store_read(commit, [(task.source(prepared), prepared) for task, prepared in ready])
            commit.manifest.counts.unread = unread
    except Exception as error:
        if isinstance(error, WireError) or not ready:
            raise
        if len(ready) == 1:
            outcome.problems.append(ready[0][0].problem("failed", f"its text cannot be stored ({described(error)})"))
            return set()
        middle = len(ready) // 2
        return _commit(run, ready[:middle], outcome, unread) | _commit(run, ready[middle:], outcome, unread)
    outcome.present.update(task.file.name for task, _ in ready)
    return same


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
    gone = _gone(run, roots, known, outcome, set())
    outdated = [problem for problem in troubles if problem.root not in others]
    renewed = {r.prefix: identity(Path(r.path)) for r in roots if r.prefix not in failed and Path(r.path).is_dir()}
    renewed = {r.prefix: renewed[r.prefix] for r in roots if renewed.get(r.prefix, r.identity) != r.identity}
    new_problems = set(outdated) != set(outcome.problems)
    if gone or outcome.added or outcome.restamped or manifest.counts.unread or renewed or new_problems:
        with run.store.commit() as commit:
            follow_moves(commit, gone, outcome.added)
            follow_marks(commit, gone, outcome.added)
            drop_sources(commit, gone)
            rewrite_sources(commit, [source for source in outcome.restamped if source.name in commit.before.sources])
            if new_problems:
                commit.delete("problems", {"root": {problem.root for problem in outdated}})
                commit.add("problems", [problem.row() for problem in outcome.problems])
            commit.manifest.counts.unread = 0
            for root in commit.manifest.roots:
                root.identity = renewed.get(root.prefix, root.identity)
    report.unchanged += len(outcome.restamped)
    report.removed += len(gone)
    for problem in sorted(outcome.problems, key=lambda problem: problem.source):
        remarks = report.failed if problem.kind == "failed" else report.skipped
        remarks.append(Remark(source=problem.source, reason=problem.reason))
