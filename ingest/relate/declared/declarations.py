"""References that have found their targets, as edges. No more is retired than the author named."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from ingest.relate.declared.directory import Directory, Target
from ingest.relate.declared.references import Reference
from ingest.relate.edges import End, make_edge, whole
from ingest.store.rows import Basis, Edge, Entry, Source
from ingest.text.bm25 import bm25
from ingest.text.genres import DOCUMENT
from ingest.text.keywords import keywords, stems, title_words
from ingest.text.markup import plain

Chunks = Callable[[Source], list[Entry]]

_PART = (
    r"(?:sections?|clauses?|chapters?|parts?|portions?|articles?|paragraphs?|(?:regulation|rule|item)s?(?= \d)"
    r"|appendix|§)"
)
_NUMBERED_PART = re.compile(
    rf"{_PART} ?((?:\d+(?:\.\d+)*|(?-i:[A-Z]\b))(?:(?:,? and |, | to | ?[-–] ?)\d+(?:\.\d+)*)*)(?: \(([^)]+)\))?", re.I
)
_NAMED_PART = re.compile(
    rf"(?:the )?(.+?) {_PART} (?:of|in)\b|{_PART} (?:on |about |headed |titled )?(.+?) (?:of|in)\b", re.I
)
_LIMITED = re.compile(
    rf"\W*(?:{DOCUMENT} )?(?:only |for (?!all |every)|regarding |concerning |where |with respect|as far as"
    r"|in so far|except |(?:[\w,-]+ ){1,4}only\))",
    re.I,
)
_WHOLE_WORDS = stems(
    "all whole entire entirety full old older previous prior earlier former existing current new both issued "
    "dated every"
)


class Resolved(NamedTuple):
    reference: Reference
    actor: Source
    target: Target


def resolve(references: Sequence[Reference], origin: Source, directory: Directory) -> Iterator[Resolved]:
    """Where a header names a whole document and the text a part of it, the text knows better."""
    found = list(_resolved(references, origin, directory))
    replacing = [one for one in found if one.reference.relation == "supersedes"]
    narrowed = {(one.actor.name, one.target.source.name) for one in replacing if _is_limited(one)}
    declared = {(one.actor.name, one.target.source.name) for one in replacing if not one.reference.narrows}
    for one in found:
        ends, is_part = (one.actor.name, one.target.source.name), _names_a_part(one.target)
        if one.reference.narrows and not (is_part and ends in declared):
            continue
        overruled = ends in narrowed and not _is_limited(one) and _is_field(one.reference)
        if not (one.reference.relation == "supersedes" and overruled):
            yield one


def _is_limited(one: Resolved) -> bool:
    return bool(one.reference.partial or _names_a_part(one.target) or _LIMITED.match(one.target.after))


def _names_a_part(target: Target) -> bool:
    following = f"{_following(target)} of"
    return any(pattern.search(target.before) or pattern.match(following) for pattern in (_NUMBERED_PART, _NAMED_PART))


def _is_field(reference: Reference) -> bool:
    """Or a status line. Either has no room for more than a name."""
    return not re.search(r"\b(?:this|it)\b", reference.quote, re.I)


def _following(target: Target) -> str:
    return re.sub(r"^(?:['’]s)?[,\"” (]*", "", target.after)


def _resolved(references: Sequence[Reference], origin: Source, directory: Directory) -> Iterator[Resolved]:
    for reference in references:
        by_another = reference.subject and not directory.names_itself(reference.subject, origin)
        actors = [target.source for target in directory.find(reference.subject, origin)] if by_another else [origin]
        for actor in actors[:1]:
            targets = directory.find(reference.target, actor, older=reference.relation == "supersedes")
            if (
                reference.relation == "points_to" or reference.loose
            ):  # "see" must be followed by the name, not by a clause that has one
                targets = [target for target in targets[:1] if not _aspect(target.before)]
            yield from (Resolved(reference, actor, target) for target in targets)


def declared_edges(resolved: Resolved, origin: Source, chunks: Chunks) -> Iterator[Edge]:
    reference, _, target = resolved
    if reference.relation in ("points_to", "names"):
        section = _sections(chunks(target.source), [], [target.anchor]) if target.anchor else []
        detail = (
            End(section[0][0].id, target.source.name, section[0][0].headings[-1]) if section else whole(target.source)
        )
        mention = End(reference.entry_id, origin.name, reference.quote)
        named = reference.relation == "names"
        basis: Basis = "inferred" if named else "declared"
        yield make_edge(
            "elaborates",
            detail,
            mention,
            finder="reference",
            basis=basis,
            confidence=0.9 if named else 1.0,
            owner=origin.name,
        )
    elif reference.relation == "superseded_by":
        yield from _retired_by_itself(resolved, origin, chunks)
    else:
        yield from _retired_by_successor(resolved, origin, chunks)


def _supersedes(newer: End, older: End, origin: Source, section: Sequence[Entry] = (), statement: bool = False) -> Edge:
    return make_edge(
        "supersedes",
        newer,
        older,
        finder="reference",
        basis="declared",
        confidence=0.8 if statement else 1.0,  # the author named a topic; which sentence holds it is our reading
        scope="statement" if statement else "section" if section else "document",
        owner=origin.name,
        to_ids=[entry.id for entry in section],
    )


def _retired_by_itself(resolved: Resolved, origin: Source, chunks: Chunks) -> Iterator[Edge]:
    reference, old, target = resolved
    if _LIMITED.match(target.after):
        if statement := _statement(chunks(old), _aspect(target.after), "", reference.quote):
            yield _supersedes(whole(target.source), statement, origin, statement=True)
    elif not reference.partial:
        yield _supersedes(whole(target.source), whole(old, reference.quote), origin)
    elif old == origin:
        here = next(entry for entry in chunks(old) if entry.id == reference.entry_id)
        section = [entry for entry in chunks(old) if entry.headings == here.headings]
        yield _supersedes(whole(target.source), End(section[0].id, old.name, reference.quote), origin, section)


def _retired_by_successor(resolved: Resolved, origin: Source, chunks: Chunks) -> Iterator[Edge]:
    reference, new, (old, before, after, anchor) = resolved
    declaration = whole(new, reference.quote if new == origin else "")
    following = _following(resolved.target)
    numbered = _NUMBERED_PART.search(before) or _NUMBERED_PART.match(following)
    named = _NAMED_PART.search(before) or _NAMED_PART.match(f"{following} of")
    limited = _LIMITED.match(after)
    aspect = _aspect(before) or (_aspect(after) if limited else [])
    if not (numbered or named or anchor or aspect or reference.partial):
        yield _supersedes(declaration, whole(old, "" if new == origin else reference.quote), origin)
        return
    numbers = _numbers(numbered[1]) if numbered else []
    names = [anchor, (numbered[2] or "") if numbered else (named[1] or named[2]) if named else ""]
    names[1] = names[1] or after.strip(" ().") * bool(limited and after.lstrip().startswith("("))
    if sections := _sections(chunks(old), numbers, names) or _sections_on(chunks(old), names[1]):
        for section in sections:
            yield _supersedes(declaration, End(section[0].id, old.name, section[0].headings[-1]), origin, section)
    elif (
        not before.strip() or numbered or re.search(r"\b(?:in|of|from|under)\W+(?:(?:the|our)\W+)?$", before) or limited
    ):
        here = next((entry for entry in chunks(new) if entry.id == reference.entry_id), None)
        if here and (statement := _statement(chunks(old), aspect, here.text, reference.quote)):
            yield _supersedes(End(here.id, new.name, reference.quote), statement, origin, statement=True)


def _numbers(listed: str) -> list[str]:
    """Of "1 to 3 and 5": 1, 2, 3 and 5."""
    ranges = re.findall(r"(?<![\d.])(\d{1,3})(?: to | ?[-–] ?)(\d{1,3})(?![\d.])", listed)
    return [
        *re.findall(r"\d+(?:\.\d+)*|\b[A-Z]\b", listed),
        *(str(n) for first, last in ranges for n in range(int(first), int(last))),
    ]


def _aspect(words: str) -> list[str]:
    """What is left of "the hold time given in the" once the words that could stand before a whole document are gone."""
    left = re.sub(rf"\b{DOCUMENT}s?\b|\b(?:19|20)\d\d\b|\bv?\d+(?:\.\d+)+|\bv\d+", "", plain(words), flags=re.I)
    telling = [word for word in keywords(left) if word not in _WHOLE_WORDS and not word.isdigit()]
    return keywords(plain(words)) if telling else []


def _sections(entries: list[Entry], numbers: list[str], names: list[str]) -> list[list[Entry]]:
    """The entries under each heading that has one of these numbers or names."""
    wanted = [title_words(name) for name in names if name]

    def fits(heading: str) -> bool:
        numbered = re.match(rf"(?:{_PART} ?)?(\d+(?:\.\d+)*|(?-i:[A-Z]\b))[.):]?\s*(.*)", heading, re.I)
        return title_words(heading) in wanted or bool(
            numbered and (numbered[1] in numbers or title_words(numbered[2]) in wanted)
        )

    found: dict[str, list[Entry]] = {}
    for entry in entries:
        if heading := next(filter(fits, entry.headings), None):
            found.setdefault(heading, []).append(entry)
    return list(found.values())


def _sections_on(entries: list[Entry], topics: str) -> list[list[Entry]]:
    """For "the logging and alerting parts", the sections whose headings have one of those words."""
    wanted = [words for topic in re.split(r",| and ", topics) if (words := stems(topic) - stems("only"))]
    titles = {entry.headings[0] for entry in entries[:1] if entry.headings}
    headings = {
        h for entry in entries for h in entry.headings if h not in titles and any(w <= stems(h) for w in wanted)
    }
    return _sections(entries, [], sorted(headings))


def _statement(old: list[Entry], aspect: list[str], declaring: str, declaration: str) -> End | None:
    """The old sentence that is most about the named topic and the passage that replaces it."""
    places = [(entry, entry.text[span.start : span.end]) for entry in old for span in entry.statements]
    places = [(entry, text) for entry, text in places if " ".join(text.split()) != declaration]
    passage = stems(" ".join(declaring.split()).replace(declaration, ""))
    query = [*aspect, *aspect, *sorted(passage)]
    scores = bm25([keywords(f"{' '.join(entry.headings[1:][-1:])} {text}") for entry, text in places], query)
    entry, text = max(zip(scores, places, strict=True), key=lambda scored: scored[0])[1] if places else (None, "")
    return End(entry.id, entry.source, text) if entry and len(stems(text) & set(query)) > bool(passage) else None
