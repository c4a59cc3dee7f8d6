"""The audit: its rounds, and what readers report."""

from ingest.relate.audit.leads import LEAD
from ingest.relate.audit.pieces import section_of
from ingest.relate.audit.plan import Focus, Planned, plan_of, recalled
from ingest.relate.audit.reports import Ledger, checked, close_round, import_audit
from ingest.relate.audit.rivals import store_rivals
from ingest.store.findings import Finding
from ingest.store.journal import FINDINGS, ROUNDS
from ingest.store.rounds import MARK, Round, closed_rounds, rounds_of, unpacked

__all__ = [
    "FINDINGS",
    "LEAD",
    "MARK",
    "ROUNDS",
    "Finding",
    "Focus",
    "Ledger",
    "Planned",
    "Round",
    "checked",
    "close_round",
    "closed_rounds",
    "import_audit",
    "plan_of",
    "recalled",
    "rounds_of",
    "section_of",
    "store_rivals",
    "unpacked",
]
