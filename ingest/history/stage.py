"""Giving each entry the day of its last change. Unknown is better than wrong."""

import functools
import json
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from datetime import date
from itertools import pairwise
from typing import get_args

import numpy as np

from ingest.history.tracked import Committed, Tracked
from ingest.history.wording import on_one_line, style_of, words_of
from ingest.runtime.engine import InterruptedIngestError, weighed
from ingest.runtime.ids import number_of
from ingest.runtime.versions import HISTORY
from ingest.stages.run import Run
from ingest.store.changes import CHANGES, UNKNOWN, Changed, Way
from ingest.store.rows import HEADING, Entry, Row, Source, Stamp
from ingest.store.snapshot import Snapshot
from ingest.store.upkeep import upkeep
from ingest.text.dates import is_believable

SENTENCE = np.dtype([("hash", "<i8"), ("day", "S10"), ("by", "u1"), ("entry", "<u2")])
WAYS: tuple[Way, ...] = get_args(Way)
MOST_ENTRIES = 5000  # a larger source has one day for all
SLICE = 8000  # entries in one commit
# Nobody edits two files within the first, or three within the second. Those were copied, unpacked or checked out.
MOMENT, MINUTE = 2, 60  # seconds


def date_pending(run: Run, roots: Iterable[str]) -> None:
    """For the sources of these roots whose text or whose last commit is new."""
    sources, bases = run.store.read(lambda s: (s.sources, s.arrow(CHANGES, ["source", "basis"]).to_pydict()))
    known, prefixes = dict(zip(bases["source"], bases["basis"], strict=True)), set(roots)
    own, gone = [source for source in sources.values() if source.root in prefixes], known.keys() - sources.keys()
    with ExitStack() as stack:
        tracked = Tracked(own, stack, run.warnings)
        wanted = {source.name: f"{HISTORY} {source.revision} {tracked.basis(source.name)}" for source in own}
        pending = [source for source in own if known.get(source.name) != wanted[source.name]]
        tracked.load([source.name for source in pending])
        dater, done = _Dater(sources, tracked, gone), 0
        for some in weighed(pending, lambda source: min(source.entries, MOST_ENTRIES) + 1, SLICE):
            if done:
                run.progress("Dating", done, len(pending))
            rows = run.store.read(functools.partial(dater.rows, some))
            with run.store.commit() as commit:
                commit.delete(CHANGES, {"source": [source.name for source in some]})
                commit.add(CHANGES, [{**row, "basis": wanted[row["source"]]} for row in rows])
            upkeep(run.store)
            if (done := done + len(some)) < len(pending) and run.interrupted():
                raise InterruptedIngestError
    if gone:
        with run.store.commit() as commit:
            commit.delete(CHANGES, {"source": gone})


class _Dater:
    def __init__(self, sources: Mapping[str, Source], tracked: Tracked, gone: set[str]) -> None:
        self._sources, self._tracked, self._gone = sources, tracked, gone

    def rows(self, sources: Sequence[Source], snapshot: Snapshot) -> list[Row]:
        by_name = {source.name: source for source in sources}
        entries: dict[str, list[Entry]] = defaultdict(list)
        for entry in snapshot.entries({"source": [s.name for s in sources if s.entries <= MOST_ENTRIES]}):
            entries[entry.source].append(entry)
        committed = self._tracked.committed(by_name, entries)
        earlier = {row["source"]: row for row in snapshot.rows(CHANGES, where={"source": by_name.keys() | self._gone})}
        copies = {row["digest"]: row for row in snapshot.rows(CHANGES, where={"digest": {s.digest for s in sources}})}
        elsewhere = _sentences(*(earlier[name] for name in self._gone if name in earlier))
        rows = []
        for source in sources:
            hashes = {entry.id: _hashes(entry) for entry in entries[source.name]}
            before = earlier.get(source.name) or copies.get(source.digest)
            sent = {e.id: e.place["sent"] for e in entries[source.name] if "sent" in e.place}  # a mailbox's messages
            rows.append(self._row(source, hashes, before, committed.get(source.name), elsewhere, sent))
        return rows

    def _row(
        self,
        source: Source,
        hashes: dict[str, list[int]],
        before: Row | None,
        committed: Committed | None,
        elsewhere: dict[int, Changed],
        sent: dict[str, str],
    ) -> Row:
        known = _sentences(before) if before else {}
        wanted = {one for some in hashes.values() for one in some}
        if not before and 2 * len(wanted & elsewhere.keys()) > len(wanted):  # moved, and edited too
            known, before = elsewhere, {"digest": "", "day": "", "at": ""}
        new = self._of_new_text(source, before, committed)
        if before and before["digest"] == source.digest and not before["days"]:  # one day for all, perhaps better known
            known = {}
        elif before and before["digest"] not in ("", source.digest):
            known |= dict.fromkeys(_beside_deletions(before, wanted), new)
        sentences: list[tuple[int, str, int, int]] = []
        days: dict[str, Changed] = {}
        for number, (entry_id, own) in enumerate(hashes.items()):
            if entry_id in sent:
                dated = dict.fromkeys(own, Changed(sent[entry_id], "document"))
            elif committed and entry_id in committed.entries:
                day = committed.entries[entry_id]
                dated = dict.fromkeys(own, Changed(day, "git") if day else _by_properties(source))
            else:
                dated = {one: known.get(one, new) for one in own}
            sentences += [(one, day, WAYS.index(by), number) for one, (day, by) in dated.items()]
            days[entry_id] = max(dated.values(), default=UNKNOWN)
        latest = max(days.values(), default=new)
        return {
            "source": source.name,
            "digest": source.digest,
            "at": date.today().isoformat(),
            "day": latest.day,
            "by": latest.by,
            "days": json.dumps({i: one for i, one in days.items() if one.day}) if len(set(days.values())) > 1 else "",
            "sentences": np.array(sentences, SENTENCE).tobytes(),
        }

    def _of_new_text(self, source: Source, before: Row | None, committed: Committed | None) -> Changed:
        """The day of what no earlier version held."""
        in_git = Changed(committed.file, "git") if committed and committed.file is not None else None
        if before and before["digest"] == source.digest:  # the same bytes: moved, committed, or read by newer code
            if before["day"] or not (source.saved or in_git):
                return UNKNOWN if before["days"] else Changed(before["day"], before["by"])
        elif before and source.saved <= before["day"] and not in_git:
            day, today = _day_of(source), date.today().isoformat()
            return Changed(day if before["at"] <= day <= today else today, "seen")
        if source.saved or in_git:
            return _by_properties(source) if source.saved or not in_git else in_git
        return UNKNOWN if self._came_in_bulk(source) or not _day_of(source) else Changed(_day_of(source), "file")

    @functools.cached_property
    def _moments(self) -> list[float]:
        return sorted(_moment_of(source) for source in self._sources.values() if source.root)

    def _came_in_bulk(self, source: Source) -> bool:
        moment, moments = _moment_of(source), self._moments
        near = [bisect_right(moments, moment + by) - bisect_left(moments, moment - by) for by in (MOMENT, MINUTE)]
        return near[0] > 1 or near[1] > 2


def _by_properties(source: Source) -> Changed:
    return Changed(source.saved, "document") if source.saved else UNKNOWN


def _moment_of(source: Source) -> float:
    return int(Stamp.of(source.stamp).file.split(":")[1]) / 1e9


def _day_of(source: Source) -> str:
    day = date.fromtimestamp(min(max(_moment_of(source), 0), 2**32)).isoformat()
    return day if is_believable(day) else ""


def _hashes(entry: Entry) -> list[int]:
    """Each sentence under its heading: a value that another section had all along is still new here."""
    heading, style = words_of(" ".join(entry.headings[-1:])), style_of(entry.source)
    wordings = (on_one_line(words_of(entry.text[s.start : s.end], style)) for s in entry.parts if s.kind != HEADING)
    return [number_of(heading, words) for words in wordings if words] or [number_of(heading)]


def _beside_deletions(before: Row, left: set[int]) -> Iterator[int]:
    """A passage that has lost a sentence has changed too. The sentence next to the gap carries the day."""
    for one, other in pairwise(np.frombuffer(before["sentences"], SENTENCE)[["hash", "entry"]].tolist()):
        if one[1] == other[1] and (one[0] in left) != (other[0] in left):
            yield one[0] if one[0] in left else other[0]


def _sentences(*rows: Row) -> dict[int, Changed]:
    packed: Iterator[tuple[int, bytes, int, int]] = (
        one for row in rows for one in np.frombuffer(row["sentences"], SENTENCE).tolist()
    )
    return {hashed: Changed(day.decode(), WAYS[by]) if day else UNKNOWN for hashed, day, by, _ in packed}
