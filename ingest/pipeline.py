"""An ingest from start to end. Each stage finds its work in the store, so a stopped run goes on where it was."""

import functools
import math
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from ingest.discover.moves import moved_roots
from ingest.discover.roots import RootOptions, enrol, keep_only, relocate
from ingest.history.stage import date_pending
from ingest.models.cache import ModelName, embedder_named
from ingest.models.stock import ALIASES
from ingest.notes import note_names, sync_notes
from ingest.read.stage import sync_text
from ingest.relate.audit.rivals import store_rivals
from ingest.relate.declared.stage import declare_pending
from ingest.runtime.errors import BadRequestError, DamagedError, ModelError
from ingest.stages.report import IngestReport, Remark
from ingest.stages.rule_failures import warnings_of
from ingest.stages.run import Run
from ingest.stages.upgrades import end_upgrades, start_upgrades
from ingest.store.activity import reporting
from ingest.store.changes import CHANGES
from ingest.store.commit import Commit
from ingest.store.journal import ROUNDS
from ingest.store.keys import copy_keys
from ingest.store.manifest import Manifest, Root
from ingest.store.recovery import mend
from ingest.store.schema import SPARE
from ingest.store.snapshot import Snapshot
from ingest.store.sources import outdate_sources
from ingest.store.upkeep import purge, refresh_mirror, upkeep

LONGEST_DESCRIPTION = 500


@dataclass(frozen=True)
class Options(RootOptions):
    model: str | None = None
    re_embed: bool = False
    graph: bool = True
    description: str | None = None
    judge: int = 0  # how many calls a configured language model may be asked
    rebuild: bool = False
    only: bool = field(default=False, kw_only=True)  # stop following every other path
    retry_failed: bool = True  # False: a file that failed is tried again only once it changes
    wait: float = math.inf  # seconds, for another ingest to end


def ingest(run: Run, paths: Sequence[Path], options: Options) -> IngestReport:
    store, report = run.store, IngestReport()
    judge = _judge(options)
    if options.rebuild:
        _mend_first(run, options)
    store.claim()
    moved = moved_roots(store.manifest(), paths, lambda: store.read(lambda snapshot: snapshot.sources).values())

    def configure(manifest: Manifest, model: ModelName | None) -> list[str]:
        relocate(manifest, moved)
        return _configure(manifest, paths, options, model)

    configure(store.manifest().model_copy(deep=True), None)  # refuse bad input before anything is made
    report.warnings += [
        Remark(
            source=root.prefix, reason=f"it has moved from {root.path} to {moved[root.prefix]}, and is followed there"
        )
        for root in store.manifest().roots
        if root.prefix in moved
    ]
    with (
        store.holding("ingest", options.wait, run.waiting_for_ingest),
        reporting(store.files, run.progress) as reporter,
    ):
        run = replace(run, progress=reporter.progress, hinder=reporter.hinder)
        model = _chosen_model(run, options)
        wanted = store.manifest().model_copy(deep=True)
        prefixes = configure(wanted, model)
        if options.rebuild and wanted.rows("vectors"):
            run.fetch(wanted.model or embedder_named("default"))  # no vector is dropped that cannot be made again
        if options.re_embed or options.rebuild or wanted != store.manifest():
            with store.commit() as commit:
                prefixes = configure(commit.manifest, model)
                _start_afresh(commit, options)
        roots = [root for root in store.manifest().roots if root.prefix in prefixes or options.rebuild]
        _run_stages(run, roots, options, report)
        judge(run)
        end_upgrades(run)
        if options.rebuild:
            purge(store)  # the indexes too
        else:
            upkeep(store, thorough=True)
        refresh_mirror(store)
    report.warnings += store.read(functools.partial(_warnings, roots))
    report.warnings += [Remark(source="(container)", reason=warning) for warning in dict.fromkeys(run.warnings)]
    return report


def _mend_first(run: Run, options: Options) -> None:
    with suppress(DamagedError):
        if not run.store.exists():
            return
    with run.store.holding("ingest", options.wait, run.waiting_for_ingest):
        mended = mend(run.store)
    run.warnings.extend([*(f"It was damaged, and is repaired: {finding}." for finding in mended.found), *mended.lost])


def _start_afresh(commit: Commit, options: Options) -> None:
    if options.re_embed or options.rebuild:
        commit.drop("vectors")
        commit.drop(SPARE["vectors"])
    if options.rebuild and commit.manifest.counts.sources:  # as if all the code were newer
        outdate_sources(commit)
        commit.update(CHANGES, {"source": commit.before.sources.keys()}, {"basis": ""})  # what was seen stays
        commit.manifest.versions = {}


def _run_stages(run: Run, roots: list[Root], options: Options, report: IngestReport) -> None:
    start_upgrades(run, options.graph, report)
    sync_notes(run.store, run.warnings)
    sync_text(run, roots, report, options.retry_failed)
    date_pending(run, (root.prefix for root in roots))
    copy_keys(run.store)
    upkeep(run.store, thorough=True)
    report.embedded = complete(run, options.graph)


def _warnings(roots: list[Root], snapshot: Snapshot) -> list[Remark]:
    synced = {root.prefix for root in roots}
    return [
        Remark(source=n, reason=reason) for n, reason in warnings_of(snapshot) if snapshot.sources[n].root in synced
    ]


def complete(run: Run, graph: bool, only: Collection[str] | None = None) -> int:
    """The stages after the text, for all sources or `only` some. Gives the number of entries embedded."""
    embedded = 0
    if graph:
        declare_pending(run, only)
    elif notes := run.store.read(note_names):  # their links hold even where the files are left unrelated
        declare_pending(run, notes)
    if "vectors" in run.store.manifest().pending():
        from ingest.embed.stage import embed_pending

        try:
            embedded = embed_pending(run, _pin(run), only)
        except ModelError as error:
            run.hinder(str(error))
            run.warnings.append(f"{error} Until an ingest has embedded the text, search goes by keyword.")
            return embedded
    if graph and "relationships" in run.store.manifest().pending():
        from ingest.relate.inferred.stage import infer_pending

        try:
            infer_pending(run, only)
        except ModelError as error:
            run.hinder(str(error))
            run.warnings.append(f"{error} Until an ingest has it, the graph holds only what authors declared.")
    if only is None and (graph or ROUNDS in run.store.manifest().journal):
        store_rivals(run)
    return embedded


def _judge(options: Options) -> Callable[[Run], None]:
    if not (options.judge and options.graph):
        return lambda run: None
    from ingest.models.llm import Endpoint
    from ingest.relate.audit.judge import judge_doubts

    return functools.partial(judge_doubts, endpoint=Endpoint.from_environment(), budget=options.judge)


def _configure(manifest: Manifest, paths: Sequence[Path], options: Options, model: ModelName | None) -> list[str]:
    if options.description is not None:
        if len(options.description) > LONGEST_DESCRIPTION:
            raise BadRequestError(f"The description is longer than {LONGEST_DESCRIPTION} characters. Shorten it.")
        manifest.description = " ".join(options.description.split())
    manifest.model, manifest.graph = model or manifest.model, options.graph
    if options.only:
        if not paths:
            raise BadRequestError("--only needs the paths to keep. Give at least one.")
        keep_only(manifest, paths)
    notes_only = not paths and not manifest.roots and manifest.counts.sources
    return [] if notes_only else enrol(manifest, paths, options)


def _chosen_model(run: Run, options: Options) -> ModelName | None:
    """A model that was asked for by name, checked before it is recorded."""
    if options.model is None:
        return None
    manifest, asked = run.store.manifest(), embedder_named(options.model)
    if manifest.model and manifest.rows("vectors") and not (options.re_embed or options.rebuild):
        if asked.name == manifest.model.name:
            return None
        raise BadRequestError(
            f"This container was embedded with {manifest.model.name}, and two models' vectors cannot be compared. "
            f"Leave --model out, or re-embed it: wire ingest --model {options.model} --re-embed"
        )
    return asked if options.model in ALIASES else run.fetch(asked)


def _pin(run: Run) -> ModelName:
    model = run.fetch(run.store.manifest().model or embedder_named("default"))
    if model != run.store.manifest().model:
        with run.store.commit() as commit:
            if commit.manifest.model is None or replace(model, revision="") == commit.manifest.model:
                commit.manifest.model = model
    return model
