"""Every place of a literal string, whatever its letter case, its line wraps and the way its accents are stored."""

import functools
import re
import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ingest.api.reading import Snapshot
from ingest.api.store import Entry, Source
from ingest.api.text import shorten
from wire_server.render.markdown import inline

QUOTE = 200  # characters of a long line
# Spelled out, so that Python and Arrow read it alike. A quoted paragraph's lines each open with a sign.
_SPACE = "(?:\n[ >]*>|[ \t\n\x0b\x0c\x85\u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000])+"
_KNOWN_BY = ["source", "index", "id"]


@dataclass(slots=True)
class Holder:
    """An entry that holds the string. A source's first also stands for its name and its front matter."""

    source: str
    index: int
    id: str
    times: int = 0  # in its text
    fields: dict[str, str] = field(default_factory=dict)


class Literal:
    def __init__(self, text: str) -> None:
        self.text = text
        # A space at either end is part of it, as for grep.
        self._words = [_either_form(word) for word in re.split(r"\s+", text)]
        self.pattern = re.compile(_SPACE.join(self._words), re.I)

    def holders(self, snapshot: Snapshot, sources: Collection[str] | None) -> list[Holder]:
        """In the order of their files."""
        where = None if sources is None else {"source": sources}
        found = {one.id: one for one in chain(self._in_chunks(snapshot, where), self._in_records(snapshot, where))}
        for source in snapshot.sources.values():
            if (sources is None or source.name in sources) and (fields := self.in_fields(source)):
                found.setdefault(source.first_id, Holder(source.name, 0, source.first_id)).fields = fields
        return sorted(found.values(), key=lambda holder: (holder.source, holder.index))

    def _in_records(self, snapshot: Snapshot, where: Any) -> Iterator[Holder]:
        rows = snapshot.arrow("records", ["source", "index", "id", "text", "values"], where)
        if rows.num_rows:
            cells = rows["values"].combine_chunks()  # their text is cut where it is long
            holding = pc.filter(pc.list_parent_indices(cells), pc.greater(self._count(pc.list_flatten(cells)), 0))
            holds = pc.or_(pc.greater(self._count(rows["text"]), 0), pc.is_in(pa.arange(0, rows.num_rows), holding))
            yield from (Holder(**row, times=1) for row in rows.select(_KNOWN_BY).filter(holds).to_pylist())

    def _in_chunks(self, snapshot: Snapshot, where: Any) -> Iterator[Holder]:
        rows = snapshot.arrow("chunks", [*_KNOWN_BY, "text", "place"], where)
        if not rows.num_rows:
            return
        times = self._count(rows["text"])
        holds = pc.greater(times, 0)
        # It may stand only in a header that the chunk repeats, or start at the chunk's end.
        unsure = pc.and_(holds, pc.match_substring(rows["place"], "own_start"))
        if len(self._words) > 1:
            opening = functools.reduce(lambda rest, word: f"{word}(?:{_SPACE}{rest})?", reversed(self._words[:-1]))
            unsure = pc.or_(unsure, pc.match_substring_regex(rows["text"], f"{opening}$", ignore_case=True))
        listed = rows.select(_KNOWN_BY).append_column("times", times)
        yield from (Holder(**row) for row in listed.filter(pc.and_not(holds, unsure)).to_pylist())
        entries = list(snapshot.by_id(listed.filter(unsure)["id"].to_pylist()).values())
        yield from (Holder(e.source, e.index, e.id, len(hits)) for e, hits in self.hits(snapshot, entries) if hits)

    def _count(self, texts: Any) -> Any:
        return pc.count_substring_regex(texts, self.pattern.pattern, ignore_case=True)

    def hits(self, snapshot: Snapshot, entries: list[Entry]) -> list[tuple[Entry, list[int]]]:
        """Where it starts in each entry's own text, once a line. It may run on into the next chunk of the section."""
        following = {}
        if len(self._words) > 1 and entries:
            where: dict[str, Any] = {"source": {e.source for e in entries}, "index": {e.index + 1 for e in entries}}
            following = {(e.source, e.index - 1): e for e in snapshot.entries(where, ["chunks"])}

        def starts(entry: Entry) -> list[int]:
            after = following.get((entry.source, entry.index))
            text = f"{entry.text}\n{after.text[after.own_start :]}" if after else entry.text
            found = [hit.start() + len(hit[0]) - len(hit[0].lstrip()) for hit in self.pattern.finditer(text)]
            own = [at for at in found if entry.own_start <= at < len(entry.text)]
            return sorted({entry.text.rfind("\n", 0, at): at for at in reversed(own)}.values())

        return [(entry, starts(entry)) for entry in entries]

    def absence(self, is_filtered: bool) -> str:
        sources = "source that passes the filters" if is_filtered else "source"
        return f"Nothing matched well: no {sources} holds “{shorten(self.text, 100)}” as text. Try a part of it."

    def in_fields(self, source: Source) -> dict[str, str]:
        """Those of its name and its front matter that hold it. Folders count only for a string with a slash."""
        name = source.name if "/" in self.text else source.name.rpartition("/")[2]
        found = {"file name": source.name} if source.root and self.pattern.search(name) else {}
        for key, value in source.fields.items():
            line = f"{key}: {inline(value)}"
            if hit := self.pattern.search(line):
                found[key] = quote_at(line, hit.start(), len(self.text))
        return found


def _either_form(word: str) -> str:
    """A pattern that both Python and Arrow's RE2 read alike."""

    def escaped(text: str) -> str:
        return re.sub(r"[\\^$.|?*+()\[\]{}]", r"\\\g<0>", text)

    forms = dict.fromkeys([word, *(unicodedata.normalize(form, word) for form in ("NFC", "NFD"))])
    return f"(?:{'|'.join(map(escaped, forms))})"


def quote_at(text: str, start: int, length: int) -> str:
    """The line, or lines, of a hit. A long one is cut around it."""
    first = text.rfind("\n", 0, start) + 1
    last = found if (found := text.find("\n", start + length)) >= 0 else len(text)
    begin = first if last - first <= QUOTE + length else max(first, start - QUOTE // 2)
    return "…" * (begin > first) + shorten(text[begin:last].strip(), QUOTE + length)
