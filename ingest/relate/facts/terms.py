"""The words of a statement by which facts and versions are told apart."""

import functools
from typing import NamedTuple

from ingest.text.keywords import is_identifier, stems, tokens
from ingest.text.wording import readable

REMEMBERED = 32_768  # texts; each verdict has all findings grouped again


class Terms(NamedTuple):
    words: frozenset[str]
    values: frozenset[str]  # of those, the numbers, names and identifiers


def is_value(token: str, opens: bool) -> bool:
    """A capital that `opens` a sentence makes no name."""
    return (not token[opens:].islower() and len(token) > opens) or token.isdigit() or is_identifier(token)


@functools.lru_cache(REMEMBERED)
def terms_of(text: str) -> Terms:
    said = readable(text)
    values = " ".join(token for at, token in enumerate(tokens(said)) if is_value(token, not at))
    return Terms(frozenset(stems(said)), frozenset(stems(values)))


@functools.lru_cache(REMEMBERED)
def words_of(text: str) -> frozenset[str]:
    return frozenset(stems(text))


def likeness(one: frozenset[str], other: frozenset[str]) -> float:
    """Their cosine."""
    return float(len(one & other) / (len(one) * len(other)) ** 0.5) if one and other else 0.0
