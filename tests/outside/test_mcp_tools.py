"""The MCP project's own checkers, which need Node 22 or later."""

import json
import shutil
import subprocess

import pytest

from tests.support import environment, listening, wire

pytestmark = pytest.mark.skipif(not shutil.which("npx"), reason="needs Node")
INSPECTOR = "@modelcontextprotocol/inspector@2.12.0"
HANDSHAKE, STATELESS = (f"@modelcontextprotocol/conformance@{version}" for version in ("0.1.16", "0.2.0-alpha.12"))
SCENARIOS = [
    *(
        (HANDSHAKE, name)
        for name in (
            "server-initialize",
            "ping",
            "tools-list",
            "resources-list",
            "prompts-list",
            "dns-rebinding-protection",
        )
    ),
    *(
        (STATELESS, name)
        for name in (
            "tools-list",
            "resources-list",
            "prompts-list",
            "dns-rebinding-protection",
            "caching",
            "http-header-validation",
        )
    ),
]


def npx(*arguments, folder):
    done = subprocess.run(
        ["npx", "--yes", *map(str, arguments)],
        capture_output=True,
        text=True,
        cwd=folder,
        env=environment(),
        timeout=600,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_inspector_lists_and_calls_all_three_tools(handbook, tmp_path):
    settings = tmp_path / "settings.json"
    wire("install", "claude-desktop", "--config", settings, "-c", handbook.store.files.uri)

    def ask(*arguments):
        return json.loads(
            npx(INSPECTOR, "--cli", "--config", settings, "--server", "wire", "--method", *arguments, folder=tmp_path)
        )

    def call(tool, *arguments):
        return ask("tools/call", "--tool-name", tool, *(["--tool-arg", *arguments] if arguments else []))[
            "structuredContent"
        ]

    assert len(ask("tools/list")["tools"]) == 5  # with the audit
    assert call("wire_explore")["files"]["ingested"] == 30
    [match] = call("wire_search", "query=referral bonus", "limit=1")["matches"]
    assert call("wire_navigate", f"entryId={match['id']}", "mode=siblings")["entries"]


@pytest.fixture(scope="module")
def server(handbook):
    with listening("serve", "--http", "-c", handbook.store.files.uri) as client:
        yield client


@pytest.mark.parametrize(("package", "scenario"), SCENARIOS)
def test_conformance(server, package, scenario, tmp_path):
    revision = ["--spec-version", "2026-07-28"] if package == STATELESS else []
    assert " 0 failed" in npx(
        package, "server", "--url", server.address, "--scenario", scenario, *revision, folder=tmp_path
    )
