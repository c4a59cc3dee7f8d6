"""Settling a fact by naming a place whose version holds, and taking that back."""

from collections.abc import Sequence
from itertools import combinations

from ingest.api.facts import id_by, reopen, settle
from ingest.api.reading import Snapshot, standing_of
from ingest.api.runtime import BadRequestError
from ingest.api.store import Store
from ingest.api.text import shorten
from ingest.api.writing import names_meant
from wire_server.conflicts.items import Item, Place, item_named, items_of
from wire_server.conflicts.listing import superseding

MOST_NAMED = 10  # places in a refusal


def settle_fact(store: Store, name: str, keep: Sequence[str], copies: bool) -> str:
    """Gives its id. Several places can be kept, where versions that the list shows apart say the same."""
    store.read(lambda snapshot: item_named(snapshot, name))  # a commit would make a container that is not there
    with store.commit() as commit:
        snapshot = commit.before
        item = item_named(snapshot, name)
        named = [_place_named(snapshot, item, given) for given in keep]
        kept = [place for version in item.versions if set(version) & set(named) for place in version]
        _refuse_unfit(snapshot, item, named, kept)
        lost = [place for place in item.places if place.in_force and place not in kept]
        if not lost:
            raise BadRequestError(f"That keeps every current version of {item.fact.id}, so nothing would be retired.")
        settle(
            commit,
            item.fact,
            kept={statement for place in kept if place.in_force for statement in place.statements},
            best=named[0].location,
            losers={statement: place.location for place in lost for statement in place.statements},
            copies=[place.location for place in lost if copies and not place.statements],
        )
    return item.fact.id


def reopen_fact(store: Store, name: str) -> str | None:
    """Gives its id, unless nothing of it is left on the list."""
    store.read(lambda snapshot: item_named(snapshot, name))
    with store.commit() as commit:
        item = item_named(commit.before, name)
        reopen(commit, item.fact)
    keys = {one.edge.key for one in item.fact.disputes}
    listed = store.read(lambda snapshot: [one for left in items_of(snapshot) for one in left.disputes])
    return next((id_by(one) for one in listed if one.edge.key in keys), None)


def _place_named(snapshot: Snapshot, item: Item, given: str) -> Place:
    """By an entry's id, a source or an ending of its name, or a file's path; each with a `:line` or without.

    Failing those, by its version's number.
    """
    found = _places_in(snapshot, item, given)
    name, _, line = given.rpartition(":")
    if not found and line.isdecimal():
        found = [place for place in _places_in(snapshot, item, name) if str(place.location.line) == line]
    found = found or next((places for number, places in enumerate(item.versions, 1) if str(number) == given), [])
    versions = [version for version in item.versions if set(version) & set(found)]
    if len(versions) != 1:
        cause = "states more than one version" if versions else "states no version"
        choices = ", ".join(dict.fromkeys(map(_name, (found or item.places)[:MOST_NAMED])))
        raise BadRequestError(
            f"{shorten(given, 200)} {cause} of {item.fact.id}. Keep one of {choices}, or give the version's number."
        )
    return max(found, key=lambda place: (place.in_force, not _foreign(snapshot, item, place)))


def _places_in(snapshot: Snapshot, item: Item, given: str) -> list[Place]:
    names = set(names_meant(snapshot.manifest, given))

    def is_named(place: Place) -> bool:
        where = place.location
        return not names.isdisjoint((where.id, where.source, snapshot.sources[where.source].label))

    endings = tuple(f"/{name}" for name in names)
    return list(filter(is_named, item.places)) or [one for one in item.places if one.location.source.endswith(endings)]


def _name(place: Place) -> str:
    where = place.location
    return f"{where.source}:{where.line}" if where.line else where.source


def _foreign(snapshot: Snapshot, item: Item, place: Place) -> list[str]:
    """The sources that supersede this statement, other than by this fact's own findings."""
    own = {dispute.edge.key for dispute in item.fact.disputes}
    return [edge.from_source for edge in superseding(snapshot, place) if edge.key not in own]


def _refuse_unfit(snapshot: Snapshot, item: Item, named: list[Place], kept: list[Place]) -> None:
    if not named:
        raise BadRequestError("Name the source whose version holds.")
    for place in named:
        standing, newer = standing_of(snapshot, place.location.source), _foreign(snapshot, item, place)
        if standing.kind != "current":
            raise BadRequestError(
                f"{_name(place)} counts as {standing.kind} ({standing.reason}), so it retires nothing. "
                "Keep another place, or first mark its file as current."
            )
        if newer or not place.in_force:
            raise BadRequestError(
                f"{_name(place)} is itself superseded{f' by {newer[0]}' if newer else ''}, so it retires nothing. "
                "Keep another place, mend this one first, or take that supersession back."
            )
    sides = {frozenset(dispute.ends) for dispute in item.disputes if not dispute.follows}
    for one, other in combinations(kept, 2) if len(named) > 1 else ():
        if any(frozenset((a, b)) in sides for a in one.statements for b in other.statements):
            raise BadRequestError(f"{_name(one)} and {_name(other)} contradict each other. Keep one of them.")
