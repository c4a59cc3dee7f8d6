import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from ingest.runtime.engine import LocalEngine
from ingest.runtime.errors import LostLockError
from ingest.runtime.processes import POLITE
from tests.support import PATIENCE, WIRE, RawClient, descendants, environment, eventually, wire
from wire_server.serve.background import ingesting, next_pause

FAST = ("--model", "fast", "--no-graph")


def test_two_servers_see_a_command_line_ingest_in_their_next_search(folder):
    folder.ingest({"a.md": "The code is alpha."})
    with RawClient("serve", "-c", folder.location) as one, RawClient("serve", "-c", folder.location) as other:
        assert one.text("code") == other.text("code") == "The code is alpha."
        folder.write({"a.md": "The code is beta."})
        wire("ingest", "-c", folder.location, *FAST)
        assert one.text("code") == other.text("code") == "The code is beta."


def test_the_handshake_does_not_wait_and_replies_say_what_is_pending(folder):
    folder.write({"a.md": "The code is alpha."})
    with folder.container.store.holding("ingest", 0):  # no ingest can start meanwhile
        client = RawClient("serve", folder.path, "-c", folder.location, *FAST)
        assert "still being built" in client.call("wire_search", query="code")["note"]
    with client:
        eventually(lambda: "note" not in client.call("wire_search", query="code"))
        assert client.text("code") == "The code is alpha."


def test_the_very_first_search_waits_for_the_text(folder, monkeypatch):
    monkeypatch.setattr("wire_server.serve.background.TEXT_SECONDS", PATIENCE)
    folder.write({"a.md": "The code is alpha."})
    with ingesting(folder.container, [folder.path], model="fast", graph=False):
        assert folder.found("code") == ["a.md"]


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_an_idle_server_watches_without_models_or_lancedb_and_still_follows_edits(folder):
    def resting(server):
        with suppress(OSError, ValueError):
            [child] = descendants(server.pid)
            holder = next((folder.location / "locks").glob("watch-*.holder")).read_text()
            return f"process {child} " in holder and "_lancedb" not in Path(f"/proc/{child}/maps").read_text()

    folder.write({"a.md": "The code is alpha."})
    with RawClient("serve", folder.path, "-c", folder.location, *FAST, env=environment(WIRE_REST_SECONDS=0)) as client:
        eventually(lambda: "alpha" in client.text("code"))
        eventually(lambda: resting(client.process))
        folder.write({"a.md": "The code is beta."})
        eventually(lambda: "beta" in client.text("code"))


@pytest.mark.parametrize("way", ["events", "poll"])
def test_a_watcher_follows_edits_new_files_and_deletions(folder, way):
    folder.write({"a.md": "The code is alpha."})
    watcher = subprocess.Popen(
        [*WIRE, "ingest", folder.path, "--watch", "-c", folder.location, *FAST], env=environment(WIRE_WATCH=way)
    )
    try:
        eventually(lambda: folder.found("code") == ["a.md"])
        folder.write({"a.md": "The code is beta.", "sub/b.md": "Another."})
        eventually(
            lambda: (
                sorted(m.content for m in folder.container.search("code").matches) == ["Another.", "The code is beta."]
            )
        )
        (folder.path / "a.md").unlink()
        eventually(lambda: folder.found("code") == ["sub/b.md"])
    finally:
        watcher.kill()
        watcher.wait()


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_servers_share_one_ingest_and_another_takes_over(folder):
    folder.write({"a.md": "The code is alpha."})

    def leader():
        return int(next((folder.location / "locks").glob("watch-*.holder")).read_text().split()[1])

    with RawClient("serve", folder.path, "-c", folder.location, *FAST) as one:
        eventually(lambda: "alpha" in one.text("code"))
        with RawClient("serve", folder.path, "-c", folder.location, *FAST) as other:
            assert "alpha" in other.text("code")
            assert leader() in descendants(one.process.pid)
            one.process.send_signal(signal.SIGKILL)
            folder.write({"a.md": "The code is beta."})
            eventually(lambda: "beta" in other.text("code"))
            folder.write({"a.md": "The code is gamma."})
            eventually(lambda: "gamma" in other.text("code") and leader() in descendants(other.process.pid))


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_watcher_reads_at_full_priority_and_only_its_models_give_way(folder):
    def priority(_):
        return os.getpriority(os.PRIO_PROCESS, 0)

    folder.write({"a.md": "The code is alpha."})
    with RawClient("serve", folder.path, "-c", folder.location, *FAST) as client:
        eventually(lambda: "alpha" in client.text("code"))
        assert os.getpriority(os.PRIO_PROCESS, descendants(client.process.pid)[0]) == priority(0)
    reading, embedding = (next(LocalEngine(polite=True).map(priority, [0], uses)) for uses in (False, True))
    assert (reading, embedding) == (priority(0), max(priority(0), POLITE))


def test_a_container_that_is_deleted_while_served_is_built_again(folder):
    folder.write({"a.md": "The code is alpha."})
    with RawClient("serve", folder.path, "-c", folder.location, *FAST) as client:
        for _ in range(2):
            eventually(lambda: "alpha" in client.text("code") and not folder.container.status().pending.get("vectors"))
            folder.location.rename(folder.location.with_name("deleted"))  # all at once, unlike rmtree
            shutil.rmtree(folder.location.with_name("deleted"))
        eventually(lambda: "alpha" in client.text("code") and "note" not in client.call("wire_search", query="code"))
    assert "MiniLM" in folder.container.status().model


def test_a_container_that_is_deleted_during_a_commit_leaves_nothing_that_looks_damaged(folder):
    folder.ingest({"a.md": "The code is alpha."})
    with pytest.raises(LostLockError, match="deleted"), folder.container.store.commit() as commit:
        commit.add("related", [{"source": "docs/a.md"}])
        shutil.move(folder.location / "tables", folder.path.parent / "tables")
        shutil.rmtree(folder.location)
        shutil.move(folder.path.parent / "tables", folder.location / "tables")  # as LanceDB does when it writes
    assert folder.ingest().added == 1


def test_an_ingest_that_keeps_crashing_is_restarted_ever_more_slowly(folder, monkeypatch):
    pauses = []

    def crash(*arguments, **options):
        return subprocess.Popen([sys.executable, "-c", "raise SystemExit(1)"])

    def recorded(last, lived):
        pauses.append(next_pause(last * 1000, lived))
        return pauses[-1] / 1000

    monkeypatch.setattr("wire_server.serve.background.spawn", crash)
    monkeypatch.setattr("wire_server.serve.background.next_pause", recorded)
    with ingesting(folder.container, [folder.path]):
        eventually(lambda: len(pauses) >= 8)
    assert pauses[:8] == [5, 10, 20, 40, 80, 160, 300, 300]
    assert next_pause(300, lived=3600) == 5
