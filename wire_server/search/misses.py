"""Admitting that nothing matched well. A score is relative to the best match, so none counts here.

What counts is the same in every container: the models' own cosines, and whether any one of the best passages holds the
words that the query's meaning hangs on, or other words for them.
"""

import difflib
import math
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ingest.api.reading import Floats
from ingest.api.text import is_exact, readable, shorten, stems, title_words
from wire_server.search.filters import Scope
from wire_server.search.order import Ranking
from wire_server.search.pool import Passage, Pool
from wire_server.search.query import Query

READ, FIRST = 5, 3  # best passages
MOST_READ, MOST_EMBEDDED = 100, 8  # words of a query
MOST_COMPARED = 30  # words of a passage, among which another for a lacking one is sought
ENOUGH_WORDS = 0.75  # a passage with more of the query's words is a match, whatever the models say
SPELT_ALIKE = 0.8
# A logistic fit on questions with and without an answer, and the doubt that one answerable question in 25 passes.
GAP, TOPIC, NEARNESS, WORDS, SEVERAL_PARTS, DOUBTFUL = 7.7, -2.9, -3.9, -2.6, -0.9, -4.6
FEWEST_WORDS = 4  # a shorter query earns no more doubt
BARE_KEYWORDS = -1.5  # with no small words between them, each word holds more of the meaning
WIDEST_GAP = 0.38  # so that one word cannot outweigh a close match, and most searches need not embed their words
UNRELATED, SAME = 0.2, 0.9  # cosines of two words
FAR, FEW_WORDS = 0.3, 0.5  # without sentence vectors
HARDLY_ANY_WORDS = 0.34  # without any vector; an answer often holds no more than half of a question's words

_CODE = re.compile(r"(?<![\w./@-])[A-Z]{2,}(?:[-_][A-Z]+)*[-_]\d+(?![\w/@-]|\.\w)")  # such as a ticket's or an error's


class Miss(NamedTuple):
    word: str = ""  # the most telling one that the best passages lack


def miss_notes(rankings: Sequence[Ranking], pool: Pool, scope: Scope) -> list[str]:
    """It says what was searched, and what to try."""
    misses = {number: miss for number, found in enumerate(rankings) if (miss := _miss(found, pool))}
    if not misses:
        return []
    count = len(pool.snapshot.sources)
    searched = f"all {count} sources" if count > 1 else "the one source"
    if scope.sources is not None:
        searched = f"the {len(scope.sources)} of {count} sources that pass the filters"
    words = ", ".join(dict.fromkeys(f"“{shorten(miss.word, 40)}”" for miss in misses.values() if miss.word))
    lacking = f"; the best passages lack {words}" if words else ""
    if len(misses) < len(rankings):
        return [f"Nothing matched well for queryIndex {', '.join(map(str, misses))} in {searched}{lacking}."]
    remedy = "other words" if scope == Scope(None) else "fewer filters, or other words"
    return [f"Nothing matched well in {searched}{lacking}. If none of this answers, try {remedy}."]


def _miss(found: Ranking, pool: Pool) -> Miss | None:
    query, best = found.query, [pool.passages[candidate.id] for candidate in found.ranked[:READ]]
    if any({"identifier", "name"} & candidate.parts.keys() for candidate in found.ranked[:FIRST]):
        return None
    if not best or (len(query.text.split()) == 1 and any(map(is_exact, query.words))):
        return Miss(query.text if best else "")
    for code in _CODE.findall(query.text):
        if not any(f" ={code.casefold()} " in passage.indexed for passage in pool.passages.values()):
            return Miss(code)
    words, nearness = _words(query.text)[:MOST_READ], _nearness(found)
    if not words:
        return Miss() if "keyword" not in found.ranked[0].parts and (nearness or 0) < FAR else None
    if nearness is None or found.vector is None or best[0].vectors is None:
        held = _most_held(_lacking(best[:FIRST], words), words)
        is_miss = held <= HARDLY_ANY_WORDS if nearness is None else held <= FEW_WORDS and nearness < FAR
        return Miss() if is_miss else None
    allowed = (DOUBTFUL - _doubt(query, found.vector, best, len(words), nearness)) / GAP
    return _by_words(query, found.vector, best, words, allowed) if allowed < WIDEST_GAP else None


def _doubt(query: Query, vector: Floats, best: list[Passage], words: int, nearness: float) -> float:
    """Before any word is looked for. The more words a query has, the more of them even its answer lacks."""
    topics = [passage.vectors.mean(axis=0) for passage in best if passage.vectors is not None]
    topic = max(float(one @ vector / np.linalg.norm(one)) for one in topics)
    length = WORDS * math.log(max(words, FEWEST_WORDS)) + SEVERAL_PARTS * (len(query.parts) > 1)
    is_bare = all(map(stems, query.text.split()))
    return TOPIC * topic + NEARNESS * nearness + length + BARE_KEYWORDS * is_bare


def _by_words(query: Query, vector: Floats, best: list[Passage], words: list[str], allowed: float) -> Miss | None:
    """A miss where each passage leaves a wider gap than is `allowed`.

    A gap is the share of the query's meaning that is in a lacking word, less what another word makes up for.
    """
    lacking = _lacking(best, words)
    if _most_held(lacking, words) > ENOUGH_WORDS:
        return None
    gaps: list[str] = []
    for passage in sorted(best, key=lambda one: len(lacking[one])):
        longest = sorted(lacking[passage], key=len, reverse=True)[:MOST_EMBEDDED]
        vectors = {word: own for word in longest if (own := query.word_vector(word)) is not None}
        telling = {word: share for word, own in vectors.items() if (share := float(own @ vector)) > allowed}
        for word in sorted(telling, key=telling.__getitem__, reverse=True):
            if telling[word] * (1 - _made_up_for(query, vectors[word], passage)) > allowed:
                gaps.append(word)
                break
        else:
            return None
    return Miss(next((word for word in gaps if all(word in lacking[passage] for passage in best[:FIRST])), ""))


def _made_up_for(query: Query, vector: Floats, passage: Passage) -> float:
    """From 0 to 1, by a word of the nearest sentence or the headings: "charities" for "nonprofits"."""
    entry, texts = passage.entry, list(reversed(passage.entry.headings))
    if passage.vectors is not None:
        nearest = entry.statements[int(np.argmax(passage.vectors @ vector))]
        texts.insert(0, readable(entry.text[nearest.start : nearest.end]))
    others = map(query.word_vector, _words(" ".join(texts).lower())[:MOST_COMPARED])
    likest = max((float(other @ vector) for other in others if other is not None), default=0)
    return min(max(likest - UNRELATED, 0) / (SAME - UNRELATED), 1)


def _lacking(passages: list[Passage], words: list[str]) -> dict[Passage, list[str]]:
    return {passage: [word for word in words if not _holds(passage, word)] for passage in passages}


def _most_held(lacking: dict[Passage, list[str]], words: list[str]) -> float:
    """The share of the words in the passage that has most of them."""
    return (len(words) - min(map(len, lacking.values()))) / len(words)


def _words(text: str) -> list[str]:
    return list(dict.fromkeys(word for word in re.findall(r"[^\W\d_]+", text) if stems(word)))


def _holds(passage: Passage, word: str) -> bool:
    """Also where one of the two is misspelt, or written as two words."""
    wanted, entry = stems(word), passage.entry
    if 2 * sum(f" {stem} " in passage.indexed for stem in wanted) >= len(wanted):
        return True
    if len(spelt := "".join(title_words(word))) < 5:
        return False
    own = title_words(f"{entry.source} {entry.context} {entry.text}")
    parts = (stems(one + other) for one, other in pairwise(own) if spelt.startswith(one))
    alike = {other for other in own if other[0] == spelt[0] and abs(len(other) - len(spelt)) <= 1}
    return wanted in parts or bool(difflib.get_close_matches(spelt, alike, 1, SPELT_ALIKE))


def _nearness(found: Ranking) -> float | None:
    """Of the nearest passage, on a scale from unrelated texts, 0, to the same text, 1."""
    cosines, model = [one.cosine for one in found.ranked if one.cosine is not None], found.query.manifest.model
    if not cosines or not model:
        return None
    floor = found.query.encoders.get(model).card.unrelated
    return (max(cosines) - floor) / (1 - floor)
