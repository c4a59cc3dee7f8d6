"""Text to the words that keyword search indexes and asks for.

LanceDB's own analyzers each lose something: `ERR_CONN_42`, `C++`, `IT`, hyphenated codes, or Chinese words.
"""

import functools
import re
import threading
import unicodedata

import Stemmer

STOP_WORDS = frozenset(
    """a about am an and any are as at be been being but by can could did do does for from had has have he her his how
    i if in into is it its me my of on or our s she should so such t than that the their them then there these they
    this those to us was we were what when where which who whom why will with would you your""".split()
)
LONGEST_WORD = 128

UNSPACED = "\u0e00-\u0eff\u1100-\u11ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
_LETTER = rf"(?:(?![{UNSPACED}])[^\W_]|[\u0900-\u0963\u0966-\u0dff])"  # Indic vowel signs are not \w
_TOKEN = re.compile(rf"[{UNSPACED}]+|(?:(?<![\w-])--|@)?{_LETTER}+(?:(?:[-./@]|_+|::){_LETTER}+)*(?:\+\+|#(?!\w))?")
_ASCII_TOKEN = re.compile(r"(?:(?<![\w-])--|@)?[A-Za-z0-9]+(?:(?:[-./@]|_+|::)[A-Za-z0-9]+)*(?:\+\+|#(?!\w))?")
_PART = re.compile(rf"{_LETTER}+")
_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})")
_ACCENTS = re.compile("[\u0300-\u036f\u064b-\u065f\u00ad\u200b]")
_IS_UNSPACED = re.compile(f"[{UNSPACED}]")
_EXACT = "="  # marks an identifier taken whole

_stemmer, _stemming = Stemmer.Stemmer("english", 0), threading.Lock()


def fold(text: str) -> str:
    """Without accents and compatibility forms; letter case is kept."""
    return (
        text if text.isascii() else unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
    )


def tokens(text: str) -> list[str]:
    text = fold(text)
    return (_ASCII_TOKEN if text.isascii() else _TOKEN).findall(text)


def keywords(text: str) -> list[str]:
    return [word for token in tokens(text) for word in _words(token)]


def stems(text: str) -> set[str]:
    return {word for word in keywords(text) if not is_exact(word)}


def title_words(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W_]+", fold(text).lower()))


def query_keywords(query: str) -> list[str]:
    """Of a query that has nothing but stop words, those that could be an acronym typed in lower case."""
    return list(dict.fromkeys(keywords(query) or keywords(query.upper())))


def is_exact(word: str) -> bool:
    return word.startswith(_EXACT)


def is_identifier(token: str) -> bool:
    """Made to be matched letter by letter: a code, flag, version, path, hash or name from a program."""
    if token.isalpha():
        return bool(_HUMP.search(token))
    if token.isdigit() or re.fullmatch(r"[^\W\d_]+(?:[-/][^\W\d_]+)+|\d+\.\d+|(?:\w\.)+\w", token):
        return False
    return len(token) > 2 or token.endswith("#")


@functools.lru_cache(maxsize=50_000)
def _words(token: str) -> tuple[str, ...]:
    if _IS_UNSPACED.match(token):  # no spaces to go by: single characters and pairs
        return (*token, *(token[at : at + 2] for at in range(len(token) - 1)))
    lower = token.casefold()[:LONGEST_WORD]
    parts = [hump for part in _PART.findall(token) for hump in _HUMP.split(part)]
    kept = [p.casefold()[:LONGEST_WORD] for p in parts if p.lower() not in STOP_WORDS or (len(p) > 1 and p.isupper())]
    with _stemming:
        words: list[str] = _stemmer.stemWords(kept)
    if is_identifier(token):
        return (_EXACT + lower, *words, *([lower] if token.isalpha() else []))
    return (*words, lower) if len(parts) > 1 and token[0].isdigit() else tuple(words)
