"""Marking files, folders and globs as outdated, draft, current or preferred."""

from typing import get_args

from ingest.api.reading import Snapshot, covered, marks_of
from ingest.api.runtime import BadRequestError, NotFoundError, now
from ingest.api.store import Store
from ingest.api.text import shorten
from ingest.api.writing import Mark, names_meant, put_marks
from wire_server.tools.parsing import did_you_mean
from wire_server.tools.results import Marking

WORDS = get_args(Marking.model_fields["mark"].annotation)


def mark(store: Store, given: str, word: str) -> Marking:
    if (word := word.strip().lower()) not in WORDS:
        raise BadRequestError(f"There is no mark {shorten(word, 100)}. Give one of: {', '.join(WORDS)}.")
    pattern, count = store.read(lambda snapshot: _pattern(snapshot, given, clearing=word == "clear"))
    made = Marking.model_validate({"pattern": pattern, "mark": word, "at": now(), "sources": count})
    with store.commit() as commit:
        put_marks(commit, {pattern: None if made.mark == "clear" else Mark(word=made.mark, at=made.at)})
    return made


def markings(snapshot: Snapshot) -> list[Marking]:
    return [
        Marking(pattern=pattern, mark=one.word, at=one.at, sources=len(covered(snapshot.sources, pattern)))
        for pattern, one in marks_of(snapshot).items()
    ]


def _pattern(snapshot: Snapshot, given: str, clearing: bool) -> tuple[str, int]:
    """In full, so that it means the same whatever files come later; and how many sources it covers."""
    sources, marks = snapshot.sources, marks_of(snapshot)
    readings = names_meant(snapshot.manifest, given)
    name = readings[0] if readings else ""
    places = [f"/{source}/" for source in [*sources, *marks]]
    endings = sorted({place[1 : place.index(f"/{name}/") + len(name) + 1] for place in places if f"/{name}/" in place})
    for pattern in [*readings, *endings[: len(endings) == 1]]:
        if pattern in marks if clearing else covered(sources, pattern):
            return pattern, len(covered(sources, pattern))
    if clearing:
        raise NotFoundError(f"There is no mark on {shorten(given, 200)}. `wire mark` lists them.")
    if len(endings) > 1:
        raise BadRequestError(f"{shorten(given, 200)} could be {shorten(' or '.join(endings), 600)}. Name one in full.")
    raise NotFoundError(
        f"No source matches {shorten(given, 200)}.{did_you_mean(given, list(sources)[:2000])} "
        "`wire explore --mode list` shows the sources."
    )
