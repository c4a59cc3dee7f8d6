import shutil
import signal
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from ingest.runtime.errors import BusyError, StoreError
from tests.ingest.store.filled import fill, state
from tests.outside.services import Seaweed
from tests.support import HANDBOOK, WIRE, contents, environment, eventually, listening, wire, wire_json
from wire_server import Container

pytestmark = pytest.mark.skipif(not shutil.which("weed"), reason="needs SeaweedFS")

STALLING = """
import os, signal, sys
from ingest.store.store import Store
with Store(sys.argv[1]).commit() as commit:
    commit.delete("chunks", {"source": ["docs/a.md"]})
    print("halfway", flush=True)
    os.kill(os.getpid(), signal.SIGSTOP)
    commit.delete("vectors", {"source": ["docs/a.md"]})
"""


@pytest.fixture(scope="module")
def seaweed(tmp_path_factory):
    store = Seaweed(tmp_path_factory.mktemp("seaweed"))
    with pytest.MonkeyPatch.context() as patch:
        for name, value in store.settings.items():
            patch.setenv(name, value)
        try:
            store.start()
            yield store
        finally:
            store.stop()


def test_every_command_works_and_gives_what_a_local_container_does(seaweed, handbook, tmp_path):
    uri = "s3://wire/team/handbook"
    assert wire_json("ingest", HANDBOOK / "docs", "-c", uri)["added"] == 30
    remote = Container.open(uri)
    assert contents(remote) == contents(handbook)
    assert [m["id"] for m in wire_json("search", "pager pay", "-c", uri)["matches"]] == [
        m.id for m in handbook.search("pager pay").matches
    ]
    wire("edges", "reject", remote.edges()[0].id, "-c", uri)
    secret = wire_json("keys", "create", "writer", "--tool", "write", "--budget", 1, "-c", uri)["key"]
    with listening("serve", "--http", "--allow-write", "-c", uri) as server:
        assert [
            server.post("/tools/write", json={"content": "Hi."}, headers={"x-api-key": secret}).status_code
            for _ in "12"
        ] == [200, 429]
    assert remote.store.files.names("calls")
    wire("export", tmp_path / "saved.json", "-c", uri)
    assert wire_json("import", tmp_path / "saved.json", "-c", "s3://wire/copy")["notes"] == 1
    before = set(remote.store.files.names("tables"))
    wire("remove", "docs/people", "--purge", "-c", uri)
    assert wire_json("status", "-c", uri)["sources"] == 26
    assert not before & {
        name for name in remote.store.files.names("tables") if remote.store.files.names(f"tables/{name}/data")
    }
    assert "bucket exists" in wire("status", "-c", "s3://missing/x", code=1).stderr


def test_two_replicas_serve_through_an_ingest_and_an_outage(seaweed, folder):
    uri = "s3://wire/replicated"
    folder.write({"a.md": "The code is alpha."})
    wire("ingest", folder.path, "-c", uri, "--model", "fast")
    with listening("serve", "--http", "-c", uri) as one, listening("serve", "--http", "-c", uri) as other:

        def replies():
            return [replica.post("/tools/search", json={"query": "the code", "limit": 1}) for replica in (one, other)]

        folder.write({"a.md": "The code is beta.", **{f"{n}.md": f"Gardening note {n}." for n in range(300)}})
        writer = subprocess.Popen([*WIRE, "ingest", "-c", uri], env=environment())
        statuses = []
        while writer.poll() is None:
            statuses += [reply.status_code for reply in replies()]
        assert (writer.returncode, set(statuses)) == (0, {200})
        assert all("beta" in reply.text for reply in replies())
        seaweed.stop()
        try:
            assert [(reply.status_code, reply.json()["error"]["code"]) for reply in replies()] == [
                (503, "store_unavailable")
            ] * 2
            assert "reachable" in wire("search", "code", "-c", uri, code=1).stderr
        finally:
            seaweed.start()
        eventually(lambda: all("beta" in reply.text for reply in replies()))


@pytest.mark.parametrize("fate", [signal.SIGKILL, signal.SIGCONT])
def test_a_crashed_or_stalled_writer_loses_its_lease_and_its_half_done_change(seaweed, folder, fate):
    container = Container.open(f"s3://wire/{fate.name}")
    folder.write({"a.md": "Alpha."})
    container.ingest(folder.path, model="fast")
    command = [sys.executable, "-c", STALLING, container.store.files.uri]
    stalled = subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, env=environment(WIRE_LEASE_SECONDS=5)
    )
    try:
        assert stalled.stdout.readline() == "halfway\n"
        with pytest.raises(BusyError, match=f"process {stalled.pid} on"), container.store.files.lock("commit", 0):
            pass
        folder.write({"b.md": "Beta."})
        container.ingest()
        stalled.send_signal(fate)
        assert ("dropped whole" in stalled.communicate()[1]) is (fate == signal.SIGCONT)
    finally:
        stalled.kill()
    container.write("Gamma.")
    assert sorted(match.content for match in container.search("letters").matches) == ["Alpha.", "Beta.", "Gamma."]
    assert container.status().pending == {}


def test_a_store_that_ignores_conditions_is_refused_for_writing(seaweed, monkeypatch):
    class Careless(BaseHTTPRequestHandler):
        def reply(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            missing = self.command == "GET" and "list-type" not in self.path
            self.send_response(404 if missing else 200)
            self.send_header("ETag", '"1"')
            self.end_headers()
            self.wfile.write(
                b"<Error><Code>NoSuchKey</Code></Error>"
                if missing
                else b"<ListBucketResult/>" * (self.command == "GET")
            )

        do_GET = do_PUT = do_DELETE = reply

    with ThreadingHTTPServer(("127.0.0.1", 0), Careless) as store:
        threading.Thread(target=store.serve_forever, daemon=True).start()
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{store.server_port}")
        with pytest.raises(StoreError, match="conditional writes"):
            Container.open("s3://wire/x").write("Hi.")
        store.shutdown()


def test_notes_and_verdicts_outlive_a_lost_manifest_table_or_segment(seaweed, folder):
    folder.container = container = Container.open("s3://wire/damaged")
    before, files = fill(folder), container.store.files

    def a_file_of(table, kind):
        place = f"tables/{container.store.manifest().tables[table].folder}.lance/{kind}"
        return f"{place}/{files.names(place)[0]}"

    container.remove(purge=True)
    harmed = [
        lambda: "manifest.json",
        lambda: "keys.json",
        lambda: f"journal/{container.store.manifest().journal['notes'][0]}",
        lambda: a_file_of("chunks", "_versions"),
        lambda: a_file_of("edges", "_versions"),
        lambda: a_file_of("sources", "_versions"),
        lambda: a_file_of("sources", "data"),
    ]
    for harm in (files.delete, lambda name: files.write(name, b"", files.read(name))):
        for name in harmed:
            harm(name())
            damaged = Container.open(files.uri)
            assert damaged.status().damage
            assert damaged.export() == before[0]
            assert damaged.repair().lost == []
            assert state(Container.open(files.uri)) == before
            container.remove(purge=True)  # so that each table has only files that it needs
