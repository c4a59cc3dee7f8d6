"""The sources that a query names: by their file's name, their path, or an alias in their front matter."""

import re
from collections import defaultdict

from ingest.api.reading import Snapshot
from ingest.api.store import Source
from ingest.api.text import fold

MOST_NAMESAKES = 5  # a name that more files have, such as "index", is no address


def named_by(snapshot: Snapshot, query: str) -> list[str]:
    """The whole query must be the name. Inside a longer one, a name counts as keywords."""

    def by_name() -> dict[tuple[str, ...], list[str]]:
        names = defaultdict(list)
        for source in snapshot.sources.values():
            for words in set(map(_words, _names_of(source))):
                names[words].append(source.name)
        return names

    found = snapshot.derived("file names", ["sources"], by_name).get(_words(query), [])
    return found if _words(query) and len(found) <= MOST_NAMESAKES else []


def _words(name: str) -> tuple[str, ...]:
    """Whatever parts them. "C++" and "C#" are not "C"."""
    return tuple(re.findall(r"(?:[^\W_]|[+#])+", fold(name).casefold()))


def _names_of(source: Source) -> list[str]:
    file = source.name.rpartition("/")[2]
    names = [source.name, source.name.partition("/")[2], file, file.rpartition(".")[0]] if source.root else []
    fields = source.fields if "alias" in source.details.lower() else {}
    for value in (value for name, value in fields.items() if name.lower() in ("alias", "aliases")):
        names += map(str, value if isinstance(value, list) else str(value).split(","))
    return names
