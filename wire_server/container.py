"""The Python API. The MCP tools, the command line and HTTP are thin layers over it."""

import contextlib
import functools
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

from ingest.api.runtime import BadRequestError, WireError
from ingest.api.store import RERANK_MODEL, SENTENCE_MODEL, IngestReport, RepairReport, Store, Tally
from wire_server.render.budget import page
from wire_server.render.markdown import render_explore, render_navigate, render_search
from wire_server.search.encoders import Encoders
from wire_server.tools.arguments import (
    AuditArguments,
    DeleteArguments,
    ExploreArguments,
    NavigateArguments,
    ReportArguments,
    SearchArguments,
    WriteArguments,
)
from wire_server.tools.results import (
    AuditResult,
    AuditRun,
    AuditState,
    DeleteResult,
    ExploreResult,
    Marking,
    NavigateResult,
    Relationship,
    ReportResult,
    SearchResult,
    Status,
    WriteResult,
)

if TYPE_CHECKING:
    from ingest.api.reading import Snapshot
    from ingest.api.runtime import Progress
    from wire_server.audit.auditor import Auditor
    from wire_server.tools.fix_list import Conflict, ConflictCheck, FixList

__all__ = ["Container", "WireError"]

R = TypeVar("R", SearchResult, NavigateResult, ExploreResult)
NOTE_SECONDS = 5  # that a served write waits for the models
LOCAL = "local"  # the reporter of findings that came with no key
StrPath = str | os.PathLike[str]


class Container:
    """One knowledge base. Safe to share between threads; every call sees the latest commit of any process.

    The tools' methods take the tools' arguments by keyword, in snake_case or camelCase. The store and the models are
    imported and loaded when first needed.
    """

    def __init__(self, store: Store, *, rerank: bool = False, wait_for_download: bool = True) -> None:
        self.store = store
        self.rerank = rerank
        self.ingesting: Callable[[], bool] = lambda: False  # set by a server that ingests in the background
        self.await_text: Callable[[], None] = lambda: None  # likewise
        self._wait_for_download = wait_for_download
        self._encoders = Encoders(patient=wait_for_download)
        self._completing = ThreadPoolExecutor(1)
        self._returned = Tally(store, patient=wait_for_download)

    @classmethod
    def open(cls, name_or_path: StrPath | None = None, *, rerank: bool = False, wait_for_download: bool = True) -> Self:
        """By name, folder or s3:// URI. One that does not exist is empty, and is made by the first write."""
        store = Store(name_or_path or os.environ.get("WIRE_CONTAINER") or "default")
        store.manifest_or_empty()  # refuses a newer format; a damaged one opens, to be repaired
        return cls(store, rerank=rerank, wait_for_download=wait_for_download)

    def ingest(
        self,
        *paths: StrPath | Sequence[StrPath],
        tags: Sequence[str] | None = None,
        exclude: Sequence[str] | None = None,
        model: str | None = None,
        re_embed: bool = False,
        graph: bool = True,
        description: str | None = None,
        date_order: str | None = None,
        decimal: str | None = None,
        judge: int = 0,
        ray: str | None = None,
        progress: "Progress | None" = None,
        watch: Callable[[IngestReport | WireError], None] | None = None,
        rebuild: bool = False,
        encoding: str | None = None,
        cloud_files: bool | None = None,
        only: bool = False,
    ) -> IngestReport:
        """Bring the container in line with these paths, or with all that it follows.

        `judge` is how many doubtful pairs the configured language model may be asked about. With `watch`, this never
        returns: it follows the files, and calls `watch` with the outcome of each pass. `rebuild` makes everything again
        that can be made from the files. `only` takes out every other path that it follows.
        """
        from ingest.api.writing import LocalEngine, Options, Run, follow, ingest, ray_engine

        options = Options(
            _listed(tags),
            _listed(exclude),
            date_order,
            decimal,
            model,
            re_embed,
            graph,
            description,
            judge,
            rebuild,
            encoding=encoding,
            cloud_files=cloud_files,
            only=only,
        )
        listed = [Path(path) for given in paths for path in _listed(given) or ()]
        with ray_engine(ray) if ray else contextlib.nullcontext(LocalEngine(polite=bool(watch))) as engine:
            run = Run(self.store, engine, progress) if progress else Run(self.store, engine)
            return follow(run, listed, options, watch) if watch else ingest(run, listed, options)

    def repair(self, progress: "Progress | None" = None) -> RepairReport:
        """Bring a damaged container back, with its notes and verdicts, and say what was found and done."""
        from ingest.api.writing import Run, repair

        return repair(Run(self.store, progress=progress) if progress else Run(self.store))

    def remove(self, *names: StrPath, purge: bool = False) -> list[str]:
        """Take out sources, folders or followed paths, and give the sources' names.

        `purge` erases deleted text from disk.
        """
        from ingest.api.writing import remove

        return remove(self.store, [os.fspath(name) for name in names], purge)

    def search(self, query: str | None = None, **options: Any) -> SearchResult:
        return self._search(SearchArguments.parse({"query": query, **options}))

    def navigate(self, entry_id: str, **options: Any) -> NavigateResult:
        return self._navigate(NavigateArguments.parse({"entry_id": entry_id, **options}))

    def explore(self, **options: Any) -> ExploreResult:
        return self._explore(ExploreArguments.parse(options))

    def write(self, content: str | dict[str, Any], **options: Any) -> WriteResult:
        return self._write(WriteArguments.parse({"content": content, **options}))

    def delete(self, entry_id: str) -> DeleteResult:
        return self._delete(DeleteArguments.parse({"entry_id": entry_id}))

    def audit(self, **options: Any) -> AuditResult:
        return self._audit(AuditArguments.parse(options))

    def report(self, findings: Sequence[dict[str, Any]] = (), *, reporter: str = LOCAL, **options: Any) -> ReportResult:
        return self._auditor.report(ReportArguments.parse({"findings": findings, **options}), reporter)

    def run_audit(
        self,
        *,
        source: str | Sequence[str] | None = None,
        query: str | None = None,
        rounds: int | None = None,
        size: int | None = None,
        command: str | None = None,
        progress: "Progress" = lambda stage, done, total: None,
        tell: Callable[[str], None] = lambda estimate: None,
    ) -> AuditRun:
        """Have `command`, or the model in WIRE_LLM_*, read the rounds. `tell` is first given the estimate."""
        from wire_server.audit.focus import Wish
        from wire_server.audit.readers import reader_for
        from wire_server.audit.unattended import run_rounds

        wish = Wish.of(AuditArguments.parse({"source": source, "query": query}), size)
        return run_rounds(self._auditor, wish, reader_for(command), rounds, progress, tell)

    def estimate_audit(
        self, *, rounds: int | None = None, size: int | None = None, command: str | None = None, **scope: Any
    ) -> str:
        from wire_server.audit.focus import Wish
        from wire_server.audit.readers import reader_for
        from wire_server.audit.unattended import estimate

        reader = reader_for(command) if command is not None or os.environ.get("WIRE_LLM_URL") else None
        return estimate(self._auditor, Wish.of(AuditArguments.parse(scope), size), reader, rounds)

    def audit_state(self) -> AuditState:
        from wire_server.audit.progress import audit_state

        return self.store.read(audit_state)

    def answer(self, verb: str, arguments: Any, caller: str = LOCAL) -> Any:
        """A tool's result for its parsed arguments."""
        return self._auditor.report(arguments, caller) if verb == "report" else getattr(self, f"_{verb}")(arguments)

    @functools.cached_property
    def _auditor(self) -> "Auditor":
        from wire_server.audit.auditor import Auditor

        return Auditor(self.store, self._encoders)

    def _audit(self, arguments: AuditArguments) -> AuditResult:
        from wire_server.audit.focus import Wish

        self.await_text()
        return self._auditor.next_round(Wish.of(arguments), arguments.skip, self.ingesting())

    def _search(self, arguments: SearchArguments) -> SearchResult:
        self._start_models()
        from wire_server.search.returned import conflicts_in
        from wire_server.search.search import search

        touched: set[str] = set()

        def answer(snapshot: "Snapshot") -> SearchResult:
            nonlocal touched
            result = search(snapshot, arguments, self._encoders, self.rerank)
            touched = conflicts_in(snapshot, result)
            return result

        result = self._read(answer)  # which may run it twice
        self._returned.add(touched)
        return page(result, "matches", arguments, render_search)

    def _navigate(self, arguments: NavigateArguments) -> NavigateResult:
        from wire_server.navigate.navigate import navigate

        result = self._read(lambda snapshot: navigate(snapshot, arguments, self._encoders))
        return page(result, "entries", arguments, render_navigate)

    def _explore(self, arguments: ExploreArguments) -> ExploreResult:
        from wire_server.explore.explore import explore

        result = self._read(lambda snapshot: explore(snapshot, arguments, self._returned.counts))
        return page(result, "entity_types" if result.rows is None else "rows", arguments, render_explore)

    def _write(self, arguments: WriteArguments) -> WriteResult:
        from wire_server.write.notes import write_note

        source = write_note(self.store, arguments)
        return WriteResult(entry_id=source.first_id, source=source.label, note=self._complete_notes() or None)

    def _delete(self, arguments: DeleteArguments) -> DeleteResult:
        from ingest.api.store import EDGE_PREFIX
        from wire_server.write.notes import delete_note

        if arguments.entry_id.startswith(EDGE_PREFIX) and not {"~", "/", "."} & set(arguments.entry_id):
            self.reject(arguments.entry_id)
            return DeleteResult(entry_id=arguments.entry_id, deleted="edge")
        delete_note(self.store, arguments.entry_id)
        return DeleteResult(entry_id=arguments.entry_id, deleted="note")

    def _complete_notes(self) -> str:
        """Embed and relate the notes, and say what is left undone.

        They are stored already, so this cannot fail a write.
        """
        from wire_server.write.notes import complete_notes

        done = self._completing.submit(complete_notes, self.store)
        try:
            return done.result(None if self._wait_for_download else NOTE_SECONDS)
        except TimeoutError:
            return "It can be found by keyword now; its vector and inferred edges follow shortly."

    def _read(self, work: Callable[["Snapshot"], R]) -> R:
        from wire_server.render.state import state_notes

        def noted(ingesting: bool, snapshot: "Snapshot") -> R:
            result = work(snapshot)
            result.note = " ".join(filter(None, [*state_notes(snapshot, ingesting), result.note])) or None
            return result

        self.await_text()
        return self.store.read(functools.partial(noted, self.ingesting()))

    def _start_models(self) -> None:
        manifest = self.store.manifest()
        if manifest.model and manifest.rows("vectors"):
            self._encoders.start(manifest.model)
            if manifest.scores_sentences:
                self._encoders.start(SENTENCE_MODEL)
            if self.rerank:
                self._encoders.start(RERANK_MODEL)

    def warm_up(self) -> None:
        """Load what the first search will need."""
        self._start_models()
        from ingest.api.reading import graph_of

        self.store.read(graph_of)

    def status(self) -> Status:
        from wire_server.explore.status import checked_status

        return checked_status(self.store)

    def edges(self, types: Sequence[str] | None = None, verdict: str | None = None) -> list[Relationship]:
        """Those that stand, or those that are `confirmed`, `rejected` or `unsure`."""
        from ingest.api.store import TYPES
        from wire_server.render.provenance import relationship
        from wire_server.write.verdicts import edges_with

        wanted = [kind.lower() for kind in _listed(types) or TYPES]
        if unknown := [kind for kind in wanted if kind not in TYPES]:
            raise BadRequestError(f"There is no edge type {unknown[0]}. Types: {', '.join(TYPES)}.")
        return self.store.read(
            lambda s: [relationship(s, edge) for edge in edges_with(s, verdict) if edge.type in wanted]
        )

    def confirm(self, edge_id: str) -> None:
        """Vouch for an edge, or bring back a rejected one. Verdicts last as long as the two statements do."""
        from wire_server.write.verdicts import judge_edge

        judge_edge(self.store, edge_id, "confirmed")

    def reject(self, edge_id: str) -> None:
        from wire_server.write.verdicts import judge_edge

        judge_edge(self.store, edge_id, "rejected")

    def resolve(self, edge_id: str, keep: str) -> None:
        """Settle a conflict. `keep` is the source or entry that holds, and now supersedes the other statement."""
        from wire_server.write.verdicts import resolve_edge

        resolve_edge(self.store, edge_id, keep)

    def clear(self, edge_id: str) -> None:
        from wire_server.write.verdicts import judge_edge

        judge_edge(self.store, edge_id, None)

    def conflicts(self, *, limit: int | None = None, offset: int = 0) -> "FixList":
        """The facts on which the documents disagree: the open ones, and the settled ones with lines still to edit."""
        from wire_server.conflicts.listing import fix_list
        from wire_server.render.state import state_notes

        if offset < 0 or (limit is not None and limit < 0):
            raise BadRequestError("limit and offset cannot be negative.")
        counts, window = self._returned.counts(), slice(offset, None if limit is None else offset + limit)
        return self.store.read(lambda snapshot: fix_list(snapshot, counts, state_notes(snapshot), window))

    def conflict(self, fact: str) -> "Conflict":
        """One fact, by its id or that of one of its edges."""
        from wire_server.conflicts.listing import conflict_named

        counts = self._returned.counts()
        return self.store.read(lambda snapshot: conflict_named(snapshot, counts, fact))

    def settle(self, fact: str, keep: StrPath | Sequence[StrPath], *, copies: bool = True) -> "Conflict":
        """The version that `keep` states holds. The others are retired in all their places, `copies` included."""
        from wire_server.conflicts.settling import settle_fact

        return self.conflict(settle_fact(self.store, fact, list(map(os.fspath, _listed(keep) or ())), copies))

    def reopen(self, fact: str) -> "Conflict | None":
        """Take a settling back. None, if no conflict is left of it."""
        from wire_server.conflicts.settling import reopen_fact

        left = reopen_fact(self.store, fact)
        return self.conflict(left) if left else None

    def conflict_report(self, form: str = "markdown") -> str:
        """The whole fix list as `markdown`, `csv` or `html`."""
        from wire_server.conflicts.listing import fix_list
        from wire_server.conflicts.reports import REPORTS
        from wire_server.render.state import gap_notes

        if form not in REPORTS:
            raise BadRequestError(f"There is no format {form[:100]}. Formats: {', '.join(REPORTS)}.")
        counts = self._returned.counts()
        return REPORTS[form](self.store.read(lambda snapshot: fix_list(snapshot, counts, gap_notes(snapshot))))

    def check_conflicts(self, baseline: StrPath | None = None, *, update: bool = False) -> "ConflictCheck":
        """The open conflicts that the baseline file lacks. `update` first writes them all to it."""
        from wire_server.conflicts.check import check

        return self.store.read(lambda snapshot: check(snapshot, Path(baseline) if baseline else None, update))

    def mark(self, pattern: StrPath, mark: str) -> Marking:
        """Mark a file, folder or glob `outdated`, `draft`, `current` or `preferred`, or `clear` its mark."""
        from wire_server.write import marks

        return marks.mark(self.store, os.fspath(pattern), mark)

    def marks(self) -> list[Marking]:
        from wire_server.write.marks import markings

        return self.store.read(markings)

    def export(self) -> str:
        """Notes, verdicts, marks, the audit, keys and settings as JSON: all that an ingest cannot make again."""
        from wire_server.write.backup import export

        return export(self.store)

    def restore(self, exported: str | bytes) -> dict[str, int]:
        """Import what `export` gave, and count what was new. The files follow with the next `ingest()`."""
        from wire_server.write.backup import restore

        added = restore(self.store, exported)
        self._complete_notes()
        return added


def _listed(given: Any) -> list[Any] | None:
    return None if given is None else [given] if isinstance(given, str | os.PathLike) else list(given)
