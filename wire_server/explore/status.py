"""A container's status: what it holds, what is pending, and whether it is damaged."""

from ingest.api.health import WORK, find_damage, is_behind, stages_behind, warnings_of
from ingest.api.reading import Snapshot, graph_of
from ingest.api.runtime import DamagedError
from ingest.api.store import Manifest, Store
from wire_server.audit.progress import audit_state
from wire_server.render.state import activity_note, count_in_cloud
from wire_server.tools.results import FileProblem, Status

REMEDY = "Run `wire repair`, which keeps the notes and verdicts."


def checked_status(store: Store) -> Status:
    """Of a damaged container, as much as can be read."""
    uri, damage = store.files.uri, [one.finding for one in find_damage(store)]
    try:
        state = store.read(lambda snapshot: status(snapshot, uri).model_copy(update={"upgrades": _upgrades(snapshot)}))
    except DamagedError as error:
        damage = damage or [error.finding]
        state = _of_manifest(store.manifest_or_empty(), uri)
    return state.model_copy(update={"damage": damage, "remedy": REMEDY}) if damage else state


def status(snapshot: Snapshot, uri: str) -> Status:
    state, graph = _of_manifest(snapshot.manifest, uri), graph_of(snapshot)
    state.relationships, state.relationship_types = len(graph.edges), graph.counts
    state.audit = audit_state(snapshot)
    state.activity = (activity_note(snapshot) if state.pending else "") or None
    state.ingesting = bool(state.pending and (activity := snapshot.activity()) and activity.stage) or None
    state.only_in_cloud = count_in_cloud(snapshot) or None
    for problem in snapshot.problems:
        listed = state.failed if problem.kind == "failed" else state.skipped
        listed.append(FileProblem(source=problem.source, reason=problem.reason))
    state.warnings = [FileProblem(source=name, reason=reason) for name, reason in warnings_of(snapshot)]
    return state


def _of_manifest(manifest: Manifest, uri: str) -> Status:
    return Status(
        container=uri,
        description=manifest.description or None,
        format_version=manifest.format_version,
        model=manifest.model.name if manifest.model else "",
        model_revision=manifest.model.revision if manifest.model else None,
        sources=manifest.counts.sources,
        chunks=manifest.rows("chunks"),
        records=manifest.rows("records"),
        relationships=0,
        relationship_types={},
        paths={root.prefix: root.path for root in manifest.roots},
        pending=manifest.pending(),
        without_graph=not manifest.graph or None,
        failed=[],
        skipped=[],
        warnings=[],
    )


def _upgrades(snapshot: Snapshot) -> list[str] | None:
    behind = sum(map(is_behind, snapshot.sources.values()))
    stages = [WORK[stage] for stage in stages_behind(snapshot.manifest, snapshot.manifest.graph)]
    return [f"reading {behind} sources again"] * bool(behind) + stages or None
