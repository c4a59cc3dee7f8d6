"""Rich text. anydoc shows deleted and hidden words like any others, so these are marked before it reads."""

import re
from collections.abc import Iterator

from ingest.read.flow import BULLET, Flow, paragraphs_in
from ingest.read.formats import anydoc_flow
from ingest.read.inline import HIDDEN, LOWERED, RAISED, TITLE, unmarked
from ingest.text.document import Document
from ingest.text.markup import plain

_MARKS = {b"deleted": HIDDEN, b"v": HIDDEN, b"super": RAISED, b"sub": LOWERED}
_TOKEN = re.compile(rb"\\(deleted|v|super|sub|nosupersub|plain|par|cell|s)(?![a-z])(\d*) ?|\\[\\{}]|([{}])")
_TITLE_STYLE = re.compile(rb"\{\\s(\d+)\\[^{}]* Title;\}")
_STORED_NUMBER = re.compile(rb"\{\\(?:listtext|pntext)([^{}]*)\}")  # as it was last shown, which beats counting anew
_NUMBER_END = "\ufdd9"
_SAVED = re.compile(rb"\\revtim\\yr(\d{4})\\mo(\d+)\\dy(\d+)")


def is_one(data: bytes) -> bool:
    return data[:20].lstrip(b"\xef\xbb\xbf \r\n").startswith(b"{\\rtf")


def read(data: bytes, document: Document) -> tuple[list[str], Flow, list[str]]:
    data = data[data.index(b"{") :].rstrip(b"\0 \r\n")
    braces = [token[3] for token in _TOKEN.finditer(data)]
    if braces.count(b"{") > braces.count(b"}"):
        document.warnings.append("it is cut short, so its end is missing; save it again")
    if saved := _SAVED.search(data):
        document.saved = "-".join(part.decode().zfill(2) for part in saved.groups())
    boxes = b"".join(b"\\par\\pard\\plain{%s" % box for box in _groups(data, b"shptxt"))
    if boxes:  # anydoc passes over shapes, so their text goes to the end
        data = data.replace(b"{\\shptxt", b"{\\*\\left").replace(b"{\\shprslt", b"{\\*\\left")[:-1] + boxes + b"}"
    data = _STORED_NUMBER.sub(lambda own: b"{%s}%s" % (own[1].replace(b"\\pard", b""), _written(_NUMBER_END)), data)
    flow = anydoc_flow.read(b"".join(_with_marks(data)), "rtf")
    for paragraph in paragraphs_in(flow):
        number, end, text = paragraph.text.rpartition(_NUMBER_END)
        if end:
            # anydoc puts its own count before a heading, so the number may be there twice.
            words = plain(unmarked(number)).removeprefix(paragraph.label if paragraph.level else "").split()
            label = " ".join(words[len(words) // 2 :] if words[: len(words) // 2] * 2 == words else words)
            paragraph.label = label if re.search(r"\d|\w[.)]|\w\w", label) else BULLET
            paragraph.text = TITLE * (TITLE in number) + "**" * (text.count("**") % 2) + text.lstrip()
    return _margin(data, b"header[lrf]?"), flow, _margin(data, b"footer[lrf]?")


def _margin(data: bytes, name: bytes) -> list[str]:
    """Each is read as a file of its own."""
    opening = b"{\\rtf1\\ansi" + b"".join(re.findall(rb"\\ansicpg\d+", data[:200])) + b" "
    flows = (anydoc_flow.read(opening + group, "rtf") for group in dict.fromkeys(_groups(data, name)))
    return [plain(paragraph.text) for flow in flows for paragraph in paragraphs_in(flow)]


def _groups(data: bytes, name: bytes) -> Iterator[bytes]:
    """What each holds, with its closing brace."""
    for opening in re.finditer(rb"\{\\%s(?![a-z])" % name, data):
        depth = 1
        for token in _TOKEN.finditer(data, opening.end()):
            if not (depth := depth + (token[3] == b"{") - (token[3] == b"}")):
                yield data[opening.end() : token.end()]
                break


def _written(marks: str) -> bytes:
    return b"".join(b"{\\uc1\\u%d?}" % (ord(mark) - 65536) for mark in marks)


def _with_marks(data: bytes) -> Iterator[bytes]:
    """A setting holds to the end of its group. Marks close at a paragraph's end, and open again after it."""
    title = found[1] if (found := _TITLE_STYLE.search(data)) else None
    groups: list[set[str]] = [set()]
    after = 0
    for token in _TOKEN.finditer(data):
        word, number, brace = token.groups()
        before, now = groups[-1], set(groups[-1])
        if brace == b"{":
            groups.append(now)
            continue
        if brace:
            now = groups[-2] if len(groups) > 1 else now
            del groups[max(len(groups) - 1, 1) :]
        elif word in _MARKS:
            now = now - {_MARKS[word]} if number == b"0" else now | {_MARKS[word]}
        elif word in (b"plain", b"nosupersub"):
            now = set() if word == b"plain" else now - {RAISED, LOWERED}
        groups[-1] = now
        kept = set() if word in (b"par", b"cell") else before & now
        closing, opening = "".join(m[1] for m in before - kept), "".join(m[0] for m in now - kept)
        opening += TITLE * (word == b"s" and number == title)
        if word == b"par" and HIDDEN in now:  # without its end, a paragraph takes no number
            yield data[after : token.start()] + b"{}"
            after = token.end()
        elif closing or opening:
            yield from (data[after : token.start()], _written(closing), token[0], _written(opening))
            after = token.end()
    yield data[after:]
