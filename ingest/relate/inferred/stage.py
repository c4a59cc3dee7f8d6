"""Stage three, second half: embed each chunk's sentences, then compare them with their nearest in other sources."""

import functools
import json
from collections.abc import Collection, Iterator, Sequence

import numpy as np

from ingest.embed.stage import fill
from ingest.models.cache import JUDGE_MODEL, SENTENCE_MODEL, ModelName
from ingest.models.load import load
from ingest.models.vectors import pack
from ingest.relate.edges import make_edge
from ingest.relate.inferred.candidates import Candidates, candidates_for
from ingest.relate.inferred.claims import statement_text
from ingest.relate.inferred.pairs import Finding, Inference, Pair, compare, notice_in
from ingest.runtime.engine import InterruptedIngestError, batched, weighed
from ingest.runtime.ids import digest
from ingest.stages.run import Run
from ingest.store.rows import DOUBT, Edge, Entry, Source
from ingest.store.snapshot import Snapshot
from ingest.store.upkeep import upkeep

CHUNKS_AT_ONCE = 256  # each brings its neighbours into memory
PAIRS_AT_ONCE = 8
LONGEST_SENTENCE = 600  # characters that the sentence model is given


def infer_pending(run: Run, only: Collection[str] | None = None) -> None:
    def unrelated(snapshot: Snapshot) -> list[Source]:
        related = set(snapshot.column("related", "source"))
        return [s for s in snapshot.sources.values() if s.name not in related and (only is None or s.name in only)]

    sources = run.store.read(unrelated)
    total = sum(source.chunks for source in sources)
    # All sentences first, so that each source meets all the others, however often the run is stopped.
    done = 0
    for some in weighed(sources, lambda source: source.chunks, run.engine.slice):
        entries = run.store.read(functools.partial(_without_sentences, some))
        done += sum(source.chunks for source in some) - len(entries)
        if entries:
            for count in fill(
                run, "sentences", "vectors", entries, functools.partial(_sentences, run.fetch(SENTENCE_MODEL)), None
            ):
                done += count
                run.progress("Embedding sentences", done, total)
    done = 0
    for some in weighed(sources, lambda source: source.chunks, run.engine.slice // 4):
        run.progress("Relating", done, total)
        _relate(run, some)
        done += sum(source.chunks for source in some)
        if run.interrupted():
            raise InterruptedIngestError


def _without_sentences(sources: Sequence[Source], snapshot: Snapshot) -> list[Entry]:
    where = {"source": [source.name for source in sources]}
    held = set(snapshot.column("sentences", "id", where))
    return [entry for entry in snapshot.entries(where, ["chunks"]) if entry.id not in held and entry.statements]


def _sentences(model: ModelName, entries: list[Entry]) -> list[bytes]:
    texts = [statement_text(entry, span)[:LONGEST_SENTENCE] for entry in entries for span in entry.statements]
    ends = np.cumsum([len(entry.statements) for entry in entries])
    return [pack(vectors) for vectors in np.split(load(model).embed(texts), ends[:-1])]


def _compare(model: ModelName, pairs: list[Pair]) -> list[Finding]:
    def judge(premise: str, hypothesis: str) -> Inference:
        loaded = load(model)
        weights = np.exp(loaded.score([(premise, hypothesis)])[0])
        chances = dict(zip(loaded.card.labels, (weights / weights.sum()).tolist(), strict=True))
        return Inference(chances["entailment"], chances["contradiction"])

    return [compare(pair, judge) for pair in pairs]


def _key(pair: Pair) -> str:
    """Of everything that a finding depends on, so that near-identical files share it."""
    return digest(
        JUDGE_MODEL.name,
        pair.question,
        str(pair.one_topic),
        str(bool(notice_in(pair.a, pair.b))),
        pair.a.text,
        pair.b.text,
    )


def _relate(run: Run, sources: list[Source]) -> None:
    def gather(snapshot: Snapshot) -> tuple[Candidates, dict[str, Finding], dict[str, str]]:
        ids = sorted(snapshot.column("chunks", "id", {"source": [source.name for source in sources]}))
        parts = [candidates_for(snapshot, some) for some in batched(ids, CHUNKS_AT_ONCE)]
        found = Candidates(
            [pair for part in parts for pair in part.pairs], [edge for part in parts for edge in part.edges]
        )
        cached = snapshot.rows("judgments", ["key", "finding"], {"key": set(map(_key, found.pairs))})
        revisions = {name: source.revision for name, source in snapshot.sources.items()}
        return found, {row["key"]: Finding(*json.loads(row["finding"])) for row in cached}, revisions

    found, findings, revisions = run.store.read(gather)
    fresh = {key: pair for pair in found.pairs if (key := _key(pair)) not in findings}
    if fresh:
        results = run.engine.map(
            functools.partial(_compare, run.fetch(JUDGE_MODEL)), batched(fresh.values(), PAIRS_AT_ONCE)
        )
        findings |= zip(fresh, (finding for batch in results for finding in batch), strict=True)
    edges = {
        edge.id: edge
        for edge in [*found.edges, *(e for pair in found.pairs for e in _edge(pair, findings[_key(pair)]))]
    }
    with run.store.commit() as commit:
        # The lock was not held while the models ran. What has changed since is pending again, and will be met then.
        same = {name for name, source in commit.before.sources.items() if revisions.get(name) == source.revision}
        held = set(commit.before.column("edges", "id", {"id": edges.keys()}))
        commit.add(
            "edges", [e.row() for e in edges.values() if {e.from_source, e.to_source} <= same and e.id not in held]
        )
        judged = [
            {"key": key, "one_id": pair.a.end.id, "other_id": pair.b.end.id, "finding": json.dumps(findings[key])}
            for key, pair in fresh.items()
            if {pair.a.end.source, pair.b.end.source} <= same
        ]
        commit.add("judgments", judged)
        names = {source.name for source in sources if source.name in same and revisions[source.name] == source.revision}
        names -= set(commit.before.column("related", "source", {"source": names}))
        commit.add("related", [{"source": name} for name in sorted(names)])
    upkeep(run.store)


def _edge(pair: Pair, finding: Finding) -> Iterator[Edge]:
    make = functools.partial(make_edge, finder="claims", confidence=finding.confidence)
    if finding.kind == "doubt":
        make = functools.partial(make_edge, finder=DOUBT, confidence=pair.cosine / 2)
    if finding.kind == "agreement":
        yield make("corroborates", pair.a.end, pair.b.end)
    elif finding.kind != "nothing" and (notice := notice_in(pair.a, pair.b)):
        yield make("supersedes", notice[0].end, notice[1].end)
    elif finding.kind != "nothing":
        yield make("contradicts", pair.a.end, pair.b.end)
