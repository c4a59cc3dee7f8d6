"""The gaps that an author leaves in a text that is not finished."""

import re

_KINDS = [
    re.compile(pattern)
    for pattern in (
        r"\bTB[CD]\b|\[[^\[\]\n]{0,40}(?i:to be (?:set|confirmed|agreed|decided))[^\[\]\n]{0,40}\]",
        r"[$€£] ?[Xx]{1,6}\b|\b(?:X{1,4}|x{2,4})(?: ?%| (?:minute|hour|day|week|month|year)s\b)",
        r"\?\?|\[[^\[\]\n?]{4,100}\?[^\[\]\n]{0,100}\](?![(\[])",
        r"\bTODO\b|(?i:\b(?:still to (?:write|be written)|to be written)[.\]* ]{0,5}(?:\n|$))",
    )
]


def gaps_in(text: str) -> list[str]:
    """The first of each kind: a matter to be settled, an amount, a question, a part to be written."""
    return [found[0].strip() for kind in _KINDS if (found := kind.search(text))]
