"""A passage that names another source's title is elaborated by that source."""

import re
from collections.abc import Iterator

from ingest.relate.declared.directory import LONGEST_TITLE, bare_title
from ingest.relate.declared.index import Index, Name
from ingest.relate.edges import End, make_edge, whole
from ingest.store.rows import Edge, Entry, Source
from ingest.text.genres import DOCUMENT, ROLES
from ingest.text.keywords import STOP_WORDS, fold, stems, title_words
from ingest.text.markup import plain

MOST_NAMESAKES = 3  # a title that more sources share names none of them
_WORD = re.compile(r"[^\W_]+")
_GENERIC = re.compile(rf"{DOCUMENT}|readme|index|home|about|todo|license|\d+", re.I)
_ABOUT_REPLACING = re.compile(r"super[sc]ede|\breplace[sd]\b|overrides|precedence|the place of", re.I)


def name_of(source: Source) -> tuple[str, ...]:
    """Empty for a title that could not be told from ordinary words."""
    words = title_words(bare_title(source.title))
    particular = [
        word for word in words if word not in STOP_WORDS and not _GENERIC.fullmatch(word) and not stems(word) <= ROLES
    ]
    return words if source.titled and len("".join(particular)) > 2 and len(words) <= LONGEST_TITLE else ()


def mention_names(source: Source) -> Iterator[Name]:
    """Each beginning of its title too, so that a sentence is matched word by word."""
    if name := name_of(source):
        yield "mention", *name
        yield from (("mention start", *name[:length]) for length in range(1, len(name) + 1))


class Titles:
    def __init__(self, index: Index) -> None:
        self._index = index

    def edges(self, source: Source, entry: Entry) -> Iterator[Edge]:
        own = " ".join(title_words(source.title))
        seen: set[tuple[str, ...]] = set()
        for span in entry.statements:
            quote = entry.text[span.start : span.end]
            for name, confidence in self._mentioned(fold(plain(quote))):
                if name not in seen and name != name_of(source) and not _ABOUT_REPLACING.search(quote):
                    seen.add(name)
                    if confidence > 0.7 or " ".join(name) not in own:
                        mention = End(entry.id, source.name, quote)
                        for detail in self._index.peek("mention", *name):
                            yield make_edge(
                                "elaborates",
                                whole(detail),
                                mention,
                                finder="mention",
                                confidence=confidence,
                                owner=source.name,
                            )

    def _mentioned(self, sentence: str) -> Iterator[tuple[tuple[str, ...], float]]:
        places = list(_WORD.finditer(sentence))
        words = [place[0].lower() for place in places]

        def continues_name(at: int, gap: str) -> bool:
            return gap in (" ", "-") and places[at][0][0].isupper() and words[at] not in STOP_WORDS

        for start in range(len(words)):
            for end in range(start + 1, len(words) + 1):
                name = tuple(words[start:end])
                if not self._index.count("mention start", *name):
                    break
                if not 0 < self._index.count("mention", *name) <= MOST_NAMESAKES:
                    continue
                capitals = [place[0][0].isupper() for place in places[start:end]]
                # "York" in "New York" is part of another name.
                inside = (
                    start > 1 and continues_name(start - 1, sentence[places[start - 1].end() : places[start].start()])
                ) or (end < len(words) and continues_name(end, sentence[places[end - 1].end() : places[end].start()]))
                if len(name) == 1:
                    if capitals[0] and not inside:
                        yield name, 0.75 if start else 0.6
                elif any(capitals[1:]) or (capitals[0] and start):
                    yield name, 0.75 if inside else 0.9
                elif sum(word not in STOP_WORDS for word in name) > 1:
                    yield name, 0.65
