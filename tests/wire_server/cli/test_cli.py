import csv
import io
import json
import subprocess
import sys

import networkx
import pytest

from tests.support import wire, wire_json


def test_help_imports_nothing_heavy():
    imports = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "wire_server", "--help"], capture_output=True, text=True
    )
    assert "ingest" in imports.stdout
    assert not {"numpy", "lancedb", "mcp", "pydantic", "torch"} & {
        line.split("|")[-1].strip() for line in imports.stderr.splitlines()
    }


def test_json_is_the_tools_structured_content(handbook):
    where = {"WIRE_CONTAINER": handbook.store.files.uri}
    found = wire_json("search", "referral", "bonus", "-n", 2, **where)
    assert found == handbook.search("referral bonus", limit=2).data()
    assert (
        wire_json("navigate", found["matches"][0]["id"], **where) == handbook.navigate(found["matches"][0]["id"]).data()
    )
    assert wire_json("explore", "--filter", "date>=2025-07", "--order-by", "date:desc", **where)["totalCount"] == 2
    assert {"sources": 30, "records": 0, "formatVersion": 2, "pending": {}}.items() <= wire_json(
        "status", **where
    ).items()
    assert "was     docs/it/password-standard.txt" in wire("edges", **where).stdout


def test_exit_codes_tell_failure_misuse_and_failed_files_apart(folder):
    folder.write({"good.md": "Fine.", "bad.pdf": "No PDF."})
    where = ("-c", folder.location)
    assert "does not exist" in wire("ingest", folder.path / "typo", *where, code=1).stderr
    assert "follows no path" in wire("ingest", *where, code=2).stderr
    assert "mode" in wire("navigate", "x", "--mode", "up", *where, code=2).stderr
    assert "failed: docs/bad.pdf" in wire("ingest", folder.path, "--model", "fast", "--no-graph", *where, code=3).stdout


def test_a_bare_name_lives_in_the_users_data_folder(tmp_path):
    assert wire_json("status", "-c", "notes", XDG_DATA_HOME=tmp_path, HOME=tmp_path)["container"].startswith(
        str(tmp_path)
    )


@pytest.mark.parametrize("client", ["claude-desktop", "claude-code"])
def test_install_keeps_other_settings_and_makes_a_backup(client, tmp_path):
    file, before = tmp_path / "settings.json", '{"theme": "dunkel ☾", "mcpServers": {"other": {"command": "x"}}}'
    file.write_text(before, encoding="utf-8")
    command = ("install", client, tmp_path, "--config", file, "-c", tmp_path / "container")
    printed = json.loads(wire(*command, "--print").stdout)["mcpServers"]
    assert file.read_text(encoding="utf-8") == before
    wire(*command)
    assert json.loads(file.read_text(encoding="utf-8")) == {
        "theme": "dunkel ☾",
        "mcpServers": {"other": {"command": "x"}, **printed},
    }
    assert (tmp_path / "settings.json.bak").read_text(encoding="utf-8") == before
    assert {str(tmp_path), "--audit"} <= set(printed["wire"]["args"])


def test_install_can_leave_the_audit_out(tmp_path):
    assert "--audit" not in wire("install", "claude-code", "--no-audit", "--print", "-c", tmp_path).stdout


def test_install_leaves_a_broken_settings_file_alone(tmp_path):
    (tmp_path / ".claude.json").write_text("{oops")
    assert "left alone" in wire("install", "claude-code", code=1, CLAUDE_CONFIG_DIR=tmp_path).stderr
    assert (tmp_path / ".claude.json").read_text() == "{oops"


def test_edges_as_csv_hold_no_formula_and_as_graphml_load(folder):
    quote = "=HYPERLINK(1) <b> & \x1b see [b](b.md)."
    folder.relate({"a.md": quote, "b.md": "# @Title\n\nText."})
    [row] = csv.DictReader(io.StringIO(wire("edges", "--format", "csv", "-c", folder.location).stdout))
    assert (row["from_quote"], row["to_quote"][:11]) == ("'@Title", "'=HYPERLINK")
    graph = networkx.parse_graphml(wire("edges", "--format", "graphml", "-c", folder.location).stdout)
    assert [(about["type"], about["to_quote"][:19]) for *_, about in graph.edges(data=True)] == [
        ("elaborates", quote[:19])
    ]
