"""Whether two claims can be about the same thing. An inference model calls any two different things a contradiction."""

import re
from collections.abc import Set
from difflib import SequenceMatcher

from ingest.relate.genres import DOCUMENT, is_standing
from ingest.relate.inferred.claims import HOLLOW, NEGATION, Claim, without_announcement
from ingest.relate.inferred.quantities import Quantity
from ingest.text.keywords import STOP_WORDS, keywords, stems, title_words

ALIGNED = 0.55  # the share of words in the same order from which two sentences are one frame, filled in twice
ARTICLE_TITLE = 5  # words; a title this long is of one study or story
REACH = 3  # words on each side of a value
# Whose "default timeout" it is, only the document says.
_HEADLESS = re.compile(
    r"(?:the|its) (?:default|service|server|system|component|product|plan|region|module|app|tool|project)\b", re.I
)
_BARE_SUBJECT = re.compile(r"The [a-z]+ (?:is|was|has|had|[a-z]+(?:s|ed)) ")
_VERB = re.compile(
    r"is|are|was|were|ha(?:s|ve|d)|do(?:es)?|may|must|shall|should|can(?:not)?|will|gets?|receives?|includes?"
    r"|costs?|runs?"
)
_ANYONE = stems("staff employee people everyone everybody anyone person member worker colleague user team")


def one_topic(a: Claim, b: Claim) -> bool:
    """Both documents are about one named thing, and are not two issues of a series."""
    alike = bool(a.title) and title_words(a.title) == title_words(b.title)
    return alike and not (a.report or b.report) and (a.date == b.date or not (a.date and b.date))


def parallel_settings(a: Claim, b: Claim) -> bool:
    """The same words under "Starter plan" and under "Team plan", or in the pages of two services, are two facts."""
    said = a.words | b.words

    def apart(one: str, other: str) -> bool:
        """What tells the two apart is in neither sentence, nor in the other's surroundings."""
        return bool(_distinctive(one) - said - b.context and _distinctive(other) - said - a.context)

    places = [(a.heading, b.heading), (a.title, b.title), (a.heading, b.title), (a.title, b.heading)]
    if any(_siblings(one, other) and apart(one, other) for one, other in places):
        return True
    # "The airport" in the pages of two airports.
    titles = _distinctive(a.title), _distinctive(b.title)
    two_things = (titles[0] & titles[1] and not _genres(f"{a.title} {b.title}")) or min(
        map(len, titles)
    ) >= ARTICLE_TITLE
    if two_things and apart(a.title, b.title) and any(_BARE_SUBJECT.match(claim.text) for claim in (a, b)):
        return True
    if not apart(a.title, b.title) or a.names & b.names or len(a.words & b.words) < 0.6 * len(said):
        return False
    templated = bool(a.heading) and a.heading == b.heading and not _distinctive(a.heading) & said
    alike_titles = _genres(a.title) == _genres(b.title) and not is_standing(re.sub("(?i)runbook|guide", "", a.title))
    unanchored = alike_titles and len(said) <= 3 and not said & (a.context | b.context)
    return templated or unanchored or bool(_HEADLESS.match(a.text) and _HEADLESS.match(b.text))


def _genres(title: str) -> set[str]:
    return set(re.findall(rf"\b{DOCUMENT}\b", title.lower()))


def _distinctive(title: str) -> set[str]:
    """Without what a document calls itself, though "A" in "Service A" counts."""
    title = re.sub(rf"\b{DOCUMENT}s?\b|^[\d.]+ ", " ", title, flags=re.I)
    return stems(title) | {letter.lower() for letter in re.findall(r"(?<= )[A-Z]\b", title)}


def _siblings(one: str, other: str) -> bool:
    """One noun with two short qualifiers: "EU region" and "US region"."""
    first, second = (re.findall(r"[^\W_]+", re.sub(r"^[\d.]+ ", "", title)) for title in (one, other))
    steps = SequenceMatcher(None, [w.lower() for w in first], [w.lower() for w in second]).get_opcodes()
    changed = [(first[start:end], second[at:to]) for step, start, end, at, to in steps if step != "equal"]
    if len(changed) != 1 or not _distinctive(one) & _distinctive(other):
        return False
    return all(0 < len(words) <= 3 and not any(word in STOP_WORDS for word in words) for words in changed[0])


def other_subject(a: Claim, b: Claim, *, by_names: bool = True, by_narrowing: bool = True) -> bool:
    """One frame with another name in it, another subject, or a narrower one."""
    if by_names and _own(a.names, b) and _own(b.names, a):
        return True
    one, other = _frame(a), _frame(b)
    matcher = SequenceMatcher(None, one, other, autojunk=False)
    if sum(block.size for block in matcher.get_matching_blocks()) < ALIGNED * min(len(one), len(other)):
        return False
    fronts = _front(one), _front(other)
    shortest = min(fronts)
    if one[:shortest] == other[:shortest] and sum(
        bool(_VERB.fullmatch(w)) for w in [*one[shortest:][:1], *other[shortest:][:1]]
    ):
        return False  # the same words up to the verb
    for operation, start, end, other_start, other_end in matcher.get_opcodes():
        if operation != "equal" and (start < fronts[0] or other_start < fronts[1]):
            mine = _own(stems(" ".join(one[start : min(end, fronts[0])])) & a.words - _ANYONE, b)
            theirs = _own(stems(" ".join(other[other_start : min(other_end, fronts[1])])) & b.words - _ANYONE, a)
            narrowed = by_narrowing and (mine or theirs) and max(end - start, other_end - other_start) <= 3
            if (mine and theirs) or narrowed:
                return True
    return False


def _own(words: Set[str], other: Claim) -> set[str]:
    return set(words) - akin(words, other.words | other.context)


def akin(words: Set[str], others: Set[str]) -> set[str]:
    """The words that are among the others, allowing for endings that the stemmer leaves: probat, probationari."""
    longer = [other for other in others if len(other) > 3 and other.isalpha()]
    return {w for w in words if w in others or (len(w) > 3 and any(w.startswith(o) or o.startswith(w) for o in longer))}


def beside(claim: Claim, value: Quantity) -> set[str]:
    """The words nearest to a value, which say what it is the value of."""
    before, after = (
        [w for w in keywords(text) if w in claim.words] for text in (claim.text[: value.start], claim.text[value.end :])
    )
    return {*before[-REACH:], *after[:REACH]}


def _frame(claim: Claim) -> list[str]:
    text = claim.text
    for value in reversed(claim.values):
        text = f"{text[: value.start]} VALUE {text[value.end :]}"
    return [
        word for word in title_words(NEGATION.sub(" ", without_announcement(text))) if word not in ("a", "an", "the")
    ]


def _front(words: list[str]) -> int:
    """How many words can be the subject: those before the verb, or else before the word that leads to the value."""
    verb = next((at for at, word in enumerate(words) if at and _VERB.fullmatch(word)), len(words))
    value = words.index("value") if "value" in words else 4
    content = [at for at in range(min(value, len(words))) if stems(words[at]) - HOLLOW]
    return verb if verb <= max(value, 6) else content[-1] if len(content) > 1 else 1
