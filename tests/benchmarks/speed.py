"""Ingest rates, start-up, search time and memory: python -m tests.benchmarks.speed SET [--peer | --text-only]"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from ingest.embed.stage import passage_text
from ingest.models.load import load
from ingest.runtime.engine import LocalEngine, batched
from tests.benchmarks.common import Peer, docs_of, kilobytes, median_ms, report, timed
from tests.support import WIRE, RawClient, descendants, memory_mb, wire
from wire_server import Container
from wire_server.evaluation.sets import load_set


def serving(system, start, search, questions):
    began = time.perf_counter()
    with start() as client:
        handshake = time.perf_counter() - began
        search(client, questions[0])
        first = time.perf_counter() - began
        p50 = median_ms(lambda question: search(client, question), questions[1:101])
        peak = sum(memory_mb(pid, "VmHWM") for pid in [client.process.pid, *descendants(client.process.pid)])
    report(
        "serving", system=system, handshake_s=handshake, first_answer_s=first, search_p50_ms=p50, peak_mb=round(peak)
    )


def staged_ingest(docs, location):
    """Without the graph, noting when the text is in and when the vectors are."""
    store, began, moments = Container.open(location).store, time.perf_counter(), {}
    process = subprocess.Popen(
        [*WIRE, "ingest", docs, "--no-graph", "-c", location], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    while process.poll() is None:
        if store.manifest().counts.sources and "files" not in store.manifest().pending():
            moments.setdefault("text", time.perf_counter() - began)
        time.sleep(0.05)
    total = time.perf_counter() - began
    texts = store.read(lambda snapshot: list(map(passage_text, snapshot.entries({}))))
    model = load(store.manifest().model)
    bare = timed(lambda: list(LocalEngine().map(model.embed, batched(texts, 4))))
    size = kilobytes(docs)
    report(
        "ingest",
        variant="no graph",
        kb_per_s=size / total,
        searchable_kb_per_s=size / moments["text"],
        of_bare_model=bare / (total - moments["text"]),
    )


def text_stage(docs, location):
    """With no model to be had, an ingest ends once the text is searchable."""
    nowhere = {"WIRE_MODEL_CACHE": location.with_name("none"), "HF_HUB_CACHE": location.with_name("none")}
    seconds = timed(lambda: wire("ingest", docs, "--no-graph", "-c", location, HF_HUB_OFFLINE=1, **nowhere))
    report("ingest", variant="text only", kb_per_s=kilobytes(docs) / seconds)


def main(folder, work):
    docs, questions = docs_of(folder, work), [question.question for question in load_set(folder, work).questions]
    if "--text-only" in sys.argv:
        text_stage(docs, work / "text")
        return
    wire("models", "default", "fast")
    staged_ingest(docs, work / "flat")
    for variant, options in {"fast, no graph": ["--model", "fast", "--no-graph"], "graph": []}.items():
        seconds = timed(lambda options=options, variant=variant: wire("ingest", docs, "-c", work / variant, *options))
        report("ingest", variant=variant, kb_per_s=kilobytes(docs) / seconds)
    if questions:
        serving(
            "wire",
            lambda: RawClient("serve", "-c", work / "graph"),
            lambda client, query: client.call("wire_search", query=query),
            questions,
        )
    if "--peer" in sys.argv:
        began = time.perf_counter()
        with Peer(docs, work / "peer") as peer:
            peer.ingest()
        report("ingest", variant="mcp-local-rag", kb_per_s=kilobytes(docs) / (time.perf_counter() - began))
        serving("mcp-local-rag", lambda: Peer(docs, work / "peer"), Peer.search, questions)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(scratch))
