import signal
import subprocess
import sys

import pytest

from tests.support import WIRE, RawClient, descendants, environment, eventually, wire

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
