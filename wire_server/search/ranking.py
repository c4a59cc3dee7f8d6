"""Ordering the entries for a query: vectors and keywords, fused by score, then phrases and neighbours."""

from collections import Counter
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median

from ingest.api.reading import Floats, Snapshot
from ingest.api.store import Entry, Row
from ingest.api.text import is_exact, keywords

POOL = 100  # from each index; also the range that scores are scaled over
LARGEST_POOL = 6400
VECTOR_WEIGHT = 0.6
SENTENCE_WEIGHT = 0.5
KEYWORDS_BESIDE_SENTENCES = 0.6  # the best sentence mostly holds those words, which would then count twice
PHRASE_WEIGHT = 1.0
NEIGHBOUR_PULL = 0.4
RESCORED = 30
IDENTIFIER_BONUS = 1.0
RARE = 3  # an identifier that more passages hold is a topic, not an address
ROW_DECAY = 0.8  # for each further row of one table or piece of a huge file, so that none drowns the documents

helpers = ThreadPoolExecutor(8)  # for what can run while the query is being embedded


@dataclass(slots=True)
class Candidate:
    id: str
    source: str
    key: str
    parts: dict[str, float] = field(default_factory=dict)
    copies: dict[str, str] = field(default_factory=dict)  # the same passage elsewhere: source by id
    cosine: float | None = None

    @property
    def score(self) -> float:
        return sum(self.parts.values())


def best_first(candidates: Collection[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda candidate: (-candidate.score, candidate.source, candidate.id))


def rank(
    snapshot: Snapshot,
    words: list[str],
    embed: Callable[[], Floats | None],
    sources: Collection[str] | None,
    wanted: int,
    ids: Collection[str] | None = None,
) -> list[Candidate]:
    """`embed` runs while the keyword index is being asked."""
    where = {name: values for name, values in (("source", sources), ("id", ids)) if values is not None} or None
    size = max(POOL, wanted)
    asked = helpers.submit(_by_keyword, snapshot, words, where, size)
    vector = embed()
    dense = (
        []
        if vector is None
        else _distinct(lambda limit: next(snapshot.nearest(vector[None], limit, sources, ids=ids)), size)
    )
    chunks, records, holders = asked.result()
    weight = VECTOR_WEIGHT if dense else 0.0
    found: dict[str, Candidate] = {}

    def add(rows: list[Row], part: str, share: float, scale: Callable[[float], float]) -> None:
        for row in rows:
            if (candidate := found.get(row["key"])) is None:
                candidate = found[row["key"]] = Candidate(row["id"], row["source"], row["key"])
            candidate.copies[row["id"]] = row["source"]
            candidate.parts.setdefault(part, share * scale(row["score"]))
            if part == "vector" and candidate.cosine is None:
                candidate.cosine = row["score"]

    add(dense, "vector", weight, _scale(dense, lowest=None))
    add(chunks, "keyword", 1 - weight, _scale(chunks, lowest=0.0))
    add(records, "keyword", 1 - weight, lambda score: score)
    for rows in holders:  # the less else the query says, the more it is a look-up
        add(rows, "identifier", IDENTIFIER_BONUS * min(_exact_share(words), 1.0), lambda score: 1.0)
    huge = {name for name in {row["source"] for row in chunks} if snapshot.sources[name].keyword_only}
    bulk = {row["key"] for row in records} | {row["key"] for row in chunks if row["source"] in huge}
    _stand_in_for_vectors(snapshot, found.values(), weight, bulk)
    if huge or snapshot.manifest.rows("records"):
        _thin(found.values(), bulk, snapshot)
    return best_first(found.values())


def _by_keyword(
    snapshot: Snapshot, words: list[str], where: dict[str, Collection[str]] | None, size: int
) -> tuple[list[Row], list[Row], list[list[Row]]]:
    chunks = _distinct(lambda limit: snapshot.matching("chunks", words, limit, where), size)
    holders = []
    for identifier in [word for word in words if is_exact(word)][:4]:
        rows = [row for table in ("chunks", "records") for row in snapshot.matching(table, [identifier], POOL, where)]
        if len({row["key"] for row in rows}) <= RARE or _exact_share(words) >= 1:
            holders.append(rows)
    return chunks, _records(snapshot, words, where, size), holders


def _records(snapshot: Snapshot, words: list[str], where: dict[str, Collection[str]] | None, size: int) -> list[Row]:
    """Their index has a scale of its own, so the best is scored by the share of the query that it holds."""
    rows = snapshot.matching("records", words, size, where)
    if not rows:
        return []
    held = set(snapshot.column("records", "keywords", {"id": [rows[0]["id"]]})[0].split())
    share = len(held.intersection(words)) / len(words)
    return [{**row, "score": share * row["score"] / rows[0]["score"]} for row in rows]


def _exact_share(words: list[str]) -> float:
    """1 or more where the query is identifiers and little else. An identifier's own parts are among the words."""
    exact = [word for word in words if is_exact(word)]
    rest = [word for word in words if not any(word[:4] in identifier for identifier in exact)]
    return 3 / max(len(rest), 1) ** 1.5 if exact and len(rest) > 2 else float(bool(exact))


def _distinct(ask: Callable[[int], list[Row]], size: int) -> list[Row]:
    """The best `size` different passages with their copies, however many copies there are."""
    limit = size
    while len(rows := ask(limit)) == limit and len({row["key"] for row in rows}) < size * 0.8 and limit < LARGEST_POOL:
        limit *= 4
    return rows


def _scale(rows: list[Row], lowest: float | None) -> Callable[[float], float]:
    """To between 0 and 1 over the first POOL. Where there are fewer, and scores have a natural `lowest`, from that."""
    scores = list({row["key"]: row["score"] for row in rows}.values())[:POOL]
    if not scores:
        return lambda score: 0.0
    low = lowest if lowest is not None and len(scores) < POOL * 0.8 else scores[-1]
    if len(scores) < 10 and lowest is None:  # among a handful, being last says little
        low = min(low, scores[0] - 0.1)
    return lambda score: (score - low) / (scores[0] - low) if scores[0] > low else 1.0


def _stand_in_for_vectors(
    snapshot: Snapshot, candidates: Collection[Candidate], weight: float, records: set[str]
) -> None:
    """An entry with no vector, yet or ever, is not therefore a poor match: its keywords count in full."""
    if not weight or not (records or "vectors" in snapshot.manifest.pending()):
        return
    unseen = {c.id: c for c in candidates if "vector" not in c.parts and "keyword" in c.parts}
    for entry_id in unseen.keys() - set(snapshot.column("vectors", "id", {"id": unseen.keys()})):
        unseen[entry_id].parts["keyword"] /= 1 - weight


def _thin(candidates: Collection[Candidate], records: set[str], snapshot: Snapshot) -> None:
    seen: Counter[str] = Counter()
    for candidate in best_first(candidates):
        source = snapshot.sources[candidate.source]
        if candidate.key in records or source.records > source.chunks:
            if cost := candidate.score * (1 - ROW_DECAY ** seen[candidate.source]):
                candidate.parts["sameTable"] = -abs(cost)
            seen[candidate.source] += 1


def add_phrase_scores(head: list[Candidate], indexed: dict[str, str], query: str) -> None:
    """BM25 sees words one by one. This counts the query's neighbouring words that are neighbours in the chunk too."""
    phrases = {f" {one} {other} " for one, other in pairwise(word for word in keywords(query) if not is_exact(word))}
    held = {entry_id: {phrase for phrase in phrases if phrase in words} for entry_id, words in indexed.items()}
    holders = Counter(phrase for found in held.values() for phrase in found)
    for candidate in head:
        if found := held.get(candidate.id):  # a phrase that every candidate has tells them apart by nothing
            candidate.parts["phrase"] = PHRASE_WEIGHT * sum(holders[phrase] ** -0.5 for phrase in found) / len(phrases)


def add_sentence_scores(head: list[Candidate], similarities: dict[str, Floats]) -> None:
    """A chunk of many topics has a blurred vector, and its best sentence does not."""
    best = {entry_id: max(float(cosines.max()), 0.0) for entry_id, cosines in similarities.items()}
    for candidate in head if best else ():  # code and records have no sentences, and must not lose by it
        candidate.parts["sentence"] = SENTENCE_WEIGHT * best.get(candidate.id, median(best.values()))
        for part in {"keyword", "phrase"} & candidate.parts.keys() if candidate.id in best else ():
            candidate.parts[part] *= KEYWORDS_BESIDE_SENTENCES


def add_reranker_scores(head: list[Candidate], logits: list[float]) -> None:
    """Half and half with what the candidates have: the cross-encoder alone does worse."""
    low, high = min(logits), max(logits)
    for candidate, logit in zip(head, logits, strict=True):
        candidate.parts["rerank"] = (logit - low) / (high - low) if high > low else 1.0


def add_neighbour_scores(head: list[Candidate], entries: dict[str, Entry]) -> None:
    """An answer often runs on across a cut, so a chunk gains from a better one beside it in the same section."""
    scores = {
        (c.source, entries[c.id].index): (c.score, entries[c.id].headings) for c in head if entries[c.id].table is None
    }
    for candidate in head:
        entry = entries[candidate.id]
        beside = [scores.get((entry.source, entry.index + step), (0.0, None)) for step in (-1, 1)]
        best = max((score for score, headings in beside if headings == entry.headings), default=0.0)
        if best > candidate.score:
            candidate.parts["neighbour"] = NEIGHBOUR_PULL * (best - candidate.score)
