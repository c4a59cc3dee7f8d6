"""The bundle and the plugin, built and placed as their clients would."""

import json
import re
import shutil
import subprocess
import sys

from filelock import FileLock

from tests.support import ROOT


def unpacked(kind, base):
    with FileLock(base.parent.parent / "packaging.lock"):  # a build writes in the source's folder
        subprocess.run(
            [sys.executable, ROOT / "packaging/bundles.py", kind, base / "dist"], check=True, capture_output=True
        )
    if kind == "plugin":
        [listed] = json.loads((base / "dist/plugin/.claude-plugin/marketplace.json").read_text())["plugins"]
        return shutil.copytree(base / "dist/plugin" / listed["source"], base / "Claude plugins" / listed["name"])
    shutil.unpack_archive(base / "dist/wire-server.mcpb", base / "Claude Extensions", "zip")
    return base / "Claude Extensions"


def command_of(kind, root, docs, data):
    """The server's own command and settings, with the variables filled in."""
    if kind == "bundle":
        manifest = json.loads((root / "manifest.json").read_text(encoding="utf-8"))
        entry, cloud = manifest["server"]["mcp_config"], manifest["user_config"]["cloud_files"]["default"]
        values = {"__dirname": root, "user_config.folders": docs, "user_config.cloud_files": json.dumps(cloud)}
    else:
        entry = json.loads((root / ".claude-plugin/plugin.json").read_text(encoding="utf-8"))["mcpServers"]["wire"]
        values = {"CLAUDE_PLUGIN_ROOT": root, "CLAUDE_PLUGIN_DATA": data, "user_config.folder": docs}

    def filled(text):
        return re.sub(r"\$\{(.*?)\}", lambda variable: str(values[variable[1]]), text)

    return [entry["command"], *map(filled, entry["args"])], {name: filled(text) for name, text in entry["env"].items()}
