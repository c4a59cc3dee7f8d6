"""Conflicts by fact, and what settling one stores."""

from ingest.relate.facts.disputes import Dispute, Statement, named_statements, released_statements
from ingest.relate.facts.grouping import FACT_PREFIX, Fact, facts_of, id_by
from ingest.relate.facts.locations import Location, locations_of
from ingest.relate.facts.settlement import reopen, settle, withdraw_what_followed
from ingest.relate.reviewed import SETTLER

__all__ = [
    "FACT_PREFIX",
    "SETTLER",
    "Dispute",
    "Fact",
    "Location",
    "Statement",
    "facts_of",
    "id_by",
    "locations_of",
    "named_statements",
    "released_statements",
    "reopen",
    "settle",
    "withdraw_what_followed",
]
