"""What the tests share: a folder with its container, the command line, and servers as real processes."""

import json
import os
import re
import shutil
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import httpx2

from wire_server import Container

ROOT = Path(__file__).parent.parent
HANDBOOK = ROOT / "fixtures" / "handbook"
WIRE = [sys.executable, "-P", "-m", "wire_server"]
PATIENCE = 120  # seconds; only a hang comes near it


class Folder:
    def __init__(self, base, name="docs", container="container"):
        self.path = base / name
        self.path.mkdir(parents=True, exist_ok=True)
        self.location = base / container
        self.container = Container.open(self.location)

    def write(self, files):
        for name, content in files.items():
            path = self.path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def ingest(self, files=None, graph=False, **options):
        self.write(files or {})
        return self.container.ingest(self.path, graph=graph, **{"model": "fast", **options})

    def relate(self, files=None):
        self.ingest(files, graph=True)
        return self.edges()

    def edges(self):
        """As (type, scope, from, to), with the sources' paths inside the folder."""
        return sorted((e.type, e.scope, inside(e.start.source), inside(e.to.source)) for e in self.container.edges())

    def found(self, query, **options):
        return [inside(match.provenance.source) for match in self.container.search(query, **options).matches]

    def entries(self, name):
        return pages(self.container.navigate, "entries", f"docs/{name}", mode="source")

    def rows(self, kind, **options):
        return [row.fields for row in pages(self.container.explore, "rows", entityType=kind, mode="list", **options)]


def inside(source):
    return source.removeprefix("docs/")


def pages(ask, listed, *arguments, **options):
    items = []
    while True:
        page = ask(*arguments, **options, offset=len(items))
        items += getattr(page, listed)
        if page.next_offset is None:
            return items


def contents(container):
    """All that two ingests of the same files must agree on."""

    def read(snapshot):
        entries = [(e.id, e.source, e.index, e.text, e.place) for e in snapshot.entries({})]
        return entries, sorted(snapshot.column("vectors", "id")), snapshot.manifest.pending()

    # The day of an edit is known only to an ingest that saw the file before it.
    edges = [edge.data() for edge in container.edges()]
    for edge in edges:
        for end in (edge["from"], edge["to"]):
            end.pop("changedAt", None)
    return container.store.read(read), edges


def copy_of(container, location):
    shutil.copytree(container.store.files.uri, location)
    return Container.open(location)


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.1)
    return value


def environment(**changes):
    return {
        **{name: value for name, value in os.environ.items() if name != "WIRE_TOKEN"},
        **{k: str(v) for k, v in changes.items()},
    }


def unprivileged(command):
    """Without root's right to ignore permissions."""
    return ["setpriv", "--bounding-set=-dac_override,-dac_read_search", *command] if os.geteuid() == 0 else command


def wire(*arguments, code=0, **variables):
    done = subprocess.run(
        [*WIRE, *map(str, arguments)], capture_output=True, encoding="utf-8", env=environment(**variables), timeout=600
    )
    assert done.returncode == code, done.stderr
    assert "Traceback" not in done.stderr
    return done


def wire_json(*arguments, **options):
    return json.loads(wire(*arguments, "--json", **options).stdout)


def descendants(pid):
    children = [
        int(child) for file in Path(f"/proc/{pid}/task").glob("*/children") for child in file.read_text().split()
    ]
    return [*children, *(lower for child in children for lower in descendants(child))]


def alive(pid):
    try:
        return "zombie" not in Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return False


def memory_mb(pid="self", kind="VmRSS"):
    return int(re.search(rf"{kind}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


class RawClient:
    """JSON-RPC on a server's pipes, for what the SDK's client would hide. Any other output fails the test."""

    def __init__(self, *arguments, command=WIRE, **options):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
        self.process = subprocess.Popen([*command, *map(str, arguments)], **pipes, **options)
        self.sent = 0
        self.send(
            "initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo={"name": "test", "version": "1"}
        )
        self.greeting = self.receive()["result"]
        print(
            json.dumps({"jsonrpc": "2.0", "method": "notifications/initialized"}), file=self.process.stdin, flush=True
        )

    def send(self, method, **parameters):
        self.sent += 1
        print(
            json.dumps({"jsonrpc": "2.0", "id": self.sent, "method": method, "params": parameters}),
            file=self.process.stdin,
            flush=True,
        )

    def receive(self):
        return json.loads(self.process.stdout.readline())

    def call(self, tool, **arguments):
        self.send("tools/call", name=tool, arguments=arguments)
        result = self.receive()["result"]
        assert not result.get("isError"), result
        return result["structuredContent"]

    def text(self, query):
        return " ".join(match["content"] for match in self.call("wire_search", query=query)["matches"])

    def __enter__(self):
        return self

    def __exit__(self, *_):
        try:
            self.process.communicate(timeout=PATIENCE)
        finally:
            self.process.kill()


@contextmanager
def listening(*arguments, **variables):
    """`wire serve --http` or `wire ui` on a free loopback port, as an HTTP client with `address` and `process`."""
    command = [*WIRE, *map(str, arguments), "--port", "0"]
    process = subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, env=environment(**variables)
    )
    try:
        line = process.stdout.readline()
        address = re.search(r"(http://[\d.:]+)\S*", line)
        assert address, line
        threading.Thread(target=lambda: sys.stderr.writelines(process.stdout), daemon=True).start()
        with httpx2.Client(base_url=address[1], timeout=PATIENCE, trust_env=False) as client:
            client.address, client.process = address[0], process
            yield client
    finally:
        process.terminate()
        process.wait(PATIENCE)


def opened(folder, **variables):
    """`wire ui` on a folder's container."""
    return listening("ui", "--no-browser", "-c", folder.location, **variables)
