"""Taking sources out of a container. The files themselves are never touched."""

from collections.abc import Sequence
from pathlib import Path

from ingest.discover.roots import locate
from ingest.discover.walk import within
from ingest.relate.declared.stage import declare_pending
from ingest.runtime.errors import BadRequestError, NotFoundError
from ingest.stages.run import Run
from ingest.store import upkeep
from ingest.store.changes import CHANGES
from ingest.store.commit import Commit
from ingest.store.findings import erase_ended_findings
from ingest.store.sources import drop_sources
from ingest.store.store import Store

INGEST_WAIT = 60  # seconds


def remove(store: Store, names: Sequence[str], purge: bool) -> list[str]:
    if not names and not purge:
        raise BadRequestError(
            "Name a source, a folder or a path to remove, or give --purge to erase what was deleted earlier."
        )
    if not store.exists():
        raise NotFoundError(f"There is no container at {store.files.uri}. Check --container.")
    # A running ingest would put back what it has already listed.
    with store.holding("ingest", INGEST_WAIT):
        with store.commit() as commit:
            removed = sorted({source for name in names for source in _forget(commit, name)})
            drop_sources(commit, removed)
            commit.delete(CHANGES, {"source": removed})
        declare_pending(Run(store), None if store.manifest().graph else ())
        if purge:
            with store.commit() as commit:
                erase_ended_findings(commit)
            upkeep.purge(store)
        else:
            upkeep.upkeep(store, thorough=True)
        upkeep.refresh_mirror(store)
    return removed


def _forget(commit: Commit, given: str) -> list[str]:
    """The sources that this name or path stands for. The next ingest is told to leave them out."""
    before, manifest = commit.before, commit.manifest
    known = [
        *before.sources,
        *(problem.source for problem in before.problems),
        *(root.prefix for root in manifest.roots),
    ]
    name = given.rstrip("/")
    if name and not any(within(source, name) for source in known):
        if found := locate(manifest, Path(given).expanduser().resolve()):
            name = f"{found[0].prefix}/{found[1]}".rstrip("/")
        elif (source := before.source_of(given)) and source.note:
            name = source.name
    if not name or not any(within(source, name) for source in known):
        raise NotFoundError(
            f"Nothing in the container is called {given}. `wire explore --mode list` shows its sources."
        )
    prefix, _, inside = name.partition("/")
    for root in [root for root in manifest.roots if root.prefix == prefix]:
        if inside:
            root.removed.append(inside)
        else:
            manifest.roots.remove(root)
    commit.delete(
        "problems", {"source": [problem.source for problem in before.problems if within(problem.source, name)]}
    )
    return [source for source in before.sources if within(source, name)]
