"""What two claims are to each other. Cheap gates choose the question, and an inference model answers it.

The model is asked whether one claim, given the other's value, says what the other says. Asked for a contradiction, it
finds one between any two different things, so that answer alone makes no more than a doubt.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal, NamedTuple

from ingest.relate.inferred.claims import Claim, without_preamble
from ingest.relate.inferred.quantities import CALENDAR, Quantity
from ingest.relate.inferred.subjects import (
    are_accounts,
    are_occasions,
    beside,
    in_parallel,
    name_other_things,
    share_a_subject,
    swap_subjects,
)
from ingest.text.genres import is_occasion, is_particular

Question = Literal[
    "values differ",
    "value changed",
    "value replaced",
    "row differs",
    "accounts differ",
    "polarity",
    "values agree",
    "paraphrase",
]

# The least cosine of the two sentences at which each question is worth asking.
LEAST_COSINE: dict[Question, float] = {
    "values differ": 0.5,
    "value changed": 0.5,
    "value replaced": 0.5,
    "accounts differ": 0.5,
    "polarity": 0.7,
    "values agree": 0.45,
    "paraphrase": 0.7,
}
SURE, LIKELY, DOUBT = 0.9, 0.7, 0.3  # chances that the model gives
ROW_COSINE = 0.7  # stands in for one in a confidence
ANCHORS = 2  # shared words beside two values, from which they are taken for values of one thing
_CLAUSE_END = re.compile(
    r";|, (?:and|but|so|as|which|because) | (?:because|since) |,? (?:instead of|rather than|in place of) "
)
_COMMONPLACE = ("count", "weekday", "clock")  # values that are often equal by chance
_RANGE = re.compile(r" ?[-–—] ?| (?:to|and|until|till) ")


class Inference(NamedTuple):
    entails: float
    contradicts: float


Judge = Callable[[str, str], Inference]


class Finding(NamedTuple):
    kind: Literal["conflict", "agreement", "doubt", "nothing"]
    confidence: float = 0.0


NOTHING = Finding("nothing")


@dataclass(frozen=True)
class Pair:
    a: Claim
    b: Claim
    cosine: float
    question: Question
    a_values: tuple[Quantity, ...] = ()  # those that the question is about
    b_values: tuple[Quantity, ...] = ()
    plain: bool = False  # if not, a conflict is only a doubt

    @property
    def disputes(self) -> bool:
        return self.question not in ("values agree", "paraphrase")


def notice_in(a: Claim, b: Claim) -> tuple[Claim, Claim] | None:
    """The claim that announces a change, and the one that it overtakes. A later date alone is no announcement."""
    for new, old in ((a, b), (b, a)):
        if new.change and new.date and (new.date > old.date if old.change else new.date >= old.date):
            return new, old
    return None


def pair_of(a: Claim, b: Claim, cosine: float) -> Pair | None:
    """None where the two cannot be related, which is nearly always."""
    pair = _asked(*(notice_in(a, b) or (a, b)), cosine)  # the second is given the value of the first
    if not pair or cosine < LEAST_COSINE[pair.question] or a.text.lower() == b.text.lower():
        return None
    one_subject = pair.question == "accounts differ" or not name_other_things(a, b)
    return pair if one_subject else None


def pair_with_row(sentence: Claim, row: Claim) -> Pair | None:
    """The row's label is the sentence's subject, which is why no cosine is needed."""
    pair = _asked(sentence, row, ROW_COSINE)
    if not pair or not pair.disputes or not pair.a_values or name_other_things(sentence, row):
        return None
    if any(is_particular(claim.title) or is_occasion(claim.title) for claim in (sentence, row)) and not sentence.change:
        return None
    return replace(pair, question=pair.question if pair.question == "value replaced" else "row differs", plain=True)


def _asked(a: Claim, b: Claim, cosine: float) -> Pair | None:
    left = [v for v in a.values if not any(map(v.equals, b.values))]
    right = [w for w in b.values if not any(map(w.equals, a.values))]
    if rivals := [(v, w) for v in left for w in right if v.dimension == w.dimension]:
        return _about_rivals(a, b, cosine, rivals)
    if a.negated != b.negated and a.words == b.words:
        return Pair(a, b, cosine, "polarity", plain=_is_plain(a, b)) if _can_dispute(a, b) else None
    if equal := [(v, w) for v in a.values for w in b.values if v.equals(w) and v.dimension not in CALENDAR]:
        v, w = max(equal, key=lambda values: values[0].dimension not in _COMMONPLACE)
        return Pair(a, b, cosine, "values agree", (v,), (w,))
    sentences = all(_stands(claim) and claim.text.endswith(".") for claim in (a, b))
    reworded = a.words != b.words and len(a.words & b.words) >= ANCHORS
    return Pair(a, b, cosine, "paraphrase") if sentences and reworded and not (left or right) else None


def _about_rivals(a: Claim, b: Claim, cosine: float, rivals: list[tuple[Quantity, Quantity]]) -> Pair | None:
    if are_accounts(a, b) and not (a.shown or b.shown):
        v, w = max(rivals, key=lambda values: len(beside(a, values[0]) & beside(b, values[1])))
        return Pair(a, b, cosine, "accounts differ", (v,), (w,), plain=True)
    mine, theirs = (tuple(sorted(set(side))) for side in zip(*rivals, strict=True))
    two_times = any(value.dimension == "date" for value in mine)  # each may have held in its own
    if two_times or not (_one_value(a, mine) and _one_value(b, theirs) and _can_dispute(a, b)):
        return None
    if notice_in(a, b) and _replaces_value(a, b, theirs[0]):
        return Pair(a, b, cosine, "value replaced", mine, theirs, _is_plain(a, b))
    return Pair(a, b, cosine, "value changed" if notice_in(a, b) else "values differ", mine, theirs, _is_plain(a, b))


def _replaces_value(notice: Claim, rule: Claim, old: Quantity) -> bool:
    """It names the very value that the rule has, and much of what the rule says of it."""
    named = any(map(old.equals, notice.former))
    return named and len(notice.words & rule.words) >= max(ANCHORS, len(rule.words) / 2)


def _one_value(claim: Claim, values: Sequence[Quantity]) -> bool:
    """Or one range. Where two things differ, one is the condition of the other."""
    return all(_RANGE.fullmatch(claim.text[one.end : other.start]) for one, other in pairwise(values))


def _can_dispute(a: Claim, b: Claim) -> bool:
    if not (_stands(a) and _stands(b)) or (a.row and b.row):
        return False
    notice = notice_in(a, b)
    decided = notice is not None and notice[0].change != "now"  # which may only report a count on the day
    return not in_parallel(a, b) and (decided or not are_occasions(a, b))


def _stands(claim: Claim) -> bool:
    """It says how things are, in its document's own voice, and of something that it names."""
    return not (claim.past or claim.shown or claim.deictic)


def _is_plain(a: Claim, b: Claim) -> bool:
    return share_a_subject(a, b, announced=bool(notice_in(a, b))) and not swap_subjects(a, b)


def compare(pair: Pair, judge: Judge) -> Finding:
    a, b = pair.a.text, pair.b.text
    if pair.question == "paraphrase":
        agreed = (forward := judge(a, b).entails) >= SURE and (backward := judge(b, a).entails) >= SURE
        return Finding("agreement", _confidence(pair, min(forward, backward))) if agreed else NOTHING
    if pair.question == "polarity":
        against = min(judge(a, b).contradicts, judge(b, a).contradicts)
        return Finding("conflict", _confidence(pair, against)) if against >= LIKELY else NOTHING
    if pair.question == "value replaced":
        return Finding("conflict", _confidence(pair, LIKELY))
    if pair.a.frame == pair.b.frame and pair.a.negated == pair.b.negated:
        return Finding("conflict" if pair.disputes else "agreement", _confidence(pair, 1.0))
    return _compare_values(pair, judge)


def _compare_values(pair: Pair, judge: Judge) -> Finding:
    a, b, mine, theirs = pair.a, pair.b, pair.a_values, pair.b_values
    anchors = len(beside(a, mine[0]) & beside(b, theirs[0]))
    one, other = _clause(a, mine), _clause(b, theirs)
    levelled = _clause(b, theirs, a.text[mine[0].start : mine[-1].end])
    ways = judge(one, levelled), judge(levelled, one)
    mutual, same = sorted(way.entails for way in ways)
    least_against, against = sorted(way.contradicts for way in ways)

    def opposed() -> bool:
        return judge(one, other).contradicts >= LIKELY or judge(other, one).contradicts >= LIKELY

    if pair.question == "values agree":
        # The same amount beside the same words is evidence that the model often cannot add to.
        telling = mine[0].dimension not in _COMMONPLACE and anchors >= ANCHORS
        agreed = (same >= LIKELY and least_against < DOUBT) or (telling and against < DOUBT)
        return Finding("agreement", _confidence(pair, same)) if agreed else NOTHING
    if pair.question == "accounts differ":  # a contradiction that goes when the values are equal was about them
        found = against < DOUBT and opposed()
    else:
        # A notice is seldom worded like the rule that it changes, so beside the same words one way is enough.
        loosely = pair.question == "value changed" and anchors >= ANCHORS and same >= SURE and against < DOUBT
        tersely = pair.question == "row differs" and ways[0].entails >= SURE and against < DOUBT  # a row says less
        found = mutual >= SURE or loosely or tersely
    if found:
        return Finding("conflict", _confidence(pair, same))
    return Finding("doubt") if least_against < SURE and opposed() else NOTHING


def _clause(claim: Claim, values: Sequence[Quantity], instead: str | None = None) -> str:
    """The claim up to the end of the clause that holds the values. The rest only distracts the model."""
    start, end = values[0].start, values[-1].end
    rest = _CLAUSE_END.split(claim.text[end:])[0].rstrip(".")
    return without_preamble(f"{claim.text[:start]}{instead or claim.text[start:end]}{rest}.")


def _confidence(pair: Pair, certainty: float) -> float:
    """An order of merit, not a probability."""
    return min(0.35 + 0.35 * pair.cosine + 0.3 * certainty, 0.98)
