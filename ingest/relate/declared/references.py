"""The places where an author points at another document. Which one is meant is settled later, by `directory`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, cast

from ingest.read.header import RELATION_FIELDS, field_name
from ingest.store.rows import Entry, Source
from ingest.text.genres import DOCUMENT, MAY_BE_A_THING, ROLES
from ingest.text.keywords import stems
from ingest.text.markup import LINK, WIKILINK, plain

Relation = Literal["supersedes", "superseded_by", "points_to", "names"]


@dataclass(frozen=True)
class Reference:
    relation: Relation
    entry_id: str
    quote: str
    target: str  # the words that name the other document
    subject: str = ""  # the words that name the one acting, where that is a third document
    partial: bool = False
    loose: bool = False  # it counts only if its target is a document itself, and not something that one describes
    narrows: bool = False  # it only says which part a declaration elsewhere in the document means


_SUPERSEDE = r"super[sc]e{1,2}d?"
_ACTIVE = re.compile(
    rf"\b(?:{_SUPERSEDE}es?|replaces|(?:(?<=s )|(?<=shall ))(?:replace|override)|obsoletes|overrides|revokes"
    r"|rescinds|deprecates|takes (?:precedence over|the place of)|(?<=has )(?:super[sc]eded|replaced)"
    r"|is (?:the|a) (?:successor to|replacement for))\b(?!-)",
    re.I,
)
_PASSIVE = re.compile(
    rf"\b(?:(?:{_SUPERSEDE}ed|replaced|obsoleted|overridden|revoked|rescinded|deprecated|retired|withdrawn)"
    r"(?: (?:on|in|as of) [\w ,-]{4,20}?)?[ _-](?:by|with|in favou?r of)"
    rf"|(?<!has ){_SUPERSEDE}ed(?:\W{{1,3}}(?:please )?see)?|(?:deprecated|obsolete|outdated)\W{{1,3}}(?:please )?"
    r"(?:see|use))\b",
    re.I,
)
_ANY_FORM = re.compile(rf"{_SUPERSEDE}e|replace|obsolet|overrid", re.I)
_UNREAL = re.compile(
    r"\b(?:not|never|nothing|neither|nor|no(?!\.)|if|when|once|unless|whether|would|could|should|(?-i:may)|might"
    r"|must|(?-i:will)|can|e\.g|example|write|marked|(?-i:mark|set|(?:Mark|Set)(?= [a-z])))\b|n['’]t\b|[\"“`]$|\bas $",
    re.I,
)
_FILLER = (
    r"(?:\b(?:status|note|nb|warning|caution|important|attention|info|update|accepted|approved|final|active|and|now|also|hereby|shall"
    r"|fully|is|are"
    r"|was|has|have|been|since|it)\b|[\W\d_])*"
)
# What may stand before a declaration in a line of a header: "Issue 3, approved by the board on 1 May; supersedes…".
_STAMP = re.compile(
    r"\W*(?:(?:approved|adopted|agreed|ratified|signed|issued|reviewed|effective|dated?|owner|author|approver|version"
    r"|revision|issue|rev)\b(?:(?! (?:is|are|was|were|that|which|to) )[^;|])*?(?:[;,|·]|\s[-–—]| and)\s*)+",
    re.I,
)
_PARTLY = re.compile(r"\b(?:in part|partly|partially)\b|\(partial\)", re.I)
_CHANGES_PART = re.compile(
    r"(?:\b(?:changes?|replaces?|amends?|revises?|updates?|affects?)|^only) (?:only )?"
    r"(?P<part>the (?:[\w,-]+ ){1,5}(?:parts?|sections?) of .{3,100}?)(?:[;,]|\W*$| (?:is|are) )",
    re.I,
)
# Under a heading with none of these words, "Superseded by…" is said of that section.
_ABOUT_THE_WHOLE = ROLES | stems(
    "link related information metadata header update warning notice important deprecated deprecation superseded "
    "superceded obsolete amendment addendum outcome record adr date author see"
)
_SAID_OF_PART = re.compile(
    r"\W*(?:only )?(?P<part>.{3,200}?) (?:is|are) (?:hereby |now )?(?:super[sc]eded|replaced)(?: here)?\W*$", re.I
)
_SELF = re.compile(
    rf"(?:^|\W)(?:this|these|the present)(?: (?:[\w-]+ ){{0,3}}?(?:{DOCUMENT}|(?-i:[A-Z]{{2,5}}))\b(?: no\.)?"
    rf"(?:.* (?:and|as)|,.*,)?)?{_FILLER}$",
    re.I,
)
_NAMES_ITSELF = re.compile(rf"\b(?:{DOCUMENT}|(?-i:[A-Z]{{2,5}}))\b", re.I)
_CONDITIONAL = re.compile(r"\b(?:if|once|unless|when|subject to|provided)\b", re.I)
_LIMITED = re.compile(
    r"\W*(?:for (?!the avoidance)|in (?:the )?(?:case|event) of|where |regarding |with respect|as regards"
    r"|to the extent)",
    re.I,
)
_THIS_ONE = re.compile(rf"this (?:[\w-]+ ){{0,2}}{DOCUMENT}", re.I)
_LOCAL = re.compile(r"\W*(?:this|these|the following|the above)\b", re.I)
_CLAUSE_END = re.compile(
    r";|,? (?:which|but|because|see|and (?:is|was|takes|applies|comes|will)|with effect|effective|as of)\b|, not "
)
_SEE = re.compile(
    r"\b(?:see(?: also)?|refer to|consult|(?:described|explained|set out|detailed|documented|covered) in) +(?=\S)", re.I
)
_ROLE = re.compile(r":(?:ref|doc):`[^`]+`|`[^`<]+<[^>]+>`_")
_NUMBERED = re.compile(r"\b[A-Z]{2,5}[ #-]{1,2}\d{1,5}\b")
_DEFINITION = re.compile(r"^ {0,3}\[([^\]\n]+)\]: *<?([^\s>]+)", re.M)


def _relation(name: str) -> Relation | None:
    return cast("Relation | None", RELATION_FIELDS.get(field_name(name)))


def references_in(source: Source, entries: Sequence[Entry]) -> list[Reference]:
    if re.search(r"(?:^|[\W_])template(?:\.\w+)?$", f"{source.name}\n{source.title}", re.I | re.M):
        return []
    definitions = {label.lower(): url for entry in entries for label, url in _DEFINITION.findall(entry.text)}
    found = [reference for entry in entries for reference in _in_text(entry, definitions)]
    return list(dict.fromkeys([*found, *_in_fields(source, found)]))


def _in_fields(source: Source, in_text: list[Reference]) -> Iterator[Reference]:
    for name, value in source.fields.items():
        values = [_unnest(item) for item in value] if isinstance(value, list) else [str(value or "")]
        quote = f"{name}: {', '.join(values)}"
        if relation := _relation(name):
            stated = [reference.target for reference in in_text if reference.relation == relation]
            for one in (one for one in values if one and one not in stated):
                yield Reference(relation, source.first_id, quote, one, partial=bool(_PARTLY.search(one)))
        elif field_name(name) == "status":
            yield from _declarations(quote, source.first_id)


def _unnest(item: object) -> str:
    """YAML reads an unquoted [[wikilink]] as a list in a list."""
    return _unnest(item[0]) if isinstance(item, list) and item else str(item)


def _in_text(entry: Entry, definitions: dict[str, str]) -> Iterator[Reference]:
    before = ["", ""]  # the last two sentences
    listing: Reference | None = None  # of "This memo supersedes the following:"
    for span in entry.statements:
        quote = " ".join(entry.text[span.start : span.end].split())
        text = _with_inline_links(_without_column(entry.text[span.start : span.end]), definitions)
        heading = _relation(entry.headings[-1]) if entry.headings else None
        declared = (
            [Reference(heading, entry.id, quote, text)] if heading else list(_declarations(text, entry.id, before))
        )
        if listing and re.search(r"(?:^|\n) *(?:[-*+•]|\d+[.)]) +$", entry.text[: span.start]):
            declared = [replace(listing, quote=f"{listing.quote} {quote}", target=text.rstrip(".;,"))]
        else:
            listing = next((one for one in declared if one.target.endswith(":")), None)
        yield from (replace(one, partial=True) if _is_of_its_section(one, entry) else one for one in declared)
        said = _SAID_OF_PART.match(text) or _CHANGES_PART.search(text)
        if said and not declared and not _UNREAL.search(text):
            yield Reference("supersedes", entry.id, text, said["part"], narrows=True)
        # "Does not supersede ADR 23" is no pointer to ADR 23 either.
        if not declared and not (_ANY_FORM.search(text) and _UNREAL.search(text)) and not _DEFINITION.match(quote):
            yield from _pointers(text, quote, entry.id)
        before = [before[1], text]


def _is_of_its_section(reference: Reference, entry: Entry) -> bool:
    """It has no subject, and stands under a heading that names a topic."""
    if reference.relation != "superseded_by" or reference.subject or len(entry.headings) < 2:
        return False
    names_itself = re.search(r"\b(?:this|these|status)\b", reference.quote, re.I)
    return not names_itself and _ABOUT_THE_WHOLE.isdisjoint(stems(entry.headings[-1]))


def _without_column(text: str) -> str:
    """On one line, and with other markup as Markdown's. In a header of two columns, the second is another field."""
    if re.match(r"[\w-]+(?: [\w-]+)?: ", text):
        text = re.sub(r"(?m)(?<=[^\s:]) {3,}\S.*$", "", text)
    text = re.sub(r"(?<!\[)\[([^\[\]|\n]+)\|([^\[\]|\s]+)\](?![\](])", r"[\1](\2)", text)
    text = re.sub(r"\b(?:link|xref):([^\s\[\]]+)\[([^\[\]\n]*)\]", r"[\2](\1)", text)
    text = re.sub(r"(?<!\S):[a-z_]+:(?= \W|$)", "", text)  # an emoji's code
    text = re.sub(r"\[(https?://[^\s\[\]]+) ([^\[\]\n]+)\]", r"[\2](\1)", text)
    return " ".join(re.sub(r"''+|</?(?:pre|b|i|em|strong|code)>|\{(?:note|warning|info)[^{}]*\}", "", text).split())


def _with_inline_links(text: str, definitions: dict[str, str]) -> str:
    def inline(link: re.Match[str]) -> str:
        url = definitions.get((link[2] or link[1]).lower())
        return f"[{link[1]}]({url})" if url else link[0]

    return re.sub(r"\[([^\[\]]+)\](?:\[([^\[\]]*)\])?(?![(:])", inline, text) if definitions else text


def _declarations(text: str, entry_id: str, before: Sequence[str] = ("",)) -> Iterator[Reference]:
    verbs: list[tuple[Relation, re.Match[str]]] = [("supersedes", verb) for verb in _ACTIVE.finditer(text)]
    verbs += [("superseded_by", verb) for verb in _PASSIVE.finditer(text)]
    verbs.sort(key=lambda found: found[1].start())
    for (relation, verb), stop in zip(verbs, [*(v.start() for _, v in verbs[1:]), len(text)], strict=False):
        subject = text[: verbs[0][1].start()]
        stamp = _STAMP.match(subject)
        subject = subject[stamp.end() :] if stamp else subject
        target = _CLAUSE_END.split(text[verb.end() : stop])[0]
        target = re.sub(r"^(?:[ *_|]|:(?!\w+:`))+", "", target).rstrip(" .*_|")
        if (
            not target
            or _UNREAL.search(LINK.sub("", text[stamp.end() if stamp else 0 : verb.start()])[-120:])
            or re.match(r"no(?:ne|thing)?\b", target, re.I)
        ):
            continue
        if _CONDITIONAL.search(plain(LINK.sub("", target))) and not target.istitle():
            continue
        if relation == "superseded_by" and _THIS_ONE.fullmatch(target):
            yield Reference("supersedes", entry_id, text, re.sub(r" (?:is|are|ha\w+ been)(?: \w+)? *$", "", subject))
            continue
        partial = bool(_PARTLY.search(text) or _LIMITED.match(subject))
        subject = (
            re.sub(r"(?i)\bthis (?:section|clause|chapter)\b", "this document", subject)
            if relation == "supersedes"
            else subject
        )
        subject = _PARTLY.sub("", subject)
        # "It" is the document only if the verb, or what was said just before, says so.
        vague = re.search(r"\b(?:it|this|these) +(?:\w+ +)?$", subject, re.I) and not re.match("super", verb[0], re.I)
        bare = re.fullmatch(_FILLER, subject, re.I) and not re.search(r"\d", re.sub(r"\d{4}-\d\d-\d\d", "", subject))
        told = re.search(rf"\bthis (?:\w+ )?{DOCUMENT}", " ".join(before[-1 - (relation == "supersedes") :]), re.I)
        if (bare and not (vague and not told)) or _SELF.search(subject):
            pronoun = re.search(r"\b(?:it|this|these)\b", subject, re.I) and not _NAMES_ITSELF.search(subject)
            if pronoun and relation == "superseded_by" and not told and _is_prose(before[-1]):
                continue  # it is what the sentence before spoke of
            loose = relation == "superseded_by" and bool(pronoun or MAY_BE_A_THING.search(subject))
            yield Reference(relation, entry_id, text, target, partial=partial, loose=loose)
        elif (
            relation == "superseded_by" and _LOCAL.match(subject) and re.search(rf"{_SUPERSEDE}ed|section", text, re.I)
        ):
            yield Reference(relation, entry_id, text, target, partial=True, loose=True)
        elif re.match(rf"\W*(?:the )?(?:\[|{_NUMBERED.pattern}|:\w+:`|(?:[\w-]+ ){{1,6}}{DOCUMENT}\b)", subject, re.I):
            yield Reference(relation, entry_id, text, target, subject=subject, partial=partial)


def _is_prose(sentence: str) -> bool:
    return sentence.endswith(".") and len(sentence.split()) > 3


def _pointers(text: str, quote: str, entry_id: str) -> Iterator[Reference]:
    code_free = re.sub(r"(?<![:`])`[^`]*\]\([^`]*`", "", text)
    links = [link[0] for link in LINK.finditer(code_free) if not link[1]]
    links += [link[0] for pattern in (WIKILINK, _ROLE) for link in pattern.finditer(code_free)]
    yield from (Reference("points_to", entry_id, quote, link) for link in links)
    if not links:
        words = plain(text)
        yield from (Reference("points_to", entry_id, quote, words[see.end() :][:100]) for see in _SEE.finditer(words))
        yield from (Reference("names", entry_id, quote, number) for number in _NUMBERED.findall(words))
