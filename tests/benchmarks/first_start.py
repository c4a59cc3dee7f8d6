"""The light way with empty caches, from the install to a built container: python -m tests.benchmarks.first_start SET"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.common import docs_of, report, timed
from tests.packages import command_of, unpacked
from tests.support import ROOT, RawClient, descendants, environment, memory_mb
from wire_server.evaluation.sets import load_set

REST_SECONDS = 5


def megabytes(*folders):
    """On disk, counting a file with two names once."""
    total = subprocess.check_output(["du", "-sc", "--block-size=1000000", *filter(Path.exists, folders)], text=True)
    return int(total.split()[-2])


def first_start(way, install, command, question, home, **settings):
    caches = {"HOME": home, "XDG_CACHE_HOME": home / "cache", "XDG_DATA_HOME": home / "data"}
    settings = environment(**caches, **settings, WIRE_REST_SECONDS=REST_SECONDS, PIP_NO_CACHE_DIR=1)
    installing = timed(
        lambda: [subprocess.run(step, env=settings, check=True, capture_output=True) for step in install]
    )
    began, moments = time.perf_counter(), {}
    with RawClient(command=command, env=settings, stderr=subprocess.DEVNULL) as client:
        while "built_s" not in moments:
            reply = client.call("wire_search", query=question)
            building, cited = "still being built" in reply.get("note", ""), bool(reply["matches"])
            reached = {
                "cited_s": cited,
                "all_vectors_s": cited and "to embed" not in reply.get("note", ""),
                "built_s": cited and not building,
            }
            moments = {name: time.perf_counter() - began for name, now in reached.items() if now} | moments
            time.sleep(1)

        def memory():
            return round(sum(map(memory_mb, [client.process.pid, *descendants(client.process.pid)])))

        busy = memory()
        time.sleep(REST_SECONDS + 20)
        idle = memory()
    sizes = {
        "all_mb": megabytes(home) - megabytes(home / "data"),
        "models_mb": megabytes(home / "cache/wire"),
        "index_mb": megabytes(home / "data"),
    }
    report("first start", way=way, install_s=installing, **moments, **sizes, busy_memory_mb=busy, idle_memory_mb=idle)


def main(folder, work):
    docs, question = docs_of(folder, work), load_set(folder, work).questions[0].question
    home = work / "pip"
    install = [
        [sys.executable, "-m", "venv", home / "venv"],
        [home / "venv/bin/pip", "install", "--constraint", ROOT / "constraints.txt", ROOT / "light"],
    ]
    first_start("pip", install, [home / "venv/bin/wire", "serve", docs], question, home)
    home = work / "uv"
    tools = {"UV_TOOL_DIR": home / "tools", "UV_TOOL_BIN_DIR": home / "bin"}
    first_start(
        "uv tool",
        [["uv", "tool", "install", ROOT / "light"]],
        [home / "bin/wire", "serve", docs],
        question,
        home,
        **tools,
    )
    (home := work / "bundle" / "home").mkdir(parents=True)
    command, settings = command_of("bundle", root := unpacked("bundle", home), docs, home)
    first_start("bundle", [["uv", "sync", "--project", root]], command, question, home, **settings)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(scratch))
