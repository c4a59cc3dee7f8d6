"""What readers have reported. A finding names two statements, and follows them as the files change."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import PurePosixPath
from typing import Annotated, Self

from pydantic import BaseModel, Field

from ingest.store.commit import Commit
from ingest.store.journal import FINDINGS
from ingest.store.lance import Where
from ingest.store.rounds import forget_pieces
from ingest.store.rows import MUTUAL, TABLE_ROW, EdgeType, Entry
from ingest.store.schema import KEYWORD_TABLES
from ingest.store.snapshot import Snapshot
from ingest.text.keywords import stems
from ingest.text.wording import addresses, readable, wording, words_alone

MOST_TWINS = 50  # a statement in more places than this is boilerplate, and could not be told from its twins
FEWEST_WORDS = 3  # besides stop words; anything shorter may turn up in another file by chance


class Side(BaseModel, frozen=True):
    id: str
    source: str
    key: str
    headings: list[str]
    quote: str
    lines: list[str] = Field(min_length=1)  # the whole sentences or rows that were quoted
    twins: list[tuple[str, str]]  # the source and key of other entries that said the same all along, and so are not it
    header: list[str] = []  # the words that head a row's table, without which it says something else

    @classmethod
    def of(cls, snapshot: Snapshot, entry: Entry, lines: list[str], quote: str) -> Self:
        twins = [(other.source, other.key) for other in _holders(snapshot, lines) if other.id != entry.id]
        return cls(
            id=entry.id,
            source=entry.source,
            key=entry.key,
            headings=entry.headings,
            quote=quote,
            lines=lines,
            twins=twins,
            header=header_words(entry, lines),
        )

    def at(self, entry: Entry) -> Self:
        place = {"id": entry.id, "source": entry.source, "key": entry.key, "headings": entry.headings}
        return self.model_copy(update=place)

    def has_twin_in(self, source: str) -> bool:
        return source != self.source and any(source == other for other, _ in self.twins)

    def says_as(self, other: "Side") -> bool:
        return _said(self.lines) == _said(other.lines)

    def overlaps(self, other: "Side") -> bool:
        return self.id == other.id and not _said(self.lines).isdisjoint(_said(other.lines))


class Report(BaseModel, frozen=True):
    sure: bool
    reason: str
    at: str


class Finding(BaseModel, frozen=True):
    type: EdgeType
    sides: tuple[Side, Side]
    reports: dict[str, Report] = Field(min_length=1)  # by reporter, so that each can withdraw only its own
    after: int  # rounds had been closed when it was first reported as sure
    marks: list[Annotated[int, Field(ge=-(2**63), lt=2**63)]] = Field([], max_length=2)  # of the quoted pieces
    about: list[str] = []  # sets its edge apart from an earlier finding's that has the same quotes in other places
    leads: str = ""  # packed pairs of pieces that it suggests comparing

    @property
    def leads_on(self) -> bool:
        """Whether other passages that state either side are worth reading."""
        return self.type in ("contradicts", "supersedes") and any(report.sure for report in self.reports.values())

    def is_like(self, other: "Finding") -> bool:
        """The same relation between the same two statements, however much of them was quoted."""
        orders = (other.sides, other.sides[::-1]) if self.type in MUTUAL else (other.sides,)
        return self.type == other.type and any(all(map(Side.overlaps, self.sides, sides)) for sides in orders)


def findings_of(snapshot: Snapshot) -> dict[str, Finding]:
    def parse() -> dict[str, Finding]:
        return {name: Finding.model_validate(stored) for name, stored in snapshot.journal(FINDINGS).items()}

    return snapshot.derived("findings", [FINDINGS], parse)


def live_findings(snapshot: Snapshot) -> dict[str, Finding]:
    """Those whose two statements are there. The others are kept, since a file may come back."""

    def select() -> dict[str, Finding]:
        findings = findings_of(snapshot)
        held = _held(snapshot, findings.values())
        return {name: one for name, one in findings.items() if all(side.id in held for side in one.sides)}

    return snapshot.derived("live findings", [FINDINGS, "sources"], select)


def put_findings(commit: Commit, findings: Mapping[str, Finding]) -> None:
    commit.record(FINDINGS, {name: finding.model_dump(mode="json") for name, finding in findings.items()})


def erase_ended_findings(commit: Commit) -> None:
    """They quote text that is gone. Should it come back, it counts as unread."""
    before = commit.before
    ended = {name: one for name, one in findings_of(before).items() if name not in live_findings(before)}
    held = _held(before, ended.values())
    sides = (pair for one in ended.values() for pair in zip(one.sides, one.marks, strict=False))
    forget_pieces(commit, [mark for side, mark in sides if side.id not in held])
    commit.record(FINDINGS, dict.fromkeys(ended))


def follow_findings(commit: Commit, published: Snapshot) -> None:
    """In the commit that changes the sources, so that no reader and no crash finds a flag missing."""
    if commit.manifest.state_of("sources") == published.manifest.state_of("sources"):
        return
    if not (findings := findings_of(published)):
        return
    had, earlier = _held(published, findings.values()), published.sources
    commit.catch_up()
    now = commit.before
    held = _held(now, findings.values())
    lost = [side for finding in findings.values() for side in finding.sides if side.id not in held]
    if not lost:
        return
    # A side that was lost before can only be in what is new.
    fresh = [name for name, one in now.sources.items() if name not in earlier or earlier[name].revision != one.revision]
    new = [set(words.split()) for table in KEYWORD_TABLES for words in now.column(table, "keywords", {"source": fresh})]
    sought = {side.id for side in lost if side.id in had or any(map(_words(side.lines).issubset, new))}
    moved = _relocated(now, findings, sought)
    put_findings(commit, {name: finding for name, finding in moved.items() if finding != findings[name]})


def placed(snapshot: Snapshot, findings: Mapping[str, Finding]) -> dict[str, Finding]:
    """Another container's findings, at their places in this one."""
    named = {side.id for finding in findings.values() for side in finding.sides}
    return _relocated(snapshot, findings, named - _held(snapshot, findings.values()))


def _held(snapshot: Snapshot, findings: Iterable[Finding]) -> set[str]:
    where = {"id": {side.id for finding in findings for side in finding.sides}}
    return {entry_id for table in KEYWORD_TABLES for entry_id in snapshot.column(table, "id", where)}


def _relocated(snapshot: Snapshot, findings: Mapping[str, Finding], ids: Collection[str]) -> dict[str, Finding]:
    keys = {side.key for finding in findings.values() for side in finding.sides if side.id in ids}
    copies = snapshot.entries({"key": keys})

    def found(side: Side) -> Side:
        if side.id not in ids:
            return side
        same = [entry for entry in copies if entry.key == side.key and not side.has_twin_in(entry.source)]
        near = [entry for entry in same if entry.source == side.source]
        near = near or [e for e in _holders(snapshot, side.lines, side.source) if _may_be(side, e)]
        places = near or same or [entry for entry in _holders(snapshot, side.lines) if _may_be(side, entry)]
        return side.at(max(places, key=lambda entry: _likeness(side, entry))) if places else side

    return {
        name: finding.model_copy(update={"sides": tuple(map(found, finding.sides))})
        for name, finding in findings.items()
    }


def _may_be(side: Side, entry: Entry) -> bool:
    """Whether these words are the side's own in a new place, and not another passage's."""
    if header_words(entry, side.lines) != side.header:
        return False
    if entry.source == side.source and entry.headings == side.headings:
        return True
    if any(entry.source == source or entry.key == key for source, key in side.twins):
        return False
    return entry.source == side.source or (len(_words(side.lines)) >= FEWEST_WORDS and len(side.twins) < MOST_TWINS)


def _likeness(side: Side, entry: Entry) -> tuple[bool, ...]:
    name = PurePosixPath(entry.source).name == PurePosixPath(side.source).name
    return entry.headings == side.headings, name


def _holders(snapshot: Snapshot, lines: Sequence[str], source: str | None = None) -> Iterator[Entry]:
    """The entries that hold the longest of these lines. A cut may have left the others in the entries beside."""
    words, where = sorted(_words(lines)), {"source": [source]} if source else None
    if words:
        rows = [row for t in KEYWORD_TABLES for row in snapshot.matching(t, words, 4 * MOST_TWINS, where, every=True)]
        entries = snapshot.entries({"id": [row["id"] for row in rows]})
    else:
        entries = snapshot.entries(where, ["chunks"]) if where else []
    for entry in entries:
        own = _said_in([entry])
        if _said([max(lines, key=len)]) <= own:
            beside: Where = {"source": [entry.source], "index": [entry.index - 1, entry.index + 1]}
            if _said(lines) <= own or _said(lines) <= own | _said_in(snapshot.entries(beside)):
                yield entry


def header_words(entry: Entry, lines: Sequence[str]) -> list[str]:
    said = _said(lines)
    rows = (s for s in entry.parts if s.kind == TABLE_ROW and _said([entry.text[s.start : s.end]]) <= said)
    return next((words_alone(readable(entry.header_of(row))) for row in rows), [])


def _words(lines: Sequence[str]) -> set[str]:
    return stems(readable(max(lines, key=len)))


def _said(lines: Iterable[str]) -> set[tuple[str, ...]]:
    return {(*wording(readable(line)), *addresses(line)) for line in lines}


def _said_in(entries: Iterable[Entry]) -> set[tuple[str, ...]]:
    return _said(entry.text[span.start : span.end] for entry in entries for span in entry.parts)
