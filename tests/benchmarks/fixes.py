"""The fix list: python -m tests.benchmarks.fixes facts WORK SET… | speed WORK [FINDINGS]

`facts` reports a set's labelled conflicts as findings, and writes the list to WORK/SET.md for someone to read.
"""

import json
import random
import shutil
import sys
from pathlib import Path
from statistics import median

from ingest.relate.audit.quotes import quoted_lines
from tests.benchmarks.common import WORDS, docs_of, report, timed
from tests.support import copy_of, listening
from wire_server import Container

BATCH, TURNS = 50, 20


def report_all(container, findings):
    batches = (findings[at : at + BATCH] for at in range(0, len(findings), BATCH))
    return sum(len(container.report(batch).recorded) for batch in batches)


def labelled_findings(container, folder):
    entries = container.store.read(lambda snapshot: snapshot.entries({}))

    def holder(place):
        in_file = (entry for entry in entries if entry.source.endswith(f"/{place['file']}"))
        return next((entry.id for entry in in_file if quoted_lines(entry, place["quote"])), None)

    labels = map(json.loads, (folder / "relations.jsonl").read_text(encoding="utf-8").splitlines())
    return [
        {"from": start, "fromQuote": one["from"]["quote"], "to": end, "toQuote": one["to"]["quote"]}
        | {"reason": one.get("why", "")[:300]}
        for one in labels
        if one["type"] == "contradicts" and (start := holder(one["from"])) and (end := holder(one["to"]))
    ]


def facts(work, *sets):
    for folder in map(Path, sets):
        original = Container.open(work / folder.name / "wire-default-graph")
        original.ingest(docs_of(folder, work))
        shutil.rmtree(work / f"{folder.name}-reported", ignore_errors=True)
        container = copy_of(original, work / f"{folder.name}-reported")
        recorded = report_all(container, labelled_findings(container, folder))
        (work / f"{folder.name}.md").write_text(container.conflict_report(), encoding="utf-8")
        report("facts", set=folder.name, findings=recorded, items=container.conflicts().open)


def _office(work, size):
    """200 pages. Half the findings are facts of their own, and the rest set one page against five others."""
    chance, pages, pairs = random.Random(1), [[] for _ in range(200)], []
    while len(pairs) < size:
        subject, rivals = " ".join(chance.sample(WORDS, 6)), 1 if len(pairs) < size // 2 else 5
        first, *others = chance.sample(pages, 1 + rivals)
        first.append(new := f"The limit for {subject} is {chance.randrange(2, 50)} days.")
        for page in others:
            page.append(old := f"For {subject}, {chance.choice(WORDS)} {len(pairs):x}a allows 60 days.")
            pairs.append((new, old))
    pages[-1].append(pairs[-1][1])  # a copy: once one is retired, every rejection has to look at the facts
    (docs := work / "fixes" / "docs").mkdir(parents=True)
    for number, sentences in enumerate(pages):
        (docs / f"page{number}.md").write_text("\n\n".join([f"# Page {number}", *sentences]), encoding="utf-8")
    return docs, pairs[:size]


def speed(work, size=2000):
    """Through the page's own routes. Each list follows a change, so nothing of it is remembered."""
    shutil.rmtree(work / "fixes", ignore_errors=True)
    docs, pairs = _office(work, int(size))
    container = Container.open(work / "fixes" / "container")
    container.ingest(docs, model="fast", graph=False)
    ids = {line: e.id for e in container.store.read(lambda s: s.entries({})) for line in e.text.splitlines()}
    recorded = report_all(container, [{"from": ids[a], "fromQuote": a, "to": ids[b], "toQuote": b} for a, b in pairs])
    listed, times = container.conflicts(), {}
    [copied] = [fact for fact in listed.conflicts if any(place.is_copy for place in fact.places)]
    container.settle(copied.id, next(place.id for place in copied.places if place.quote.startswith("The limit")))
    with listening("ui", "--no-browser", "-c", container.store.files.uri) as page:

        def ask(name, path, **given):
            times.setdefault(name, []).append(1000 * timed(lambda: page.post(path, json=given).raise_for_status()))

        ask("first_list", "/conflicts")
        for fact in random.Random(2).sample([fact for fact in listed.conflicts if fact is not copied], TURNS):
            ask("settle", f"/conflicts/{fact.id}/settle", keep=["1"])
            ask("reopen", f"/conflicts/{fact.id}/reopen")
            ask("reject", f"/edges/{fact.edges[0]}/reject")
            ask("list", "/conflicts")
            ask("undo", f"/edges/{fact.edges[0]}/clear")
            ask("review", "/edges", types=["contradicts"])
            ask("explore", "/tools/explore", entityType="Conflict", mode="list")
            ask("report", "/reports/html")
    report("fixes", findings=recorded, items=listed.open)
    for name, taken in times.items():
        report("fixes", call=name, median_ms=round(median(taken)), slowest_ms=round(max(taken)))


if __name__ == "__main__":
    {"facts": facts, "speed": speed}[sys.argv[1]](Path(sys.argv[2]), *sys.argv[3:])
