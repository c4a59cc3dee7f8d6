"""Which documents may be editions of one another, and which came first, by their names, headers and properties."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import PurePosixPath
from typing import Literal

from ingest.read.header import field_name
from ingest.read.status import RETIRED
from ingest.relate.declared.directory import bare_title
from ingest.relate.declared.index import Name
from ingest.store.rows import Source
from ingest.text.dates import dates_in, first_date
from ingest.text.genres import REPORT, is_kept_up, is_report, is_standing
from ingest.text.keywords import title_words
from ingest.text.revisions import REVISION, numbers_of, revision_in

Evidence = Literal["sign", "revision", "date", "name", "saved"]

MOST_MEMBERS = 200  # more documents of one name are a series, or one form filled in again and again
REISSUED_AFTER = 300  # days
NEAREST = 3  # earlier editions that each is joined to, so that the chain holds when one turns out to be a draft
# Neither part of a code, as in "SOP-2002", nor of a product's name, as in "Server 2019 guide".
YEAR = re.compile(
    r"(?<!\d)(?<!(?-i:[A-Z]{2})-)(?:fy ?)?((?:19|20)\d\d)(?:[-/–_](\d\d(?:\d\d)?))?(?!\d)"
    r"(?!(?<=\w \d{4})[ \w-]*\b(?:guide|manual|instructions|reference)\b)",
    re.I,
)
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
_LATER = re.compile(  # at the head of a name, these are its subject: "New starter checklist"
    r"(?<=.)\b(?:final|approved|revised|updated|amended|current|latest|new|use this)\b"
    r"|^(?:revised|updated|(?-i:NEW|FINAL))\b",
    re.I,
)
_OF_A_PRODUCT = re.compile(r"\b(?:for|to|in|of|on|api|sdk|app|release|firmware|upgrade)\W*$", re.I)
_FOR_A_RELEASE = re.compile(r"\b(?:migrat\w+|upgrad\w+|what.?s.new|reference)\b", re.I)
_RELEASE_FIELD = re.compile(r"(?:product|software|firmware|app|application)_version|release")
_SERIES_FOLDER = re.compile(r"\b(?:releases|changelogs?|minutes|meetings|reports|newsletters|blog|posts)\b", re.I)
_ENDS_IN_REPORT = re.compile(rf"\b(?:{REPORT})\b(?! (?!of |for |on |from )[^\W\d])", re.I)
_PERIODIC = re.compile(r"\b(?:accounts|returns?|surveys?|inspections?|audits?|budgets?|forecasts?)\b", re.I)
_DUMP = re.compile(r"\b(?:downloads?|desktop|misc|te?mp|attachments|unsorted|to sort|scans)\b", re.I)
_NAMED_BY_FOLDER = {"index", "readme"}


@dataclass(frozen=True)
class Edition:
    source: Source
    title: str  # its words, run together, without what tells editions apart; empty if it has only a name
    caption: str  # the same for its title, or else for the line that stands in for one
    stem: str  # the same for its file's name
    words: frozenset[str]  # of that name, cut short
    folders: tuple[str, ...]  # and for its folders
    revision: str
    releases: frozenset[str]  # version numbers that are a product's, and not its own
    date: str  # stated, or a year
    periods: tuple[str, ...]  # the dates in its title and name
    standing: str  # by its signs
    says_later: bool
    is_stray: bool  # a download or a sync conflict, which replaces nothing by its date
    is_record: bool  # of one occasion

    @property
    def name(self) -> str:
        """Its file's, as written, without the extension."""
        return PurePosixPath(self.source.name).stem


def _spaced(name: str) -> str:
    """With versions and dates as they are written where a name may hold any character."""
    name = re.sub(r"(?i)(?<=v\d)_(?=\d\d?(?!\d))", ".", name)
    name = re.sub(r"(?i)(?<![a-z])fy ?(?=\d\d(?!\d))", " FY20", name)
    name = re.sub(r"(?<!\d)(20\d\d)([01]\d)([0-3]\d)(?!\d)", r"\1-\2-\3", name)
    name = re.sub(r"(?<=[a-z])(?=[A-Z]{2}|V\d)|_", " ", name)
    return re.sub(r"(\b[vV][\d.]+) (?!OLD|NEW)[A-Z]{2,3}$", r"\1", name)  # an editor's initials


def _without_revision(text: str) -> tuple[str, str]:
    """A document's own version opens or ends its name. Amid other words, or after "for", it is a product's."""
    for found in [*REVISION.finditer(text), *_DOTTED.finditer(text)]:
        before, after = text[: found.start()], text[found.end() :]
        dotted = found.re is _DOTTED
        label = found[1] if dotted else revision_in(found[0])
        ends = not title_words(_timeless(after)) or (not dotted and not title_words(_timeless(before)))
        of_a_product = _OF_A_PRODUCT.search(before) or _FOR_A_RELEASE.search(before)
        if (
            ends
            and not of_a_product
            and (label.count(".") < 2 or is_standing(before))
            and (not dotted or is_kept_up(before))
        ):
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


def _year_or_month(text: str) -> str:
    """Of these two, the first is a month: 2023-06, 2023-24."""
    if not (year := YEAR.search(text)):
        return ""
    is_month = year[2] and 1 <= int(year[2]) <= 12 and int(year[2]) != (int(year[1]) + 1) % 100
    return f"{year[1]}-{year[2]}" if is_month else year[1]


def _is_record(name: str) -> bool:
    """An "Incident report" is, and "Incident reporting" or "Meeting room booking" is not."""
    rest, periods = _undated(name)
    if periods:
        return is_report(name) or bool(_PERIODIC.search(name) and not is_standing(name))
    return is_report(name) and bool(_ENDS_IN_REPORT.search(_timeless(REVISION.sub(" ", rest))))


def _releases(source: Source, rest: str) -> frozenset[str]:
    """A version that is part of a title is a product's or an issue's, unless the title is that of a rule book."""
    stated = [str(value) for name, value in source.fields.items() if _RELEASE_FIELD.fullmatch(field_name(name))]
    own = REVISION.search(source.title) if source.titled and not is_kept_up(source.title) else None
    if own and re.search(r"\w $", source.title[: own.start()]):
        stated.append(own[0])
    return frozenset([*stated, *re.findall(r"(?<![a-z])v\d+(?:\.\d+)*|\d+(?:\.[\dx]+)+", rest.lower())])


def _run_together(title: str) -> str:
    return "".join(title_words(_AROUND_TITLE.sub(" ", _undated(title)[0])))


def edition_of(source: Source) -> Edition:
    path = PurePosixPath(source.name)
    name, sign = _spaced(_COPY.sub("", path.stem)), source.sign
    (stem, in_name), (title, in_title) = map(_without_revision, (name, source.title if source.titled else ""))
    folders = [_spaced(folder) for folder in path.parent.parts[1:]]
    words = title_words(_timeless(bare_title(stem)))
    rest = " / ".join(_undated(text)[0] for text in (stem, title, *folders))
    return Edition(
        source=source,
        title=_run_together(title),
        caption=_run_together(title or _without_revision(source.caption)[0]),
        stem="".join(words),
        words=frozenset(word[:5] for word in words if word.isalpha()),
        folders=tuple(filter(None, ("".join(title_words(_timeless(folder))) for folder in folders))),
        revision=in_name or source.stated_revision or in_title,
        releases=_releases(source, rest),
        date=source.date
        or first_date(name)
        or _year_or_month(" / ".join([source.title * source.titled, name, *folders])),
        periods=tuple(sorted({*_undated(name)[1], *_undated(source.title if source.titled else "")[1]})),
        standing=sign.standing if sign and not sign.since else "",
        says_later=bool(_LATER.search(name)) and not _LATER.search(source.title if source.titled else ""),
        is_stray=any(map(_DUMP.search, folders)) or "conflict" in path.stem.lower(),
        is_record=_is_record(source.title) or _is_record(name) or any(map(_SERIES_FOLDER.search, folders)),
    )


def lineages_of(edition: Edition) -> list[Name]:
    """The names that its editions would share. A note or a message has none."""
    if not edition.source.root or "from" in edition.source.fields:
        return []
    names = {edition.caption, edition.stem}
    if edition.source.tables and not edition.title and (edition.source.date or edition.revision):
        names.add(" ".join([*edition.folders, *(column["name"] for column in edition.source.tables[0]["columns"])]))
    return [("lineage", words) for words in sorted(names - {"", *_NAMED_BY_FOLDER})]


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
    if revised and _rank(old) != _rank(new):
        return "revision" if _rank(old) < _rank(new) else None
    if order := _order(old.date, new.date):
        return "date" if order < 0 else None
    if old.standing or new.standing == "outdated":
        return "sign" if old.standing == "outdated" and new.standing != "outdated" else None
    by_saving = _order(old.date or old.source.saved, new.date or new.source.saved)
    claims = [one.says_later if revised else _claims_later(one) for one in (old, new)]
    if claims[0] != claims[1]:
        # A "new" one that has dropped the day of issue has seldom been issued yet.
        unissued = old.source.date and not (old.periods or new.date) and _OLD_OR_NEW.search(_spaced(new.name))
        return "name" if claims[1] and by_saving <= 0 and not unissued else None
    if old.date and not new.date and by_saving < 0 and not new.is_stray:
        return "name" if old.periods and not new.periods else "saved"
    return "saved" if by_saving < 0 and not new.is_stray else None


def _rank(edition: Edition) -> tuple[int, ...]:
    return numbers_of(re.sub(r"(?:\.0+)+$", "", edition.revision))


def _order(one: str, other: str) -> int:
    """Of two dates or years: 0 where they do not tell."""
    one, other = one[: len(other)], other[: len(one)]
    return (one > other) - (one < other)


def _claims_later(edition: Edition) -> bool:
    return _rank(edition) > (1,) or (edition.says_later and not edition.revision)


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
    if not (old.title or new.title or same_name):  # two files with one caption, or two sheets with the same columns
        alike = old.caption == new.caption != "" or old.words <= new.words or new.words <= old.words
        return near and evidence in ("revision", "date") and alike
    if evidence in ("saved", "name"):
        # What a later file adds to the name may say that it is someone's working copy.
        renamed = new.words < old.words or (_is_renamed(old, new) and not old.words <= new.words)
        return near and (same_name or (evidence == "saved" and bool(new.title) and renamed))
    if near or old.standing == "outdated":
        return True
    # Folders side by side are mostly sites, projects or languages. At the top they are as often departments.
    differences = [one != other for one, other in zip(old.folders, new.folders, strict=False)]
    parallel = len(old.folders) == len(new.folders) and sum(differences) == 1
    if old.name != new.name:
        stray = _is_renamed(old, new) and (evidence == "revision" or is_kept_up(new.source.title))
        return (same_name or stray) and not (parallel and len(differences) > 1)
    return evidence == "revision" and not parallel


def _is_renamed(old: Edition, new: Edition) -> bool:
    """One title, long enough apart that they are not two uses of one template."""
    days = [one.date or one.source.saved for one in (old, new)]
    return old.title == new.title != "" and all(days) and days_between(*days) >= REISSUED_AFTER


def days_between(earlier: str, later: str) -> int:
    """A year or a month counts as its first day."""
    start, end = (date.fromisoformat(f"{day}-01-01"[:10]) for day in (earlier, later))
    return (end - start).days


def in_one_place(old: Edition, new: Edition) -> bool:
    """An archive, a folder a year, or a heap of downloads is no other project."""
    shorter, longer = sorted((old.folders, new.folders), key=len)
    return shorter == longer or old.is_stray or (old.standing == "outdated" and longer[: len(shorter)] == shorter)
