"""Markdown, with front matter and #tags. Other readers use it for the Markdown that their libraries write."""

import re
import tomllib
from dataclasses import replace
from typing import Any

from markdown_it import MarkdownIt

from ingest.read.formats.encoding import decode
from ingest.read.formats.yaml_values import load_yaml
from ingest.runtime.errors import UnreadableError
from ingest.text.document import Block, Document, Place
from ingest.text.markup import plain

_PARSER = MarkdownIt("commonmark").enable("table").disable(["inline", "reference"])
_FRONT_MATTER = re.compile(r"\s*(---|\+\+\+)[ \t]*\n(.*?\n)??(?:\1|\.\.\.)[ \t]*(?:\n|$)", re.S)
_CODE_OR_COMMENT = re.compile(
    r"\\.|(?<!`)(`+)(?!`)(?:(?!\n\n).)*?(?<!`)\1(?!`)|(<!--(?:(?!<!--).)*?-->|^\[//\]: # [^\n]*)", re.S | re.M
)
_CODE = ("fence", "code_block")
_TAG = re.compile(r"(?<!\S)#([^\W\d][\w/-]*)")


def read(data: bytes) -> Document:
    warnings: list[str] = []
    document = parse(decode(data, warnings))
    document.warnings += warnings
    return document


def parse(text: str) -> Document:
    document = Document()
    skipped = 0
    front = _FRONT_MATTER.match(text)
    if front and re.match(r"\s*$|(?:\s*#.*\n)*\s*[\w\"'][^\n]*[:=]", front[2] or ""):  # else it is a rule above prose
        document.fields = _fields(front[2] or "", front[1], document.warnings)
        if text[front.end() :].strip():  # a file with nothing else keeps its front matter as text
            skipped, text = front[0].count("\n"), text[front.end() :]
        else:
            document.blocks = [Block(text, "code", line=1)]
            return document
    document.blocks = blocks_of(without_comments(text), skipped + 1)
    prose = (re.sub(r"`[^`\n]*`", "", block.text) for block in document.blocks if block.kind == "text")
    document.tags = [
        tag for text in prose for tag in _TAG.findall(text) if not re.fullmatch(r"(?:[0-9a-fA-F]{3}){1,2}", tag)
    ]
    return document


def blocks_of(text: str, first_line: int = 1) -> list[Block]:
    lines = text.split("\n")
    tokens = _PARSER.parse(text)
    blocks: list[Block] = []
    tops = [(at, token) for at, token in enumerate(tokens) if token.level == 0 and token.map]
    starts = [0, *(token.map[0] for _, token in tops[1:] if token.map), len(lines)]
    # Each block runs to the start of the next, so no line can fall between two.
    for (at, token), start, end in zip(tops, starts, starts[1:], strict=False):
        while start < end and not lines[start].strip():
            start += 1
        block = Block("\n".join(lines[start:end]).rstrip(), line=first_line + start)
        if token.type == "heading_open" and len(tokens[at + 1].content) < 400:
            name = plain(re.sub(r"\s*\{#[\w-]+\}$", "", tokens[at + 1].content))
            block = replace(block, kind="heading", level=int(token.tag[1]), name=name)
        elif token.type == "table_open":
            block = replace(block, kind="table", header_lines=2)
        elif token.type in _CODE:
            block = replace(block, kind="code")
        blocks.append(block)
    return blocks


def without_comments(text: str) -> str:
    """No reader of the page sees them. The number of lines stays the same, so that locators hold."""
    if "-->" not in text and "[//]:" not in text:
        return text
    lines = text.split("\n")
    for start, end in (token.map for token in _PARSER.parse(text) if token.type in _CODE and token.map):
        lines[start:end] = [" " * len(line) for line in lines[start:end]]
    kept, after = [], 0
    for comment in (found for found in _CODE_OR_COMMENT.finditer("\n".join(lines)) if found[2]):
        kept += [text[after : comment.start()], "\n" * comment[0].count("\n")]
        after = comment.end()
    return "".join(kept) + text[after:]


def converted_blocks(text: str, place: Place | None = None) -> list[Block]:
    """Of Markdown that is not the file itself, whose line numbers would mean nothing."""
    return [replace(block, line=None, place=place or {}) for block in blocks_of(text)]


def _fields(text: str, fence: str, warnings: list[str]) -> dict[str, Any]:
    try:
        if fence == "+++":
            return {
                key: value if isinstance(value, list | bool | int) else str(value)
                for key, value in tomllib.loads(text).items()
            }
        fields = next(iter(load_yaml(text, most=100_000)), None) or {}
        if isinstance(fields, dict):
            return fields
        cause = "it is no list of `name: value` lines"
    except (UnreadableError, tomllib.TOMLDecodeError) as error:
        cause = str(error)
    warnings.append(
        f"its front matter was read line by line, because {cause}; put quotes around values that hold a colon"
    )
    return {key: value.strip("\"'[] ") for key, value in re.findall(r"^([\w -]+?) *[:=] *(.+)$", text, re.M)}
