"""A section elaborates a sentence elsewhere that only names its heading, or a term that it defines."""

import re
from collections.abc import Iterator

from ingest.chunk.terms import defined_terms
from ingest.models.vectors import Floats
from ingest.relate.edges import End, make_edge
from ingest.relate.inferred.claims import Claim
from ingest.store.rows import Edge, Entry
from ingest.text.genres import ROLES
from ingest.text.keywords import stems

LEAST_SENTENCES = 3
NAMED_COSINE = 0.45  # between the mention and the section as a whole, where it has most of the heading's words
HINTED_COSINE = 0.56  # where the heading is one word
RESTATED_COSINE = 0.75  # a sentence this close to one of the section's says the same, or the opposite


def topics_of(entry: Entry) -> list[set[str]]:
    """A title is left to `mentions`."""
    headings = entry.headings[1:][-1:]
    found = [
        {word for word in stems(re.sub(r"^[\d.]+ ", "", topic)) if word not in ROLES}
        for topic in (*headings, *defined_terms(entry.text))
    ]
    return [words for words in found if 0 < len(words) <= 5] if len(entry.statements) >= LEAST_SENTENCES else []


def detail_edges(
    detail: Entry, detail_vectors: Floats, topics: list[set[str]], claim: Claim, claim_vector: Floats, cosine: float
) -> Iterator[Edge]:
    """`claim` is the sentence of another chunk that is nearest to the section as a whole, at this `cosine`."""
    # A sentence with values of its own, or under the same heading, is more than a mention.
    if (
        claim.values
        or claim.deictic
        or (detail_vectors @ claim_vector).max() >= RESTATED_COSINE
        or any(words <= claim.context for words in topics)
    ):
        return
    named = any(len(words & claim.words) >= max(0.6 * len(words), 2) for words in topics)
    hinted = cosine >= HINTED_COSINE and any(words <= claim.words for words in topics)
    span = detail.statements[int((detail_vectors @ claim_vector).argmax())]
    start = End(detail.id, detail.source, detail.text[span.start : span.end])
    sentences = all(
        side.quote.rstrip("*_ )").endswith((".", "!")) for side in (start, claim.end)
    )  # not bare list items
    if sentences and (hinted or (named and cosine >= NAMED_COSINE)):
        yield make_edge("elaborates", start, claim.end, finder="claims", confidence=min(cosine + 0.1, 0.85))
