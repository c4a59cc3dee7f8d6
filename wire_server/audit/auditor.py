"""Serving rounds, and taking reports on them."""

import functools
import threading
from collections import OrderedDict
from typing import NamedTuple

from ingest.api.audit import (
    MARK,
    Finding,
    Focus,
    Ledger,
    Planned,
    checked,
    close_round,
    plan_of,
    recalled,
    rounds_of,
    section_of,
    store_rivals,
    unpacked,
)
from ingest.api.reading import Snapshot, change_of, edge_of, graph_of, verdicts_of
from ingest.api.runtime import BadRequestError, BusyError, NotFoundError
from ingest.api.store import Entry, Store
from ingest.api.text import shorten
from ingest.api.writing import Run
from wire_server.audit.focus import Wish, focus_of
from wire_server.audit.progress import is_being_built, progress_of
from wire_server.audit.texts import DONE, DONE_IN_SCOPE, ROUND_NOTE
from wire_server.render.state import state_notes
from wire_server.search.encoders import Encoders
from wire_server.search.filters import find_entry
from wire_server.tools.arguments import ReportArguments, Reported
from wire_server.tools.results import AuditEntry, AuditResult, Place, Refusal, ReportResult

REMEMBERED = 256  # rounds
LONGEST_REFUSAL, MOST_EXPLAINED, MOST_NOTES = 250, 40, 5


class _Served(NamedTuple):
    wish: Wish
    rounds: list[Planned]  # it is the last, after those that were ahead of it


class Auditor:
    def __init__(self, store: Store, encoders: Encoders) -> None:
        self._store, self._encoders = store, encoders
        # An edit changes the plan while a round is being read, and that round can then be told only from memory.
        self._served: OrderedDict[str, _Served] = OrderedDict()
        self._lock = threading.Lock()

    def next_round(self, wish: Wish, skip: int = 0, ingesting: bool = False) -> AuditResult:
        return self._store.read(functools.partial(self._round, wish, skip, ingesting))

    def characters_left(self, wish: Wish) -> int:
        return self._store.read(lambda s: plan_of(s, self._focus(s, wish)).characters_left())

    def _focus(self, snapshot: Snapshot, wish: Wish) -> Focus:
        return focus_of(snapshot, wish, self._encoders)[0]

    def _round(self, wish: Wish, skip: int, ingesting: bool, snapshot: Snapshot) -> AuditResult:
        focus, notes = focus_of(snapshot, wish, self._encoders)
        plan, progress = plan_of(snapshot, focus), progress_of(snapshot, focus)
        building = is_being_built(snapshot) or (ingesting and not snapshot.sources)
        notes = [
            shorten(" ".join(notes), 250),
            " ".join(state_notes(snapshot, ingesting)) * (building or not snapshot.sources),
        ]
        if len(rounds := plan.first(skip + 1)) <= skip:
            if building and not rounds:
                raise BusyError(f"No round is ready. {notes[-1]} Ask again shortly, or let `wire ingest` finish.")
            ending = _ending(wish, len(rounds)) if snapshot.sources else ""
            return AuditResult(progress=progress, entries=[], note=" ".join(filter(None, [ending, *notes])))
        with self._lock:
            self._served[rounds[-1].name] = _Served(wish, rounds)
            self._served.move_to_end(rounds[-1].name)
            if len(self._served) > REMEMBERED:
                self._served.popitem(last=False)
        entries = []
        for entry, content in plan.shown(snapshot, rounds[-1]):
            source = snapshot.sources[entry.source]
            place = Place(
                source=source.label,
                section_header=section_of(entry) or None,
                changed_at=change_of(snapshot, entry.id, entry.source).day or None,
            )
            entries.append(AuditEntry(id=entry.id, content=content, provenance=place))
        note = " ".join(filter(None, [ROUND_NOTE, *notes]))
        return AuditResult(round=rounds[-1].name, progress=progress, entries=entries, note=note)

    def report(self, arguments: ReportArguments, reporter: str) -> ReportResult:
        name, notes = (arguments.round or "").strip(), []
        served = self._store.read(functools.partial(self._recall, name)) if name else None
        if name and not served:
            unknown = f"There is no round {shorten(name, 60)}, or its documents have changed. Ask wire_audit again."
            if not arguments.findings:
                raise NotFoundError(unknown)
            notes.append(f"No round was closed. {unknown}")
        if not (name or arguments.findings):
            raise BadRequestError("There is nothing to record. Send findings, or the round that had none.")
        if served:  # so that its pairs stay as they are, in a container that was ingested without them
            store_rivals(Run(self._store))
        recorded, refused = self._record(arguments.findings, reporter, served)

        def result(snapshot: Snapshot) -> ReportResult:
            try:
                focus = self._focus(snapshot, served.wish if served else Wish())
            except NotFoundError:  # its sources have gone meanwhile
                focus = self._focus(snapshot, Wish())
            remarks = [_remark(snapshot, finding, reporter) for finding in recorded]
            again = ["Send the refused findings that you can mend again, without a round."] * bool(refused)
            return ReportResult(
                recorded=[edge_of(finding).id for finding in recorded],
                refused=refused,
                progress=progress_of(snapshot, focus),
                note=" ".join([*notes, *list(filter(None, dict.fromkeys(remarks)))[:MOST_NOTES], *again]) or None,
            )

        return self._store.read(result)

    def _recall(self, name: str, snapshot: Snapshot) -> _Served | None:
        if served := self._served.get(name):
            return served
        wish = Wish.of_round(name)
        if stored := rounds_of(snapshot).get(name):
            return _Served(wish, [Planned(name, unpacked(stored.marks, MARK))])
        try:
            rounds = recalled(snapshot, self._focus(snapshot, wish), name)
        except NotFoundError:
            return None
        return _Served(wish, rounds) if rounds else None

    def _record(
        self, reported: list[Reported], reporter: str, served: _Served | None
    ) -> tuple[list[Finding], list[Refusal]]:
        """Checking is the slow part, so it is done before the lock is taken, and again only if a source has changed."""

        def check(snapshot: Snapshot) -> tuple[object, list[Finding], list[Refusal]]:
            return snapshot.manifest.state_of("sources"), *_checked(snapshot, reported, reporter)

        state, findings, refused = self._store.read(check)
        if not (findings or served):
            return [], refused
        with self._store.commit() as commit:
            if commit.before.manifest.state_of("sources") != state:
                _, findings, refused = check(commit.before)
            ledger = Ledger(commit)
            findings = list(map(ledger.add, findings))
            if served:
                close_round(commit, served.rounds, served.wish.scope)
        return findings, refused


def _checked(snapshot: Snapshot, reported: list[Reported], reporter: str) -> tuple[list[Finding], list[Refusal]]:
    findings: list[Finding] = []
    refused: list[Refusal] = []
    for index, one in enumerate(reported):
        try:
            ends = [(one.from_, one.from_quote), (one.to, one.to_quote)]
            entries = [(_entry(snapshot, given.strip()), quote) for given, quote in ends]
            findings.append(checked(snapshot, one.type, entries, reporter, one.reason.strip(), one.sure))
        except (BadRequestError, NotFoundError) as error:
            longest = LONGEST_REFUSAL if len(refused) < MOST_EXPLAINED else 30
            refused.append(Refusal(index=index, reason=shorten(str(error), longest)))
    return findings, refused


def _entry(snapshot: Snapshot, given: str) -> Entry:
    entry, by_name = find_entry(snapshot, given)
    if by_name and snapshot.sources[entry.source].entries > 1:
        raise BadRequestError(f"{shorten(given, 100)} is a source. Send the id of the entry that holds the quote.")
    return entry


def _remark(snapshot: Snapshot, finding: Finding, reporter: str) -> str:
    """Where the flag is not what the reporter would expect."""
    edge = edge_of(finding)
    standing, sure = graph_of(snapshot).by_id.get(edge.id), finding.reports[reporter].sure
    if bool(standing) == sure:
        return ""
    if verdict := verdicts_of(snapshot).get(edge.key):
        return f"{edge.id} stays {verdict}: a person's verdict outranks a finding."
    if standing:
        return f"{edge.id} stays flagged, since it was also found by {standing.reporter or 'the local rules'}."
    return f"{edge.id} flags nothing for now, since one of its sides is superseded."


def _ending(wish: Wish, open_rounds: int) -> str:
    if open_rounds:
        return f"There is no round that far on: {open_rounds} are open, and skip 0 gives the first."
    what = DONE_IN_SCOPE if wish.scope else DONE
    return (
        f"{what} wire_explore lists the sure findings, by fact, as entityType Conflict in mode list. The user finds "
        "the unsure ones with `wire edges --verdict unsure`, or in `wire ui`."
    )
