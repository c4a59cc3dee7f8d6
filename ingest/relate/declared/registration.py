"""Entering changed sources in the index, and marking the sources whose edges they may bear on."""

from collections.abc import Collection
from dataclasses import dataclass

from ingest.relate.declared.directory import directory_names
from ingest.relate.declared.index import Index, Name, askers, hashed
from ingest.relate.declared.lineage import edition_of, lineages_of
from ingest.relate.declared.mentions import MOST_NAMESAKES, mention_names, name_of
from ingest.runtime.ids import prefix_of
from ingest.stages.rule_failures import RuleFailures
from ingest.store.commit import Commit
from ingest.store.rows import Row, Source
from ingest.store.snapshot import Snapshot
from ingest.text.keywords import stems

SOURCES_AT_ONCE = 5000
MOST_LOOKUPS = 200  # with more new titles than this, scanning all the text is quicker than searching for each
MOST_MENTIONS = 1000


def names_of(source: Source, failures: RuleFailures) -> list[int]:
    names: set[Name] = {("id", prefix_of(source.first_id))}
    with failures.guarding(source.name):
        names.update(filter(None, [*directory_names(source), *mention_names(source), *lineages_of(edition_of(source))]))
    return sorted(map(hashed, names))


@dataclass(frozen=True)
class Registration:
    touched: set[str]  # changed or gone
    rows: list[Row]
    to_check: set[str]  # their references may mean something else now
    to_redo: set[str]  # they had an edge to a touched source, or may name its title

    def store(self, commit: Commit) -> None:
        commit.delete("declared", {"source": self.touched})
        commit.update("declared", {"source": self.to_check - self.to_redo - self.touched}, {"pending": True})
        commit.update("declared", {"source": self.to_redo - self.touched}, {"pending": True, "resolved": ""})
        commit.add("declared", self.rows)


def registration(snapshot: Snapshot) -> Registration | None:
    """None once the index is in line with the sources."""
    sources, stored = snapshot.sources, snapshot.arrow("declared", ["source", "revision"])
    known = dict(zip(stored["source"].to_numpy(), stored["revision"].to_numpy(), strict=True))
    changed = [source for name, source in sources.items() if known.get(name) != source.revision][:SOURCES_AT_ONCE]
    touched = known.keys() - sources.keys() | {source.name for source in changed}
    if not touched:
        return None
    blank = {"references": "", "resolved": "", "asked": [], "pending": True}
    unheard = RuleFailures("declared")  # finding their edges meets the same ones, and reports them
    names = {source.name: names_of(source, unheard) for source in changed}
    rows = [{"source": s.name, "revision": s.revision, "names": names[s.name], **blank} for s in changed]
    old = {row["source"]: row["names"] for row in snapshot.rows("declared", ["source", "names"], {"source": touched})}
    ends = [hashed(("end", name)) for name in touched]
    to_check, to_redo = askers(snapshot, set().union(*names.values(), *old.values()), ends)
    titles = {name_of(source): source for source in changed if source.name not in unheard.reasons}
    new = [t for t, source in titles.items() if t and hashed(("mention", *t)) not in old.get(source.name, ())]
    return Registration(touched, rows, to_check, to_redo | _mentioning(snapshot, new, known.keys() - touched))


def _mentioning(snapshot: Snapshot, titles: list[Name], others: Collection[str]) -> set[str]:
    """Those of the others that may name one of these new titles."""
    if not titles or not others or len(titles) > MOST_LOOKUPS:
        return set(others) if titles else set()
    index = Index(snapshot)
    queries = (sorted(stems(" ".join(title))) for title in titles if index.count("mention", *title) <= MOST_NAMESAKES)
    return {row["source"] for words in queries for row in snapshot.matching("chunks", words, MOST_MENTIONS, every=True)}
