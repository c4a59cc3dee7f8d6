"""Joining a line to the one before it."""

import functools
import re

_UNSPACED = re.compile("[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")


class Joiner:
    """A hyphen at a line's end stays if the document has the two words apart, and never as one.

    Where no word is known to be cut, one of the two is enough: most word processors cut none.
    """

    def __init__(self, text: str) -> None:
        self._text = text

    @functools.cached_property
    def _words(self) -> set[str]:
        whole = re.sub(r"\w+-\n\w*", "", self._text.lower())
        return {*re.findall(r"\w+", whole), *re.findall(r"(?=\b(\w+-\w+))", whole)}

    @functools.cached_property
    def _cuts_words(self) -> bool:
        return any(one + other in self._words for one, other in re.findall(r"\b(\w+)-\n(\w+)", self._text.lower()))

    def joined(self, above: str, below: str) -> str:
        if (cut := re.search(r"(\w+)[-\xad]$", above[-60:])) and (rest := re.match(r"\w+", below)):
            one, other, words = cut[1].lower(), rest[0].lower(), self._words
            is_compound = (
                f"{one}-{other}" in words or sum(len(w) > 3 and w in words for w in (one, other)) > self._cuts_words
            )
            keeps = not (below[0].islower() and one.isalpha()) or (is_compound and one + other not in words)
            return above + below if keeps else above[:-1] + below
        is_glued = (_UNSPACED.match(above[-1]) and _UNSPACED.match(below[0])) or re.fullmatch(r"\w[—–]", above[-2:])
        return f"{above}{'' if is_glued else ' '}{below}"
