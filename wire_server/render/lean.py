"""A passage's words without the markup that carries no meaning. Code stands as written."""

import re

MARKDOWN = (".md", ".mdx", ".markdown", ".ipynb")  # and notes, whose names have no ending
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
_ADDRESS = re.compile(r"\]\((?:https?:|mailto:|[./#])")
_WRAP = re.compile(r" *\n[ \t>]*")
_PADDING = re.compile(r"[ \t]{2,}(?=\|)|(?<=\|)[ \t]{2,}")
_RULE = re.compile(r"^[ |:]*-[ |:-]*$", re.M)


def has_markdown(source: str) -> bool:
    name = source.rpartition("/")[2]
    return "." not in name or name.lower().endswith(MARKDOWN)


def without_padding(table: str) -> str:
    """Of a table's lines."""
    return _RULE.sub(lambda rule: re.sub("-{4,}", "---", rule[0]), _PADDING.sub(" ", table))


def is_bare_header(block: str) -> bool:
    """A table's header and its rule, with no row."""
    header, _, last = block.rpartition("\n")
    return header.startswith("|") and bool(_RULE.fullmatch(last))


def without_rule(header: str) -> str:
    return _RULE.sub("", header, count=1).replace("\n\n", "\n").rstrip()


def lean(text: str, links: bool, is_markdown: bool = True) -> str:
    """Of a sentence or a row. Outside Markdown files a tag is text, and so is a link that leads nowhere."""

    def kept(found: re.Match[str]) -> str:
        if found["link"]:
            has_words = found["label"].strip() or found[0].startswith("!")
            is_link = is_markdown or _ADDRESS.search(found[0])
            return lean(found["label"], links, is_markdown) if is_link and has_words and not links else found[0]
        if found["strong"]:
            return lean(found["strong"], links, is_markdown)
        if is_markdown and (found["tag"] or (found["anchor"] and not links)):
            return " " if found[0].startswith(("<br", "<p", "<div")) else ""
        return found[0]

    if "]" in text or "**" in text or "<" in text:
        text = _MARKUP.sub(kept, text)
    return _WRAP.sub("\n", text) if is_markdown and "\n" in text else text
