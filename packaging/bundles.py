"""Builds the Claude Desktop bundle or the Claude Code plugin: python packaging/bundles.py bundle|plugin FOLDER

Each holds the light wheel and a small project, from which uv installs it with the pinned dependencies.
"""

import hashlib
import json
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path
from typing import Any

from wire_server.serve.cards import TOOLS
from wire_server.serve.transports.prompts import PROMPTS
from wire_server.setup.containers import BUNDLE
from wire_server.version import __version__

ROOT = Path(__file__).resolve().parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
PYTHON = PROJECT["requires-python"].removeprefix(">=")  # the one that the constraints were made with
ABOUT = {
    "version": __version__,
    "description": PROJECT["description"],
    "author": PROJECT["authors"][0],
    "license": PROJECT["license"],
}
COMMANDS = {"audit": "audit_conflicts", "mend": "mend_documents"}  # the plugin's, each made of a prompt


def lay_out(folder: Path) -> None:
    """What both have."""
    subprocess.run(
        [sys.executable, "-m", "build", "--quiet", "--wheel", "--outdir", folder, ROOT / "light"], check=True
    )
    [built] = folder.glob("*.whl")
    # Under the old name, a newer wheel would fail the hash that uv noted at an earlier start.
    wheel = Path(f"wheel-{hashlib.sha256(built.read_bytes()).hexdigest()[:8]}", built.name)
    (folder / wheel.parent).mkdir()
    built.rename(folder / wheel)
    pins = [line for line in (ROOT / "constraints.txt").read_text(encoding="utf-8").splitlines() if line[:1].isalnum()]
    project = f"""\
[project]
name = "wire-server-bundle"
version = "{__version__}"
requires-python = "=={PYTHON}.*"
dependencies = ["wire-server-light"]

[tool.uv]
package = false
constraint-dependencies = {json.dumps(pins, indent=4)}

[tool.uv.sources]
wire-server-light = {{ path = "{wheel.as_posix()}" }}
"""
    _write(folder / "pyproject.toml", project)
    _write(folder / ".python-version", f"{PYTHON}\n")
    for file in (ROOT / "packaging" / "server.py", ROOT / "LICENSE"):
        shutil.copy(file, folder)


def _arguments(root: str, *serving: str) -> list[str]:
    """For uv. With --project, the client's working directory stays ours."""
    return ["run", "--project", root, "python", "-P", f"{root}/server.py", "serve", *serving, "--audit"]


def manifest() -> dict[str, Any]:
    tools = [tool for tool in TOOLS.values() if tool.audits or not tool.writes]
    return {
        "manifest_version": "0.4",
        "name": PROJECT["name"],
        "display_name": "Wire Server",
        **ABOUT,
        "long_description": "Pick folders, and ask Claude about what is in them. Say “audit my documents” to learn "
        "where they disagree. The first start downloads up to 500 MB of models, and search goes by keyword meanwhile. "
        "Your files are never changed. The index stays on this computer, and Claude gets the passages it asks for.",
        "server": {
            "type": "uv",
            "entry_point": "server.py",
            "mcp_config": {
                "command": "uv",
                "args": _arguments("${__dirname}", "${user_config.folders}", "--container", BUNDLE, "--only"),
                "env": {"WIRE_CLOUD_FILES": "${user_config.cloud_files}"},
            },
        },
        "user_config": {
            "folders": {
                "type": "directory",
                "title": "Folders",
                "description": "The folders to search. One that you take off this list is taken out of the index.",
                "multiple": True,
                "required": True,
            },
            "cloud_files": {
                "type": "boolean",
                "title": "Download cloud files",
                "description": "Also read files that are only in OneDrive, iCloud or Dropbox, which downloads them.",
                "default": False,
            },
        },
        "tools": [{"name": tool.name, "description": tool.title} for tool in tools],
        "prompts_generated": True,
        "compatibility": {"platforms": ["darwin", "win32", "linux"]},
    }


def plugin() -> dict[str, Any]:
    server = {
        "command": "uv",
        "args": _arguments("${CLAUDE_PLUGIN_ROOT}", "${user_config.folder}", "--own-container"),
        "env": {"UV_PROJECT_ENVIRONMENT": "${CLAUDE_PLUGIN_DATA}/environment"},  # it outlasts an update
        "alwaysLoad": True,
    }
    folder = {
        "type": "directory",
        "title": "Folder",
        "description": "The folder to search. A relative one, such as docs, means each project's own.",
        "required": True,
    }
    return {"name": "wire", **ABOUT, "userConfig": {"folder": folder}, "mcpServers": {"wire": server}}


def build_bundle(output: Path) -> Path:
    with tempfile.TemporaryDirectory() as scratch:
        lay_out(folder := Path(scratch, "bundle"))
        _write(folder / "manifest.json", manifest())
        output.mkdir(parents=True, exist_ok=True)
        return Path(shutil.copy(shutil.make_archive(str(folder), "zip", folder), output / f"{PROJECT['name']}.mcpb"))


def build_plugin(output: Path) -> Path:
    """A marketplace that holds just this plugin."""
    shutil.rmtree(market := output / "plugin", ignore_errors=True)
    lay_out(folder := market / "wire")
    _write(folder / ".claude-plugin" / "plugin.json", plugin())
    for command, name in COMMANDS.items():
        prompt = PROMPTS[name]
        about = f"description: {json.dumps(prompt.description)}\nargument-hint: {json.dumps(f'[{prompt.argument}]')}"
        text = (prompt.auditing or prompt.text).format(f"$ARGUMENTS (if nothing is given: {prompt.default})")
        _write(folder / "commands" / f"{command}.md", f"---\n{about}\n---\n\n{text}\n")
    listed = {"name": "wire", "source": "./wire", "description": ABOUT["description"]}
    _write(
        market / ".claude-plugin" / "marketplace.json",
        {"name": PROJECT["name"], "owner": ABOUT["author"], "plugins": [listed]},
    )
    return market


def _write(file: Path, content: str | dict[str, Any]) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    text = content if isinstance(content, str) else json.dumps(content, indent=2, ensure_ascii=False) + "\n"
    file.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    print({"bundle": build_bundle, "plugin": build_plugin}[sys.argv[1]](Path(sys.argv[2])))
