"""Which source a link, a number or a title means. The nearest folder wins."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote

from ingest.relate.declared.index import Index, Name
from ingest.store.rows import Source
from ingest.text.genres import DOCUMENT
from ingest.text.keywords import fold, stems, title_words
from ingest.text.markup import LINK, ROLE, WIKILINK, plain

_OWN_NUMBER = re.compile(r"(?:([A-Za-z]{2,8})[ _#-]{0,2})?(\d{1,5})(?![\d]|[-_./]\d)(?:\W|_|$)")
_CITED_NUMBER = re.compile(
    r"(?<![\w-])(?:([A-Za-z]{2,8}?)s?\.?[ #-]{0,2}|#)(\d{1,5}(?:(?:,? and |, ?| & )\d{1,5})*)(?![\w]|[-.]\d)"
)
_NUMBER_LIST = re.compile(r"\d{1,5}(?:(?:,? and |,? +|,)\d{1,5})*")
_FILE_NAME = re.compile(r"[\w./-]*\w\.[A-Za-z]{2,5}\b")
_DESCRIBED = re.compile(rf"\b(?:the|our) ((?:(?!(?:the|of|in)\b)[\w'’-]+ ){{1,6}}{DOCUMENT})\b", re.I)
_UNNAMED_SERIES = {
    "adr",
    "decision",
    "record",
    "proposal",
    "no",
    "number",
    "",
}  # folders that number files without a prefix
_AGE_WORDS = stems("old older previous earlier former existing current new newer latest")
LONGEST_TITLE = 12  # words
MOST_NAMESAKES = 50


class Target(NamedTuple):
    source: Source
    before: str = ""  # the words around its name, which may say that only a part is meant
    after: str = ""
    anchor: str = ""


class _Named(NamedTuple):
    """A Target before one of its namesakes is chosen."""

    sources: list[Source]
    before: str = ""
    after: str = ""
    anchor: str = ""


def bare_title(title: str) -> str:
    """Without its number or a trailing remark in brackets."""
    title = re.sub(r"^(?:[A-Z]{2,5}[ -]?)?\d{1,5}[.:] +", "", title)
    return re.sub(r" +\([^()]*\)$", "", title)


def nearness(one: str, other: str) -> tuple[int, int]:
    folders, others = one.split("/")[:-1], other.split("/")[:-1]
    shared = len(posixpath.commonprefix([folders, others]))
    return shared, shared - len(others)


def _as_record(source: Source) -> PurePosixPath:
    """A record may be a numbered folder with a README in it."""
    path = PurePosixPath(source.name)
    return path.parent if path.stem.lower() == "readme" and _OWN_NUMBER.match(path.parent.name) else path


def _folder_of(source: Source) -> str:
    return str(_as_record(source).parent)


def _own_number(source: Source) -> tuple[str, str] | None:
    """Its series, if it names one, and its number."""
    numbers = [found for text in (_as_record(source).stem, source.title) if (found := _OWN_NUMBER.match(text))]
    if not numbers:
        return None
    return next((found[1].lower() for found in numbers if found[1]), ""), str(int(numbers[0][2]))


def directory_names(source: Source) -> Iterator[Name]:
    path, aliases = PurePosixPath(source.name), source.fields.get("aliases")
    yield "path", source.name
    yield "stem", *title_words(path.stem)
    if dated := re.fullmatch(r"\d{4}-?\d\d-?\d\d[-_](\w+[-_].+)", path.stem):
        yield "stem", *title_words(dated[1])
    for title in (source.title, bare_title(source.title), *map(str, aliases if isinstance(aliases, list) else [])):
        yield "title", *title_words(title)
    if number := _own_number(source):
        yield "number", number[1]
        yield "numbered folder", _folder_of(source)
    for word in stems(f"{source.title} {path.stem} {path.parent.name} {source.date[:4]}"):
        yield "word", word


class Directory:
    def __init__(self, index: Index) -> None:
        self._find, self._index = index.find, index

    def find(self, words: str, origin: Source, older: bool = False) -> list[Target]:
        """What these words name. Between editions of one title, `older` takes the one before the origin."""
        for way in (self._links, self._numbers, self._files, self._titles):
            chosen = [(self._choose(named.sources, origin, older), named) for named in way(words, origin)]
            if targets := [Target(source, *named[1:]) for source, named in chosen if source]:
                return [target._replace(before=targets[0].before) for target in targets]
            if way == self._links and LINK.fullmatch(words):  # a link to elsewhere, whatever its label says
                break
        return []

    def names_itself(self, words: str, origin: Source) -> bool:
        """By its number."""
        return any(origin in named.sources and not named.before for named in self._numbers(words.strip("*[ "), origin))

    def _choose(self, found: Iterable[Source], origin: Source, older: bool) -> Source | None:
        others = list({source.name: source for source in found if source.name != origin.name}.values())
        if not others or len(others) > MOST_NAMESAKES:
            return None
        nearest = max(nearness(origin.name, source.name) for source in others)
        others = [source for source in others if nearness(origin.name, source.name) == nearest]
        if len({source.digest for source in others}) == 1:
            return others[0]
        dated = [s for s in others if s.date and not (older and origin.date and s.date >= origin.date)]
        editions = len({title_words(re.sub(r"\d", "", source.title)) for source in others}) == 1
        return max(dated, key=lambda source: source.date) if dated and editions else None

    def _links(self, words: str, origin: Source) -> Iterator[_Named]:
        for link in LINK.finditer(words):
            path, _, anchor = unquote(link[3] or link[4] or "").partition("#")
            yield _Named(self._at(path, origin), words[: link.start()], words[link.end() :], anchor)
        for link in WIKILINK.finditer(words):
            name, _, anchor = link[1].partition("#")
            found = self._named(name if "." in name[-6:] else f"{name}.md") or self._find("title", *title_words(name))
            yield _Named(found, words[: link.start()], words[link.end() :], anchor)
        for role in ROLE.finditer(words):
            if role[1] == "doc" or role[0].endswith("_"):
                yield _Named(self._at(role[3] or role[2], origin), words[: role.start()], words[role.end() :], "")

    def _at(self, path: str, origin: Source) -> list[Source]:
        path = path.partition("?")[0].rstrip("/")
        if re.match(r"[a-z]+:", path):  # the web: ours only if the file's name is too particular to be another's
            return self._named(PurePosixPath(path).name) if len(title_words(PurePosixPath(path).stem)) > 2 else []
        joined = posixpath.normpath(posixpath.join(posixpath.dirname(origin.name), path))
        for ending in ("", ".md", ".rst", "/README.md", "/index.md"):
            if path and (found := self._find("path", joined + ending)):
                return found
        beside = [
            s for s in self._named(PurePosixPath(joined).name) if posixpath.dirname(s.name) == posixpath.dirname(joined)
        ]
        return beside or (self._from_above(PurePosixPath(path.lstrip("./"))) if path.startswith(("/", "../")) else [])

    def _from_above(self, path: PurePosixPath) -> list[Source]:
        """A path from the repository's top. It may name a page's folder, or a file that has been moved since."""
        found = self._named(str(path)) if path.name else []
        found = found or (self._named(f"{path.name}/README.md") if path.name and not path.suffix else [])
        return found or (self._named(path.name) if path.suffix and len(title_words(path.stem)) > 1 else [])

    def _named(self, path: str) -> list[Source]:
        """Sources whose name ends like this, with the same ending if there is one."""
        given = PurePosixPath(path.lower())
        found = self._find("stem", *title_words(given.stem)) if given.stem else []
        found = [s for s in found if given.parent.name in ("", "..", PurePosixPath(s.name.lower()).parent.name)]
        return [source for source in found if source.name.lower().endswith(f"/{given.name}")] or found

    def _files(self, words: str, origin: Source) -> Iterator[_Named]:
        whole = words.strip("`\"' ")
        if found := self._at(whole, origin) or self._named(whole) or self._find("stem", *title_words(whole)):
            yield _Named(found)
            return
        for name in _FILE_NAME.finditer(words):
            yield _Named(self._at(name[0], origin) or self._named(name[0]), words[: name.start()], words[name.end() :])

    def _numbers(self, words: str, origin: Source) -> Iterator[_Named]:
        words = plain(words)
        if bare := _NUMBER_LIST.fullmatch(words) or re.match(r"\d{1,5}(?=[.:] )", words):
            yield from (_Named(self._numbered("", number, origin)) for number in re.findall(r"\d+", bare[0]))
            return
        for cited in _CITED_NUMBER.finditer(words):
            for number in re.findall(r"\d+", cited[2]):
                yield _Named(
                    self._numbered((cited[1] or "").lower(), number, origin),
                    words[: cited.start()],
                    words[cited.end() :],
                )

    def _numbered(self, series: str, number: str, origin: Source) -> list[Source]:
        folder, own = _folder_of(origin), _OWN_NUMBER.match(_as_record(origin).stem)
        series = series or ((own[1] or "").lower() if own else "")

        def fits(source: Source) -> bool:
            its_series, _ = _own_number(source) or ("", "")
            if its_series and series:
                return its_series == series
            # Among numbered records, a number means one of them, not its namesake in another project.
            if _folder_of(source) != folder and (_own_number(origin) or self._find("numbered folder", folder)):
                return False
            return series in _UNNAMED_SERIES or bool(
                re.search(rf"\b{series}s?\b", posixpath.dirname(source.name), re.I)
            )

        return list(filter(fits, self._find("number", str(int(number)))))

    def _titles(self, words: str, origin: Source) -> Iterator[_Named]:
        words = plain(words)
        places = list(re.finditer(r"[^\W_]+", words))
        lowered = [fold(place[0]).lower() for place in places]
        start, any_found = 0, False
        while start < len(places):
            for end in range(min(start + LONGEST_TITLE, len(places)), start, -1):
                found = self._find("title", *lowered[start:end])
                # A title of one word is taken only where it is all that is named.
                alone = not stems(re.sub(DOCUMENT, "", " ".join(lowered[:start] + lowered[end:])))
                if any(source.name != origin.name for source in found) and (end - start > 1 or alone):
                    years = set(re.findall(r"\b(?:19|20)\d\d\b", words))
                    of_year = [
                        source for source in found if source.date[:4] in years or years & set(title_words(source.name))
                    ]
                    yield _Named(of_year or found, words[: places[start].start()], words[places[end - 1].end() :])
                    start, any_found = end - 1, True
                    break
            start += 1
        for described in [] if any_found else _DESCRIBED.finditer(words):
            if found := self._described(described[1]):
                yield _Named(found, words[: described.start()], words[described.end() :])

    def _described(self, phrase: str) -> list[Source]:
        """Sources whose title and name hold all its words: "the travel policy" for "Travel and Expense Policy"."""
        for wanted in (stems(phrase) - _AGE_WORDS, stems(phrase.rpartition(" ")[0]) - _AGE_WORDS):
            if len(wanted) > 1:
                # Any source that comes to hold them all holds the rarest, so that alone need be asked for.
                rarest = min(sorted(wanted), key=lambda word: self._index.count("word", word))
                names = {("word", word) for word in wanted}
                if found := [s for s in self._find("word", rarest) if names.issubset(directory_names(s))]:
                    return found
        return []
