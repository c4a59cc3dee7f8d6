"""The bundle and the plugin, started as their clients would but in this environment. tests/outside installs them."""

import sys

import pytest

from tests.packages import command_of, unpacked
from tests.support import RawClient, environment, eventually


@pytest.mark.parametrize("kind", ["bundle", "plugin"])
def test_the_servers_entry_serves_the_picked_folder_with_the_audit(kind, tmp_path):
    (docs := tmp_path / "Mes données").mkdir()
    (docs / "gate.md").write_text("The gate code is 1234.")
    command, settings = command_of(kind, unpacked(kind, tmp_path), docs, tmp_path)
    command = [sys.executable, *command[command.index("python") + 1 :], "--model", "fast", "--no-graph"]
    with RawClient(command=command, env=environment(**settings, XDG_DATA_HOME=tmp_path / "data")) as client:
        assert eventually(lambda: client.text("gate")) == "The gate code is 1234."
        client.send("tools/list")
        assert "wire_audit" in [tool["name"] for tool in client.receive()["result"]["tools"]]
    assert len(list(tmp_path.glob("data/wire/*/manifest.json"))) == 1
