"""Starting a stage afresh because its code is newer than its rows. Readers and the chunker go source by source."""

from ingest.runtime.versions import STAGES
from ingest.stages.report import IngestReport
from ingest.stages.run import Run
from ingest.store.commit import Commit
from ingest.store.manifest import Manifest
from ingest.store.rows import OUTDATED
from ingest.store.schema import SPARE

WORK = {
    "vectors": "embedding every passage again",
    "sentences": "embedding every sentence again",
    "declared": "following every reference again",
    "inferred": "comparing all statements again",
    "rivals": "pairing all passages for the audit",
}


def stages_behind(manifest: Manifest, graph: bool = True) -> list[str]:
    return [s for s, version in STAGES.items() if manifest.versions.get(s) != version and (graph or s == "vectors")]


def start_upgrades(run: Run, graph: bool, report: IngestReport) -> None:
    """Each stage then finds its rows missing, so an upgrade that is stopped goes on like any ingest."""
    if not (stages := stages_behind(run.store.manifest(), graph)):
        return
    for stage in stages:
        run.announce(report, WORK[stage])
    with run.store.commit() as commit:
        for stage in stages:
            _restart(commit, stage)
            commit.manifest.versions[stage] = STAGES[stage]


def _restart(commit: Commit, stage: str) -> None:
    """Edges stay until the new code has had its say, so that no flag is missing meanwhile."""
    if stage == "rivals":
        commit.drop(stage)
        return
    commit.delete("warnings", {"stage": ["declared" if stage == "declared" else "inferred"]})
    if stage == "declared":
        commit.drop("declared")
        commit.manifest.resolved = ""
        return
    if stage in SPARE:
        commit.drop(stage)
        commit.drop(SPARE[stage])
    commit.drop("related")  # candidates come from both kinds of vector
    commit.drop("judgments")
    commit.update("edges", {"owner": [""]}, {"owner": OUTDATED})
    commit.manifest.sweep = True


def end_upgrades(run: Run) -> None:
    """Once nothing is pending, drop what was kept for the meantime."""
    manifest = run.store.manifest()
    spare = manifest.tables.keys() & SPARE.values() if "files" not in manifest.pending() else set()
    sweep = manifest.sweep and "relationships" not in manifest.pending()
    if spare or sweep:
        with run.store.commit() as commit:
            for table in spare:
                commit.drop(table)
            if sweep:
                commit.delete("edges", {"owner": [OUTDATED]})
                commit.manifest.sweep = False
