"""The signs that people leave in the names of files and folders. A word that is the document's subject is none."""

import re
from pathlib import PurePosixPath
from typing import NamedTuple

from ingest.read.status import RETIRED
from ingest.text.genres import DOCUMENT, STANDING
from ingest.text.keywords import stems

_WORD = re.compile(
    rf"(?<![a-z])(?:(?P<draft>drafts?|wip|proposed|proposal|redlined?|for.(?:review|comment|approval)"
    r"|with.comments|tracked.changes)"
    rf"|{RETIRED}|archives?|old|expired|replaced|rejected|attic"
    r"|previous(?=.(?:version|edition|issue))|(?:do.?not|don['’]?t).?use|(?-i:DNU)|not.in.use"
    r"|no.longer.(?:used|in.use)|^no.longer.[a-z]+$)(?![a-z])",
    re.I,
)
_OFTEN_A_SUBJECT = re.compile(r"archives?|attic|expired|replaced|rejected|retired|withdrawn|propos\w+|drafts", re.I)
_SORTED_LAST = re.compile(r"(?:[zx]+[ _.-]+|zz+|_+|!+)", re.I)
_GENERIC = re.compile(
    rf"(?:{DOCUMENT}s?|stuff|things|items|copies|issues|content|forms|and|or|pre|before|for|to|not|yet|approved|[zx]+|\d+)",
    re.I,
)
_AFTERTHOUGHT = re.compile(  # with initials, or what it is for
    r"(?:[\W_]|\d|\b(?:v|version|copy|final|by(?= v?\d)|for (?:comments?|review|discussion|approval|consultation)"
    r"|(?-i:[A-Z]{2,3})(?: comments| edits)?)(?![a-z]))*+",
    re.I,
)
# "Archived projects", "Old menus", "HR archive"
_HEAP = re.compile(r"(?:archived|superseded|obsolete|outdated)(?: \w+){1,2}|old \w+s|\w+ archive", re.I)
_BY_CHANCE = {"old": 3, "draft": 1, "drafts": 1, "archive": 1}  # uses of a word that do not make it the subject
OPENING = 300  # characters
LONGEST_TEXT = 200_000


class NameSign(NamedTuple):
    standing: str
    reason: str
    of_root: bool = False


def name_sign(name: str, title: str, text: str) -> NameSign | None:
    """`title` is the document's own, if it has one. The nearest sign counts."""
    path = PurePosixPath(name)
    for depth, part in reversed(list(enumerate([*path.parent.parts, path.stem]))):
        is_file, spaced = depth == len(path.parent.parts), re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=zz)(?=[a-y])", " ", part)
        for word in _WORD.finditer(spaced):
            if (_marks_file if is_file else _marks_folder)(word, title, text[:LONGEST_TEXT]):
                reason = f"its name has “{word[0]}”" if is_file else f"it is in the folder “{part}”"
                return NameSign("draft" if word["draft"] else "outdated", reason, depth == 0 and not is_file)
    return None


def _marks_file(word: re.Match[str], title: str, text: str) -> bool:
    before, after = word.string[: word.start()], word.string[word.end() :]
    if _uses(word, title) or not re.search(r"[^\W\d_]", before + after):
        return False
    of_a_rule = word[0].lower() != "archive" and re.search(
        rf"(?:\b(?:{STANDING})|v\d+)(?:[ _][\d-]{{4,9}})?[ _(-]+$", before, re.I
    )
    if _is_apart(word) and (word[0].lower() != "proposal" or of_a_rule):
        return True
    if (_OFTEN_A_SUBJECT.fullmatch(word[0]) and not of_a_rule) or _is_subject(word, text):
        return False
    if _AFTERTHOUGHT.fullmatch(after.replace("_", " ")):
        return not re.search(r"(?:years?|yrs?|months?|\ba|\bthe|\band|\bto|not)[ _-]$", before, re.I)
    # Ahead of other words it may be part of a name, such as a building's, unless the title is those words without it.
    named, titled = (stems(re.sub(rf"[_-]|\b{DOCUMENT}\b|\bv?\d+", " ", one, flags=re.I)) for one in (after, title))
    fits = named <= titled if word[0].lower() in ("old", "draft") else named == titled
    return bool(title) and fits and not re.search(r"[^\W\d_]", before)


def _marks_folder(word: re.Match[str], title: str, text: str) -> bool:
    others = re.findall(r"[^\W_]+", _WORD.sub(" ", word.string))
    is_heap = all(map(_GENERIC.fullmatch, others)) or _HEAP.fullmatch(re.sub(r"[_-]", " ", word.string))
    if word[0].lower() == "proposal" or not (_is_apart(word) or is_heap):
        return False
    if _SORTED_LAST.fullmatch(word.string[: word.start()]):
        return True
    return not (_uses(word, f"{title} {text[:OPENING]}") or _is_subject(word, text))


def _is_apart(word: re.Match[str]) -> bool:
    """By capitals, brackets, a dash, or letters that sort it out of the way."""
    name, before, after = word.string, word.string[: word.start()], word.string[word.end() :]
    opens, closes = (
        re.search(r"(?:^|[(\[]| [-–—]|--|__) ?$", before),
        re.match(r"[ \dv.]*(?:$|[)\],]|[-–—] |--|__)", after),
    )
    capitals = word[0].isupper() and not name.isupper()
    return bool(capitals or (opens and closes and (before or after)) or _SORTED_LAST.fullmatch(before))


def _uses(word: re.Match[str], text: str) -> int:
    """How often, other than of the document itself or of an age."""
    stem = re.escape(re.sub(r"(?<=archiv)e[ds]?|(?<=draft)s", "", word[0].lower()))
    stem = "(?:wip|work.in.progress)" if stem == "wip" else stem
    return len(re.findall(rf"(?<!this )(?<!years.)(?<!year.)\b{stem}(?:e[ds]?|s|ing|al|ists?)?\b", text, re.I))


def _is_subject(word: re.Match[str], text: str) -> bool:
    following = re.match(r"[ _-]([^\W\d_]+)", word.string[word.end() :])
    phrase = following and re.search(rf"\b{re.escape(word[0])}[\s-]+{following[1]}", text, re.I)
    return bool(phrase) or _uses(word, text) > _BY_CHANCE.get(word[0].lower(), 0) + len(text) // 10_000
