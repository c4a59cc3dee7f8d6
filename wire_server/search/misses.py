"""Admitting that nothing matched well. A score is relative to the best match, so none counts here.

What counts is the same in every container: the models' own cosines, and whether the best passages hold the word that
most of the query's meaning hangs on, or another word for it.
"""

import difflib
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

READ, ON_TOPIC = 3, 5  # best passages
MOST_READ, MOST_EMBEDDED = 100, 8  # words of a query
NEAREST_SENTENCES, MOST_COMPARED = (
    2,
    60,
)  # of each passage, where another word for a lacking one is sought; words in all
ENOUGH_WORDS = 0.75  # a passage with more of the query's words is a match, whatever the models say
SPELT_ALIKE = 0.8
# A logistic fit on questions with and without an answer, and the doubt that one answerable question in 30 passes.
LACKING, UNLIKE, TOPIC, NEARNESS, SEVERAL_PARTS, DOUBTFUL = 7.5, 4.0, -4.0, -2.0, -0.6, 0.7
MOST_BY_WORDS = 3.5  # so that one word cannot outweigh a close match, and most searches need not embed their words
ANY_TWO_WORDS = 0.25  # some word of a passage is always this like a given one
FAR, FEW_WORDS = 0.3, 0.5  # without sentence vectors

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
    query, best = found.query, [pool.passages[candidate.id] for candidate in found.ranked[:ON_TOPIC]]
    if any({"identifier", "name"} & candidate.parts.keys() for candidate in found.ranked[:READ]):
        return None
    if not best or (len(query.text.split()) == 1 and any(map(is_exact, query.words))):
        return Miss(query.text if best else "")
    for code in _CODE.findall(query.text):
        if not any(f" ={code.casefold()} " in passage.indexed for passage in pool.passages.values()):
            return Miss(code)
    doubt = _doubt_by_meaning(found, best)
    if doubt + MOST_BY_WORDS <= DOUBTFUL:
        return None
    words = _words(query.text)[:MOST_READ]
    lacking = [[word for word in words if not _holds(passage, word)] for passage in best[:READ]]
    held = 1 - min(map(len, lacking)) / len(words) if words else float("keyword" in found.ranked[0].parts)
    if found.vector is None or best[0].vectors is None or not words:
        return Miss() if held <= FEW_WORDS and _nearness(found) < FAR else None
    return None if held > ENOUGH_WORDS else _by_words(query, found.vector, best[:READ], lacking, doubt)


def _doubt_by_meaning(found: Ranking, best: list[Passage]) -> float:
    topics = [passage.vectors.mean(axis=0) for passage in best if passage.vectors is not None]
    if found.vector is None or not topics:
        return 0.0
    topic = max(float(one @ found.vector / np.linalg.norm(one)) for one in topics)
    return TOPIC * topic + NEARNESS * _nearness(found) + SEVERAL_PARTS * (len(found.query.parts) > 1)


def _by_words(query: Query, vector: Floats, best: list[Passage], lacking: list[list[str]], doubt: float) -> Miss | None:
    """`lacking` has a list for each passage."""
    longest = sorted(lacking[0], key=len, reverse=True)[:MOST_EMBEDDED]
    vectors = {word: own for word in longest if (own := query.word_vector(word)) is not None}
    telling = {word: float(own @ vector) for word, own in vectors.items()}
    if (sentences := best[0].vectors) is not None:
        doubt += UNLIKE * max([0, *(telling[word] - float((sentences @ own).max()) for word, own in vectors.items())])
    in_none = [word for word in telling if all(word in words for words in lacking)]
    for word in sorted(in_none, key=telling.__getitem__, reverse=True):
        if doubt + LACKING * telling[word] * (1 - ANY_TWO_WORDS) <= DOUBTFUL:
            break
        if doubt + LACKING * telling[word] * (1 - _likest(query, vectors[word], best)) > DOUBTFUL:
            return Miss(word)
    return Miss() if doubt > DOUBTFUL else None


def _likest(query: Query, vector: Floats, best: list[Passage]) -> float:
    """The cosine of a word with the nearest that the passages have: "charities" makes up for "nonprofits"."""
    texts = [heading for passage in best for heading in passage.entry.headings[-1:]]
    for passage in best:
        spans = passage.entry.statements
        if passage.vectors is not None:
            nearest = np.argsort(-(passage.vectors @ vector))[:NEAREST_SENTENCES]
            texts += [readable(passage.entry.text[spans[at].start : spans[at].end]) for at in nearest]
    others = map(query.word_vector, _words(" ".join(texts).lower())[:MOST_COMPARED])
    return max((float(other @ vector) for other in others if other is not None), default=0)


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


def _nearness(found: Ranking) -> float:
    """Of the nearest passage, on a scale from unrelated texts, 0, to the same text, 1."""
    cosines, model = [one.cosine for one in found.ranked if one.cosine is not None], found.query.manifest.model
    if not cosines or not model:
        return 0.0
    floor = found.query.encoders.get(model).card.unrelated
    return (max(cosines) - floor) / (1 - floor)
