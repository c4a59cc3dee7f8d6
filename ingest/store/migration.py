"""From an older format to today's. An older container is read as it is, and moves on with its first commit."""

from ingest.store.commit import Commit
from ingest.store.journal import NOTES, SETTINGS, VERDICTS
from ingest.store.manifest import FORMAT_VERSION


def migrate(commit: Commit) -> None:
    """Format 2 keeps notes, verdicts and settings in the journal, and has `declared` in place of `references`."""
    if commit.manifest.format_version == FORMAT_VERSION:
        return
    for kind in (NOTES, VERDICTS):
        commit.record_whole(kind, commit.before.journal(kind))
    leave_format_1(commit)


def leave_format_1(commit: Commit) -> None:
    """Once the notes and verdicts are in the journal."""
    commit.record_whole(SETTINGS, commit.manifest.settings())
    commit.drop("verdicts")
    commit.drop("references")
    commit.manifest.resolved, commit.manifest.format_version = "", FORMAT_VERSION
