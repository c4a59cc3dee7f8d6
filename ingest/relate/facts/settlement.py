"""Storing which version of a fact holds: a verdict on each dispute between it and another, and taking that back."""

import secrets
from collections.abc import Collection, Mapping

from ingest.relate.audit.quotes import shown_quote
from ingest.relate.facts.disputes import Statement
from ingest.relate.facts.grouping import Fact, facts_of
from ingest.relate.facts.locations import Location
from ingest.relate.facts.versions import lines_of
from ingest.relate.resolutions import side_of
from ingest.relate.reviewed import SETTLER, edge_of
from ingest.runtime.ids import now
from ingest.store.commit import Commit
from ingest.store.findings import Finding, Report, Side, findings_of, put_findings
from ingest.store.journal import FINDINGS, VERDICTS
from ingest.store.rows import DOUBT
from ingest.store.verdicts import put_verdicts

REASON = "It follows from a fact that a person settled."


def unsettle(commit: Commit, fact: Fact) -> None:
    """What a person had confirmed beforehand stays confirmed."""
    given = commit.before.journal(VERDICTS)
    put_verdicts(
        commit,
        {
            one.edge.key: "confirmed" if not one.follows and (was.get("vouched") or one.edge.finder == DOUBT) else None
            for one in fact.disputes
            if "keep" in (was := given.get(one.edge.key, {}))
        },
    )
    commit.record(FINDINGS, {dispute.finding: None for dispute in fact.disputes if dispute.follows})


def reopen(commit: Commit, fact: Fact) -> None:
    """Where nothing was settled, the confirmation of a supersession is what there is to take back."""
    given = commit.before.journal(VERDICTS)
    if any("keep" in given.get(one.edge.key, {}) for one in fact.disputes):
        unsettle(commit, fact)
    else:
        confirmed = (one.edge for one in fact.disputes if one.edge.key in given)
        put_verdicts(commit, {edge.key: None for edge in confirmed if edge.type == "supersedes"})


def withdraw_what_followed(commit: Commit, rejected: Collection[str]) -> None:
    """Of the findings that settling made, only that of a copy stays, and only while its original is still retired."""
    if not any(SETTLER in finding.reports for finding in findings_of(commit.before).values()):
        return
    for fact in facts_of(commit.before):
        found = [one for one in fact.disputes if not one.follows]
        if any(one.edge.key in rejected for one in found):
            places = {line for one in found for end in one.ends for line in lines_of(end)}
            kept = (one for one in found if one.edge.key not in rejected)
            said = {text for one in kept for end in one.ends for _, text in lines_of(end)}
            unfounded = [
                one
                for one in fact.disputes
                if one.follows and any(line in places or line[1] not in said for line in lines_of(one.ends[1]))
            ]
            put_verdicts(commit, {one.edge.key: None for one in unfounded})
            commit.record(FINDINGS, {one.finding: None for one in unfounded})


def settle(
    commit: Commit,
    fact: Fact,
    kept: Collection[Statement],
    best: Location,
    losers: Mapping[Statement, Location],
    copies: Collection[Location],
) -> None:
    """A loser that was never set against a kept statement gets a finding of its own, against the `best` of them.

    So it stays retired until it is mended itself, whatever becomes of the other losers.
    """
    unsettle(commit, fact)
    sides: dict[str, str] = {}
    retired = set()
    for dispute in fact.disputes:
        edge, (start, end) = dispute.edge, dispute.ends
        if dispute.live and not dispute.follows and side_of(edge, True) != side_of(edge, False):
            for from_holds, winner, loser in ((True, start, end), (False, end, start)):
                if winner in kept and loser in losers:
                    sides[edge.key] = side_of(edge, from_holds)
                    retired.add((loser.id, losers[loser].lines))
    if left := {(one.id, one.lines): one for one in [*losers.values(), *copies] if (one.id, one.lines) not in retired}:
        newer, *older = _sides(commit, [best, *left.values()])
        # Unsure, so that it flags nothing without its verdict, and opens no round of the audit.
        reports, about = {SETTLER: Report(sure=False, reason=REASON, at=now())}, [fact.disputes[0].edge.key]
        made = [
            Finding(type="supersedes", sides=(newer, one), reports=reports, after=0, marks=[], about=about)
            for one in older
        ]
        put_findings(commit, {secrets.token_hex(6): finding for finding in made})
        sides |= {edge.key: side_of(edge, True) for edge in map(edge_of, made)}
    put_verdicts(commit, dict.fromkeys(sides, "confirmed"), sides)


def _sides(commit: Commit, locations: list[Location]) -> list[Side]:
    snapshot = commit.before
    entries = snapshot.by_id([location.id for location in locations])
    return [
        Side.of(snapshot, entries[one.id], list(one.lines), shown_quote(list(one.lines), " ".join(one.lines)))
        for one in locations
    ]
