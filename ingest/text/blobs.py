"""Encoded and minified data inside text. It is named by kind and size, and never indexed or returned."""

import re

_DATA_URI = re.compile(
    r"data:([\w.+-]+/[\w.+-]+)?(?:;[\w=.+-]+)*;base64,[A-Za-z0-9+/=%]+|data:([\w.+-]+/[\w.+-]+)[;,][^\s)\"]{200,}"
)
_BASE64 = re.compile(
    r"(?<![\w+/-])(?:(?:[A-Za-z0-9+/]{60,}[ \t]*\n[ \t]*){3,}(?:[A-Za-z0-9+/]+={0,2}(?=[ \t]*(?:\n|$)))?"
    r"|[\w+/-]{200,}={0,2})",
    re.ASCII,
)
_LONG_LINE = re.compile(r"^[^\n]{1000,}", re.M)
_CODE_SIGNS = re.compile(r"[{}();=,\[\]]")


def without_blobs(text: str) -> str:
    """The number of lines stays the same, so that locators hold."""
    if "data:" in text:
        text = _DATA_URI.sub(lambda found: _name(f"{found[1] or found[2] or 'binary'} data URI", found[0]), text)
    if len(text) < 180:
        return text
    text = _BASE64.sub(lambda found: found[0] if _is_words(found[0]) else _name("base64 data", found[0]), text)
    return _LONG_LINE.sub(lambda found: _name("minified code", found[0]) if _is_minified(found[0]) else found[0], text)


def _is_words(run: str) -> bool:
    """Rules, long-hyphenated-addresses and lists of hashes look like base64 to the pattern."""
    if "\n" in run:
        return bool(re.fullmatch(r"[0-9a-fA-F\s]+", run))
    return sum(map(run.count, "-_/")) > len(run) / 10


def _is_minified(line: str) -> bool:
    return line.count(" ") < len(line) / 25 and "{" in line and len(_CODE_SIGNS.findall(line)) > len(line) / 20


def _name(kind: str, blob: str) -> str:
    size = f"{len(blob)} bytes" if len(blob) < 1000 else f"{round(len(blob) / 1000):,} KB"
    return f"[{kind}, {size}]" + "\n" * blob.count("\n")
