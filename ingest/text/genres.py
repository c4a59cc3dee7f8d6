"""What documents call themselves. A standing one says how things are; a report says what happened once."""

import re

from ingest.text.dates import dates_in
from ingest.text.keywords import stems

STANDING = (
    "policy|policies|standard|guide|guidelines?|handbook|manual|procedures?|protocol|runbook|playbook"
    "|regulations?|rules"
    "|terms|specification|spec|code|charter|checklist|faq|price list|prices|pricing|fees|tariff|schedule"
    "|instructions|agreement|leaflet"
)
REPORT = (
    "minutes|meeting|review|report|incident|post-?mortem|retro(?:spective)?|stand-?up|sync|notes|log|changelog|journal"
    "|news|newsletter|bulletin|digest|update|agenda|invoice|receipt|statement|results|transcript|q[1-4]"
)
OTHER = (
    "document|doc|page|article|record|decision|proposal|memo(?:randum)?|notice|note|announcement|circular|letter"
    "|edition|version|revision|file|amendment|addendum|resolution|directive|ruling|guidance|advice|email|message"
    "|plan|form"
)
DOCUMENT = f"(?:{STANDING}|{REPORT}|{OTHER})"
# These name a kind of document, but also what one describes.
MAY_BE_A_THING = re.compile(
    r"\b(?:procedure|protocol|code|schedule|log|file|message|sync|update|version|rule|plan|form)s?\b", re.I
)

# Headings that give a section's role in its document, and not its subject.
ROLES = stems(
    """abstract introduction overview summary background context decision consequences status rationale motivation
    specification implementation proposal references notes details conclusion example alternatives options scope purpose
    usage changes change history steps actions general other new problem solution results copyright definition"""
)

_OPENING_ROLES = stems("abstract introduction overview summary background context scope purpose status contents")

_STANDING, _REPORT = (re.compile(rf"\b(?:{words})\b", re.I) for words in (STANDING, REPORT))
_KEPT_UP = re.compile(
    rf"\b(?:{STANDING}|pricelist|rate ?card|rates|charges|limits|conditions|requirements|plan|assessment|directory"
    r"|hours)\b",
    re.I,
)
_PARTICULAR = re.compile(
    r"\b(?:manual|instructions|user guide|specification|spec|procedures?|contract|agreement|lease"
    r"|(?-i:[A-Z]+-?\d\d+))\b",
    re.I,
)


def is_standing(title: str) -> bool:
    return bool(_STANDING.search(title))


def is_report(title: str) -> bool:
    return bool(_REPORT.search(title)) and not is_standing(title)


def is_particular(title: str) -> bool:
    """It speaks for one deal, one kind of case, or one machine, which may go by its model number."""
    return bool(_PARTICULAR.search(title))


def is_occasion(title: str) -> bool:
    """It speaks for one day. Minutes do, even those of a policy committee."""
    return is_report(title) or "minutes" in title.lower() or any(dates_in(title))


def is_role(heading: str) -> bool:
    """As "1. Purpose and scope" is."""
    words = {word for word in stems(heading) if not word.isdigit()}
    return bool(words) and words <= _OPENING_ROLES


def is_kept_up(title: str) -> bool:
    """It is of a kind that is issued again and again, each time in place of the last."""
    return bool(_KEPT_UP.search(title.replace("_", " ")))
