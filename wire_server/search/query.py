"""A query's words and vectors, each worked out when it is first needed."""

import functools
import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ingest.api.reading import Floats
from ingest.api.runtime import ModelError
from ingest.api.store import SENTENCE_MODEL, Manifest
from ingest.api.text import query_keywords
from wire_server.search.encoders import Encoders

if TYPE_CHECKING:
    from ingest.api.models import Model

LONGEST_EMBEDDED = 1500  # characters; time grows with their square, and more would only blur the vector
MOST_CLAUSES = 3
_OPENS_QUESTION = r"wh(?:at|en|ere|ich|o|y)|how|can|could|do|does|did|is|are|am|will|would|should|must|may"
_BETWEEN_CLAUSES = re.compile(rf"(?<=[.?!])\s+(?=[A-Z])|, and |,? (?:and|or|but) (?=(?:{_OPENS_QUESTION})\b)")


@dataclass
class Query:
    text: str
    manifest: Manifest
    encoders: Encoders
    notes: list[str] = field(default_factory=list)

    @functools.cached_property
    def words(self) -> list[str]:
        return query_keywords(self.text)

    @functools.cached_property
    def vector(self) -> Floats | None:
        if not (self.manifest.model and self.manifest.rows("vectors")):
            self.notes += (
                ["No passage has a vector yet, so this answer goes by keyword."] if self.manifest.counts.sources else []
            )
            return None
        try:
            return self.encoders.get(self.manifest.model).embed_query(self.text[:LONGEST_EMBEDDED])
        except ModelError as error:
            self.notes.append(f"This answer goes by keyword. {error}")
            return None

    def sentence_vector(self) -> Floats | None:
        """By the model that embeds single sentences."""
        return model.embed_query(self.text[:LONGEST_EMBEDDED]) if (model := self._sentence_model()) else None

    def word_vector(self, word: str) -> Floats | None:
        return _word_vector(model, word) if (model := self._sentence_model()) else None

    def _sentence_model(self) -> "Model | None":
        try:
            return self.encoders.get(SENTENCE_MODEL) if self.manifest.scores_sentences else None
        except ModelError:
            return None

    @functools.cached_property
    def parts(self) -> list[str]:
        """Its sentences, and the clauses of a question that asks several things."""
        return [part for part in _BETWEEN_CLAUSES.split(self.text) if query_keywords(part)]

    def questions(self) -> list["Query"]:
        """Where it asks several things, each after what it states. One vector for all finds the answer to only one."""
        stated = [part for part in self.parts if part.endswith(".")]
        asked = [
            Query(" ".join([*stated, part]), self.manifest, self.encoders) for part in self.parts if part not in stated
        ]
        return asked if 1 < len(asked) <= MOST_CLAUSES else []


@functools.lru_cache(4096)
def _word_vector(model: "Model", word: str) -> Floats:
    return model.embed_query(word)
