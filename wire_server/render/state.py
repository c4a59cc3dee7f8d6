"""What a reply says of the container itself: how far it is built, and what is missing from it."""

import time

from ingest.api.reading import IN_CLOUD, Snapshot
from ingest.api.runtime import cores
from ingest.api.store import Manifest
from ingest.api.text import shorten

WORK = {"files": "files to read", "vectors": "passages to embed", "relationships": "sources to relate"}
CORE_SECONDS = 0.06  # to embed a passage on a modest machine; a guess, until that stage shows its own pace


def pending_work(manifest: Manifest) -> dict[str, int]:
    return {stage: n for stage, n in manifest.pending().items() if manifest.graph or stage != "relationships"}


def state_notes(snapshot: Snapshot, ingesting: bool = False) -> list[str]:
    manifest = snapshot.manifest
    pending = ", ".join(f"{n} {WORK[stage]}" for stage, n in pending_work(manifest).items())
    if pending or (ingesting and not manifest.counts.sources):
        opening = f"The container is still being built (pending: {pending or 'reading its files'})"
        return [f"{opening}, so results may be incomplete.", *filter(None, [activity_note(snapshot)])]
    if manifest.counts.sources:
        return _unread_folders(snapshot)
    if not manifest.roots:
        return ["The container is empty. Add documents with: wire ingest FOLDER"]
    names = shorten(", ".join(root.prefix for root in manifest.roots), 200)
    causes = [*_unread_folders(snapshot), *cloud_notes(snapshot)]
    return ["The container is empty.", *(causes or [f"No file in {names} could be read; wire_explore says why."])]


def gap_notes(snapshot: Snapshot) -> list[str]:
    """For a reader elsewhere: what is missing, without the causes, which can name this machine's paths."""
    failed, in_cloud = sum(one.kind == "failed" for one in snapshot.problems), count_in_cloud(snapshot)
    gaps = {
        "The container is empty.": not snapshot.sources,
        "The container is still being built.": pending_work(snapshot.manifest),
        f"Files or folders that could not be read: {failed + in_cloud}.": failed + in_cloud,
    }
    return [note for note, applies in gaps.items() if applies]


def activity_note(snapshot: Snapshot) -> str:
    if not (activity := snapshot.activity()):
        return ""
    if not activity.stage:
        return activity.hindrance and f"It is held up: {shorten(activity.hindrance, 600)}"
    parts = [f"Now: {activity.stage}"]
    if activity.total:
        parts.append(f"{100 * activity.done // activity.total}% done")
    if activity.seconds_left is not None:
        parts.append(f"about {_span(activity.seconds_left - (time.time() - activity.at))} left")
    waiting = snapshot.manifest.pending().get("vectors", 0)
    if waiting and (activity.stage != "Embedding" or activity.seconds_left is None):
        return f"{', '.join(parts)}. Embedding should take roughly {_span(waiting * CORE_SECONDS / cores())}."
    return f"{', '.join(parts)}."


def _span(seconds: float) -> str:
    if seconds < 90:
        return f"{max(5 * round(seconds / 5), 5)} s"
    return f"{round(seconds / 60)} min" if seconds < 7200 else f"{round(seconds / 3600)} hours"


def _unread_folders(snapshot: Snapshot) -> list[str]:
    """Those of which nothing is held. Who picked them in a dialog has no other way to learn of it."""
    failed = [one for one in snapshot.problems if one.kind == "failed" and one.source == one.root]
    held = {source.root for source in snapshot.sources.values()} if failed else set()
    unread = [one for one in failed if one.root not in held]
    return [f"Nothing of {shorten(one.root, 100)} was read: {shorten(one.reason, 400)}." for one in unread[:3]]


def count_in_cloud(snapshot: Snapshot) -> int:
    return sum(one.reason == IN_CLOUD and one.source not in snapshot.sources for one in snapshot.problems)


def cloud_notes(snapshot: Snapshot) -> list[str]:
    count = count_in_cloud(snapshot)
    advice = "Keep them on this computer, or turn on the download of cloud files (--cloud-files)."
    return [f"Files that are only in the cloud were not read: {count}. {advice}"] if count else []
