"""Retrieval and graph scores on labelled sets: python -m tests.benchmarks.quality WORK SET… [--steps] [--peer]"""

import argparse
import json
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from statistics import fmean
from types import SimpleNamespace
from unittest.mock import patch

from tests.benchmarks.common import Peer, docs_of, report
from tests.support import pages
from wire_server import Container
from wire_server.evaluation.measures import default_scores, graph_scores, reply_scores
from wire_server.evaluation.sets import load_set

BUDGET = 2000  # tokens
SEARCH = "wire_server.search."
RANKING, ORDER = f"{SEARCH}ranking.", f"{SEARCH}order."
# What to change to do without each step.
STEPS = {
    "vectors": {SEARCH + "query.Query.vector": None},
    "keywords": {RANKING + "VECTOR_WEIGHT": 1.0, RANKING + "PHRASE_WEIGHT": 0, RANKING + "IDENTIFIER_BONUS": 0},
    "phrases": {RANKING + "PHRASE_WEIGHT": 0},
    "best sentence": {RANKING + "add_sentence_scores": lambda *_: None},
    "neighbours": {RANKING + "NEIGHBOUR_PULL": 0},
    "graph hop": {ORDER + "hop": lambda ranked, *_: ranked},
    "replacements first": {ORDER + "current_first": lambda ranked, *_: iter(ranked)},
    "each question apart": {SEARCH + "query.MOST_CLAUSES": 0},
    "leads": {SEARCH + "spending.MOST_LEADS": 0},
}


def means(questions, score):
    scores = defaultdict(list)
    for question in questions:
        for name, value in score(question).items():
            scores[name].append(value)
    return {"questions": len(questions), **{name: fmean(values) for name, values in scores.items()}}


def own_scores(container, question):
    long = container.search(question.question, limit=20)
    scores = reply_scores(question, long.matches, BUDGET, long.leads or ())
    return scores | default_scores(question, container.search(question.question))


def peer_matches(peer, query):
    """Its passages are single sentences, so it is asked for three times as many."""
    return [
        SimpleNamespace(
            content=found["text"],
            provenance=SimpleNamespace(source=found["filePath"], copies=None, standing=None),
            hints=SimpleNamespace(superseded_by=None, disputed_by=None),
            data=found.copy,
        )
        for found in peer.search(query, limit=60)
    ]


def standing_scores(container, labels):
    """How many of the files labelled outdated, draft and live are marked as not current."""
    rows = pages(container.explore, "rows", entityType="Document", mode="list")
    marked = {row.id.partition("/")[2] for row in rows if row.fields["standing"] != "current"}
    return {kind: f"{len(marked.intersection(files))} of {len(files)}" for kind, files in labels.items()}


def measure(folder, options):
    labelled, docs = load_set(folder, options.work), docs_of(folder, options.work)
    questions = labelled.questions[options.start :: options.every]
    location = options.container or options.work / folder.name / "wire-default-graph"
    container = Container.open(location, rerank=options.rerank)
    if not options.container:
        container.ingest(docs)
    if labelled.labels and not options.container:
        report("graph", set=folder.name, **graph_scores(container.edges(), labelled.labels))
    if (file := folder / "standing.json").exists():
        report("standing", set=folder.name, **standing_scores(container, json.loads(file.read_text(encoding="utf-8"))))
    for step, changes in {None: {}, **(STEPS if options.steps else {})}.items() if questions else ():
        with ExitStack() as changed:
            for target, value in changes.items():
                changed.enter_context(patch(target, value))
            scores = means(questions, lambda question: own_scores(container, question))
        report("retrieval", set=folder.name, system="wire", without=step, **scores)
    if labelled.unanswerable:
        admitted = means(labelled.unanswerable, lambda text: default_scores(None, container.search(text)))
        report("unanswerable", set=folder.name, **admitted)
    if options.peer and questions:
        with Peer(docs, options.work / folder.name / "local-rag") as peer:
            peer.ingest()
            report(
                "retrieval",
                set=folder.name,
                system="mcp-local-rag",
                **means(questions, lambda one: reply_scores(one, peer_matches(peer, one.question), BUDGET)),
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="keeps the indexes")
    parser.add_argument("sets", type=Path, nargs="+")
    for flag in ("--steps", "--peer", "--rerank"):
        parser.add_argument(flag, action="store_true")
    parser.add_argument("--container", help="ask this one, which holds the sets' documents among others")
    parser.add_argument("--start", type=int, default=0)
    parser.add_argument("--every", type=int, default=1)
    given = parser.parse_args()
    for one in given.sets:
        measure(one, given)
