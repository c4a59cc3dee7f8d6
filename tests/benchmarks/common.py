"""What the benchmarks share. Each prints its figures as JSON lines."""

import gzip
import json
import os
import shlex
import subprocess
import time
from pathlib import Path
from statistics import median

from tests.support import HANDBOOK, RawClient, environment

WORDS = sorted(
    {word for path in (HANDBOOK / "docs").rglob("*.md") for word in path.read_text().lower().split() if word.isalpha()}
)


def report(name, **figures):
    print(
        json.dumps(
            {"benchmark": name, **{key: round(v, 4) if isinstance(v, float) else v for key, v in figures.items()}}
        ),
        flush=True,
    )


def timed(work):
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def median_ms(work, items):
    return 1000 * median(timed(lambda item=item: work(item)) for item in items)


def docs_of(folder, work):
    """A set's docs/, or its docs.jsonl.gz of {file, text} lines written out under `work`."""
    docs = folder / "docs" if (folder / "docs").is_dir() else work / folder.name / "docs"
    if not docs.exists():
        with gzip.open(folder / "docs.jsonl.gz", "rt", encoding="utf-8") as lines:
            for document in map(json.loads, lines):
                (docs / document["file"]).parent.mkdir(parents=True, exist_ok=True)
                (docs / document["file"]).write_text(document["text"], encoding="utf-8")
    return docs.resolve()


def kilobytes(folder):
    return sum(path.stat().st_size for path in Path(folder).rglob("*") if path.is_file()) / 1000


class Peer(RawClient):
    """The npm package mcp-local-rag, started by the command in LOCAL_RAG."""

    def __init__(self, docs, index):
        self.docs = docs
        super().__init__(
            command=shlex.split(os.environ["LOCAL_RAG"]),
            env=environment(BASE_DIR=docs, DB_PATH=index),
            stderr=subprocess.DEVNULL,
        )

    def call(self, tool, **arguments):
        self.send("tools/call", name=tool, arguments=arguments)
        while (reply := self.receive()).get("id") != self.sent:
            pass
        return json.loads(reply["result"]["content"][0]["text"])

    def ingest(self):
        job = self.call("sync_start")["jobId"]
        while (state := self.call("sync_status", jobId=job)["state"]) == "running":
            time.sleep(0.25)
        assert state != "failed"

    def search(self, query, **options):
        """With paths as short as ours, so that they cost no more of the budget."""
        found = self.call("query_documents", query=query, **options)
        return [{**match, "filePath": match["filePath"].removeprefix(f"{self.docs}/")} for match in found]
