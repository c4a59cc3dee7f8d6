"""Whether a document is current, by a person's mark or by its own signs. The graph adds what others supersede."""

import re
from datetime import date
from typing import Literal, NamedTuple

from ingest.read.status import UNDECIDED, standing_of
from ingest.store.journal import MARKS
from ingest.store.marks import marked
from ingest.store.rows import Source
from ingest.store.snapshot import Snapshot

Kind = Literal["current", "outdated", "draft"]
NEVER_ADOPTED = ("rejected", "withdrawn", "abandoned")
_YEAR = re.compile(r"(?<!\d)20\d\d(?!\d)")


class Standing(NamedTuple):
    kind: Kind
    reason: str = ""


CURRENT = Standing("current")


class Documents(NamedTuple):
    """Sources, by what their standing does to edges."""

    retired: frozenset[str]  # outdated or draft: they dispute nothing
    powerless: frozenset[str]  # never in force: they retire nothing
    coming: frozenset[str]  # dated in the future: as editions, they retire nothing yet
    upheld: frozenset[str]  # marked current: nothing retires them whole


def own_standings(snapshot: Snapshot) -> dict[str, Standing]:
    """Of the sources that have a sign or a mark."""
    several = len(snapshot.manifest.roots) > 1  # if all is in a folder called Archive, that tells nothing apart
    today = date.today().isoformat()

    def find() -> dict[str, Standing]:
        found = {}
        for name, source in snapshot.sources.items():
            if (sign := source.sign) and (several or not sign.of_root) and sign.since <= today:
                found[name] = Standing(sign.standing, sign.reason)
            elif kind := standing_of(source.status):  # read by an earlier release
                found[name] = Standing(kind, f"its status is “{source.status}”")
        for name, (_, mark) in marked(snapshot).items():
            if mark.word != "preferred":
                found[name] = Standing(mark.word, "marked by a person")
        return found

    version = (*map(snapshot.manifest.state_of, ("sources", MARKS)), several, today)
    return snapshot.kept("own standings", version, find)


def documents_of(snapshot: Snapshot) -> Documents:
    today, own = date.today().isoformat(), own_standings(snapshot)

    def sort() -> Documents:
        sources = snapshot.sources
        retired = frozenset(name for name, one in own.items() if one.kind != "current")
        unadopted = {n for n in retired if own[n].kind == "draft" or sources[n].status in NEVER_ADOPTED}
        unmarked = [source for name, source in sources.items() if name not in own]
        return Documents(
            retired=retired,
            powerless=frozenset(unadopted.union(source.name for source in unmarked if source.status in UNDECIDED)),
            coming=frozenset(source.name for source in unmarked if _is_coming(source, today)),
            upheld=frozenset(own.keys() - retired),
        )

    version = (*map(snapshot.manifest.state_of, ("sources", MARKS)), len(snapshot.manifest.roots), today)
    return snapshot.kept("documents' standing", version, sort)


def _is_coming(source: Source, today: str) -> bool:
    """By its stated date, or by the year that it is named for."""
    year = _YEAR.search(f"{source.title} {source.name}")
    return source.date > today or bool(year and year[0] > today[:4])
