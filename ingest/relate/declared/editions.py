"""A later edition of one document supersedes the one before. A series of reports under one title does not."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath

from ingest.relate.declared.declarations import NOT_IN_FORCE
from ingest.relate.declared.directory import bare_title
from ingest.relate.declared.index import Name
from ingest.relate.edges import make_edge, whole
from ingest.relate.genres import is_report, is_standing
from ingest.store.rows import Edge, Entry, Source
from ingest.text.dates import dates_in
from ingest.text.keywords import stems, title_words
from ingest.text.tense import tells_of_past

_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?:[-/–]\d\d(?:\d\d)?)?(?!\d)")
_VERSION = re.compile(
    r"(?<![a-z])(?:v|version|rev|revision|edition)[ ._-]*(\d+(?:\.\d+)*)|\b(\d+(?:\.\d+)+)|\b(\d+)(?:st|nd|rd"
    r"|th) edition",
    re.I,
)
_EDITION_WORDS = {
    "edition",
    "version",
    "revision",
    "revised",
    "updated",
    "old",
    "new",
    "current",
    "previous",
    "final",
    "archive",
    "archived",
    "superseded",
}
LOOK_BACK = 20
SHARED = 0.2  # of the shorter edition's sentences


def lineage_of(source: Source) -> Name:
    """The name that its editions share. Empty for a source that cannot be one."""
    dated = source.root and source.chunks and not is_report(source.title) and any(_order(source))
    return ("lineage", *title) if dated and (title := _timeless(source.title)) else ()


def predecessors(members: Sequence[Source]) -> dict[str, list[Source]]:
    """For each source of one lineage, the one just before it, with its copies."""
    by_version = all(_order(source)[1] for source in members)
    lineage = sorted(members, key=lambda source: (_order(source)[::-1] if by_version else _order(source), source.name))
    found = {}
    for at, source in enumerate(lineage):
        earlier = [old for old in lineage[max(at - LOOK_BACK, 0) : at] if _before(old, source) and _kin(old, source)]
        if earlier and source.status not in NOT_IN_FORCE:
            found[source.name] = [old for old in earlier if old.digest == earlier[-1].digest]
    return found


def edition_edge(new: Source, old: Source, new_chunks: list[Entry], old_chunks: list[Entry]) -> Edge | None:
    labels = [f"{source.title} {source.name} {' '.join(source.fields)}" for source in (new, old)]
    openings = " ".join(
        [
            *labels,
            *(
                line
                for chunks in (new_chunks, old_chunks)
                for line in chunks[0].text.split("\n")[:6]
                if len(line) < 100
            ),
        ]
    )
    marked = re.search(r"\b(?:edition|version|revision|effective)", openings, re.I) or all(
        _order(s)[1] for s in (new, old)
    )
    if not (marked or is_standing(new.title) or (new.date and old.date and _renamed_by_year(new, old))):
        return None
    shorter, longer = sorted((_sentences(new_chunks), _sentences(old_chunks)), key=len)
    holders: dict[str, list[frozenset[str]]] = defaultdict(list)
    for words in longer:
        for word in words:
            holders[word].append(words)

    def kept(words: frozenset[str]) -> bool:
        rare = sorted(words, key=lambda word: (len(holders[word]) or len(longer), word))[:2]
        return any(
            len(words & other) >= 0.6 * len(words | other) for word in rare for other in holders[word][:LOOK_BACK]
        )

    share = sum(kept(words) and not tells_of_past(text) for words, text in shorter.items()) / max(len(shorter), 1)
    if share < (SHARED / 2 if marked and is_standing(new.title) else SHARED):
        return None
    about = [str(_order(new)), str(_order(old))]
    confidence = min(0.75 + share / 2, 0.95)
    return make_edge(
        "supersedes",
        whole(new),
        whole(old),
        finder="edition",
        confidence=confidence,
        scope="document",
        owner=new.name,
        about=about,
    )


def _renamed_by_year(new: Source, old: Source) -> bool:
    """Files `fees-2023` and `fees-2025` with one title. Years in the title are as often two seasons or elections."""
    return new.title == old.title and bool(_YEAR.search(PurePosixPath(old.name).stem[4:]))


def _sentences(entries: list[Entry]) -> dict[frozenset[str], str]:
    texts = (entry.text[span.start : span.end] for entry in entries for span in entry.statements)
    return {words: text for text in texts if len(words := frozenset(w for w in stems(text) if w.isalpha())) > 1}


def _timeless(text: str) -> tuple[str, ...]:
    for written in reversed(list(dates_in(text))):
        text = text[: written.start] + text[written.end :]
    words = title_words(_YEAR.sub(" ", _VERSION.sub(" ", text)))
    return tuple(word for word in words if word not in _EDITION_WORDS)


def _order(source: Source) -> tuple[str, tuple[int, ...]]:
    labels = f"{source.title} {source.name.partition('/')[2] or source.name}"
    year = _YEAR.search(labels)
    version = _VERSION.search(f"v{source.fields.get('version') or source.fields.get('revision')} {labels}")
    numbers = tuple(map(int, next(filter(None, version.groups())).split("."))) if version else ()
    return source.date or (year[0][:4] if year else ""), numbers


def _before(old: Source, new: Source) -> bool:
    (old_date, old_version), (new_date, new_version) = _order(old), _order(new)
    if old_version and new_version and old_version != new_version:
        return old_version < new_version
    return bool(old_date and new_date) and old_date[: len(new_date)] < new_date[: len(old_date)]


def _kin(old: Source, new: Source) -> bool:
    """The same title in two projects' folders is two documents. An archive or a folder a year is one project."""
    shorter, longer = sorted((_timeless(str(PurePosixPath(source.name).parent)) for source in (old, new)), key=len)
    same_name = _timeless(bare_title(PurePosixPath(old.name).stem)) == _timeless(PurePosixPath(new.name).stem)
    dated_names = PurePosixPath(old.name).stem != PurePosixPath(new.name).stem and same_name
    return longer[: len(shorter)] == shorter or dated_names
