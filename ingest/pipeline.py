"""An ingest from start to end. Each stage finds its work in the store, so a stopped run goes on where it was."""

import functools
import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ingest.discover.roots import RootOptions, enrol
from ingest.models.cache import ALIASES, ModelName, embedder_named
from ingest.read.stage import sync_text
from ingest.relate.declared.stage import declare_pending
from ingest.runtime.errors import BadRequestError, ModelError
from ingest.stages.report import IngestReport, Remark
from ingest.stages.run import Run
from ingest.store.manifest import Manifest
from ingest.store.upkeep import upkeep

LONGEST_DESCRIPTION = 500


@dataclass(frozen=True)
class Options(RootOptions):
    model: str | None = None
    re_embed: bool = False
    graph: bool = True
    description: str | None = None
    judge: int = 0  # how many calls a configured language model may be asked
    retry_failed: bool = True  # False: a file that failed is tried again only once it changes
    wait: float = math.inf  # seconds, for another ingest to end


def ingest(run: Run, paths: Sequence[Path], options: Options) -> IngestReport:
    store, report = run.store, IngestReport()
    store.claim()
    judge = _judge(options)
    _configure(store.manifest().model_copy(deep=True), paths, options, None)  # refuse bad input before anything is made

    def waiting(holder: str) -> None:
        run.progress(f"Waiting for the ingest of {holder}", 0, 0)

    with store.holding("ingest", options.wait, waiting):
        model = _chosen_model(run, options)
        wanted = store.manifest().model_copy(deep=True)
        prefixes = _configure(wanted, paths, options, model)
        if options.re_embed or wanted != store.manifest():
            with store.commit() as commit:
                prefixes = _configure(commit.manifest, paths, options, model)
                if options.re_embed:
                    commit.drop("vectors")
        sync_text(
            run, [root for root in store.manifest().roots if root.prefix in prefixes], report, options.retry_failed
        )
        upkeep(store, thorough=True)
        report.embedded = complete(run, options.graph)
        judge(run)
        upkeep(store, thorough=True)
    report.warnings += [Remark(source="(container)", reason=warning) for warning in dict.fromkeys(run.warnings)]
    return report


def complete(run: Run, graph: bool, only: Collection[str] | None = None) -> int:
    """The stages after the text, for all sources or `only` some. Gives the number of entries embedded."""
    embedded = 0
    if graph:
        declare_pending(run, only)
    if "vectors" in run.store.manifest().pending():
        from ingest.embed.stage import embed_pending

        try:
            embedded = embed_pending(run, _pin(run), only)
        except ModelError as error:
            run.warnings.append(f"{error} Until an ingest has embedded the text, search goes by keyword.")
            return embedded
    if graph and "relationships" in run.store.manifest().pending():
        from ingest.relate.inferred.stage import infer_pending

        try:
            infer_pending(run, only)
        except ModelError as error:
            run.warnings.append(f"{error} Until an ingest has it, the graph holds only what authors declared.")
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
    notes_only = not paths and not manifest.roots and manifest.counts.sources
    return [] if notes_only else enrol(manifest, paths, options)


def _chosen_model(run: Run, options: Options) -> ModelName | None:
    """A model that was asked for by name, checked before it is recorded."""
    if options.model is None:
        return None
    manifest, asked = run.store.manifest(), embedder_named(options.model)
    if manifest.model and manifest.rows("vectors") and not options.re_embed:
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
