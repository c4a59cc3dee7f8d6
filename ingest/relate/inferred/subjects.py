"""Whether two claims are about one thing. A sentence takes its subject from its document, and not only its words."""

import functools
import re
from collections.abc import Set

from ingest.relate.inferred.claims import Claim
from ingest.relate.inferred.quantities import Quantity
from ingest.text.genres import DOCUMENT, ROLES, is_occasion, is_particular
from ingest.text.keywords import keywords, stems

REACH = 3  # words on each side of a value
SPELLED_OUT = 3  # shared words of content, from which two sentences say for themselves what they are about
_GENRE = re.compile(rf"\b{DOCUMENT}s?\b", re.I)
_ANYONE = stems("staff employee people everyone company")
# "The filter lasts", "Clean the filter", "You may appeal", "Tenants shall": which, or who, only the document says.
_LEANS_ON_DOCUMENT = re.compile(r"The \w+ (?:must|should|will|can|may|[a-z]*[^su]s) |\w+ the |Your? |.* shall ")


def name_other_things(a: Claim, b: Claim) -> bool:
    """Each has a name that the other lacks, even in its title and heading."""
    return bool(_own(a.names, b) and _own(b.names, a))


def swap_subjects(a: Claim, b: Claim) -> bool:
    """The same sentence with another opening. The model takes "undergraduates" for "postgraduates"."""
    firsts = ([word for word in keywords(claim.text) if word in claim.words][:1] for claim in (a, b))
    other_opening = any(_own(set(first), other) for first, other in zip(firsts, (b, a), strict=True))
    return other_opening and len(a.words ^ b.words) <= 2


def beside(claim: Claim, value: Quantity) -> set[str]:
    """The words nearest to a value, which say what it is the value of."""
    before, after = (
        [w for w in keywords(text) if w in claim.words] for text in (claim.text[: value.start], claim.text[value.end :])
    )
    return {*before[-REACH:], *after[:REACH]}


def are_accounts(a: Claim, b: Claim) -> bool:
    """Two documents have one person, place or event for their title, and one of the claims names it."""
    name = a.title.partition(" (")[0]
    alike = a.titled and (a.title, a.date) == (b.title, b.date) and not (_GENRE.search(name) or is_particular(name))
    return alike and (name in a.text or name in b.text)


def are_occasions(a: Claim, b: Claim) -> bool:
    """Two meetings, or two issues of a series, each say how things stood on their own day."""
    series = a.titled and a.title == b.title and bool(a.date and b.date) and a.date != b.date
    return series or (is_occasion(a.title) and is_occasion(b.title))


def in_parallel(a: Claim, b: Claim) -> bool:
    """In two manuals or contracts, or under "EU region" and "US region", one sentence is two facts."""
    if is_particular(a.title) and is_particular(b.title):
        return True
    places = [(one, other) for one in (a.title, a.heading) for other in (b.title, b.heading)]
    return any(_siblings(one, other) and _narrows(one, a, b) and _narrows(other, b, a) for one, other in places)


def share_a_subject(a: Claim, b: Claim, *, announced: bool) -> bool:
    """In the pages of two machines, "the filter" is two filters. It takes some sign that this is not such a case."""
    confined = [claim for claim, other in ((a, b), (b, a)) if _narrows(claim.title, claim, other)]
    # A notice comes in a document about other things, so its title says nothing.
    if (announced or len(confined) < 2) and not any(is_particular(claim.title) for claim in confined):
        return True
    one_template = a.heading == b.heading and bool(a.heading) and not stems(a.heading) & a.words
    if one_template or _LEANS_ON_DOCUMENT.match(a.text) or _LEANS_ON_DOCUMENT.match(b.text):
        return False
    if not (a.titled or b.titled):
        return True
    one_speaker = "we" in a.frame and "we" in b.frame
    return (len(a.words & b.words) >= SPELLED_OUT or one_speaker) and (_is_general(a) or _is_general(b))


def _is_general(claim: Claim) -> bool:
    """Its title names the claim's matter, or a kind of document, and not just a thing, as "Staging" or "Leeds" does."""
    if not claim.titled or stems(claim.title) & claim.words:
        return True
    return bool(_GENRE.search(claim.title)) and not is_particular(claim.title)


def _siblings(one: str, other: str) -> bool:
    """They begin or end with the same word."""
    first, second = keywords(one), keywords(other)
    return bool(first and second) and (first[0] == second[0] or first[-1] == second[-1])


def _narrows(title: str, claim: Claim, other: Claim) -> bool:
    """It names something that neither sentence does, nor the other's surroundings."""
    return bool(_own(_subject(title), other) - claim.words)


def _own(words: Set[str], other: Claim) -> set[str]:
    return set(words) - other.words - other.context


@functools.lru_cache(maxsize=4096)
def _subject(title: str) -> frozenset[str]:
    """Without what a document calls itself, though "A" in "Service A" counts."""
    title = _GENRE.sub(" ", re.sub(r"^[\d.]+ ", "", title))
    return frozenset((stems(title) | set(re.findall(r"(?<= )A\b", title))) - _ANYONE - ROLES)
