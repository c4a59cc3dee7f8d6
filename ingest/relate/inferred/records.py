"""A row of a small table as a claim, where it states a rule: "Lost keys | Replace within two days"."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ingest.relate.inferred.claims import Claim, claim_of
from ingest.relate.inferred.pairs import Pair, pair_with_row
from ingest.relate.inferred.quantities import quantities
from ingest.store.rows import TABLE_ROW, Entry, Source, Span
from ingest.text.keywords import keywords

MOST_ROWS = 200  # a longer table is data
LABEL_WORDS = 2  # of content; one alone names too many things


class Rule(NamedTuple):
    label: list[str]  # the words of its first cell
    claim: Claim


def rule_of(source: Source, record: Entry) -> Rule | None:
    """Its first cell names a subject, and one other has words around a value. A bare amount may be any figure."""
    if record.table is None or source.records > MOST_ROWS:
        return None
    names = "|".join(re.escape(column["name"]) for column in source.tables[record.table]["columns"])
    label, *cells = re.split(rf"(?:^|; )(?:{names}): ", record.text)[1:] or [""]
    valued = [cell for cell in cells if quantities(cell)]
    if len(valued) != 1 or len(keywords(label)) < LABEL_WORDS or len(valued[0].split()) < 2 or quantities(label):
        return None
    claim = claim_of(source, record, Span(0, len(record.text), TABLE_ROW), f"{label}: {valued[0]}")
    return Rule(keywords(label), claim) if claim else None


def pairs_with(rule: Rule, claims: list[Claim]) -> Iterator[Pair]:
    """With the sentences whose subject is its label."""
    for claim in claims:
        opening = [word for word in keywords(claim.text) if word in claim.words][: len(rule.label)]
        if opening == rule.label and (pair := pair_with_row(claim, rule.claim)):
            yield pair
