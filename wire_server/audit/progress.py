"""How far the audit has come."""

import math

from ingest.api.audit import Focus, closed_rounds, plan_of
from ingest.api.reading import Snapshot, graph_of, reported_edges, unsure_edges
from wire_server.audit.focus import ROUND_SIZE
from wire_server.tools.results import AuditProgress, AuditState

EVERYTHING = Focus(ROUND_SIZE)
UNCHECKED = "a conflict that is not listed may still be there"


def is_being_built(snapshot: Snapshot) -> bool:
    """Some text cannot be in a round yet."""
    return bool(snapshot.manifest.pending().keys() & {"files", "vectors"})


def progress_of(snapshot: Snapshot, focus: Focus | None) -> AuditProgress:
    standing = {edge.id for edge in reported_edges(snapshot)} & graph_of(snapshot).by_id.keys()
    waiting = {edge.id for edge in unsure_edges(snapshot)}
    return AuditProgress(
        rounds=closed_rounds(snapshot),
        rounds_left=max(plan_of(snapshot, focus).left, int(is_being_built(snapshot))) if focus else None,
        findings=len(standing - waiting),
        unsure=len(waiting) or None,
    )


def audit_state(snapshot: Snapshot) -> AuditState:
    """Nothing is planned for a container that was never audited, which spares its every status the time."""
    if not (closed_rounds(snapshot) and snapshot.sources):
        summary = f"Not audited, so {UNCHECKED}."
        return AuditState(**dict(progress_of(snapshot, None)), percent_read=0, summary=summary)
    progress, manifest = progress_of(snapshot, EVERYTHING), snapshot.manifest
    embedded = min(manifest.rows("vectors") / max(manifest.counts.embeddable, 1), 1)
    percent = math.floor(100 * plan_of(snapshot, EVERYTHING).share_read * embedded)
    if progress.rounds_left:
        summary = (
            f"Partly audited: {percent}% of the text read, rounds left: about {progress.rounds_left}. So {UNCHECKED}."
        )
    else:
        summary = "Audited: every passage has been read beside its likeliest rivals."
    return AuditState(**dict(progress), percent_read=percent, summary=summary)
