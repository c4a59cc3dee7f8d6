"""How a reply, and a graph, are held against the labels."""

import json
import math
import re
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from ingest.api.store import MUTUAL, TYPES
from ingest.api.text import title_words
from wire_server.evaluation.sets import Label, Place, Question
from wire_server.tools.results import EdgeEnd, Lead, Match, Relationship, SearchResult

CHARACTERS_PER_TOKEN = 4  # an estimate; no client's tokenizer is at hand
FOUND, SAME = 0.8, 0.5  # shares of a quote's word triples
DEPTH = 10


def tokens(value: object) -> float:
    return len(json.dumps(value, ensure_ascii=False, separators=(",", ":"))) / CHARACTERS_PER_TOKEN


def share_of(quote: str, text: str) -> float:
    """How much of a quote the text holds, by word triples, so that wraps, markup and link targets do not count."""
    wanted, words = (title_words(re.sub(r"\]\([^)\n]*\)", "]", one)) for one in (quote, text))
    size = min(3, len(wanted))
    held = {words[at : at + size] for at in range(len(words) - size + 1)}
    triples = [wanted[at : at + size] for at in range(len(wanted) - size + 1)]
    return sum(triple in held for triple in triples) / len(triples)


class Seen(NamedTuple):
    """A match, the quote of one that disputes it, or a lead."""

    sources: list[str]
    text: str
    tokens: float
    is_flagged: bool


def _seen(matches: Sequence[Match], leads: Sequence[Lead]) -> Iterator[Seen]:
    for match in matches:
        about, hints = match.provenance, match.hints
        is_flagged = bool(hints.superseded_by or about.standing)
        yield Seen([about.source, *(about.copies or ())], match.content, tokens(match.data()), is_flagged)
        yield from (Seen([rival.source], rival.quote, 0, True) for rival in hints.disputed_by or ())
    yield from (Seen([lead.source], lead.text, tokens(lead.data()), bool(lead.standing)) for lead in leads)


def _shown(place: Place, read: Sequence[Seen]) -> bool:
    own = [seen.text for seen in read if any(map(place.is_in, seen.sources))]
    return bool(own) and share_of(place.quote, " ".join(own)) >= FOUND


def default_scores(question: Question | None, reply: SearchResult) -> dict[str, float]:
    """Of a search with no options. Without a `question`, it was one that the documents do not answer."""
    admits = float(not reply.matches or "Nothing matched well" in (reply.note or ""))
    if question is None:
        return {"misses_admitted": admits}
    scores = {"characters": tokens(reply.data()) * CHARACTERS_PER_TOKEN, "false_misses": admits}
    if question.evidence:
        read = list(_seen(reply.matches, reply.leads or ()))
        name = "both_sides" if question.tier == "disputed" else "answered"
        scores[name] = float(all(_shown(place, read) for place in question.evidence))
    return scores


def _ndcg(question: Question, matches: Sequence[Match]) -> float:
    grades = question.relevant or {place.file: 1 for place in question.evidence}
    sources = list(dict.fromkeys(match.provenance.source for match in matches))[:DEPTH]
    left = dict(grades)
    earned = [left.pop(next((file for file in left if Place(file=file).is_in(source)), ""), 0) for source in sources]
    ideal = sorted(grades.values(), reverse=True)[:DEPTH]
    gained, possible = (
        sum(grade / math.log2(rank) for rank, grade in enumerate(ranked, 2)) for ranked in (earned, ideal)
    )
    return gained / possible


def reply_scores(
    question: Question, matches: Sequence[Match], budget: int, leads: Sequence[Lead] = ()
) -> dict[str, float]:
    """Evidence counts only in the matches and leads that fit `budget` tokens, metadata included."""
    scores = {"ndcg@10": _ndcg(question, matches)} if question.relevant or question.evidence else {}
    every = list(_seen(matches, leads))
    read = [
        seen for seen, spent in zip(every, accumulate(seen.tokens for seen in every), strict=True) if spent <= budget
    ]
    if question.evidence:
        found = [_shown(place, read) for place in question.evidence]
        scores |= {"evidence": sum(found) / len(found), "all_evidence": float(all(found))}
    if question.stale:
        outdated = [at for at, seen in enumerate(read) if any(_shown(place, [seen]) for place in question.stale)]
        ahead = read[: min(outdated, default=len(read))]
        scores["current_first"] = float(any(_shown(place, ahead) for place in question.evidence))
        if outdated:
            scores["stale_flagged"] = float(all(read[at].is_flagged for at in outdated))
    return scores


def _quotes(end: EdgeEnd, place: Place) -> bool:
    return not place.quote or max(share_of(place.quote, end.quote), share_of(end.quote, place.quote)) >= SAME


def _is(edge: Relationship, label: Label) -> bool:
    """Mutual edges must quote the labelled sentences.

    Directed ones must join the files, and retire no more than was replaced.
    """
    if edge.type in MUTUAL:
        orders = ((edge.start, edge.to), (edge.to, edge.start))
        return any(
            all(p.is_in(end.source) and _quotes(end, p) for end, p in zip(ends, (label.start, label.to), strict=True))
            for ends in orders
        )
    too_much = label.partial and (
        edge.scope == "document" or (edge.scope == "statement" and not _quotes(edge.to, label.to))
    )
    return label.start.is_in(edge.start.source) and label.to.is_in(edge.to.source) and not too_much


def graph_scores(edges: Sequence[Relationship], labels: Sequence[Label]) -> dict[str, dict[str, float]]:
    """Precision is given for the two types that a set must label completely."""
    scores: dict[str, dict[str, float]] = {}
    for kind in TYPES:
        made, true = [edge for edge in edges if edge.type == kind], [label for label in labels if label.type == kind]
        found = [label for label in true if any(_is(edge, label) for edge in made)]
        scores[kind] = {"edges": len(made)}
        if required := [label for label in true if not label.optional]:
            scores[kind]["recall"] = sum(not label.optional for label in found) / len(required)
        if true and made and kind in ("supersedes", "contradicts"):
            false = sum(not any(_is(edge, label) for label in true) for edge in made)
            scores[kind]["precision"] = len(found) / (len(found) + false)
    conflicts = [edge for edge in edges if edge.type == "contradicts"]
    scores["contradicts"]["decoys_taken"] = sum(
        any(_is(e, label) for e in conflicts) for label in labels if label.type == "none"
    )
    return scores
