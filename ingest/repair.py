"""Bringing a damaged container back: mend the store, then make the lost rows again from the files."""

import math
from contextlib import suppress
from pathlib import Path

from ingest.notes import sync_notes
from ingest.pipeline import Options, complete, ingest
from ingest.runtime.errors import DamagedError, NotFoundError
from ingest.stages.report import RepairReport
from ingest.stages.run import Run
from ingest.store.keys import rescued_keys
from ingest.store.recovery import mend


def repair(run: Run) -> RepairReport:
    """A whole container is left as it is. A repair that is stopped leaves it as it was, or mended but incomplete."""
    store = run.store
    with suppress(DamagedError):
        if not store.exists() and rescued_keys(store) == []:
            raise NotFoundError(f"There is no container at {store.files.uri}. Check --container.")
    with store.holding("ingest", math.inf, run.waiting_for_ingest):
        run.progress("Checking the container", 0, 0)
        mended = mend(store)
        if mended.incomplete:
            sync_notes(store, run.warnings)
    report = RepairReport(found=mended.found, done=mended.done, lost=mended.lost)
    if not mended.incomplete:
        return report
    manifest = store.manifest()
    away = [root.path for root in manifest.roots if not Path(root.path).exists()]
    if here := [Path(root.path) for root in manifest.roots if root.path not in away]:
        report.ingest = ingest(run, here, Options(graph=manifest.graph))
        report.done.append("Made the missing rows again from the files.")
    else:
        with store.holding("ingest", math.inf):
            complete(run, manifest.graph)
        report.done += run.warnings
    report.done += [f"{path} is not here. Run `wire ingest` where it is, to read what is missing." for path in away]
    return report
