"""Which disputes concern the same fact. Settling retires all of a fact's losers, so a doubt leaves it split."""

import functools
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from ingest.relate.facts.disputes import Dispute, Statement, disputes_of
from ingest.relate.facts.terms import REMEMBERED, likeness, terms_of, words_of
from ingest.relate.facts.versions import Version, lines_of, versions_of
from ingest.store.snapshot import Snapshot

FACT_PREFIX = "fact-"
SAME_POINT = 0.6  # the likeness of the parts of one statement that two disputes are about
SAME_REASON = 0.5  # and of the statements' words that their reasons pick out
MOST_COMPARED = 20  # earlier disputes on one statement, with each new one
MOST_VALUES = 4  # of a side, by which disputes without a common statement find each other

Words = frozenset[str]
Pair = tuple[Statement, Statement]


@dataclass(frozen=True, eq=False)
class Fact:
    disputes: tuple[Dispute, ...]  # the eldest first
    versions: list[Version]

    @property
    def id(self) -> str:
        return id_by(self.disputes[0])


def id_by(dispute: Dispute) -> str:
    return FACT_PREFIX + dispute.edge.key[:10]


def facts_of(snapshot: Snapshot) -> list[Fact]:
    disputes = disputes_of(snapshot)
    return snapshot.kept("facts", tuple(disputes), lambda: grouped(disputes))


def grouped(disputes: Sequence[Dispute]) -> list[Fact]:
    """Those with a dispute that is live."""
    if not disputes:
        return []
    from networkx.utils import UnionFind  # slow to import

    joined: UnionFind[Dispute] = UnionFind()
    by_key: dict[str, Dispute] = {}
    for dispute in disputes:  # a verdict goes by the key, so it could not tell these apart
        if (first := by_key.setdefault(dispute.edge.key, dispute)) is not dispute:
            joined.union(first, dispute)
    for dispute in (one for one in disputes if one.follows in by_key):
        joined.union(dispute, by_key[dispute.follows])
    free = [one for one in disputes if one.follows not in by_key]
    for pair in _on_one_statement(free):
        joined.union(*pair)
    agreeing: dict[Dispute, list[Pair]] = defaultdict(list)
    for (one, ends), (other, other_ends) in (*_between_the_same_values(free), *_for_the_same_reason(free)):
        joined.union(one, other)
        agreeing[one] += zip(ends, other_ends, strict=True)
    members: dict[Dispute, list[Dispute]] = defaultdict(list)
    for dispute in disputes:
        members[joined[dispute]].append(dispute)
    return [
        _fact(tuple(group), tuple(pair for one in group for pair in agreeing.get(one, ())))
        for group in members.values()
        if any(one.live for one in group)
    ]


@functools.lru_cache(4096)  # a verdict leaves all other facts as they were
def _fact(disputes: tuple[Dispute, ...], agreeing: tuple[Pair, ...]) -> Fact:
    return Fact(disputes, versions_of(disputes, agreeing))


class _Angle(NamedTuple):
    """What a dispute is about, seen from one of its statements."""

    point: Words  # the statement's words that its rival or the reason has too
    values: Words  # names that only the rival has. A number may be one of anything
    picked: Words  # the words of either that the reason has

    def is_like(self, other: "_Angle") -> bool:
        """One sentence can state two facts: it must be the same part of it, or the same value set against it."""
        values = self.values & other.values
        if values & self.picked & other.picked:
            return True
        is_told = min(len(self.picked), len(other.picked)) > 1  # a reason may be missing, or fit any conflict
        if is_told and likeness(self.picked, other.picked) < SAME_REASON:
            return False
        if values and not (self.point and other.point):
            return True
        return bool(values and self.point & other.point) or likeness(self.point, other.point) >= SAME_POINT


@functools.lru_cache(REMEMBERED)
def _angle(own: str, rival: str, reason: str) -> _Angle:
    words, against, said = terms_of(own).words, terms_of(rival), words_of(reason)
    names = frozenset(value for value in against.values - words if not value[0].isdigit())
    return _Angle(words & (against.words | said), names, (words | against.words) & said)


def _on_one_statement(disputes: Iterable[Dispute]) -> Iterator[tuple[Dispute, Dispute]]:
    at_line: dict[tuple[str, str], list[tuple[Dispute, Statement, Statement]]] = defaultdict(list)
    for dispute in disputes:
        for own, rival in (dispute.ends, dispute.ends[::-1]):
            for line in lines_of(own):
                at_line[line].append((dispute, own, rival))
    for sharing in (found for found in at_line.values() if len(found) > 1):
        earlier: deque[tuple[_Angle, Dispute]] = deque(maxlen=MOST_COMPARED)
        for dispute, own, rival in sharing:
            angle = _angle(own.quote, rival.quote, dispute.edge.reason)
            yield from ((other, dispute) for its, other in earlier if angle.is_like(its))
            earlier.append((angle, dispute))


def _between_the_same_values(disputes: Iterable[Dispute]) -> Iterator[tuple[tuple[Dispute, Pair], ...]]:
    """Without a common statement: the same two values, on a topic to which neither adds much. With aligned ends."""
    alike: dict[tuple[str, str], list[tuple[Words, Dispute, Pair]]] = defaultdict(list)
    for dispute in disputes:
        start, end = dispute.ends
        topic, contrasts = _topic_and_contrasts(start, end, dispute.edge.reason)
        for one, other in contrasts if topic else ():
            alike[min(one, other), max(one, other)].append(
                (topic, dispute, (start, end) if one < other else (end, start))
            )
    for found in (found for found in alike.values() if len(found) > 1):
        by_topic: dict[Words, tuple[Dispute, Pair]] = {}
        for topic, dispute, ends in found:
            if (first := by_topic.setdefault(topic, (dispute, ends)))[0] is not dispute:
                yield first, (dispute, ends)
        with_word: dict[str, list[Words]] = defaultdict(list)
        for topic in by_topic:
            for word in topic:
                with_word[word].append(topic)
        for topic in by_topic:
            for wider in min((with_word[word] for word in topic), key=len):
                if topic < wider and len(wider) < 2 * len(topic):
                    yield by_topic[topic], by_topic[wider]


def _for_the_same_reason(disputes: Iterable[Dispute]) -> Iterator[tuple[tuple[Dispute, Pair], ...]]:
    """The very same reason, if it has a name from each side and a word of their topic. With aligned ends."""
    first: dict[tuple[Words, str, str], tuple[Dispute, Pair]] = {}
    for dispute in (one for one in disputes if one.edge.reason):
        (start, end), reason = dispute.ends, dispute.edge.reason
        angles = _angle(end.quote, start.quote, reason), _angle(start.quote, end.quote, reason)
        own, other = (angle.values & angle.picked for angle in angles)
        if own and other and angles[0].picked - own - other:
            ends = (start, end) if min(own) < min(other) else (end, start)
            key = (words_of(reason), min(*own, *other), max(min(own), min(other)))
            if (earlier := first.setdefault(key, (dispute, ends)))[0] is not dispute:
                yield earlier, (dispute, ends)


@functools.lru_cache(REMEMBERED)
def _topic_and_contrasts(start: Statement, end: Statement, reason: str) -> tuple[Words, list[tuple[str, str]]]:
    """What both are about; and the values that set them apart, or for want of any, all the words that do."""
    one, other = terms_of(start.quote), terms_of(end.quote)
    owns = [
        sorted(a.values - b.words) or [" ".join(sorted(a.words - b.words))] for a, b in ((one, other), (other, one))
    ]
    # Two sites or products may have the very same conflict, and be named only by their files or headings.
    here, there = (
        words_of(" ".join((side.source.partition("/")[2].rpartition(".")[0], *side.headings))) for side in (start, end)
    )
    topic = (one.words | here) & (other.words | there) | (one.words | other.words) & words_of(reason)
    contrasts = product(owns[0][:MOST_VALUES], owns[1][:MOST_VALUES])
    return topic.difference(*owns), [pair for pair in contrasts if pair[0] != pair[1]]
