"""Inline markup, taken off a heading or a sentence to leave its words."""

import re

LINK = re.compile(
    r"(!?)\[([^\[\]\n]{0,300})\]\(\s*(?:<([^<>\n]*)>|((?:[^\s()]|\([^\s()]*\))*))(?:\s+[\"'][^\n]*?[\"'])?\s*\)"
)
WIKILINK = re.compile(r"\[\[([^\[\]|\n]{1,300})(?:\\?\|([^\[\]\n]{0,300}))?\]\]")
ROLE = re.compile(r"(?::([\w-]+):)?`([^`<]{0,300}?)\s*(?:<([^<>`]{1,300})>)?`_{0,2}")
BULLET = re.compile(r"[ \t>]*(?:[-*+•]|\d{1,3}[.)])[ \t]+(?:\[[ xX]\][ \t]+)?")
_ASKS = re.compile(r"[?？][*_\"”) ]{0,4}\Z")
_INTRODUCES = re.compile(r"[:：][*_ ]{0,4}\Z")
_EMPHASIS = re.compile(r"(?!(?<=\d)\*\d)(?:\*{1,3}(?=\S)|(?<=\S)\*{1,3})|(?<!\w)_{1,2}(?=\w)|(?<=\w)_{1,2}(?!\w)|`")


def plain(text: str) -> str:
    if "[" in text:
        text = WIKILINK.sub(lambda link: link[2] or link[1], LINK.sub(r"\2", text))
    if "`" in text:
        text = ROLE.sub(_role, text)
    return " ".join(_EMPHASIS.sub("", re.sub(r"\n[ \t]*>", "\n", text)).split())


def _role(role: re.Match[str]) -> str:
    """reStructuredText writes "PEP 8" as :pep:`8`."""
    return f"{role[1].upper()} {role[2]}" if role[1] and role[2].isdigit() else role[2] or role[3] or ""


def shorten(text: str, length: int) -> str:
    if len(text) <= length:
        return text
    cut = text[:length]
    return (cut.rpartition(" ")[0] if " " in cut[length // 2 :] else cut[:-1]).rstrip(" ,;:") + "…"


def asks(text: str, start: int, end: int) -> bool:
    """Whether that stretch ends as a question does."""
    return bool(_ASKS.search(text, max(end - 5, start), end))


def introduces(text: str, start: int, end: int) -> bool:
    """Whether that stretch ends as a list's lead-in does."""
    return bool(_INTRODUCES.search(text, max(end - 5, start), end))
