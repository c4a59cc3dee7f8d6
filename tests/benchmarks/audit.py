"""The audit: python -m tests.benchmarks.audit rounds WORK SET… | scale WORK CONTAINER [CHUNKS…]

`rounds` has the labels stand in for the reader, so it scores the choice of rounds and says nothing of any model.
"""

import json
import random
import shutil
import string
import sys
import tracemalloc
from dataclasses import replace
from pathlib import Path
from statistics import fmean, median

import numpy as np

from ingest.api.audit import store_rivals
from ingest.api.writing import Run
from ingest.runtime.ids import id_prefix
from ingest.store.upkeep import upkeep
from ingest.text.keywords import keywords
from ingest.text.wording import readable, words_alone
from tests.benchmarks.common import docs_of, kilobytes, report, timed
from tests.support import copy_of, memory_mb
from wire_server import Container

TURNS = 10


def _side(place, entries):
    """The entry that shows four fifths of the labelled quote, and the line of it that holds the most."""

    def share(text):
        wanted, held = words_alone(readable(place["quote"])), " ".join(words_alone(text))
        return fmean(" ".join(wanted[at : at + 3]) in held for at in range(max(len(wanted) - 2, 1)))

    for entry in entries:
        if entry.provenance.source.endswith(f"/{place['file']}") and share(entry.content) >= 0.8:
            return entry.id, max(entry.content.replace(". ", ".\n").splitlines(), key=share)
    return None


def _finding(label, entries):
    if (start := _side(label["from"], entries)) and (end := _side(label["to"], entries)):
        return {"from": start[0], "fromQuote": start[1], "to": end[0], "toQuote": end[1], "reason": label["why"]}
    return None


def rounds(work, *sets):
    for folder in map(Path, sets):
        docs, original = docs_of(folder, work), Container.open(work / folder.name / "wire-default-graph")
        original.ingest(docs)
        shutil.rmtree(work / "audited", ignore_errors=True)
        container, found_at, read = copy_of(original, work / "audited"), {}, 0
        relations = map(json.loads, (folder / "relations.jsonl").read_text(encoding="utf-8").splitlines())
        labels = [label for label in relations if label["type"] == "contradicts"]
        while (shown := container.audit()).entries:
            read += len(json.dumps(shown.data(), ensure_ascii=False, separators=(",", ":"))) / 1000 / kilobytes(docs)
            new = {
                n: f for n, label in enumerate(labels) if n not in found_at and (f := _finding(label, shown.entries))
            }
            assert not container.report(list(new.values()), round=shown.round).refused
            found_at |= dict.fromkeys(new, read)
        firm = [found_at.get(n, np.inf) for n, label in enumerate(labels) if not label.get("optional")]
        shares = {f"found_at_{most}x": fmean(at <= most for at in firm) for most in (0.5, 1, 2, 3)}
        report("rounds", set=folder.name, rounds=shown.progress.rounds, read=read, **shares)


def grown(original, location, size):
    """Copies of its chunks, each with its letters and the axes of its vectors shuffled, so that each is new text."""
    container = Container.open(location)
    if container.store.exists():
        return container
    sources, chunks, vectors, sentences = original.store.read(
        lambda s: (s.sources, s.rows("chunks"), s.rows("vectors"), s.rows("sentences"))
    )
    for copy in range(-(-size // len(chunks))):
        letters = "".join(random.Random(copy).sample(string.ascii_lowercase, 26))
        cipher = str.maketrans(string.ascii_letters, letters + letters.upper())
        axes = np.random.default_rng(copy).permutation(len(vectors[0]["vector"]))
        some = {row["id"]: row for row in chunks[: size - copy * len(chunks)]}

        def renamed(rows, copy=copy, some=some):
            for row in (row for row in rows if row["id"] in some):
                source = f"{copy}/{row['source']}"
                yield row | {"source": source, "id": id_prefix(source) + row["id"][-6:], "key": f"{copy}{row['key']}"}

        new = [row | {name: row[name].translate(cipher) for name in ("text", "context")} for row in renamed(chunks)]
        held = [row["source"] for row in some.values()]
        with container.store.commit() as commit:
            commit.manifest.model, commit.manifest.graph = original.store.manifest().model, False
            counted = (replace(sources[n], name=f"{copy}/{n}", embeddable=held.count(n)) for n in set(held))
            commit.add("sources", [replace(one, first_id=id_prefix(one.name) + "aaaaaa").row() for one in counted])
            commit.add("chunks", [r | {"keywords": " ".join(keywords(f"{r['context']} {r['text']}"))} for r in new])
            commit.add("vectors", [row | {"vector": np.float32(row["vector"])[axes]} for row in renamed(vectors)])
            commit.add("sentences", list(renamed(sentences)))
    upkeep(container.store, thorough=True)
    return container


def _served(location):
    """Milliseconds of each round and report, the first in a container that was just opened."""
    container, asking, reporting = Container.open(location), [], []
    for _ in range(TURNS):
        asking.append(1000 * timed(container.audit))
        shown = container.audit()
        ends = [(entry.id, max(entry.content.splitlines(), key=len)) for entry in shown.entries[:2]]
        found = [{"from": ends[0][0], "fromQuote": ends[0][1], "to": ends[1][0], "toQuote": ends[1][1]}]
        reporting.append(1000 * timed(lambda f=found, s=shown: container.report(f, round=s.round)))
    return asking, reporting, shown.progress.rounds_left


def scale(work, location, *sizes):
    for size in map(int, sizes or (1000, 10_000)):
        container = grown(Container.open(Path(location)), work / f"audit{size}", size)
        with container.store.commit() as commit:
            commit.drop("rivals")
        before = memory_mb()
        pairing = timed(lambda c=container: store_rivals(Run(c.store)))
        report("scale", chunks=size, pairing_s=pairing, pairing_mb=memory_mb(kind="VmHWM") - before)
        shutil.rmtree(work / "audited", ignore_errors=True)
        copy_of(container, work / "audited")
        asking, reporting, left = _served(work / "audited")
        tracemalloc.start()
        Container.open(work / "audited").audit()
        peak = tracemalloc.get_traced_memory()[1] / 2**20
        tracemalloc.stop()
        report(
            "scale",
            chunks=size,
            first_round_ms=asking[0],
            report_ms=median(reporting),
            report_and_round_ms=median(map(sum, zip(reporting, asking[1:], strict=False))),
            planning_mb=peak,
            rounds_left=left,
        )


if __name__ == "__main__":
    {"rounds": rounds, "scale": scale}[sys.argv[1]](Path(sys.argv[2]), *sys.argv[3:])
