"""How cost grows with size: python -m tests.benchmarks.scale table | files | vectors CONTAINER QUESTIONS"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path
from statistics import fmean, median

import numpy as np

from ingest.models.load import load
from ingest.models.vectors import unit
from ingest.runtime.ids import id_prefix
from ingest.store.upkeep import upkeep
from tests.benchmarks.common import WORDS, kilobytes, median_ms, report, timed
from tests.support import WIRE, Folder, RawClient, wire
from wire_server import Container


def measured_ingest(folder):
    """Seconds, and the peak megabytes of its largest process."""
    began = time.perf_counter()
    process = subprocess.Popen(
        [*WIRE, "ingest", folder.path, "-c", folder.location], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return {"seconds": time.perf_counter() - began, "peak_mb": usage.ru_maxrss // 1024}


def table(work):
    draw = random.Random(0)
    for size in (10_000, 100_000):
        folder = Folder(work / str(size))
        rows = (
            f"ORD-{n},R{n % 9},{draw.randrange(10**5) / 100},"
            f"2024-{n % 12 + 1:02}-{n % 28 + 1:02},{' '.join(draw.sample(WORDS, 6))}"
            for n in range(size)
        )
        folder.write(
            {
                "orders.csv": "order,region,total,day,remark\n" + "\n".join(rows),
                "about.md": "Orders ship within two days.",
            }
        )
        report("table", rows=size, **measured_ingest(folder))
    with RawClient("serve", "-c", folder.location) as client:

        def filtered(least):
            conditions = [{"field": "total", "operator": "gt", "value": least}, {"field": "region", "value": "R3"}]
            assert client.call("wire_explore", entityType="orders", filters=conditions, orderBy="day")["totalCount"]

        client.text("warm up")
        first = 1000 * timed(lambda: filtered(0))
        search = median_ms(client.text, [" ".join(draw.sample(WORDS, 6)) for _ in range(50)])
        report(
            "table", first_filter_ms=first, filter_p50_ms=median_ms(filtered, range(0, 900, 18)), search_p50_ms=search
        )


def files(work):
    """Near-identical files, which are the graph's worst case: every one is close to every other."""
    for size in (500, 5000):
        folder = Folder(work / f"files{size}")
        text = "# Site {0}\n\nThe parking fee is ${1} a day. Visitors must sign in at gate {2}."
        folder.write({f"{n % 50}/{n}.md": text.format(n, n % 97 + 2, n % 7) for n in range(size)})
        report("files", files=size, **measured_ingest(folder))
    unchanged, status = (
        median(timed(lambda c=command: wire(c, "-c", folder.location)) for _ in range(5))
        for command in ("ingest", "status")
    )
    report(
        "files",
        files=size,
        unchanged_s=unchanged,
        status_s=status,
    )


def grown(original, location, size):
    """Its real chunks and vectors, then copies of them whose vectors are perturbed to a cosine of about 0.96."""
    container, generator = Container.open(location), np.random.default_rng(0)
    sources, chunks, (rows, matrix) = original.store.read(lambda s: (s.sources, s.rows("chunks"), s.vectors()))
    sentences = original.store.read(lambda snapshot: snapshot.packed_sentences([row["id"] for row in chunks]))
    place = {entry_id: at for at, entry_id in enumerate(rows["id"].to_pylist())}
    for copy in range(-(-size // len(chunks))):
        some = chunks[: size - copy * len(chunks)]
        vectors = unit(matrix + (copy > 0) * generator.normal(0, 0.29 / matrix.shape[1] ** 0.5, matrix.shape))
        names = {row["source"]: f"{copy}/{row['source']}" for row in some}
        new = [
            {
                **r,
                "source": names[r["source"]],
                "id": id_prefix(names[r["source"]]) + r["id"][-6:],
                "key": f"{copy}{r['key']}",
            }
            for r in some
        ]
        with container.store.commit() as commit:
            commit.manifest.model, commit.manifest.graph = original.store.manifest().model, False
            held = Counter(row["source"] for row in some)
            commit.add(
                "sources", [replace(sources[old], name=name, embeddable=held[old]).row() for old, name in names.items()]
            )
            commit.add("chunks", new)
            named = [({c: n[c] for c in ("id", "source", "key")}, r["id"]) for r, n in zip(some, new, strict=True)]
            commit.add("sentences", [{**row, "vectors": sentences[old]} for row, old in named if old in sentences])
            commit.add("vectors", [{**row, "vector": vectors[place[old]]} for row, old in named])
    upkeep(container.store, thorough=True)
    return container


def vectors(work, location, questions_file):
    original = Container.open(Path(location))
    questions = [json.loads(line)["question"] for line in Path(questions_file).read_text().splitlines()][:100]
    targets = np.stack([load(original.store.manifest().model).embed_query(question) for question in questions])
    for size in (10_000, 100_000):
        container = grown(original, work / f"chunks{size}", size)
        found, exact = (
            container.store.read(lambda s, most=most: list(s.nearest(targets, 100, exact_up_to=most)))
            for most in (0, size)
        )
        recall = fmean(
            len({r["id"] for r in a[:10]} & {r["id"] for r in b[:10]}) / 10 for a, b in zip(found, exact, strict=True)
        )
        with RawClient("serve", "-c", container.store.files.uri) as client:
            client.text("warm up")
            report(
                "vectors",
                chunks=size,
                recall_at_10=recall,
                search_p50_ms=median_ms(client.text, questions),
                disk_mb=kilobytes(container.store.files.uri) / 1000,
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        {"table": table, "files": files, "vectors": vectors}[sys.argv[1]](Path(scratch), *sys.argv[2:])
