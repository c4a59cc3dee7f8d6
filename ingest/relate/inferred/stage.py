"""Stage three, second half: embed each chunk's sentences, then compare them with their nearest in other sources."""

import functools
import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing

import numpy as np

from ingest.embed.stage import fill
from ingest.models.cache import JUDGE_MODEL, SENTENCE_MODEL, ModelName
from ingest.models.load import load
from ingest.models.vectors import pack
from ingest.relate.edges import make_edge
from ingest.relate.inferred.candidates import Candidates, candidates_for
from ingest.relate.inferred.claims import statement_text
from ingest.relate.inferred.pairs import Finding, Inference, Pair, compare, notice_in
from ingest.relate.inferred.records import MOST_ROWS
from ingest.runtime.engine import InterruptedIngestError, batched, weighed
from ingest.runtime.errors import WireError, described
from ingest.runtime.ids import digest
from ingest.stages.rule_failures import RuleFailures
from ingest.stages.run import Run
from ingest.store.commit import Commit
from ingest.store.rows import DOUBT, OUTDATED, Edge, Entry, Source, stored_json
from ingest.store.snapshot import Snapshot
from ingest.store.upkeep import upkeep

STAGE = "inferred"
CHUNKS_AT_ONCE = 256  # each brings its neighbours into memory
PAIRS_AT_ONCE = 8
LONGEST_SENTENCE = 600  # characters that the sentence model is given


def infer_pending(run: Run, only: Collection[str] | None = None) -> None:
    def unrelated(snapshot: Snapshot) -> list[Source]:
        names = snapshot.sources.keys() if only is None else snapshot.sources.keys() & only
        related = snapshot.column("related", "source", None if only is None else {"source": only})
        return [snapshot.sources[name] for name in sorted(names - set(related))]

    sources = run.store.read(unrelated)
    total = sum(source.related_chunks for source in sources)
    # All sentences first, so that each source meets all the others, however often the run is stopped.
    done, unsplit = 0, RuleFailures(STAGE)
    for some in weighed(sources, lambda source: source.related_chunks, run.engine.slice):
        entries = run.store.read(functools.partial(_without_sentences, some, unsplit))
        done += sum(source.related_chunks for source in some) - len(entries)
        if entries:
            for count in fill(
                run, "sentences", "vectors", entries, functools.partial(_sentences, run.fetch(SENTENCE_MODEL)), None
            ):
                done += count
                run.progress("Embedding sentences", done, total)
    done = 0
    for some in weighed(
        sources, lambda source: source.related_chunks + min(source.records, MOST_ROWS), run.engine.slice // 4
    ):
        run.progress("Relating", done, total)
        failures = RuleFailures(STAGE)
        failures.reasons = {s.name: unsplit.reasons[s.name] for s in some if s.name in unsplit.reasons}
        _relate(run, some, failures)
        done += sum(source.related_chunks for source in some)
        if run.interrupted():
            raise InterruptedIngestError


def _without_sentences(sources: Sequence[Source], failures: RuleFailures, snapshot: Snapshot) -> list[Entry]:
    where = {"source": [source.name for source in sources if source.related_chunks]}
    held = set(snapshot.column("sentences", "id", where))
    wanted = []
    for entry in snapshot.entries(where, ["chunks"]):
        with failures.guarding(entry.source):  # here, where it is known whose text fails
            if entry.id not in held and _statements(entry):
                wanted.append(entry)
    return wanted


def _statements(entry: Entry) -> list[str]:
    return [statement_text(entry, span)[:LONGEST_SENTENCE] for span in entry.statements]


def _sentences(model: ModelName, entries: list[Entry]) -> list[bytes]:
    texts = [text for entry in entries for text in _statements(entry)]
    ends = np.cumsum([len(entry.statements) for entry in entries])
    return [pack(vectors) for vectors in np.split(load(model).embed(texts), ends[:-1])]


def _compare(model: ModelName, pairs: list[Pair]) -> list[Finding | str]:
    """For a pair on which a rule failed, the cause."""

    def judge(premise: str, hypothesis: str) -> Inference:
        loaded = load(model)
        weights = np.exp(loaded.score([(premise, hypothesis)])[0])
        chances = dict(zip(loaded.card.labels, (weights / weights.sum()).tolist(), strict=True))
        return Inference(chances["entailment"], chances["contradiction"])

    def finding(pair: Pair) -> Finding | str:
        try:
            return compare(pair, judge)
        except WireError:
            raise
        except Exception as error:
            return described(error)

    return list(map(finding, pairs))


def _key(pair: Pair) -> str:
    """Of everything that a finding depends on, so that near-identical files share it."""
    return digest(JUDGE_MODEL.name, pair.question, pair.a.text, pair.b.text)


def _relate(run: Run, sources: list[Source], failures: RuleFailures) -> None:
    """If newer changes interrupt it, the comparisons made so far are kept for the next time."""

    def gather(snapshot: Snapshot) -> tuple[Candidates, dict[str, Finding], dict[str, Source]]:
        ids = sorted(
            snapshot.column("chunks", "id", {"source": [source.name for source in sources if source.related_chunks]})
        )
        ids += sorted(
            snapshot.column("records", "id", {"source": [s.name for s in sources if 0 < s.records <= MOST_ROWS]})
        )
        parts = [candidates_for(snapshot, some, failures) for some in batched(ids, CHUNKS_AT_ONCE)]
        found = Candidates(
            [pair for part in parts for pair in part.pairs], [edge for part in parts for edge in part.edges]
        )
        cached = snapshot.rows("judgments", ["key", "finding"], {"key": set(map(_key, found.pairs))})
        return found, {row["key"]: Finding(*stored_json(row["finding"])) for row in cached}, snapshot.sources

    found, findings, seen = run.store.read(gather)
    fresh = {key: pair for pair in found.pairs if (key := _key(pair)) not in findings}
    answers = dict(zip(fresh, _answers(run, list(fresh.values())), strict=False))
    findings |= {key: answer for key, answer in answers.items() if not isinstance(answer, str)}
    own = {source.name for source in sources}
    for pair in found.pairs:
        blamed = pair.a.end.source if pair.a.end.source in own else pair.b.end.source
        with failures.guarding(blamed):
            if (key := _key(pair)) in findings:
                found.edges += _edge(pair, findings[key])
            elif key in answers:
                failures.note(blamed, str(answers[key]))
    with run.store.commit() as commit:
        # The lock was not held while the models ran. What has changed since is pending again, and will be met then.
        def stand(*names: str, as_in: Mapping[str, Source] = seen) -> bool:
            now = commit.before.sources
            return all(n in now and n in as_in and now[n].revision == as_in[n].revision for n in names)

        judged = [
            {"key": key, "one_id": pair.a.end.id, "other_id": pair.b.end.id, "finding": json.dumps(findings[key])}
            for key, pair in fresh.items()
            if key in findings and stand(pair.a.end.source, pair.b.end.source)
        ]
        commit.add("judgments", judged)
        if len(answers) == len(fresh):
            _store_edges(commit, [edge for edge in found.edges if stand(edge.from_source, edge.to_source)])
            names = {s.name for s in sources if stand(s.name) and stand(s.name, as_in={s.name: s})}
            names -= set(commit.before.column("related", "source", {"source": names}))
            commit.add("related", [{"source": name} for name in sorted(names)])
            failures.store(commit)
    upkeep(run.store)
    if len(answers) < len(fresh):
        raise InterruptedIngestError


def _answers(run: Run, pairs: list[Pair]) -> Iterator[Finding | str]:
    if pairs:
        work = functools.partial(_compare, run.fetch(JUDGE_MODEL))
        with closing(run.engine.map(work, batched(pairs, PAIRS_AT_ONCE))) as results:
            for batch in results:
                yield from batch
                if run.interrupted():
                    return


def _store_edges(commit: Commit, found: list[Edge]) -> None:
    """An edge may have been found from its other end already, or by an older finder, whose row it replaces."""
    edges = {edge.id: edge for edge in found}
    rows = commit.before.rows("edges", ["id", "owner"], {"id": edges.keys()})
    commit.delete("edges", {"id": [row["id"] for row in rows if row["owner"] == OUTDATED], "owner": [OUTDATED]})
    held = {row["id"] for row in rows if row["owner"] != OUTDATED}
    commit.add("edges", [edge.row() for edge in edges.values() if edge.id not in held])


def _edge(pair: Pair, finding: Finding) -> Iterator[Edge]:
    make = functools.partial(make_edge, finder="claims", confidence=finding.confidence)
    if finding.kind == "doubt" or (finding.kind == "conflict" and not pair.plain):
        make = functools.partial(make_edge, finder=DOUBT, confidence=pair.cosine / 2)
    if finding.kind == "agreement":
        yield make("corroborates", pair.a.end, pair.b.end)
    elif finding.kind != "nothing" and (notice := notice_in(pair.a, pair.b)):
        yield make("supersedes", notice[0].end, notice[1].end)
    elif finding.kind != "nothing":
        yield make("contradicts", pair.a.end, pair.b.end)
