"""Which of the stored edges stand. Worked out on reading, so it does not depend on the order of ingest."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from ingest.relate.documents import Documents
from ingest.relate.resolutions import FINDER as RESOLVED
from ingest.store.rows import DOUBT, MUTUAL, TYPES, Edge

MOST_MENTIONS = 12  # inferred `elaborates` edges from one source; past this it is a hub, and its hints are noise
MOST_AT_ENTRY = 8  # inferred edges of one type at one entry
MOST_RIVALS = 3  # more wordings than this of one statement are a form's field or a series, not a dispute


def standing_edges(stored: Iterable[Edge], verdicts: Mapping[str, str], documents: Documents) -> list[Edge]:
    in_force = [edge for edge in stored if edge.type != "supersedes" or _retires(edge, verdicts, documents)]
    edges = list(_judged(_shortest_steps(in_force), verdicts))
    supersessions = _widest([edge for edge in edges if edge.type == "supersedes"])
    gone = {edge.to_source for edge in supersessions if edge.scope == "document"}
    gone.update(documents.retired)
    sections = {entry_id for edge in supersessions for entry_id in edge.to_ids}
    statements: dict[str, list[str]] = defaultdict(list)
    for edge in supersessions:
        if edge.scope == "statement":  # a note's link is to all of a passage
            statements[edge.to_id].append("" if edge.finder == "link" else edge.to_quote)
    disputes: dict[tuple[str, str], list[Edge]] = defaultdict(list)
    for edge in edges:
        if edge.type == "contradicts" and edge.basis != "inferred":
            disputes[edge.from_id, edge.to_id].append(edge)
    replacing = {frozenset((edge.from_source, edge.to_source)) for edge in supersessions if edge.scope == "document"}

    def current(entry_id: str, source: str, quote: str) -> bool:
        replaced = any(old in quote or quote in old for old in statements.get(entry_id, ()))
        return source not in gone and entry_id not in sections and not replaced

    def stands(edge: Edge) -> bool:
        both_current = edge.type in MUTUAL and all(
            current(*end)
            for end in ((edge.from_id, edge.from_source, edge.from_quote), (edge.to_id, edge.to_source, edge.to_quote))
        )
        if edge.basis != "inferred":
            return both_current or edge.type != "contradicts"  # whoever found it, a dispute needs two current sides
        if edge.type in MUTUAL:  # an outdated statement is no witness, and a reader's word outranks a rule's
            return both_current and not any(
                _covers(read, edge) for read in disputes.get((edge.from_id, edge.to_id), ())
            )
        by_number = edge.finder == "reference"
        return (by_number or edge.from_source not in gone) and frozenset(
            (edge.from_source, edge.to_source)
        ) not in replacing

    others = _without_series([edge for edge in edges if edge.type != "supersedes" and stands(edge)])
    kept = [*supersessions, *_capped(others)]
    return sorted(
        kept, key=lambda edge: (TYPES.index(edge.type), -edge.confidence, edge.from_source, edge.to_source, edge.id)
    )


def _retires(edge: Edge, verdicts: Mapping[str, str], documents: Documents) -> bool:
    """A draft retires nothing, though a page may retire itself in a draft's favour."""
    if edge.scope == "document" and edge.to_source in documents.upheld:
        return False
    if edge.owner == edge.to_source or edge.finder == "link":
        return True
    if edge.finder == RESOLVED and edge.from_source in documents.retired:
        return False
    confirmed = verdicts.get(edge.key) == "confirmed"
    if not documents.powerless.isdisjoint((edge.from_source, edge.owner)):
        return confirmed and edge.finder != RESOLVED
    if confirmed:
        return True
    if edge.finder == "edition":
        return edge.from_source not in documents.coming
    return edge.basis != "inferred" or documents.retired.isdisjoint((edge.from_source, edge.to_source))


def _shortest_steps(edges: list[Edge]) -> Iterator[Edge]:
    """An edition is stored with several before it. Of those in force, only the next one supersedes."""
    earlier: dict[str, set[str]] = defaultdict(set)
    for edge in edges:
        if edge.finder == "edition":
            earlier[edge.from_source].add(edge.to_source)
    for edge in edges:
        steps = earlier[edge.from_source] if edge.finder == "edition" else ()
        if not any(edge.to_source in earlier.get(step, ()) for step in steps):
            yield edge


def identity(edge: Edge) -> tuple[str, ...]:
    """Equal for edges that say the same thing, such as one supersession that both documents declare."""
    if edge.type in MUTUAL:
        return (edge.id,)
    statement = edge.to_quote if edge.type == "supersedes" and edge.scope == "statement" else ""
    return edge.type, edge.scope, edge.from_source, edge.to_id, statement


def _covers(edge: Edge, other: Edge) -> bool:
    return other.from_quote in edge.from_quote and other.to_quote in edge.to_quote


def _judged(stored: Iterable[Edge], verdicts: Mapping[str, str]) -> Iterator[Edge]:
    """One edge for each relationship, however many ways it was found. A verdict on one way holds for all."""
    alike: dict[tuple[str, ...], list[Edge]] = defaultdict(list)
    for edge in stored:
        if edge.finder != DOUBT or verdicts.get(edge.key) == "confirmed":
            alike[identity(edge)].append(edge)
    seen: set[str] = set()
    for _, ways in sorted(alike.items()):
        best = min(ways, key=_merit) if len(ways) > 1 else ways[0]
        given = {verdicts.get(edge.key) for edge in ways}
        if "rejected" not in given and best.id not in seen:
            seen.add(best.id)
            yield replace(best, basis="confirmed", confidence=1.0) if "confirmed" in given else best


def _merit(edge: Edge) -> tuple[object, ...]:
    return edge.basis == "inferred", -edge.confidence, edge.owner != edge.from_source, edge.id, edge.from_id, edge.to_id


def _widest(supersessions: list[Edge]) -> list[Edge]:
    """Between two sources, what an author declared sets the extent, and a wider edge covers the narrower."""
    declared = {frozenset((e.from_source, e.to_source)) for e in supersessions if e.basis == "declared"}
    edges = [
        e for e in supersessions if e.finder != "edition" or frozenset((e.from_source, e.to_source)) not in declared
    ]
    documents = {frozenset((e.from_source, e.to_source)) for e in edges if e.scope == "document"}
    retired = {e.to_source for e in edges if e.scope == "document"}
    sections = {(e.from_source, entry_id) for e in edges for entry_id in e.to_ids}
    marked = {(e.from_source, e.to_source) for e in edges if e.scope == "section" and e.owner == e.to_source}

    def covered(edge: Edge) -> bool:
        if edge.basis == "inferred" and edge.to_source in retired:
            return True
        in_section = edge.scope == "statement" and (edge.from_source, edge.to_id) in sections
        guessed = (
            edge.scope == "statement" and edge.finder == "reference" and (edge.from_source, edge.to_source) in marked
        )
        return in_section or guessed or frozenset((edge.from_source, edge.to_source)) in documents

    return [edge for edge in edges if edge.scope == "document" or not covered(edge)]


def _without_series(edges: list[Edge]) -> list[Edge]:
    rivals: dict[str, set[str]] = defaultdict(set)
    for edge in edges:
        if edge.type == "contradicts":
            rivals[edge.from_quote].add(edge.to_quote)
            rivals[edge.to_quote].add(edge.from_quote)
    return [
        edge
        for edge in edges
        if edge.type != "contradicts"
        or edge.basis != "inferred"
        or len(rivals[edge.from_quote] | rivals[edge.to_quote]) <= MOST_RIVALS
    ]


def _capped(edges: list[Edge]) -> Iterator[Edge]:
    used: Counter[tuple[str, str]] = Counter()
    yield from (edge for edge in edges if edge.basis != "inferred")
    for edge in sorted((e for e in edges if e.basis == "inferred"), key=lambda edge: (-edge.confidence, edge.id)):
        near = (edge.from_source, MOST_MENTIONS) if edge.type == "elaborates" else (edge.from_id, MOST_AT_ENTRY)
        if used[edge.type, near[0]] < near[1] and used[edge.type, edge.to_id] < MOST_AT_ENTRY:
            used.update([(edge.type, near[0]), (edge.type, edge.to_id)])
            yield edge
