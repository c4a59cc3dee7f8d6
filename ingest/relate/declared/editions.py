"""A later edition of one document supersedes the one before. Whether two namesakes are editions, their text decides."""

import re
from collections import Counter, defaultdict
from pathlib import PurePosixPath

from ingest.read.status import ACCEPTED
from ingest.relate.declared.lineage import YEAR, Edition, Evidence, days_between, in_one_place
from ingest.relate.edges import make_edge, whole
from ingest.store.rows import SENTENCE, Edge, Entry
from ingest.text.dates import MONTHS
from ingest.text.gaps import gaps_in
from ingest.text.genres import DOCUMENT, is_kept_up
from ingest.text.keywords import stems, title_words
from ingest.text.revisions import numbers_of
from ingest.text.tense import tells_of_past

COMPARED = 400  # entries of each
LOOK_AT = 20  # sentences that share a rare word with the one that is sought
SHARED = 0.2  # of the shorter edition's sentences
SHARED_IF_PLAIN, SHARED_IF_DOUBTFUL = 0.1, 0.5
SHORTEST_LIFE = 90  # days; namesakes that are dated closer than this are a series
OPENING = 400  # characters, in which a document names what it is for
_CALLED_EDITION = re.compile(r"\b(?:edition|version|revision|effective)", re.I)
_SUBJECT = re.compile(
    r"(?P<label>^[*_| ]*(?:product|machine|model|asset|vehicle|substance|site|premises|property|supplier|client"
    r"|customer|tenant|job title|project|event)(?=[*_ ]*[:|])|\bweek (?:beginning|commencing|ending|of)\b"
    r"|\bbetween(?= (?-i:[A-Z][a-z]+ [A-Z])))[*_:| ]+(?P<subject>[^.,;|\n]+)",
    re.I | re.M,
)
_STAMPED = rf"(?:{ACCEPTED}|issued|dated|effective|revised|reviewed|updated|of|from)\b"
_OF_ITSELF = re.compile(rf"supers|replac|\bthis (?:\w+ )?{DOCUMENT}|\bthis is\b", re.I)


def edition_edge(
    new: Edition, old: Edition, evidence: Evidence, entries: list[Entry], olds: list[Entry]
) -> Edge | None:
    texts = ["\n".join(entry.text for entry in some) for some in (entries, olds)]
    plain = evidence in ("sign", "revision") or old.standing == "outdated" or _called_editions(new, old, entries, olds)
    apart = new.stem != old.stem or not in_one_place(old, new)
    if not _may_be_editions(new, old, evidence, plain) or _are_copies(new, old, evidence, *texts):
        return None
    if evidence != "sign" and _state_two_subjects(entries, olds):
        return None
    if not new.standing and len(gaps_in(texts[0])) > len(gaps_in(texts[1])) and evidence in ("name", "saved"):
        return None  # someone's start on the next edition
    if evidence == "revision" and _speaks_of_release(new, entries) and _speaks_of_release(old, olds):
        return None
    if (apart or evidence == "saved") and _are_for_two_things(new, old, *texts):
        return None
    renamed = new.stem != old.stem and not new.words < old.words and old.standing != "outdated"
    loosely_tied = renamed and (evidence == "saved" or not in_one_place(old, new))
    if loosely_tied and (_are_named_apart(new, old) or _is_a_variant(new, *texts) or _is_a_variant(old, *texts[::-1])):
        return None
    share = _share(entries, olds, exactly=evidence == "saved" and not is_kept_up(new.source.title))
    may_be_a_series = new.periods and old.periods and not is_kept_up(f"{new.source.title} {new.source.name}")
    doubtful = evidence == "saved" or not in_one_place(old, new) or may_be_a_series
    sure = plain and not loosely_tied and (is_kept_up(new.source.title) or not apart)
    if share < (SHARED_IF_PLAIN if sure and not doubtful else SHARED_IF_DOUBTFUL if doubtful and not sure else SHARED):
        return None
    return make_edge(
        "supersedes",
        whole(new.source),
        whole(old.source),
        finder="edition",
        confidence=min((0.55 if evidence == "saved" else 0.75) + share / 2, 0.95),
        scope="document",
        owner=new.source.name,
        about=_about(new, old),
    )


def _about(new: Edition, old: Edition) -> list[str]:
    """Stored verdicts go by this, so dates and numbers keep their form."""
    orders = [str((one.date, () if one.revision.isalpha() else numbers_of(one.revision))) for one in (new, old)]
    told = all(one.date for one in (new, old)) or all(one.revision[:1].isdigit() for one in (new, old))
    return orders if told else [*orders, *(PurePosixPath(one.source.name).name for one in (new, old))]


def _called_editions(new: Edition, old: Edition, entries: list[Entry], olds: list[Entry]) -> bool:
    labels = [f"{one.source.title} {one.source.name} {' '.join(one.source.fields)}" for one in (new, old)]
    lines = [line for some in (entries, olds) for line in some[0].text.split("\n")[:6] if len(line) < 100]
    return bool(_CALLED_EDITION.search(" ".join([*labels, *lines])))


def _may_be_editions(new: Edition, old: Edition, evidence: Evidence, plain: bool) -> bool:
    """A date in each name is as often two seasons, months or elections."""
    kept_up = is_kept_up(new.source.title) or is_kept_up(new.name)
    if new.periods and old.periods and new.periods != old.periods:
        reissued = kept_up or (new.stem == old.stem and new.source.titled and not new.source.records)
        return evidence == "revision" or (reissued and not _are_days_apart(new, old)) or (plain and not old.standing)
    if not plain and _are_named_apart(new, old):
        return False
    if new.stem != old.stem:
        return plain or kept_up or (evidence == "saved" and bool(new.title))
    return plain or kept_up or evidence != "date" or in_one_place(old, new)


def _are_days_apart(new: Edition, old: Edition) -> bool:
    return all(len(one.date) > 4 for one in (new, old)) and days_between(old.date, new.date) < SHORTEST_LIFE


def _are_named_apart(new: Edition, old: Edition) -> bool:
    """The names share a word, and each has one that the title lacks: "install-linux", "install-windows"."""
    title = {word[:5] for word in title_words(new.source.title)}
    one, other = new.words, old.words
    return bool(one & other and one - other - title and other - one - title)


def _is_a_variant(edition: Edition, text: str, other_text: str) -> bool:
    """Its path names something that only its own text speaks of."""
    in_path = set(filter(str.isalpha, stems(str(PurePosixPath(edition.source.name).with_suffix("")))))
    return bool(in_path & stems(text) - stems(other_text))


def _are_copies(new: Edition, old: Edition, evidence: Evidence, text: str, old_text: str) -> bool:
    """Saved again, or exported to a format that adds page numbers or loses a header."""
    words, old_words = Counter(title_words(text)), Counter(title_words(old_text))
    exported = PurePosixPath(new.source.name).suffix != PurePosixPath(old.source.name).suffix
    return words == old_words or (exported and evidence == "saved" and (words <= old_words or old_words <= words))


def _speaks_of_release(edition: Edition, entries: list[Entry]) -> bool:
    """Its sentences say what that version does, so the version is a product's. A stamp is no such sentence."""
    label = rf"(?i:v|version |release ){'?' * ('.' in edition.revision)}{re.escape(edition.revision)}(?!\w|\.\d)"
    named = re.compile(rf"\b(?:[a-z]+|In|With|From|Since) (?:[A-Z]\w* )*{label}|(?<![\w.]){label} (?!{_STAMPED})[a-z]")
    texts = (entry.text[s.start : s.end] for entry in entries for s in entry.spans if s.kind == SENTENCE)
    return any(
        named.search(text) and len(stems(text)) > 3 and text.endswith(".") and not _OF_ITSELF.search(text)
        for text in texts
    )


def _state_two_subjects(entries: list[Entry], olds: list[Entry]) -> bool:
    """One template, filled in for another machine, party or week. A table's rows have such labels too."""

    def subjects(some: list[Entry]) -> dict[str, tuple[str, ...]]:
        opening = "\n".join(entry.text for entry in some[:3] if entry.table is None)[:OPENING]
        return {one["label"].lower(): title_words(YEAR.sub("", one["subject"])) for one in _SUBJECT.finditer(opening)}

    one, other = subjects(entries), subjects(olds)
    return any(one[label] != other[label] for label in one.keys() & other.keys())


def _are_for_two_things(new: Edition, old: Edition, text: str, old_text: str) -> bool:
    """Each opens with a name that the other never uses, as the plans of two sites and the leases of two tenants do.

    One such name is enough where it is also that of its folder.
    """

    def own_names(one: Edition, own: str, other: str) -> set[str]:
        names = re.findall(r"(?<=[a-z,:] )[A-Z][a-z]{2,}\b", own[:OPENING])
        in_path = set(title_words(one.source.name.partition("/")[2])).intersection(title_words(own[:OPENING]))
        found = {name.lower() for name in [*names, *filter(str.isalpha, in_path)]} - {*title_words(other), *MONTHS}
        return {name for name in found if not re.fullmatch(rf"{DOCUMENT}|\w+day|old|new|final|draft", name)}

    names = own_names(new, text, old_text), own_names(old, old_text, text)
    return all(names) or not (names[0].isdisjoint(new.folders) and names[1].isdisjoint(old.folders))


def _share(entries: list[Entry], olds: list[Entry], exactly: bool) -> float:
    """Of the shorter one's standing sentences and rows, those that the other has too. Rows of data must be equal."""
    shorter, longer = sorted((_sentences(entries, exactly), _sentences(olds, exactly)), key=len)
    holders: dict[str, list[frozenset[str]]] = defaultdict(list)
    for words in longer:
        for word in words:
            holders[word].append(words)

    def kept(words: frozenset[str]) -> bool:
        rare = sorted(words, key=lambda word: (len(holders[word]) or len(longer), word))[:2]
        return any(len(words & other) >= 0.6 * len(words | other) for word in rare for other in holders[word][:LOOK_AT])

    return sum(kept(words) and not tells_of_past(text) for words, text in shorter.items()) / max(len(shorter), 1)


def _sentences(entries: list[Entry], exactly: bool) -> dict[frozenset[str], str]:
    texts = (entry.text[span.start : span.end] for entry in entries for span in entry.statements)
    found = {words: text for text in texts if len(words := frozenset(w for w in stems(text) if w.isalpha())) > 1}
    rows = (entry.text for entry in entries if entry.table is not None)
    return found | {frozenset([row] if exactly else filter(str.isalpha, stems(row))): "" for row in rows}
