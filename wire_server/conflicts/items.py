"""The fix list's items: where each version of a fact stands today, and whether a person has settled it."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from ingest.api.facts import Dispute, Fact, Location, Statement, facts_of, id_by, locations_of, named_statements
from ingest.api.health import MARKS
from ingest.api.reading import Snapshot, graph_of, resolutions_of, standing_of, verdicts_of
from ingest.api.runtime import NotFoundError
from ingest.api.text import shorten


@dataclass(frozen=True, slots=True, eq=False)
class Place:
    location: Location
    quote: str
    statements: list[Statement]  # as the findings quote it; none, where it only has the words of another place
    in_force: bool  # its document and its section are current
    retired: bool  # by a person's word on this fact


@dataclass(frozen=True, slots=True, eq=False)
class Item:
    fact: Fact
    versions: list[list[Place]]
    disputes: list[Dispute]  # those that have both sides in force
    holding: list[bool] | None  # for each version, once it is settled

    @property
    def places(self) -> list[Place]:
        return [place for version in self.versions for place in version]

    @property
    def to_edit(self) -> list[Place]:
        return [place for place in self.places if place.retired and place.in_force] if self.holding else []


def items_of(snapshot: Snapshot) -> list[Item]:
    """Also those that are off the list, because a side's document is no longer current."""

    def build() -> list[Item]:
        facts = facts_of(snapshot)
        reading = _Reading(snapshot, [end for fact in facts for one in fact.disputes for end in one.ends])
        return [reading.item(fact) for fact in facts]

    version = (graph_of(snapshot), *map(snapshot.manifest.state_of, ("sources", MARKS)))
    return snapshot.kept("fix list", version, build)


def ranked(snapshot: Snapshot, counts: Mapping[str, int]) -> list[tuple[Item, int]]:
    """The list, each item with the number of searches that returned it. Settling one does not move it."""
    items = [item for item in items_of(snapshot) if item.disputes]
    by_key = {one.edge.key: item for item in items for one in item.fact.disputes} if counts else {}
    returned: Counter[Item] = Counter()
    for keys, count in counts.items():
        returned.update(dict.fromkeys({by_key[key] for key in keys.split() if key in by_key}, count))
    items.sort(key=lambda item: (-returned[item], -sum(map(len, item.versions))))
    return [(item, returned[item]) for item in items]


def item_named(snapshot: Snapshot, name: str) -> Item:
    """By its id, by one that it had before it was joined with another, or by one of its edges."""
    for item in items_of(snapshot):
        if any(name in (id_by(one), one.edge.id) for one in item.fact.disputes):
            return item
    raise NotFoundError(
        f"There is no fact {shorten(name, 100)} on the fix list; its files may have been mended. "
        "`wire conflicts` lists the facts."
    )


class _Reading:
    def __init__(self, snapshot: Snapshot, statements: list[Statement]) -> None:
        named = named_statements(snapshot)
        self._located = locations_of(snapshot, [*statements, *named])
        self._named = {line for statement in named for line in self._own_lines(statement)}
        self._verdicts, self._kept = verdicts_of(snapshot), resolutions_of(snapshot)
        self._current = {name for name in snapshot.sources if standing_of(snapshot, name).kind == "current"}
        self._replaced = {
            entry_id
            for edge in graph_of(snapshot).edges
            if edge.type == "supersedes" and edge.scope == "section"
            for entry_id in edge.to_ids or (edge.to_id,)
        }

    def item(self, fact: Fact) -> Item:
        disputes = [one for one in fact.disputes if one.live and all(map(self._in_force, one.ends))]
        retired = {loser for one in disputes if (loser := self._loser(one))}
        found = {end for one in fact.disputes if not one.follows for end in one.ends}
        taken = {line for one in fact.disputes for end in one.ends for line in self._own_lines(end)}
        versions = [places for version in fact.versions if (places := self._places(version, found, retired, taken))]
        return Item(fact, versions, disputes, _holding(versions, disputes) if retired else None)

    def _own_lines(self, statement: Statement) -> list[tuple[str, str]]:
        return [(own.id, line) for own in self._located[statement][:1] for line in own.lines]

    def _in_force(self, where: Statement | Location) -> bool:
        return where.source in self._current and where.id not in self._replaced

    def _loser(self, dispute: Dispute) -> Statement | None:
        edge = dispute.edge
        if edge.key in self._kept:
            return dispute.loser(self._kept[edge.key])
        return dispute.ends[1] if edge.type == "supersedes" and self._verdicts.get(edge.key) == "confirmed" else None

    def _places(
        self,
        version: Iterable[list[Statement]],
        found: set[Statement],
        retired: set[Statement],
        taken: set[tuple[str, str]],
    ) -> list[Place]:
        """Copies come last. `taken` has the lines that are listed already, and gains theirs."""
        places, copies = [], []
        for spot in version:
            first = next((one for one in spot if self._located[one]), None)
            if first is None:
                continue
            own, *others = self._located[first]
            named = [] if found.isdisjoint(spot) else spot
            places.append(Place(own, first.quote, named, self._in_force(own), not retired.isdisjoint(spot)))
            for copy in others:
                if taken.isdisjoint(lines := [(copy.id, line) for line in copy.lines]) and self._named.isdisjoint(
                    lines
                ):
                    taken.update(lines)
                    copies.append(Place(copy, first.quote, [], self._in_force(copy), False))
        return sorted(
            [*places, *copies], key=lambda one: (not one.statements, one.location.source, one.location.line or 0)
        )


def _holding(versions: list[list[Place]], disputes: list[Dispute]) -> list[bool] | None:
    """A finding that came after the settling, or a verdict on one edge alone, can leave a fact open."""
    standing = {one for version in versions for place in version if not place.retired for one in place.statements}
    if any(standing.issuperset(dispute.ends) for dispute in disputes):
        return None
    holding = []
    for version in versions:
        in_force = [place for place in version if place.in_force]
        retired = {place.retired for place in in_force if place.statements or place.retired}
        if len(retired) > 1:
            return None
        holding.append(bool(in_force) and True not in retired)
    return holding if any(holding) else None
