"""A passage's words without the markup that carries no meaning. Code stands as written."""

import re

_CODE = r"(?P<code>(?<!`)(?P<ticks>`+)(?!`).*?(?<!`)(?P=ticks)(?!`))"
_TARGET = r"\((?:[^()\n]|\([^()\n]*\))*\)"
_MARKUP = re.compile(
    rf"{_CODE}"
    rf"|(?<![\w\]])(?P<link>!?\[(?P<label>(?:[^\[\]]|\[[^\[\]]*\]{_TARGET}){{0,400}})\](?:{_TARGET}|\[[\w .-]*\]))"
    r"|(?<![\w*])(?P<stars>\*{2,3})(?=[^\s*/.])(?P<strong>[^*]{1,400}?)(?<=[^\s/])(?P=stars)(?![\w*])"
    r"|(?P<anchor><a [^<>]*>|</a>)"
    r"|(?P<tag></?(?:b|i|u|em|strong|span|div|p|br|font|center|details|summary)(?: [\w-]+=[^<>]*)? ?/?>)",
    re.S,
)
_PADDING = re.compile(r"[ \t]{2,}(?=\|)|(?<=\|)[ \t]{2,}")
_RULE = re.compile(r"^[ |:]*-[ |:-]*$", re.M)


def without_padding(table: str) -> str:
    """Of a table's lines."""
    return _RULE.sub(lambda rule: re.sub("-{4,}", "---", rule[0]), _PADDING.sub(" ", table))


def without_rule(header: str) -> str:
    return _RULE.sub("", header).rstrip()


def lean(text: str, links: bool) -> str:
    """Of a sentence or a row. A link without words keeps its target even without `links`, unless it is an image."""

    def kept(found: re.Match[str]) -> str:
        if found["link"] and not links and (found["label"].strip() or found[0].startswith("!")):
            return lean(found["label"], links)
        if found["strong"]:
            return lean(found["strong"], links)
        if found["tag"] or (found["anchor"] and not links):
            return " " if found[0].startswith(("<br", "<p", "<div")) else ""
        return found[0]

    if "]" in text or "**" in text or "<" in text:
        text = _MARKUP.sub(kept, text)
    return (
        "\n".join(line.lstrip(" \t>").rstrip() if at else line for at, line in enumerate(text.split("\n")))
        if "\n" in text and "```" not in text
        else text
    )
