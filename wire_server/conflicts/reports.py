"""The fix list as a report to send on. It names sources, and no path of the machine that made it."""

import csv
import html
import io
import re
from collections.abc import Callable, Iterator
from datetime import date

from wire_server.render.markdown import visible
from wire_server.render.spreadsheet import inert
from wire_server.tools.fix_list import Conflict, ConflictPlace, FixList, RivalVersion

TITLE = "Where the documents disagree"
COLUMNS = "fact state about searches version holds action source position quote changed standing copy audit".split()
# Markup anywhere, an address that would become a link, and the start of a list.
_MARKDOWN_SIGNS = re.compile(r"[\\`*_\[\]<>|~#$@]|&(?=#?\w+;)|:(?=//)|(?<=www)\.|^[-+=]")
_NUMBERED = re.compile(r"^(\d+)([.)])")
_STYLE = """
:root { color-scheme: light dark; }
body { max-width: 64rem; margin: auto; padding: 1rem; font: 1rem/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
article { margin-top: 1.5rem; border-top: 1px solid #8886; break-inside: avoid; }
h2 { margin-bottom: 0; font-size: 1.1rem; }
h3, p { margin: 0.4rem 0; font-size: 1rem; }
small { opacity: 0.75; }
blockquote { margin: 0 0 0.8rem; unicode-bidi: plaintext; }
.versions { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(20rem, 100%), 1fr)); gap: 0.8rem; }
section { padding: 0.2rem 0.8rem; border-left: 4px solid #888; background: #8881; }
.holds { border-color: #2a9d5c; }
.retired { border-color: #d9822b; }
"""


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def summary(listed: FixList) -> str:
    settled = f", and {listed.settled:,} settled with {counted(listed.lines_to_edit, 'line')} still to edit"
    return f"{counted(listed.open, 'open fact')}{settled if listed.settled else ''}."


def audit_summary(listed: FixList) -> str:
    audit = listed.audit
    unsure = f" {counted(audit.unsure, 'unsure finding')} not yet reviewed, and not listed." if audit.unsure else ""
    return f"{audit.summary}{unsure}"


def heading(conflict: Conflict) -> str:
    return conflict.about or conflict.places[0].section_header or "Two passages differ"


def state_of(conflict: Conflict) -> str:
    to_edit = sum(bool(place.to_edit) for place in conflict.places)
    facts = [f"settled, {counted(to_edit, 'line')} to edit" if conflict.state == "settled" else "open"]
    facts += ["partly settled"] * bool(conflict.partly_settled) + [counted(len(conflict.places), "place")]
    facts += [f"returned by {counted(conflict.returned, 'search', 'searches')}"] if conflict.returned else []
    return " · ".join([conflict.id, *facts])


def version_name(number: int, version: RivalVersion) -> str:
    return f"Version {number}" + {None: "", True: ", which holds", False: ", retired"}[version.holds]


def particulars(place: ConflictPlace) -> list[str]:
    """What follows its source."""
    facts = [place.position or place.section_header, place.changed_at and f"changed {place.changed_at}"]
    signs = {"preferred": place.preferred, "a copy": place.is_copy, "TO EDIT": place.to_edit}
    return [*filter(None, facts), place.standing, *(sign for sign, applies in signs.items() if applies)]


def _opening(listed: FixList) -> list[str]:
    return [f"{date.today().isoformat()}: {summary(listed)}", audit_summary(listed), *filter(None, [listed.note])]


def _one_line(text: str) -> str:
    return visible(" ".join(text.split()))


def as_markdown(listed: FixList) -> str:
    def text(said: str) -> str:
        return _NUMBERED.sub(r"\1\\\2", _MARKDOWN_SIGNS.sub(r"\\\g<0>", _one_line(said)))

    def parts() -> Iterator[str]:
        yield from (f"# {TITLE}", *map(text, _opening(listed)))
        for rank, conflict in enumerate(listed.conflicts, 1):
            yield from (f"## {rank}. {text(heading(conflict))}", state_of(conflict))
            for number, version in enumerate(conflict.versions, 1):
                yield f"**{version_name(number, version)}**"
                yield "\n".join(
                    f"- {text(' · '.join([place.source, *particulars(place)]))}\n  > {text(place.quote)}"
                    for place in version.places
                )

    return "\n\n".join(parts()) + "\n"


def as_html(listed: FixList) -> str:
    def tag(name: str, said: str) -> str:
        return f"<{name}>{html.escape(_one_line(said))}</{name}>"

    def parts() -> Iterator[str]:
        yield '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">'
        yield '<meta name="viewport" content="width=device-width, initial-scale=1">'
        yield """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">"""
        yield from (tag("title", TITLE), f"<style>{_STYLE}</style>", tag("h1", TITLE))
        yield from (tag("p", line) for line in _opening(listed))
        for rank, conflict in enumerate(listed.conflicts, 1):
            yield f'<article id="{conflict.id}">{tag("h2", f"{rank}. {heading(conflict)}")}'
            yield f'<p>{tag("small", state_of(conflict))}</p><div class="versions">'
            for number, version in enumerate(conflict.versions, 1):
                kind = {None: "open", True: "holds", False: "retired"}[version.holds]
                yield f'<section class="{kind}">{tag("h3", version_name(number, version))}'
                for place in version.places:
                    yield f"<p>{tag('b', place.source)} {tag('small', ' · '.join(particulars(place)))}</p>"
                    yield tag("blockquote", place.quote)
                yield "</section>"
            yield "</div></article>"
        yield "</html>\n"

    return "\n".join(parts())


def as_csv(listed: FixList) -> str:
    """A row for each place. With no conflicts, one row still says how much was audited."""
    rows = [
        {
            "fact": conflict.id,
            "state": conflict.state,
            "about": conflict.about,
            "searches": conflict.returned,
            "version": number,
            "holds": {None: "", True: "yes", False: "no"}[version.holds],
            "action": "edit" if place.to_edit else "",
            "source": place.source,
            "position": place.position or place.section_header,
            "quote": place.quote,
            "changed": place.changed_at,
            "standing": place.standing,
            "copy": "yes" if place.is_copy else "",
        }
        for conflict in listed.conflicts
        for number, version in enumerate(conflict.versions, 1)
        for place in version.places
    ]
    output = io.StringIO()
    writer = csv.DictWriter(output, COLUMNS, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writeheader()
    for row in rows or [{}]:
        cells = {name: inert(cell) if isinstance(cell, str) else cell for name, cell in row.items()}
        writer.writerow(cells | {"audit": " ".join(filter(None, [audit_summary(listed), listed.note]))})
    return output.getvalue()


def is_report(content: bytes) -> bool:
    """Or empty, so that writing over it loses nothing."""
    starts = (f"# {TITLE}", f"<title>{TITLE}</title>", '"fact","state","about"')
    return not content or any(start.encode() in content[:500] for start in starts)


REPORTS: dict[str, Callable[[FixList], str]] = {"markdown": as_markdown, "csv": as_csv, "html": as_html}
