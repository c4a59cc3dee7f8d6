"""The rival versions of one fact: statements with a common rival agree, unless a finding or their values part them."""

import functools
from collections import defaultdict
from collections.abc import Iterable, Sequence

from ingest.relate.facts.disputes import Dispute, Statement
from ingest.relate.facts.terms import REMEMBERED, likeness, terms_of, words_of
from ingest.relate.inferred.quantities import Quantity, quantities
from ingest.text.wording import readable

Spot = list[Statement]  # one place in a file, as each finding quoted it
Version = list[Spot]

MOST_COMPARED = 20  # versions that a statement is tried against
SAME_FRAME = 0.7  # the likeness of two sentences' other words, from which their names are what they differ in

_said = functools.lru_cache(REMEMBERED)(readable)


def lines_of(statement: Statement) -> list[tuple[str, str]]:
    """Two statements that have one of these in common stand in the same place."""
    return [(statement.id, _said(line)) for line in statement.lines]


class _Classes:
    """Statements in classes that never hold two rivals."""

    def __init__(self, disputes: Iterable[Dispute]) -> None:
        self.rivals: dict[Statement, dict[Statement, str]] = defaultdict(dict)  # each with the finding's reason
        for dispute in disputes:
            start, end = dispute.ends
            self.rivals[start][end] = self.rivals[end][start] = dispute.edge.reason
        self.of = {statement: [statement] for statement in self.rivals}

    def merge(self, one: Statement, other: Statement) -> bool:
        small, large = sorted((self.of[one], self.of[other]), key=len)
        if small is not large:
            if any(self.of[rival] is large for member in small for rival in self.rivals[member]):
                return False
            large += small
            self.of |= dict.fromkeys(small, large)
        return True

    def listed(self) -> list[list[Statement]]:
        """In the order in which they were first reported."""
        found: dict[int, list[Statement]] = defaultdict(list)
        for statement, members in self.of.items():
            found[id(members)].append(statement)
        return list(found.values())


def versions_of(disputes: Sequence[Dispute], agreeing: Iterable[tuple[Statement, Statement]]) -> list[Version]:
    if len(disputes) == 1:
        return [[[end]] for end in disputes[0].ends]
    classes = _Classes(disputes)
    at_line: dict[tuple[str, str], Statement] = {}
    for statement in classes.of:
        for line in lines_of(statement):
            classes.merge(at_line.setdefault(line, statement), statement)
    spots = classes.listed()
    worded: dict[str, Statement] = {}
    for statement in classes.of:
        classes.merge(worded.setdefault(_said(statement.quote), statement), statement)
    for pair in agreeing:
        classes.merge(*pair)
    for members in classes.listed():
        _merge_rivals(classes, members)
    versions: dict[int, Version] = defaultdict(list)
    for spot in spots:
        versions[id(classes.of[spot[0]])].append(spot)
    return list(versions.values())


class _Claim:
    """What a statement sets against one rival."""

    def __init__(self, statement: Statement, rival: Statement, reason: str) -> None:
        self.statement, self.terms, against = statement, terms_of(statement.quote), _figures(rival.quote)
        self.values = self.terms.values - terms_of(rival.quote).words
        self.own = self.terms.words - terms_of(rival.quote).words
        self.named = self.values & words_of(reason)
        self.figures = [
            figure
            for figure in _figures(statement.quote)
            if figure.dimension in {other.dimension for other in against} and not any(map(figure.equals, against))
        ]

    def differs_from(self, other: "_Claim") -> bool:
        if {one.dimension for one in self.figures} & {one.dimension for one in other.figures}:
            return not any(one.equals(figure) for one in self.figures for figure in other.figures)
        if not self.values and not other.values and len(self.own) == len(other.own) == 1:
            return self.own != other.own and self.terms.words - self.own == other.terms.words - other.own
        if not (self.values and other.values) or self.values & other.terms.words or other.values & self.terms.words:
            return False
        frames = (one.terms.words - one.values for one in (self, other))
        return bool(self.named and other.named) or likeness(*frames) >= SAME_FRAME


@functools.lru_cache(REMEMBERED)
def _figures(quote: str) -> list[Quantity]:
    return quantities(_said(quote))


def _merge_rivals(classes: _Classes, members: list[Statement]) -> None:
    rivals = {rival: (own, reason) for own in members for rival, reason in classes.rivals[own].items()}
    if len({id(classes.of[rival]) for rival in rivals}) < 2:
        return
    claims = [_Claim(rival, *against) for rival, against in rivals.items()]
    firsts: list[_Claim] = []
    # Those with a value go first, so that one without cannot bridge two that differ.
    for claim in sorted(claims, key=lambda claim: (not claim.figures, not claim.named, not claim.values)):
        fitting = (first for first in firsts[:MOST_COMPARED] if not claim.differs_from(first))
        if not any(classes.merge(first.statement, claim.statement) for first in fitting):
            firsts.append(claim)
