"""kill -9 at random moments of ingest, upkeep, writes and repair: python -m tests.benchmarks.kills [KILLS]

The container holds 80,000 table rows and 200 pages. After each kill it must open, answer, and hold all that was
acknowledged. At the end its entries, vectors and links must equal those of a clean ingest.
"""

import json
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from ingest.models.cache import SENTENCE_MODEL
from ingest.models.load import load
from ingest.store import upkeep
from ingest.store.verdicts import verdicts_of
from tests.benchmarks.common import WORDS, report
from tests.ingest.store.filled import HARMS
from tests.support import ROOT, Folder, contents
from wire_server import Container

TABLES, ROWS, PAGES = 8, 10_000, 200
SECONDS = {"ingest": 6.0, "upkeep": 2.5, "writes": 1.5, "repair": 3.0}  # in which the kill falls


def table(number, draw):
    rows = (f"T{number}-{n},{draw.randrange(1000)},{' '.join(draw.sample(WORDS, 4))}" for n in range(ROWS))
    return {f"t{number}.csv": "order,total,remark\n" + "\n".join(rows)}


def page(number, draw):
    text = f"Dock {number} has {draw.choice(WORDS)} and {draw.choice(WORDS)}. See [the next]({number + 1}.md)."
    return {f"{number}.md": f"# Dock {number}\n\n{text}"}


def ingest(folder, draw):
    folder.write(table(draw.randrange(TABLES), draw) | page(draw.randrange(PAGES), draw))
    folder.relate()


def tidy(folder, draw):
    store = folder.container.store
    with store.commit() as commit:  # rewritten rows leave holes and a new fragment, as an edit does
        commit.update("records", {"source": [f"docs/t{draw.randrange(TABLES)}.csv"]}, {"table": 0})
        for state in commit.manifest.tables.values():
            state.commits = upkeep.MOST_COMMITS
    upkeep.upkeep(store, thorough=True) if draw.random() < 0.8 else upkeep.purge(store)


def write(folder, draw):
    text = f"Remember {draw.random()}."
    folder.container.write(text)
    print(json.dumps(["note", text]), flush=True)
    edges, given = folder.container.store.read(lambda snapshot: (snapshot.edges(), verdicts_of(snapshot)))
    for edge in [edge for edge in edges if edge.key not in given][:1]:
        folder.container.confirm(edge.id)
        print(json.dumps(["verdict", edge.key]), flush=True)


def harm_and_repair(folder, draw):
    state = draw.choice(list(folder.container.store.manifest().tables.values()))
    own = [*folder.location.glob("manifest.json"), *folder.location.glob("journal/*")]
    tables = folder.location.glob(f"tables/{state.folder}.lance/[d_][av]*/*")  # data and versions
    draw.choice(list(HARMS.values()))(draw.choice(own if draw.random() < 0.3 else list(tables)))
    folder.container.repair()


WORK = {"ingest": ingest, "upkeep": tidy, "writes": write, "repair": harm_and_repair}


def work_for_ever(base, kind, seed):
    """It loads all that it needs beforehand, so that the kill falls in the work itself."""
    if kind != "upkeep":
        load(SENTENCE_MODEL).embed(["warm up"])
    print("ready", flush=True)
    input()
    folder, draw = Folder(Path(base)), random.Random(seed)
    while True:
        WORK[kind](folder, draw)
        print(json.dumps([f"finished_{kind}", None]), flush=True)


def start_worker(base, kill):
    kind = list(WORK)[kill % len(WORK)]
    command = [sys.executable, "-m", "tests.benchmarks.kills", "work", base, kind, str(kill)]
    return kind, subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, cwd=ROOT)


def main(base, kills):
    folder, draw = Folder(base), random.Random(0)
    for number in range(PAGES):
        folder.write(page(number, draw) | (table(number, draw) if number < TABLES else {}))
    folder.relate()
    acknowledged, tally, coming = set(), Counter(), start_worker(base, 0)
    for kill in range(kills):
        kind, worker = coming
        assert worker.stdout.readline() == "ready\n"
        coming = start_worker(base, kill + 1) if kill + 1 < kills else None
        print("go", file=worker.stdin, flush=True)
        lines = [worker.stdout.readline() for _ in range(4 * (kind == "writes"))]  # the first two notes load the models
        time.sleep(draw.uniform(0, SECONDS[kind]))
        assert worker.poll() is None, "the worker failed by itself"
        worker.kill()
        said = [tuple(json.loads(line)) for line in [*lines, *worker.stdout]]
        worker.communicate()
        acknowledged.update(one for one in said if one[0] in ("note", "verdict"))
        tally.update(name for name, _ in said)

        container = Container.open(folder.location)
        saved = json.loads(container.export())
        held = {("note", note["content"]) for note in saved["notes"]} | {("verdict", key) for key in saved["verdicts"]}
        assert acknowledged <= held and "lost" not in saved
        if container.status().damage:
            assert kind == "repair", "a kill did damage"
            tally["repairs_cut_off"] += 1
            assert container.repair().lost == []
        if kind == "repair":
            folder.relate()
        assert container.search("dock").matches and container.search("T3-17").matches
    assert tally["note"] and tally["verdict"], "nothing was acknowledged, so nothing was checked"
    folder.relate()
    clean = Folder(base, container="clean")
    clean.container.restore(folder.container.export())
    clean.relate()
    assert contents(folder.container)[0] == contents(clean.container)[0]
    # Among many like sentences, which three are compared depends on the order in which they came, kills or none.
    declared = [
        [edge for edge in contents(one.container)[1] if edge["type"] == "elaborates"] for one in (folder, clean)
    ]
    assert declared[0] == declared[1] != []
    report("kills", kills=kills, **tally)


if __name__ == "__main__":
    if sys.argv[1:2] == ["work"]:
        work_for_ever(*sys.argv[2:])
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 200)
