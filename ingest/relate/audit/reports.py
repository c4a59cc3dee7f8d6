"""Checking what a reader reports, and recording it together with the round that it closes."""

import secrets
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from ingest.relate.audit.leads import leads_of
from ingest.relate.audit.pieces import Passage
from ingest.relate.audit.plan import Planned
from ingest.relate.audit.quotes import quoted_lines, shown_quote
from ingest.relate.reviewed import edge_of
from ingest.runtime.errors import BadRequestError
from ingest.runtime.ids import now
from ingest.store.commit import Commit
from ingest.store.findings import Finding, Report, Side, findings_of, placed, put_findings
from ingest.store.rounds import Round, closed_rounds, packed, put_rounds, rounds_of
from ingest.store.rows import EdgeType, Entry
from ingest.store.snapshot import Snapshot


def checked(
    snapshot: Snapshot, kind: EdgeType, ends: Sequence[tuple[Entry, str]], reporter: str, reason: str, sure: bool
) -> Finding:
    """`ends` are the two entries, each with what was quoted from it."""
    sides, marks = [], []
    for name, (entry, quote) in zip(("fromQuote", "toQuote"), ends, strict=True):
        if not (lines := quoted_lines(entry, quote)):
            raise BadRequestError(f"{name} is not in {entry.id}. Copy a whole sentence or row of it, word for word.")
        sides.append(Side.of(snapshot, entry, lines, shown_quote(lines, quote)))
        marks += Passage(entry).marks_of(lines)[:1]
    if sides[0].overlaps(sides[1]):
        raise BadRequestError("Both quotes are from one statement. A finding needs two; tell the user of this instead.")
    if kind != "corroborates" and sides[0].says_as(sides[1]) and ends[0][0].context == ends[1][0].context:
        raise BadRequestError("The two quotes are the same words under the same headings. Quote the parts that differ.")
    report = Report(sure=sure, reason=reason, at=now())
    finding = Finding(
        type=kind, sides=(sides[0], sides[1]), reports={reporter: report}, after=0, marks=marks * (len(marks) == 2)
    )
    if finding.leads_on:
        finding = finding.model_copy(update={"leads": packed(leads_of(snapshot, sides, reason))})
    return finding


class Ledger:
    """The findings, while a commit adds to them."""

    def __init__(self, commit: Commit) -> None:
        self._commit, self._findings = commit, dict(findings_of(commit.before))
        self._closed = closed_rounds(commit.before)
        self._keys = {edge_of(finding).key for finding in self._findings.values()}
        self._between: dict[frozenset[str], list[str]] = defaultdict(list)
        for name, finding in self._findings.items():
            self._between[_entries_of(finding)].append(name)

    def alike(self, new: Finding) -> list[str]:
        return [name for name in self._between[_entries_of(new)] if self._findings[name].is_like(new)]

    def add(self, new: Finding) -> Finding:
        """One that is known keeps its quotes, and with them its edge's id and any verdict on it."""
        if not (names := self.alike(new)):
            name = secrets.token_hex(6)
            about = [name] * (edge_of(new).key in self._keys)  # or a verdict on one would hold for both
            return self.put(name, new.model_copy(update={"after": self._closed, "about": about}))
        for name in names:
            self.put(name, self._merged(self._findings[name], new))
        return self._findings[names[0]]

    def put(self, name: str, finding: Finding) -> Finding:
        if name not in self._findings:
            self._between[_entries_of(finding)].append(name)
            self._keys.add(edge_of(finding).key)
        if self._findings.get(name) != finding:
            self._findings[name] = finding
            put_findings(self._commit, {name: finding})
        return finding

    def _merged(self, old: Finding, new: Finding) -> Finding:
        said = {reporter: (report.sure, report.reason) for reporter, report in old.reports.items()}
        news = {who: one for who, one in new.reports.items() if said.get(who) != (one.sure, one.reason)}
        leading = {"leads": new.leads, "after": self._closed} if new.leads_on and not old.leads_on else {}
        return old.model_copy(update={"reports": old.reports | news, **leading})


def _entries_of(finding: Finding) -> frozenset[str]:
    return frozenset(side.id for side in finding.sides)


def close_round(commit: Commit, rounds: Sequence[Planned], scope: str) -> None:
    """The last of these. Those ahead of it are kept as they are, since someone is probably reading them."""
    *ahead, read = rounds
    stored = rounds_of(commit.before)
    changes = {one.name: Round(number=0, marks=packed(one.marks), at=now()) for one in ahead if one.name not in stored}
    if read.name not in stored or not stored[read.name].number:
        changes[read.name] = Round(
            number=closed_rounds(commit.before) + 1, marks=packed(read.marks), scope=scope, at=now()
        )
        put_rounds(commit, changes)


class Imported(NamedTuple):
    findings: int
    rounds: int


def import_audit(commit: Commit, findings: Mapping[str, Finding], rounds: Iterable[tuple[str, Round]]) -> Imported:
    """What this container knows already stays as it is."""
    held, ledger, added = findings_of(commit.before), Ledger(commit), 0
    for name, finding in placed(commit.before, findings).items():
        if name not in held and not ledger.alike(finding):
            ledger.put(name, finding.model_copy(update={"after": 0}))
            added += 1
    known = {name for name, one in rounds_of(commit.before).items() if one.number}
    new = sorted(((name, one) for name, one in rounds if one.number and name not in known), key=lambda n: n[1].number)
    numbered = enumerate(new, closed_rounds(commit.before) + 1)
    put_rounds(commit, {name: one.model_copy(update={"number": number}) for number, (name, one) in numbered})
    return Imported(added, len(new))
