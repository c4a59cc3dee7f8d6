"""How likely each sentence of the best passages is to be what the query asks for."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ingest.api.text import fold, is_exact
from wire_server.search.filters import Scope
from wire_server.search.order import DEPTH, Ranking, ranking_of
from wire_server.search.pool import Pool
from wire_server.search.ranking import Candidate

WITHIN = 7.0  # logits of the likeliest, by passage and cosine alone; a statement further off is not looked at
SHORTLIST = 45  # statements
MOST_WORDS = 60  # of a query
QUESTIONS_SHARE = 0.5  # of the chances, where a query asks several things; the rest is for it as a whole
LONG = 200  # characters; a longer statement is no likelier

Key = tuple[str, int]  # an entry's id, and the place among its statements


class Signs(NamedTuple):
    passage: float  # its passage's score, as a share of the best
    cosine: float
    lead: float  # the cosine of the question that it answers, or of its lead-in
    words: float  # the share of the query's words that it holds, the rarer counting for more
    length: float
    amount: float  # it holds a number, and the query asks for one
    empty: float  # it only asks, or is only an address where none is asked for


# The logits of a softmax over the statements, fitted to the labelled quotes of two handbooks and of decision records.
WEIGHTS = Signs(passage=4.4, cosine=6.3, lead=0.7, words=1.2, length=0.85, amount=1.7, empty=-3.5)

_ASKS_AMOUNT = re.compile(r"\bhow (?!(?:do|does|did|can|could|is|are|was|should|would|will|to)\b)\w|\bwhen\b", re.I)
_ASKS_ADDRESS = re.compile(r"\b(?:where|link|url|address)\b", re.I)
_AMOUNT = re.compile(
    r"\d|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|twelve|once|twice|(?:dai|week|month|quarter|year|annual)ly)\b"
)


def chances_for_all(
    rankings: Sequence[Ranking], matches: Sequence[Sequence[Candidate]], pool: Pool, beyond: Scope | None
) -> dict[Key, float]:
    """Summed over the queries, each with its own `matches`. With `beyond`, for that scope's other passages too."""
    ids = [candidate.id for own in matches for candidate in own]
    total: dict[Key, float] = defaultdict(float)

    def add(found: Ranking, own: Sequence[Candidate], share: float) -> None:
        passages = [*(found.ranked[:DEPTH] if beyond else []), *own]
        for key, chance in chances(found, passages, pool, ids).items():
            total[key] += share * chance

    questions = rankings[0].query.questions() if beyond and len(rankings) == 1 else []
    for found, own in zip(rankings, matches, strict=True):
        add(found, own, 1 - QUESTIONS_SHARE if questions else 1)
    for question in questions:
        add(ranking_of(question, pool, beyond or Scope(None), 1), [], QUESTIONS_SHARE / len(questions))
    return total


def chances(found: Ranking, passages: Sequence[Candidate], pool: Pool, matches: Sequence[str]) -> dict[Key, float]:
    """They add up to 1. Every statement of the passages that are `matches` gets one."""
    signs = signs_of(found, passages, pool, matches)
    if not signs:
        return {}
    logits = np.array(list(signs.values())) @ np.array(WEIGHTS)
    weights = np.exp(logits - logits.max())
    return dict(zip(signs, (weights / weights.sum()).tolist(), strict=True))


def signs_of(found: Ranking, passages: Sequence[Candidate], pool: Pool, matches: Sequence[str]) -> dict[Key, Signs]:
    scores = {candidate.id: candidate.score for candidate in passages}
    best = max(scores.values(), default=0) or 1
    own = found.cosines | pool.similarities(scores.keys() - found.cosines.keys(), found.vector)
    cosines = {i: own[i].tolist() for i in scores if i in own}
    peaks = sorted(map(max, cosines.values()))
    usual = peaks[len(peaks) // 2] if peaks else 0.0  # stands in where a passage has no sentence vectors

    def rough(entry_id: str, cosine: float) -> float:
        return WEIGHTS.passage * scores[entry_id] / best + WEIGHTS.cosine * cosine

    every = sorted((rough(i, cosine) for i in scores for cosine in cosines.get(i, [usual] * 4)), reverse=True)
    least = max(every[0] - WITHIN, every[:SHORTLIST][-1]) if every else 0
    rarity, asks_amount = _rarity(found.query.words, pool, list(scores)), _ASKS_AMOUNT.search(found.query.text)
    asks_address = _ASKS_ADDRESS.search(found.query.text)

    def of_passage(entry_id: str) -> Iterator[tuple[Key, Signs]]:
        statements, known = pool.statements(entry_id), cosines.get(entry_id, [usual])
        values: list[float] = []
        for at, statement in enumerate(statements):
            lead = 0.0 if statement.lead is None else values[statement.lead]
            has_vector = statement.number is not None and entry_id in cosines  # code goes by its lead-in
            values.append(known[statement.number or 0] if has_vector else lead or min(known))
            asked = [n for n in [statement.lead] if n is not None and statements[n].asks]  # counts for its answer
            values[at] = max(values[n] for n in [at, *asked])
            if entry_id in matches or rough(entry_id, values[at]) >= least:
                texts = [pool.passages[entry_id].completed_heading, *(pool.text(entry_id, n) for n in [at, *asked])]
                text = fold(" ".join(filter(None, texts))).lower()
                words = sum([weight for start, weight in rarity if start in text])
                amount = bool(asks_amount and _AMOUNT.search(text, len("10.") if statement.is_item else 0))
                length = math.log(1 + min(len(text), LONG))
                share, empty = scores[entry_id] / best, statement.asks or (statement.is_address and not asks_address)
                yield (entry_id, at), Signs(share, values[at], lead, words, length, amount, empty)

    read = [i for i in scores if i in matches or rough(i, max(cosines.get(i, [usual]))) >= least]
    return dict(pair for entry_id in read for pair in of_passage(entry_id))


def _rarity(words: list[str], pool: Pool, ids: Sequence[str]) -> list[tuple[str, float]]:
    """How each word starts, and its weight among these passages, where the words of their topic tell nothing.

    Looking for a word's start is many times quicker than stemming every sentence. The weights add up to 1.
    """
    indexed = [pool.passages[entry_id].indexed for entry_id in ids]
    holders = {word: sum([f" {word} " in held for held in indexed]) for word in words[:MOST_WORDS]}
    weights = {word: math.log(1 + (len(ids) - n + 0.5) / (n + 0.5)) for word, n in holders.items() if n}
    total = sum(weights.values())
    return [(word[1:] if is_exact(word) else word.removesuffix("i"), w / total) for word, w in weights.items()]
