import json
import sys
from pathlib import Path

import anyio
import pytest
from mcp import Client, MCPError, StdioServerParameters

from tests.support import WIRE, RawClient, alive, descendants, environment, eventually, memory_mb, wire_json

linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def connected(container, work, **options):
    async def run():
        server = StdioServerParameters(
            command=WIRE[0], args=[*WIRE[1:], "serve", "-c", container.store.files.uri], env=environment()
        )
        async with Client(server, **options) as client:
            await work(client)

    anyio.run(run)


@pytest.mark.parametrize(("mode", "year"), [("legacy", "2025"), ("auto", "2026")])
def test_the_official_client_uses_all_three_tools_in_both_eras(handbook, mode, year):
    async def work(client):
        assert client.protocol_version.startswith(year)
        assert "30 sources" in client.instructions
        assert [tool.name for tool in (await client.list_tools()).tools] == [
            "wire_explore",
            "wire_search",
            "wire_navigate",
        ]
        assert (await client.call_tool("wire_explore")).structured_content["files"]["ingested"] == 30
        best = (await client.call_tool("wire_search", {"query": "referral bonus"})).structured_content["matches"][0]
        related = await client.call_tool("wire_navigate", {"entryId": best["id"], "type": "contradicts"})
        assert all(amount in related.content[0].text for amount in ("$2,000", "$3,000"))
        for name in ("wire_find", "wire_write"):
            refused = await client.call_tool(name, {})
            assert (refused.is_error, "wire_explore, wire_search" in refused.content[0].text) == (True, True)

    connected(handbook, work, mode=mode)


def test_sources_and_manuals_are_paged_resources_and_prompts_name_outcomes(folder):
    folder.ingest(
        {
            "long #1?.md": "\n\n".join(f"# Part\n\nText {n % 5}." for n in range(150)),
            **{f"{n}.md": "Same." for n in range(120)},
        }
    )

    async def work(client):
        first = await client.list_resources()
        listed = first.resources + (await client.list_resources(cursor=first.next_cursor)).resources
        assert len({resource.uri for resource in listed}) == 3 + 121
        assert "`topK`" in (await client.read_resource("wire://manual/wire_search")).contents[0].text
        uri, read = listed[-1].uri, ""
        while uri:
            text = (await client.read_resource(uri)).contents[0].text
            read, uri = read + text, text.partition("Next page: ")[2]
        assert read.count("> Text") == 150
        with pytest.raises(MCPError, match="No entry or source"):
            await client.read_resource("wire://source/../../etc/passwd")
        assert [p.name for p in (await client.list_prompts()).prompts] == [
            "answer_with_citations",
            "check_claim",
            "audit_conflicts",
            "mend_documents",
        ]
        assert (
            (await client.get_prompt("check_claim", {"claim": "{x} is free"}))
            .messages[0]
            .content.text.endswith("{x} is free")
        )

    connected(folder.container, work)


def test_what_libraries_print_never_reaches_the_client(handbook, tmp_path):
    (tmp_path / "noisy.py").write_text(
        "import os, sys\n"
        "from wire_server.cli import main\n"
        "def noise(event, arguments):\n"
        "    if event == 'import' and arguments[0] in ('mcp', 'lancedb') or event == 'open' and 'manifest' in "
        "str(arguments[0]):\n"
        "        print('noise', flush=True); os.write(1, b'raw noise')\n"
        "sys.addaudithook(noise)\n"
        "main()\n"
    )
    with (
        (tmp_path / "log").open("w") as log,
        RawClient(
            "serve", "-c", handbook.store.files.uri, command=[sys.executable, tmp_path / "noisy.py"], stderr=log
        ) as client,
    ):
        assert "sabbatical" in client.text("sabbatical")
    assert (tmp_path / "log").read_text().count("raw noise") > 3


@linux
def test_explore_and_the_first_search_are_both_answered_without_torch(handbook):
    with RawClient("serve", "-c", handbook.store.files.uri) as client:
        client.send("tools/call", name="wire_search", arguments={"query": "sabbatical"})
        client.send("tools/call", name="wire_explore")
        replies = {reply["id"]: reply["result"]["structuredContent"] for reply in (client.receive(), client.receive())}
        libraries = Path(f"/proc/{client.process.pid}/maps").read_text()
    assert ("keywordOnly" in replies[2], len(replies[2]["matches"]), len(replies[3]["entityTypes"])) == (False, 5, 4)
    assert ("onnxruntime" in libraries, "libtorch" in libraries) == (True, False)


@linux
@pytest.mark.parametrize("killed", [False, True])
def test_the_server_and_its_children_end_with_the_client(folder, killed):
    folder.write({f"{n}.md": f"Text number {n}. " * 50 for n in range(500)})
    with RawClient("serve", folder.path, "-c", folder.location) as client:
        children = eventually(lambda: len(found := descendants(client.process.pid)) > 1 and found)
        if killed:
            client.process.kill()
    assert client.process.returncode == (-9 if killed else 0)
    eventually(lambda: not any(map(alive, children)))


def test_the_installed_entry_works_from_the_root_folder_with_a_bare_path(handbook, tmp_path):
    wire_json("install", "claude-desktop", "--config", tmp_path / "settings.json", "-c", handbook.store.files.uri)
    entry = json.loads((tmp_path / "settings.json").read_text())["mcpServers"]["wire"]
    bare = {"PATH": "/usr/bin:/bin", "HOME": str(Path.home()), **entry.get("env", {})}
    with RawClient(*entry["args"], command=[entry["command"]], cwd="/", env=bare) as client:
        assert "keywordOnly" not in client.call("wire_search", query="sabbatical")


@linux
def test_memory_stays_flat_over_hundreds_of_searches(folder):
    folder.write({f"{n}.md": f"# Topic {n}\n\nText about number {n}." for n in range(300)})
    with RawClient("serve", folder.path, "-c", folder.location, "--model", "fast", "--no-graph") as client:
        eventually(lambda: folder.container.store.manifest().rows("vectors") == 300)
        used = []
        for number in range(600):
            client.call("wire_search", query=f"text about number {number} " + "word " * (number % 17))
            used.append(memory_mb(client.process.pid))
    assert used[-1] < used[300] + 25


SLOW_IMPORT = """
import sys, time
def audit(event, arguments):  # holds the thread that is first into LanceDB, so that the others arrive meanwhile
    if event == "exec" and getattr(arguments[0], "co_filename", "").endswith("lancedb/index.py"):
        time.sleep(2)
sys.addaudithook(audit)
from wire_server.cli import main
main()
"""


def test_calls_straight_after_the_handshake_are_all_answered(folder):
    folder.ingest({"a.md": "The code is alpha."})
    calls = {
        "wire_write": {"content": "Hello."},
        "wire_search": {"query": "code"},
        "wire_explore": {},
        "wire_navigate": {"entryId": "docs/a.md"},
        "wire_delete": {"entryId": folder.container.write("Goodbye.").entry_id},
    }
    with RawClient(
        "serve", "--allow-write", "-c", folder.location, command=[sys.executable, "-P", "-c", SLOW_IMPORT]
    ) as client:
        for name, arguments in calls.items():
            client.send("tools/call", name=name, arguments=arguments)
        results = [client.receive()["result"] for _ in calls]
    assert [result["content"] for result in results if result.get("isError")] == []
