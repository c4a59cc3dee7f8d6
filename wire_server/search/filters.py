"""Which sources a filter means, and which entry an id means."""

import fnmatch
import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ingest.api.reading import Snapshot, changed_since, last_change, within
from ingest.api.runtime import NotFoundError
from ingest.api.store import Entry, Source
from ingest.api.text import shorten
from wire_server.tools.arguments import SearchArguments
from wire_server.tools.parsing import did_you_mean


class Scope(NamedTuple):
    """What a search may show. None stands for all."""

    sources: set[str] | None
    ids: set[str] | None = None

    def holds(self, entry_id: str, source: str) -> bool:
        return (self.sources is None or source in self.sources) and (self.ids is None or entry_id in self.ids)


def scope_of(snapshot: Snapshot, arguments: SearchArguments) -> tuple[Scope, list[str]]:
    sources, notes = select_sources(snapshot, arguments.source, arguments.tags, arguments.since, arguments.before)
    if not arguments.changed_since or sources == set():
        return Scope(sources), notes
    sources, changed, notes_on_changes = select_changed(snapshot, sources, arguments.changed_since)
    return Scope(sources, changed), [*notes, *notes_on_changes]


def _composed(name: str) -> str:
    """macOS stores an accent apart from its letter, and a keyboard types them as one."""
    return unicodedata.normalize("NFC", name)


def named(sources: Mapping[str, Source], pattern: str) -> list[str]:
    """The most literal reading that matches anything, since real names hold `[` and `*` too."""
    pattern = pattern.removeprefix("./")
    if pattern in sources:
        return [pattern]
    pattern, names = _composed(pattern), {name: _composed(name) for name in sources}
    folder = pattern.rstrip("/")
    glob = re.compile(fnmatch.translate(pattern.replace("**/", "*")))
    readings = (
        lambda name: within(name, folder),
        lambda name: name.startswith(pattern),
        glob.match,
        lambda name: f"/{folder.lower()}/" in f"/{name.lower()}/" or glob.match(name.partition("/")[2]),
    )
    return next((found for reading in readings if (found := [name for name in names if reading(names[name])])), [])


def select_sources(
    snapshot: Snapshot,
    patterns: Sequence[str],
    tags: Sequence[str] = (),
    since: str | None = None,
    before: str | None = None,
) -> tuple[set[str] | None, list[str]]:
    """The names that pass, or None for all; and notes on filters that let nothing through."""
    if not (patterns or tags or since or before):
        return None, []
    sources = snapshot.sources
    found = {pattern: named(sources, pattern) for pattern in patterns}
    notes = []
    if unmatched := [shorten(pattern, 100) for pattern, names in found.items() if not names][:5]:
        folders = ", ".join(list(snapshot.manifest.counts.folders)[:8] or list(sources)[:8])
        notes.append(f"No source matches {', '.join(unmatched)}. Sources start like this: {folders}.")
    listed = {name: sources[name] for names in found.values() for name in names} if patterns else sources
    tagged = [source for source in listed.values() if all(_has_tag(source, tag) for tag in tags)]
    by_date = bool(since or before)
    chosen = {s.name for s in tagged if not by_date or (s.date and (since or "") <= s.date < (before or "~"))}
    if undated := by_date and sum(not source.date for source in tagged):
        notes.append(
            f"Undated documents left out: {undated} of {len(tagged)}. since and before go by the date that a document "
            "states; changedSince needs none."
        )
    if not chosen and not unmatched:
        notes.append("No source matches the filters. wire_explore shows the tags and dates that exist.")
    return (None if sources and len(chosen) == len(sources) else chosen), notes


def _has_tag(source: Source, tag: str) -> bool:
    """`project` covers `project/active`."""
    wanted = _composed(tag).strip("#/").lower()
    return any(f"{_composed(own).lstrip('#').lower()}/".startswith(f"{wanted}/") for own in source.tags)


def select_changed(
    snapshot: Snapshot, sources: set[str] | None, day: str
) -> tuple[set[str], set[str] | None, list[str]]:
    """The sources with a passage that changed since; those passages, unless that is all of them; and a note."""
    asked = [snapshot.sources[name] for name in (snapshot.sources if sources is None else sources)]
    found = {source.name: ids for source in asked if (ids := changed_since(snapshot, source, day)) != []}
    unknown = sum(not last_change(snapshot, source).day for source in asked)
    notes = [] if found else [f"No passage is known to have changed since {day}."]
    notes += [f"Documents left out because it is unknown when they changed: {unknown}."] * bool(unknown)
    if all(ids is None for ids in found.values()):
        return set(found), None, notes
    whole = {"source": [name for name, ids in found.items() if ids is None]}
    entries = {entry_id for table in ("chunks", "records") for entry_id in snapshot.column(table, "id", whole)}
    return set(found), entries.union(*filter(None, found.values())), notes


def find_source(snapshot: Snapshot, name: str) -> Source | None:
    """By its name, or by an ending of it that only one source has."""
    sources = snapshot.sources
    if name in sources:
        return sources[name]
    name = _composed(name)
    found = [n for n, source in sources.items() if _composed(n).endswith(f"/{name}") or _composed(source.label) == name]
    return sources[found[0]] if len(found) == 1 else None


def find_entry(snapshot: Snapshot, given: str) -> tuple[Entry, bool]:
    """The entry with this id, or the first of the source with this name; and whether it was a source's name."""
    owner = snapshot.source_of(given)
    if owner and (entry := snapshot.by_id([given]).get(given)):
        return entry, False
    if source := find_source(snapshot, given):
        return snapshot.by_id([source.first_id])[source.first_id], True
    if owner:
        raise NotFoundError(f"The passage {shorten(given, 100)} is gone: {owner.name} has changed since. Search again.")
    raise NotFoundError(
        f"No entry or source is called {shorten(given, 200)}; it may have been removed."
        f"{did_you_mean(given, list(snapshot.sources)[:2000])} Search again, and use a match's id."
    )
