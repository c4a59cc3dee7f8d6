"""16 HTTP clients while files change, and are ingested and tidied: python -m tests.benchmarks.load [SECONDS]"""

import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median, quantiles

from tests.benchmarks.common import report
from tests.support import WIRE, Folder, eventually, listening, memory_mb

CLIENTS, FILES, PARTS = 16, 40, 5


def edition(file, number):
    return {
        f"{file}.md": "\n\n".join(f"# Topic {file}, part {part}\n\nThis is edition {number}" for part in range(PARTS))
    }


def main(folder, seconds):
    for file in range(FILES):
        folder.write(edition(file, 0))
    folder.ingest(graph=True, model="default")
    times, memory = [], []
    watcher = subprocess.Popen([*WIRE, "ingest", "--watch", "-c", folder.location], stdout=subprocess.DEVNULL)
    with listening("serve", "--http", "-c", folder.location) as server, ThreadPoolExecutor(CLIENTS) as pool:
        eventually(lambda: server.post("/tools/search", json={"query": "warm up"}).is_success)
        first, until = folder.container.store.manifest().serial, time.monotonic() + seconds

        def client(seed):
            draw, seen = random.Random(seed), Counter()
            while time.monotonic() < until:
                call = {
                    "name": "wire_search",
                    "arguments": {"query": f"edition of topic {draw.randrange(FILES)}", "limit": 10},
                }
                began = time.perf_counter()
                reply = server.post(
                    "/mcp",
                    json={"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call},
                    headers={"Accept": "application/json"},
                )
                times.append(time.perf_counter() - began)
                matches = reply.json().get("result", {}).get("structuredContent", {}).get("matches", [])
                editions = {(match["provenance"]["source"], match["content"].split()[-1]) for match in matches}
                seen[
                    "failed" if len(matches) != 10 else "mixed" if len(editions) != len(dict(editions)) else "good"
                ] += 1
            return seen

        running = [pool.submit(client, seed) for seed in range(CLIENTS)]
        for number in range(1, seconds + 1):
            folder.write(edition(number % FILES, number))
            time.sleep(1)
            memory.append(memory_mb(server.process.pid))
        outcomes = sum((one.result() for one in running), Counter())
    watcher.kill()
    minutes = [round(median(memory[start : start + 60])) for start in range(0, len(memory), 60)]
    counts = {name: outcomes[name] for name in ("good", "failed", "mixed")}
    commits = folder.container.store.manifest().serial - first
    report(
        "load",
        **counts,
        commits=commits,
        p50_ms=1000 * median(times),
        p95_ms=1000 * quantiles(times, n=20)[-1],
        memory_mb_by_minute=minutes,
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Folder(Path(scratch)), int(sys.argv[1]) if sys.argv[1:] else 600)
