"""The fix list as it is shown: each place with its file, line, quote, date and standing."""

from collections.abc import Iterable, Mapping

from ingest.api.facts import locations_of, released_statements
from ingest.api.reading import Snapshot, change_of, graph_of, standing_of
from ingest.api.store import Edge
from ingest.api.text import shorten
from wire_server.audit.progress import audit_state
from wire_server.conflicts.items import Item, Place, item_named, ranked
from wire_server.render.lean import has_markdown, lean
from wire_server.render.provenance import disk_notes, is_preferred
from wire_server.tools.fix_list import POSITIONS, Conflict, ConflictPlace, FixList, RivalVersion

MOST_NAMED = 10


def fix_list(snapshot: Snapshot, counts: Mapping[str, int], notes: list[str], window: slice = slice(None)) -> FixList:
    listed = ranked(snapshot, counts)
    settled = [item for item, _ in listed if item.holding]
    notes = [*notes, *list_notes(snapshot, (item for item, _ in listed[window]))]
    return FixList(
        conflicts=[conflict_of(snapshot, item, returned) for item, returned in listed[window]],
        open=len(listed) - len(settled),
        settled=len(settled),
        lines_to_edit=sum(len(item.to_edit) for item in settled),
        audit=audit_state(snapshot),
        note=" ".join(notes) or None,
    )


def conflict_named(snapshot: Snapshot, counts: Mapping[str, int], name: str) -> Conflict:
    item = item_named(snapshot, name)
    return conflict_of(snapshot, item, dict(ranked(snapshot, counts)).get(item, 0))


def list_notes(snapshot: Snapshot, items: Iterable[Item]) -> list[str]:
    sources = (place.location.source for item in items for place in item.places)
    return [*disk_notes(snapshot, sources), *_unmended_notes(snapshot)]


def _unmended_notes(snapshot: Snapshot) -> list[str]:
    """Such a fact leaves the list as a mended one does. Only an audit can tell whether the new words still differ."""
    released = released_statements(snapshot)
    located = locations_of(snapshot, released)
    places = sorted({(own.source, own.line or 0) for one in released for own in located[one][:1]})
    if not places or audit_state(snapshot).rounds_left == 0:
        return []
    names = [shorten(source, 200) + f":{line}" * bool(line) for source, line in places[:MOST_NAMED]]
    more = f" and {len(places) - MOST_NAMED} more" * (len(places) > MOST_NAMED)
    return [
        f"No longer flagged, though not mended: {', '.join(names)}{more}. "
        "The statement that held has changed since it was chosen, so audit again."
    ]


def conflict_of(snapshot: Snapshot, item: Item, returned: int) -> Conflict:
    # Where two versions differ only in a link's address, that has to be shown.
    wordings = [{_quote(place, links=False) for place in version} for version in item.versions]
    links = sum(map(len, wordings)) > len(set[str]().union(*wordings))
    to_edit = set(item.to_edit)
    versions = [
        RivalVersion(
            holds=item.holding[number] if item.holding else None,
            places=[_shown(snapshot, place, _quote(place, links), place in to_edit) for place in version],
        )
        for number, version in enumerate(item.versions)
    ]
    return Conflict(
        id=item.fact.id,
        state="settled" if item.holding else "open",
        partly_settled=(not item.holding and any(place.retired for place in item.places)) or None,
        about=about(item),
        returned=returned,
        versions=versions,
        edges=list(dict.fromkeys(one.edge.id for one in item.disputes if not one.follows)),
    )


def about(item: Item) -> str | None:
    reported = (one.edge.reason for one in (*item.disputes, *item.fact.disputes) if not one.follows)
    return next(filter(None, reported), None)


def _quote(place: Place, links: bool) -> str:
    return lean(place.quote, links, has_markdown(place.location.source))


def superseding(snapshot: Snapshot, place: Place) -> list[Edge]:
    """The edges that retire this one statement, whoever made them."""
    edges = graph_of(snapshot).retiring_statements.get(place.location.id, ())
    return [edge for edge in edges if edge.to_quote in place.quote or place.quote in edge.to_quote]


def _shown(snapshot: Snapshot, place: Place, quote: str, to_edit: bool) -> ConflictPlace:
    where = place.location
    source, standing = snapshot.sources[where.source], standing_of(snapshot, where.source).kind
    replaced = place.retired or not place.in_force or superseding(snapshot, place)
    return ConflictPlace(
        id=where.id,
        source=source.label,
        section_header=" > ".join(where.headings) or None,
        line=where.line,
        **{name: where.place[name] for name in POSITIONS if name in where.place},
        quote=quote,
        changed_at=change_of(snapshot, where.id, where.source).day or None,
        standing="outdated" if standing == "current" and replaced else standing,
        preferred=is_preferred(snapshot, where.source) or None,
        is_copy=not place.statements or None,
        to_edit=to_edit or None,
        path=source.path or None,
    )
