"""Word 97 to 2003. office_oxide has its words right, and anydoc its numbering, so each gives its part."""

import re
from contextlib import suppress
from difflib import SequenceMatcher

import anydoc

from ingest.read.flow import BULLET, Flow, Grid, Paragraph, paragraphs_in
from ingest.read.formats import anydoc_flow
from ingest.read.formats.oxide_flow import Node, flow_of, tree_of
from ingest.read.inline import TITLE, unmarked
from ingest.runtime.errors import UnreadableError
from ingest.text.document import Document

LONGEST_LABEL = 24  # characters


def read(data: bytes, document: Document) -> tuple[list[str], Flow, list[str]]:
    tree = tree_of(data, "doc")
    document.saved = tree["metadata"].get("modified") or ""
    flow = [part for section in tree["sections"] for part in flow_of(section["elements"])]
    own, numbered = list(paragraphs_in(flow)), list[Paragraph]()
    with suppress(anydoc.ConvertError, UnreadableError):
        numbered = list(paragraphs_in(anydoc_flow.read(data, "doc")))
    if not numbered and any(paragraph.label not in ("", BULLET) for paragraph in own):
        document.warnings.append("its automatic numbering cannot be read, and is left out; save it as .docx")
    in_cells = paragraphs_in([part for part in flow if isinstance(part, Grid)])
    if any(one.label not in ("", BULLET) for one in (*in_cells, *(one for one in own if not _letters(one)))):
        document.warnings.append(
            "a numbered paragraph is empty, deleted or in a table, so later numbers may be off; save it as .docx"
        )
    for paragraph in own:  # a wrong number is worse than none
        paragraph.label = paragraph.label and BULLET
    for paragraph, twin in _twins(own, numbered):
        paragraph.label, paragraph.depth = twin.label or _heading_number(paragraph, twin), twin.depth
        if paragraph is own[0] and paragraph.level and not twin.level:  # only office_oxide knows the Title style
            paragraph.text += TITLE
        paragraph.level = twin.level  # office_oxide also guesses headings
    return _margin(tree, "header"), flow, _margin(tree, "footer")


def _letters(paragraph: Paragraph) -> str:
    return "".join(re.findall(r"\w", unmarked(paragraph.text)))


def _twins(own: list[Paragraph], others: list[Paragraph]) -> list[tuple[Paragraph, Paragraph]]:
    """anydoc's text differs where words are deleted or hidden, and where a heading has a number."""
    own, others = ([one for one in side if one.label or _letters(one)] for side in (own, others))
    ours, theirs = list(map(_letters, own)), list(map(_letters, others))
    twins = []
    for kind, start, end, first, last in SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes():
        for at in range(start, end):
            near = range(first, min(last, first + 20))
            found = first if kind == "equal" else next((n for n in near if _is_within(ours[at], theirs[n])), None)
            if found is not None:
                twins.append((own[at], others[found]))
                first = found + 1
    return twins


def _is_within(part: str, whole: str) -> bool:
    letters = iter(whole)
    return bool(part) and all(letter in letters for letter in part)


def _heading_number(paragraph: Paragraph, twin: Paragraph) -> str:
    words = unmarked(paragraph.text).replace("*", "").split()
    before, found, _ = unmarked(twin.text).replace("*", "").partition(" ".join(words[:2]) or "\0")
    return before.strip() if twin.level and found and len(before) <= LONGEST_LABEL else ""


def _margin(tree: Node, side: str) -> list[str]:
    parts = [section.get(name) for section in tree["sections"] for name in (f"first_page_{side}", side)]
    return [unmarked(one.text) for part in parts if part for one in paragraphs_in(flow_of(part["content"], False))]
