"""`wire install`: registering the server in a Claude client's settings."""

import json
import os
import shutil
import sys
from enum import StrEnum
from itertools import count
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ingest.api.runtime import BadRequestError, NotFoundError, WireError
from wire_server.cli.common import AsJson, Location, open_container, print_json, say

# Desktop starts servers with a bare environment. These say where the models are, and none is a secret.
CARRIED = ("WIRE_MODEL_CACHE", "HF_HOME", "XDG_CACHE_HOME")


class Client(StrEnum):
    DESKTOP = "claude-desktop"
    CODE = "claude-code"


def settings_file(client: Client) -> Path:
    if client is Client.CODE:
        return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home()) / ".claude.json"
    import platformdirs

    return platformdirs.user_config_path("Claude", appauthor=False, roaming=True) / "claude_desktop_config.json"


def install(
    client: Annotated[Client, Argument(help="Which client.")],
    paths: Annotated[
        list[Path] | None, Argument(metavar="[PATH]...", help="Folders for the server to ingest and watch.")
    ] = None,
    name: Annotated[str, Option(help="The server's name in the client.")] = "wire",
    allow_write: Annotated[bool, Option("--allow-write", help="Let the agent write notes.")] = False,
    no_audit: Annotated[bool, Option("--no-audit", help="Leave out wire_audit and wire_report.")] = False,
    config: Annotated[Path | None, Option(help="The settings file, if not the client's usual one.")] = None,
    only_print: Annotated[bool, Option("--print", help="Print the entry and change nothing.")] = False,
    container: Location = "default",
    as_json: AsJson = False,
) -> None:
    """Register the server with Claude Desktop or Claude Code."""
    if allow_write and no_audit:
        raise BadRequestError("--allow-write includes the audit. Leave out one of it and --no-audit.")
    folders = [path.expanduser().resolve() for path in paths or []]
    if missing := [folder for folder in folders if not folder.exists()]:
        raise NotFoundError(f"{missing[0]} does not exist. Check the path.")
    arguments = ["serve", *map(str, folders), "--container", open_container(container).store.files.uri]
    arguments += ["--audit"] * (not no_audit) + ["--allow-write"] * allow_write
    entry: dict[str, Any] = {"command": sys.executable, "args": ["-P", "-m", "wire_server", *arguments]}
    if environment := {key: str(Path(os.environ[key]).absolute()) for key in CARRIED if os.environ.get(key)}:
        entry["env"] = environment
    if only_print:
        print_json({"mcpServers": {name: entry}})
        return
    file = (config or settings_file(client)).expanduser().resolve()
    backup = _register(file, name, entry)
    if as_json:
        print_json({"config": str(file), "backup": backup and str(backup), "name": name, "server": entry})
    else:
        say(
            f"Registered {name} in {file}."
            + (f" The earlier file is kept as {backup}." if backup else "")
            + " Restart the client."
        )


def _register(file: Path, name: str, entry: dict[str, Any]) -> Path | None:
    try:
        settings = json.loads((file.read_text(encoding="utf-8-sig").strip() if file.exists() else "") or "{}")
        servers = settings.setdefault("mcpServers", {})
        earlier = servers.get(name) or {}
        if environment := {**earlier.get("env", {}), **entry.get("env", {})}:
            entry = {**entry, "env": environment}
    except (ValueError, AttributeError, TypeError) as error:
        raise WireError(
            f"{file} is not a valid settings file ({error}), so it was left alone. Mend it, or use --print."
        ) from None
    if earlier == entry:
        return None
    servers[name] = entry
    backup = None
    draft = file.with_name(f"{file.name}.new")
    file.parent.mkdir(parents=True, exist_ok=True)
    draft.touch(0o600)
    draft.write_text(
        json.dumps(settings, indent=2, ensure_ascii=False) + "\n", encoding="utf-8", errors="backslashreplace"
    )
    if file.exists():
        names = (file.with_name(f"{file.name}{f'.{n}' if n else ''}.bak") for n in count())
        backup = Path(shutil.copy2(file, next(path for path in names if not path.exists())))
        shutil.copymode(file, draft)
    draft.replace(file)
    return backup
