"""What two claims are to each other. Cheap gates choose the question, and an inference model answers it.

The model is asked whether one claim, given the other's value, says what the other says. That tests the subject, which
asking it for a contradiction does not.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ingest.relate.inferred.claims import HOLLOW, NEGATION, Claim
from ingest.relate.inferred.quantities import CALENDAR, Quantity
from ingest.relate.inferred.subjects import akin, beside, one_topic, other_subject, parallel_settings
from ingest.text.keywords import stems

Question = Literal["values differ", "values agree", "polarity", "replaced", "paraphrase"]

# The least cosine of the two sentences at which each question is worth asking.
LEAST_COSINE: dict[Question, float] = {
    "values differ": 0.5,
    "values agree": 0.45,
    "polarity": 0.62,
    "replaced": 0.68,
    "paraphrase": 0.7,
}
CLOSE, VERY_CLOSE, SAME_FORM = 0.65, 0.8, 0.85
PARTICULAR = 6  # letters of a stem: "probation" says what a value is of, and "take" does not
_ONCE = stems("born died founded established dissolved")  # what happens to a thing only once
_BOUND = re.compile(r"\b(?:at least|at most|more than|fewer than|less than|up to|over|after|before) $")
_CLAUSE_END = re.compile(r";|, (?:and|but|so|as|which|because) | (?:because|since) ")
SURE, LIKELY, DOUBT = 0.9, 0.7, 0.3
_DEONTIC = re.compile(
    r"\b(?:may|can|cannot|must|shall|allowed|permitted|forbidden|prohibited|banned|required|mandatory|need)\b|can['’]t",
    re.I,
)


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
    values: tuple[Quantity, Quantity] | None = None

    @property
    def one_topic(self) -> bool:
        return one_topic(self.a, self.b)


def notice_in(a: Claim, b: Claim) -> tuple[Claim, Claim] | None:
    """The claim that announces a change, and the one that it overtakes. A later date alone is no announcement."""
    for new, old in ((a, b), (b, a)):
        if new.announces and new.date and (new.date > old.date if old.announces else new.date >= old.date):
            return new, old
    return None


def pair_of(a: Claim, b: Claim, cosine: float) -> Pair | None:
    """None where the two cannot be related, which is nearly always."""
    topic, notice = one_topic(a, b), notice_in(a, b)
    left = [v for v in a.values if not any(v.equals(w) for w in b.values)]
    right = [w for w in b.values if not any(v.equals(w) for v in a.values)]
    differing = [(v, w) for v in left for w in right if v.dimension == w.dimension]
    equal = [(v, w) for v in a.values for w in b.values if v.equals(w) and v.dimension not in CALENDAR]
    # What happened once, or is said of "this change", cannot be disputed by a document about something else.
    occasional = not topic and (a.past or b.past or a.deictic or b.deictic or (a.report and b.report and not notice))
    values = None
    question: Question
    if differing:
        question, values = (
            "values differ",
            max(differing, key=lambda pair: len(akin(beside(a, pair[0]), beside(b, pair[1])))),
        )
        several = (
            min(len({v for v, _ in differing}), len({w for _, w in differing})) > 1
        )  # other conditions, other value
        if occasional or (several and not topic):
            return None
    elif a.negated != b.negated and _denies(a, b):
        question = "polarity"
        if occasional:
            return None
    elif equal:
        question, values = "values agree", max(equal, key=lambda pair: pair[0].dimension not in ("count", "weekday"))
        if a.report and b.report and cosine >= SAME_FORM:  # two incidents that happened to take as long
            return None
    elif notice and not occasional:
        question = "replaced"
    elif not (occasional or left or right) and len(a.words & b.words) >= 2 and a.finite and b.finite:
        question = "paraphrase"
    else:
        return None
    if cosine < LEAST_COSINE[question] or a.text.lower() == b.text.lower() or parallel_settings(a, b):
        return None
    agreeing = question in ("values agree", "paraphrase")
    if not topic and other_subject(a, b, by_names=question != "replaced", by_narrowing=not agreeing):
        return None
    return Pair(a, b, cosine, question, values)


def _denies(a: Claim, b: Claim) -> bool:
    """The negated clause is what the other claim says, or forbids what it allows."""
    negative, positive = (a, b) if a.negated else (b, a)
    clauses = _CLAUSE_END.split(negative.text)
    clause = next(filter(NEGATION.search, clauses), negative.text)
    denied, said = stems(NEGATION.sub(" ", clause)) - HOLLOW, stems(positive.text) - HOLLOW
    covered = len(denied & said) / max(len(denied), 1)
    rules = _DEONTIC.search(clause) and _DEONTIC.search(positive.text)
    return len(denied & said) >= 2 and (
        covered >= 0.5 if rules else covered >= 0.8 and len(denied & said) >= 0.5 * len(said)
    )


def compare(pair: Pair, judge: Judge) -> Finding:
    a, b = pair.a.text, pair.b.text
    if pair.values:
        return _compare_values(pair, *pair.values, judge)
    forward = judge(a, b)
    if pair.question == "paraphrase":
        agreed = forward.entails >= SURE and (backward := judge(b, a).entails) >= SURE
        return Finding("agreement", _confidence(pair, min(forward.entails, backward))) if agreed else NOTHING
    if forward.contradicts < DOUBT:
        return NOTHING
    against = min(forward.contradicts, judge(b, a).contradicts)
    return Finding("conflict", _confidence(pair, against)) if against >= LIKELY else Finding("doubt")


def _compare_values(pair: Pair, mine: Quantity, theirs: Quantity, judge: Judge) -> Finding:
    a, b = pair.a, pair.b
    found: Literal["conflict", "agreement"] = "conflict" if pair.question == "values differ" else "agreement"
    if a.words == b.words and a.negated == b.negated and len(a.words) > 1:
        return Finding(found, _confidence(pair, 1.0))
    shared_title = stems(a.title) if pair.one_topic else set()
    shared = akin(beside(a, mine) - shared_title, beside(b, theirs))
    anchors = len(shared)
    if not anchors and (pair.cosine < CLOSE if found == "conflict" else mine.dimension == "count" and not mine.rate):
        return NOTHING
    one, other = _clause(a, mine), _clause(b, theirs)
    levelled = _clause(b, theirs, a.text[mine.start : mine.end])
    both = judge(one, levelled), judge(levelled, one)
    same, against = max(way.entails for way in both), sorted(way.contradicts for way in both)
    if found == "agreement":
        # The same amount in the same unit, beside the same words, is evidence that the model often cannot add to.
        telling = mine.dimension not in ("count", "weekday", "clock") and (
            anchors >= 2 or (anchors and same >= DOUBT / 2)
        )
        agreed = (same >= LIKELY and against[0] < DOUBT) or (telling and pair.cosine >= 0.55 and against[1] < DOUBT)
        return Finding(found, _confidence(pair, same)) if agreed else NOTHING
    if against[0] > SURE:
        return NOTHING
    notice = notice_in(a, b)
    if notice and (against[1] < DOUBT if same < LIKELY else against[0] < DOUBT) and (same >= DOUBT or anchors >= 2):
        return Finding(found, _confidence(pair, same))
    before = max(judge(one, other).contradicts, judge(other, one).contradicts)
    # A contradiction that goes away when the values are made equal was about the values.
    if pair.one_topic:  # one subject has many dates and counts, so it takes more to be the same one
        bounded = {bool(_BOUND.search(claim.text[: value.start])) for claim, value in ((a, mine), (b, theirs))}
        particular = anchors >= 2 or pair.cosine >= VERY_CLOSE or shared & _ONCE
        anchored = bool(particular and shared - a.names - b.names) and len(bounded) == 1
    else:
        anchored = before >= SURE and (anchors >= 2 or any(len(word) >= PARTICULAR for word in shared))
    if against[1] < DOUBT and (anchored or (before >= SURE and same >= LIKELY)):
        return Finding(found, _confidence(pair, same))
    return Finding("doubt") if before >= LIKELY else NOTHING


def _clause(claim: Claim, value: Quantity, instead: str | None = None) -> str:
    """The claim up to the end of the clause that holds the value. What follows only distracts the model."""
    rest = _CLAUSE_END.split(claim.text[value.end :])[0].rstrip(".")
    return f"{claim.text[: value.start]}{instead or claim.text[value.start : value.end]}{rest}."


def _confidence(pair: Pair, certainty: float) -> float:
    """An order of merit, not a probability."""
    return min(0.35 + 0.35 * pair.cosine + 0.3 * certainty, 0.98)
