"""Which documents may be editions of one another, and which came first, by their names, headers and properties."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Literal

from ingest.read.signs import RETIRED
from ingest.relate.declared.directory import bare_title
from ingest.relate.declared.index import Name
from ingest.store.rows import Source
from ingest.text.dates import dates_in
from ingest.text.genres import is_kept_up, is_report
from ingest.text.keywords import title_words
from ingest.text.revisions import REVISION, numbers_of, revision_in

Evidence = Literal["sign", "revision", "date", "name", "saved"]

MOST_MEMBERS = 200  # more documents of one name are a series, or one form filled in again and again
NEAREST = 3  # earlier editions that each is joined to, so that the chain holds when one turns out to be a draft
YEAR = re.compile(r"(?<!\d)(?:fy ?)?((?:19|20)\d\d)(?:[-/–_]\d\d(?:\d\d)?)?(?!\d)", re.I)
_DOTTED = re.compile(r"(?<![\w.])(\d{1,3}(?:\.\d{1,3})+)(?![\w.])")
_COPY = re.compile(
    r"^copy of |[ _-]+copy(?: ?\(?\d+\)?)?$| ?\(\d{1,2}\)| ?\([^()]*conflict[^()]*\)|\.sync-conflict.*", re.I
)
_STATE = re.compile(
    rf"\b(?:{RETIRED}|archive|previous|drafts?|wip|proposed|proposal|final|approved|revised|updated|amended|current|latest"
    r"|edition|version|revision|(?:do ?not|don['’]?t) use|use this(?: one)?|z+|(?<=\w )backup|bak)s?\b",
    re.I,
)
# Within a title such words are mostly its subject, as in "Final pay" and "Old Town office".
_AROUND_TITLE = re.compile(
    rf"(?:\W*(?:{_STATE.pattern}|(?-i:\b(?:OLD|NEW)\b)|\((?:old|new)\b))+\W*$|^\W*(?:draft|revised|updated)\b"
    rf"|^\W*(?:{_STATE.pattern})\W*[]:)–—-]",
    re.I,
)
_OLD_OR_NEW = re.compile(r"\b(?:old|new)\b", re.I)
_LATER = re.compile(r"\b(?:final|approved|revised|updated|amended|current|latest|new|use this)\b", re.I)
_OF_A_PRODUCT = re.compile(r"\b(?:for|to|in|of|on|api|sdk|app|release|firmware|upgrade)\W*$", re.I)
_SERIES_FOLDER = re.compile(r"\b(?:releases|changelogs?|minutes|meetings|reports|newsletters|blog|posts)\b", re.I)
_DUMP = re.compile(r"\b(?:downloads?|desktop|misc|te?mp|attachments|unsorted|to sort|scans)\b", re.I)
_NAMED_BY_FOLDER = {"index", "readme"}


@dataclass(frozen=True)
class Edition:
    source: Source
    title: str  # its words, run together, without what tells editions apart; empty if it has only a name
    stem: str  # the same for its file's name
    folders: tuple[str, ...]  # and for its folders
    revision: str
    releases: frozenset[str]  # version numbers that are a product's, and not its own
    date: str  # stated, or a year
    periods: tuple[str, ...]  # the dates in its title and name
    standing: str  # by its signs
    says_later: bool
    is_stray: bool  # a download or a sync conflict, which replaces nothing by its date
    is_record: bool  # of one occasion


def _spaced(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z]{2})|_", " ", name)


def _without_revision(text: str) -> tuple[str, str]:
    """A document's own version opens or ends its name. Amid other words, or after "for", it is a product's."""
    for found in [*REVISION.finditer(text), *_DOTTED.finditer(text)]:
        before, after = text[: found.start()], text[found.end() :]
        dotted = found.re is _DOTTED
        label = found[1] if dotted else revision_in(found[0])
        ends = not title_words(_timeless(after)) or (not dotted and not title_words(_timeless(before)))
        if ends and label.count(".") < 2 and not _OF_A_PRODUCT.search(before) and (not dotted or is_kept_up(before)):
            return f"{before} {after}", label
    return text, ""


def _undated(text: str) -> tuple[str, list[str]]:
    periods = []
    for written in reversed(list(dates_in(text))):
        periods.append(str(written.day_first or written.month_first))
        text = f"{text[: written.start]} {text[written.end :]}"
    return YEAR.sub(" ", text), [*periods, *(re.sub(r"\D", "", year[0]) for year in YEAR.finditer(text))]


def _timeless(text: str) -> str:
    return _OLD_OR_NEW.sub(" ", _STATE.sub(" ", _undated(text)[0]))


def edition_of(source: Source) -> Edition:
    path = PurePosixPath(source.name)
    name, sign = _spaced(_COPY.sub("", path.stem)), source.sign
    (stem, in_name), (title, in_title) = map(_without_revision, (name, source.title if source.titled else ""))
    folders = [_spaced(folder) for folder in path.parent.parts[1:]]
    year = YEAR.search(" / ".join([source.title if source.titled else "", name, *folders]))
    rest = " / ".join(_undated(text)[0] for text in (stem, title, *folders))
    return Edition(
        source=source,
        title="".join(title_words(_AROUND_TITLE.sub(" ", _undated(title)[0]))),
        stem="".join(title_words(_timeless(bare_title(stem)))),
        folders=tuple(filter(None, ("".join(title_words(_timeless(folder))) for folder in folders))),
        revision=in_name or source.stated_revision or in_title,
        releases=frozenset(re.findall(r"(?<![a-z])v\d+(?:\.\d+)*|\d+(?:\.[\dx]+)+", rest.lower())),
        date=source.date or (year[1] if year else ""),
        periods=tuple(sorted({*_undated(name)[1], *_undated(source.title if source.titled else "")[1]})),
        standing=sign.standing if sign else "",
        says_later=bool(_LATER.search(name)) and not _LATER.search(source.title if source.titled else ""),
        is_stray=any(map(_DUMP.search, folders)) or "conflict" in path.stem.lower(),
        is_record=is_report(source.title) or is_report(name) or any(map(_SERIES_FOLDER.search, folders)),
    )


def lineages_of(edition: Edition) -> list[Name]:
    """The names that its editions would share. A note or a message has none."""
    if not edition.source.root or "from" in edition.source.fields:
        return []
    return [("lineage", words) for words in sorted({edition.title, edition.stem} - {"", *_NAMED_BY_FOLDER})]


def predecessors(new: Edition, members: Sequence[Edition]) -> list[tuple[Edition, Evidence]]:
    """The nearest earlier ones, with their copies."""
    earlier = [(old, evidence) for old in members if (evidence := _precedes(old, new)) and _are_kin(old, new, evidence)]
    by_revision = all(old.revision for old, _ in earlier)

    def age(old: Edition) -> tuple[object, ...]:
        return numbers_of(old.revision * by_revision), old.date or old.source.saved, old.source.name

    earlier.sort(key=lambda one: age(one[0]), reverse=True)
    nearest = list(dict.fromkeys(old.source.digest for old, _ in earlier))[:NEAREST]
    return [(old, evidence) for old, evidence in earlier if old.source.digest in nearest]


def _precedes(old: Edition, new: Edition) -> Evidence | None:
    """The strongest evidence decides, whichever way it points."""
    if old.source.digest == new.source.digest or (new.standing == "outdated" and not old.standing):
        return None
    revised = old.revision and new.revision and old.revision.isalpha() == new.revision.isalpha()
    if revised and old.revision != new.revision:
        return "revision" if numbers_of(old.revision) < numbers_of(new.revision) else None
    if order := _order(old.date, new.date):
        return "date" if order < 0 else None
    if old.standing or new.standing == "outdated":
        return "sign" if old.standing == "outdated" and new.standing != "outdated" else None
    by_saving = _order(old.date or old.source.saved, new.date or new.source.saved)
    if _claims_later(old) != _claims_later(new):
        return "name" if _claims_later(new) and by_saving <= 0 else None
    if old.date and not new.date and by_saving < 0 and not new.is_stray:
        return "name" if old.periods and not new.periods else "saved"
    return "saved" if by_saving < 0 and not new.is_stray else None


def _order(one: str, other: str) -> int:
    """Of two dates or years: 0 where they do not tell."""
    one, other = one[: len(other)], other[: len(one)]
    return (one > other) - (one < other)


def _claims_later(edition: Edition) -> bool:
    return numbers_of(edition.revision) > (1, 0) or (edition.says_later and not edition.revision)


def _are_kin(old: Edition, new: Edition, evidence: Evidence) -> bool:
    """One title in two projects' folders is two documents, and so is a page for each release or each meeting."""
    other_titles = old.title and new.title and old.title not in new.title and new.title not in old.title
    if other_titles or old.releases != new.releases or not (old.stem and new.stem):
        return False
    if (old.is_record or new.is_record) and not (old.periods == new.periods and (old.periods or evidence == "sign")):
        return False
    same_name, near = old.stem == new.stem, in_one_place(old, new)
    if old.title and new.title and old.title != new.title and not (same_name and near):
        return False
    if evidence in ("saved", "name"):
        return same_name and near
    renamed = PurePosixPath(old.source.name).stem != PurePosixPath(new.source.name).stem
    return near or (same_name and renamed) or old.standing == "outdated"


def in_one_place(old: Edition, new: Edition) -> bool:
    """An archive, a folder a year, or a heap of downloads is no other project."""
    shorter, longer = sorted((old.folders, new.folders), key=len)
    return longer[: len(shorter)] == shorter or old.is_stray
