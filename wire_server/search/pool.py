"""The passages that a search looks at. Each is read and taken apart once, and kept for the searches that follow."""

import functools
from collections.abc import Collection, Iterable

from ingest.api.reading import Floats, Snapshot, unpack_all
from ingest.api.store import TABLE_ROW, VERBATIM, Entry
from ingest.api.text import readable
from wire_server.render.lean import has_markdown, is_bare_header, lean, without_padding, without_rule
from wire_server.search.ranking import helpers
from wire_server.search.statements import Statement, statements_of

TERSE = 40  # characters
MOST_KEPT = 1500  # passages, of about 20 KB each


class Passage:
    def __init__(self, entry: Entry, indexed: str, vectors: Floats | None) -> None:
        self.entry = entry
        self.indexed = f" {indexed} "  # the words that it is indexed by, in their order, each between spaces
        self.vectors = vectors  # of its sentences, where the relating stage has embedded them
        self._texts: dict[tuple[int, bool], str] = {}

    @functools.cached_property
    def statements(self) -> list[Statement]:
        return statements_of(self.entry)

    @functools.cached_property
    def completed_heading(self) -> str:
        """The heading, where all that stands under it is a few words that complete it: "Retention", "90 days"."""
        spans, headings = self.entry.statements, self.entry.headings
        is_terse = len(spans) == 1 and len(self.entry.text) < 10 * TERSE and len(readable(self.entry.body)) < TERSE
        return headings[-1] if headings and is_terse else ""

    def text(self, at: int, links: bool) -> str:
        """Of one statement, without needless markup."""
        if (at, links) not in self._texts:
            own, following = self.statements[at], self.statements[min(at + 1, len(self.statements) - 1)]
            text = self.entry.text[own.start : own.end]
            is_markdown = has_markdown(self.entry.source)
            if own.kind == TABLE_ROW:
                text = lean(without_padding(text), links, is_markdown)
            elif own.kind == VERBATIM and (following.kind == TABLE_ROW or is_bare_header(text)):
                text = lean(without_rule(without_padding(text)), links, is_markdown)
            elif not own.is_code or (own.kind == VERBATIM and own.introduces):
                text = lean(text, links, is_markdown)
            self._texts[at, links] = text
        return self._texts[at, links]


class Pool:
    def __init__(self, snapshot: Snapshot, verbatim: bool = False) -> None:
        """With `verbatim`, statements keep all their markup."""
        self.snapshot, self._verbatim = snapshot, verbatim
        self.passages: dict[str, Passage] = {}
        self.entries: dict[str, Entry] = {}
        self._kept: dict[str, Passage] = snapshot.derived("passages", ["chunks", "records", "sentences"], dict)

    def fetch(self, ids: Iterable[str]) -> None:
        found = {i: self._kept.get(i) for i in ids if i not in self.passages}
        if wanted := [i for i, passage in found.items() if passage is None]:
            found |= (read := self._read(wanted))
            if len(self._kept) > MOST_KEPT:
                self._kept.clear()
            self._kept |= read
        self.passages |= {i: passage for i, passage in found.items() if passage}
        self.entries |= {i: passage.entry for i, passage in found.items() if passage}

    def _read(self, ids: list[str]) -> dict[str, Passage]:
        asked = helpers.submit(self.snapshot.packed_sentences, ids)
        rows, packed = self.snapshot.with_keywords(ids), asked.result()
        vectors = unpack_all(packed, {e.id: count for e, _ in rows if e.id in packed and (count := len(e.statements))})
        return {entry.id: Passage(entry, words, vectors.get(entry.id)) for entry, words in rows}

    def similarities(self, ids: Collection[str], vector: Floats | None) -> dict[str, Floats]:
        """The cosine with each of the entries' sentences. One that only completes a heading has no meaning alone."""
        if vector is None:
            return {}
        passages = ((i, self.passages[i]) for i in ids)
        return {i: p.vectors.dot(vector) for i, p in passages if p.vectors is not None and not p.completed_heading}

    def statements(self, entry_id: str) -> list[Statement]:
        return self.passages[entry_id].statements

    def text(self, entry_id: str, at: int, links: bool = False) -> str:
        passage = self.passages[entry_id]
        if self._verbatim:
            return passage.entry.text[passage.statements[at].start : passage.statements[at].end]
        return passage.text(at, links)
