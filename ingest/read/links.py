"""Keeping notes' links on their passages when a file moves or is cut into other chunks. Either changes the ids."""

import json
import secrets
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace

from ingest.runtime.ids import prefix_of
from ingest.store.commit import Commit
from ingest.store.journal import NOTES
from ingest.store.rows import Row, Source
from ingest.store.schema import KEYWORD_TABLES
from ingest.store.snapshot import Snapshot
from ingest.store.sources import rewrite_sources


def _links(snapshot: Snapshot) -> list[Row]:
    return [link for note in snapshot.journal(NOTES).values() for link in note.get("links", [])]


def _relink(commit: Commit, changed: Callable[[Row], Row]) -> None:
    """A new revision has the note's edges made again."""
    rewritten = []
    for name, note in commit.before.journal(NOTES).items():
        links = [changed(link) for link in note.get("links", [])]
        if links != note.get("links", []):
            commit.record(NOTES, {name: {**note, "links": links}})
            if source := commit.before.sources.get(name):
                details = json.dumps({**json.loads(source.details), "note": {**note, "links": links}})
                rewritten.append(replace(source, details=details, revision=secrets.token_hex(6)))
    rewrite_sources(commit, rewritten)


def follow_moves(commit: Commit, gone: Collection[str], added: Collection[str]) -> None:
    """Before the sources that are `gone` are dropped.

    Where one has no successor yet, a link keeps the hash of its bytes, by which it is known if it turns up later.
    """
    before = commit.before
    linked = {prefix_of(link["to"]) for link in _links(before)}
    leaving = {p: old for p in linked if (old := before.source_of(p)) and old.name in gone}
    if not leaving and not any(link.get("digest") for link in _links(before)):
        return
    staying = [source for source in before.sources.values() if source.root and source.name not in gone]
    by_digest = {source.digest: source for source in sorted(staying, key=lambda s: (s.name in added, s.ingested_at))}
    edited = {p: _edited(before, old, added) for p, old in leaving.items() if old.digest not in by_digest}

    def moved(link: Row) -> Row:
        prefix = prefix_of(link["to"])
        if prefix not in leaving and before.source_of(prefix):
            return {key: value for key, value in link.items() if key != "digest"}
        hashed = leaving[prefix].digest if prefix in leaving else link.get("digest")
        if new := by_digest.get(hashed or "") or edited.get(prefix):
            return {
                "to": prefix_of(new.first_id) + link["to"][len(prefix) :],
                "type": link["type"],
                "whole": link["whole"],
            }
        return {**link, "digest": hashed} if hashed else link

    _relink(commit, moved)


def _edited(snapshot: Snapshot, old: Source, added: Collection[str]) -> Source | None:
    """The new file that is this one, moved and edited: it has most of its entries, or its name and one of them."""
    rows = [row for t in KEYWORD_TABLES for row in snapshot.rows(t, ["id", "source"], {"source": [old.name, *added]})]
    endings = [(row["source"], row["id"][len(prefix_of(row["id"])) :]) for row in rows]  # the hash of an entry's text
    own = {ending for name, ending in endings if name == old.name}
    shared = Counter(name for name, ending in endings if name != old.name and ending in own)
    for name, count in shared.most_common(1):
        if 2 * count > len(own) or name.rpartition("/")[2] == old.name.rpartition("/")[2]:
            return snapshot.sources[name]
    return None


def follow_chunks(commit: Commit, recut: Mapping[str, Callable[[], list[Row]]]) -> None:
    """These sources have the same bytes, and get these new entries. A link goes to where its words went."""
    before = commit.before
    wanted = {link["to"] for link in _links(before) if not link["whole"]} if recut else set()
    new_ids = {}
    for old in before.by_id(wanted).values():
        entries = recut.get(old.source, list)()
        if entries and all(entry["id"] != old.id for entry in entries):
            words = Counter(old.text.split())
            new_ids[old.id] = max(entries, key=lambda entry: _likeness(words, Counter(entry["text"].split())))["id"]
    if new_ids:
        commit.catch_up()  # a note may be among the sources
        _relink(commit, lambda link: {**link, "to": new_ids.get(link["to"], link["to"])})


def _likeness(one: Counter[str], other: Counter[str]) -> float:
    return (one & other).total() / max((one | other).total(), 1)
