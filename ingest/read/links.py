"""Keeping notes' links on their passages when a file moves or is cut into other chunks. Either changes the ids."""

import json
import secrets
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from itertools import starmap, takewhile
from operator import eq

from ingest.runtime.ids import prefix_of
from ingest.store.commit import Commit
from ingest.store.journal import NOTES
from ingest.store.rows import Row, Source, stored_json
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
                details = json.dumps({**stored_json(source.details), "note": {**note, "links": links}})
                rewritten.append(replace(source, details=details, revision=secrets.token_hex(6)))
    rewrite_sources(commit, rewritten)


def linked_among(snapshot: Snapshot, names: Collection[str]) -> bool:
    targets = (snapshot.source_of(link["to"]) for link in _links(snapshot)) if names else ()
    return any(target and target.name in names for target in targets)


def note_missing(commit: Commit, missing: Collection[str]) -> None:
    """Before any new file is read. A link keeps what its file is known by, however much later that turns up."""
    before = commit.before

    def noted(link: Row) -> Row:
        old = before.source_of(link["to"])
        if not old or old.name not in missing or "missing" in link:
            return link
        twins = [name for name, one in before.sources.items() if one.digest == old.digest and name not in missing]
        return {**link, "missing": {"name": old.name, "digest": old.digest, "twins": twins}}

    _relink(commit, noted)


def follow_moves(commit: Commit, gone: Collection[str], added: Collection[str]) -> None:
    """Before the sources that are `gone` are dropped. A flag on the wrong file is worse than none."""
    before = commit.before
    if not any("missing" in link for link in _links(before)):
        return
    by_digest = defaultdict(list)
    for source in before.sources.values():
        if source.name not in gone:
            by_digest[source.digest].append(source)

    def moved(link: Row) -> Row:
        missing, old = link.get("missing"), before.source_of(link["to"])
        settled = {key: value for key, value in link.items() if key != "missing"}
        if not missing or (old and old.name not in gone):
            return settled
        ending = _ending(link["to"])
        new = _likeliest(missing["name"], [s for s in by_digest[missing["digest"]] if s.name not in missing["twins"]])
        if not new and old and not link["whole"]:  # a whole file that was edited too may be its next edition
            new = _edited(before, old, set(added).difference(missing["twins"]), ending)
        return {**settled, "to": prefix_of(new.first_id) + ending} if new else link

    _relink(commit, moved)


def _ending(entry_id: str) -> str:
    """The hash of the entry's text."""
    return entry_id[len(prefix_of(entry_id)) :]


def _likeliest(name: str, copies: list[Source]) -> Source | None:
    """Of several, the one whose path ends most like the old one, if there is such a one."""
    pairs = (zip(reversed(name.split("/")), reversed(copy.name.split("/")), strict=False) for copy in copies)
    shared = [len(list(takewhile(bool, starmap(eq, parts)))) for parts in pairs]
    return copies[shared.index(max(shared))] if copies and shared.count(max(shared)) == 1 else None


def _edited(snapshot: Snapshot, old: Source, added: Collection[str], linked: str) -> Source | None:
    """The new file that holds most of this one's entries, and the linked one among them."""
    held = defaultdict(set)
    for table in KEYWORD_TABLES:
        for row in snapshot.rows(table, ["id", "source"], {"source": [old.name, *added]}):
            held[row["source"]].add(_ending(row["id"]))
    own = held.pop(old.name)
    heirs = [name for name, endings in held.items() if linked in endings and 2 * len(endings & own) > len(own)]
    return _likeliest(old.name, [snapshot.sources[name] for name in heirs])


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
