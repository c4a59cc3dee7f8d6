"""The sentences worth comparing with a chunk's: the nearest few, in the nearest chunks of other sources."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from ingest.models.vectors import Floats, unit
from ingest.relate.inferred.claims import Claim, claim_of
from ingest.relate.inferred.elaborations import NAMED_COSINE, detail_edges, topics_of
from ingest.relate.inferred.pairs import LEAST_COSINE, Pair, notice_in, pair_of
from ingest.relate.inferred.records import pairs_with, rule_of
from ingest.relate.inferred.surroundings import Surroundings, surroundings_of
from ingest.stages.rule_failures import RuleFailures
from ingest.store.rows import Edge, Entry
from ingest.store.snapshot import Snapshot
from ingest.text.genres import is_report
from ingest.text.keywords import stems

NEIGHBOURS = 32  # chunks. This cap and the next keep the cost linear, however alike the files are
PARTNERS = 3  # different sentences for each sentence
OWN_CHUNKS = 200  # of a source's own, at most this many are looked past to reach other sources
EXACT_UP_TO = 50_000  # vectors; comparing a batch with all of them is quicker than asking the index for each
COPIED = 0.6  # of their words: two chunks that share more are one witness


@dataclass
class Candidates:
    pairs: list[Pair] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)  # those that need no judge


class _Passage:
    def __init__(self, snapshot: Snapshot, entry: Entry, vectors: Floats, failures: RuleFailures) -> None:
        """What fails on its own text is put down to its source, and not to those that it is compared with."""
        self.entry, self.vectors, self.source = entry, vectors, snapshot.sources[entry.source]
        self._failures = failures
        self._claims: dict[int, Claim | None] = {}

    def claim(self, number: int) -> Claim | None:
        if number not in self._claims:
            self._claims[number] = None
            with self._failures.guarding(self.source.name):
                self._claims[number] = claim_of(self.source, self.entry, self.entry.statements[number])
        return self._claims[number]

    @functools.cached_property
    def topics(self) -> list[set[str]]:
        with self._failures.guarding(self.source.name):
            return [] if is_report(self.source.title) else topics_of(self.entry)
        return []

    @functools.cached_property
    def centre(self) -> Floats:
        return unit(self.vectors.mean(axis=0))

    @functools.cached_property
    def words(self) -> set[str]:
        return stems(self.entry.body)


def candidates_for(snapshot: Snapshot, ids: Sequence[str], failures: RuleFailures) -> Candidates:
    rows, targets = snapshot.vectors({"id": ids})
    if not len(targets):
        return Candidates()
    sources = [snapshot.sources[name] for name in rows["source"].to_pylist()]
    reaches = [NEIGHBOURS + min(source.embeddable, OWN_CHUNKS) for source in sources]
    nearest = snapshot.nearest(targets, max(reaches), exact_up_to=EXACT_UP_TO)
    near = {
        entry_id: [row["id"] for row in found[:reach] if snapshot.sources[row["source"]].digest != source.digest][
            :NEIGHBOURS
        ]
        for entry_id, source, reach, found in zip(rows["id"].to_pylist(), sources, reaches, nearest, strict=True)
    }
    entries = snapshot.entries({"id": {*near, *(other for others in near.values() for other in others)}})
    vectors = snapshot.sentence_vectors(entries)
    passages = {e.id: _Passage(snapshot, e, vectors[e.id], failures) for e in entries if e.id in vectors}
    found = Candidates()
    for entry_id, others in near.items():
        if entry_id in passages and (neighbours := [passages[other] for other in others if other in passages]):
            passage = passages[entry_id]
            with failures.guarding(passage.source.name):
                found.pairs += _pairs(passage, neighbours)
                for neighbour in neighbours:
                    found.edges += [*_details(passage, neighbour), *_details(neighbour, passage)]
    disputed = {claim.end.id for pair in found.pairs if pair.disputes for claim in (pair.a, pair.b)}
    around = surroundings_of(snapshot, [passages[entry_id].entry for entry_id in disputed])
    pairs = [pair for pair in found.pairs if not _explained(pair, around, failures)]
    return Candidates([*pairs, *_row_pairs(snapshot, entries, near, passages, failures)], found.edges)


def _row_pairs(
    snapshot: Snapshot,
    entries: list[Entry],
    near: dict[str, list[str]],
    passages: dict[str, _Passage],
    failures: RuleFailures,
) -> Iterator[Pair]:
    rules = {}
    for record in (entry for entry in entries if entry.table is not None):
        with failures.guarding(record.source):
            if rule := rule_of(snapshot.sources[record.source], record):
                rules[record.id] = rule
    both_ways = {
        pair for one, others in near.items() if rules for other in others for pair in ((one, other), (other, one))
    }
    for record_id, passage_id in sorted(both_ways):
        if (
            record_id in rules
            and (passage := passages.get(passage_id))
            and passage.words.issuperset(rules[record_id].label)
        ):
            with failures.guarding(passage.source.name):
                claims = filter(None, map(passage.claim, range(len(passage.vectors))))
                yield from pairs_with(rules[record_id], list(claims))


def _pairs(passage: _Passage, neighbours: list[_Passage]) -> Iterator[Pair]:
    places = [(other, number) for other in neighbours for number in range(len(other.vectors))]
    cosines = passage.vectors @ np.concatenate([other.vectors for other in neighbours]).T
    for number, row in enumerate(cosines):
        close = np.flatnonzero(row >= min(LEAST_COSINE.values()))
        if not len(close) or not (mine := passage.claim(number)):
            continue
        wordings: set[str] = set()
        for at in close[np.argsort(-row[close], kind="stable")][: 4 * PARTNERS]:
            other, its_number = places[at]
            if not (theirs := other.claim(its_number)) or theirs.text == mine.text:
                continue
            wordings.add(theirs.text)
            if len(wordings) > PARTNERS:
                break
            first, second = sorted((mine, theirs), key=lambda claim: (claim.text, claim.end))
            if pair := pair_of(first, second, round(float(row[at]), 3)):
                copied = (
                    len(passage.words & other.words) > COPIED * len(passage.words | other.words)
                    and len(passage.vectors) > 2
                )
                if pair.disputes or not copied:
                    yield pair


def _explained(pair: Pair, around: dict[str, Surroundings], failures: RuleFailures) -> bool:
    """Whether the rest of the two documents shows that a difference is no dispute."""
    if not pair.disputes or notice_in(pair.a, pair.b):  # a notice may well repeat the text and the value that it ends
        return False
    one, other = around[pair.a.end.id], around[pair.b.end.id]
    if one.shares_text(other):
        return True
    for rest, own, claim, values in ((one, pair.a, pair.b, pair.b_values), (other, pair.b, pair.a, pair.a_values)):
        with failures.guarding(own.end.source):
            if rest.also_states(claim, values):
                return True
    return False


def _details(detail: _Passage, mentioning: _Passage) -> Iterator[Edge]:
    if detail.topics:
        cosines = mentioning.vectors @ detail.centre
        nearest = int(cosines.argmax())
        # Where several of its sentences are close, the other chunk treats the topic too.
        if (
            cosines[nearest] >= NAMED_COSINE
            and (cosines >= NAMED_COSINE).sum() <= 2
            and (claim := mentioning.claim(nearest))
        ):
            vector, cosine = mentioning.vectors[nearest], float(cosines[nearest])
            yield from detail_edges(detail.entry, detail.vectors, detail.topics, claim, vector, cosine)
