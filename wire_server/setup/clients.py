"""The settings files of Claude's clients, and our entries in them."""

import json
import os
import shutil
from dataclasses import dataclass
from enum import StrEnum
from itertools import count, pairwise
from pathlib import Path, PureWindowsPath
from typing import Any

from ingest.api.runtime import BadRequestError, WireError, desktop_folder, patiently, unpackaged_desktop_folder

DESKTOP_FILE = "claude_desktop_config.json"
WITH_VALUES = ("--container", "-c", "--model", "--host", "--port", "--allow-host", "--allow-origin")  # of `wire serve`


class Client(StrEnum):
    DESKTOP = "claude-desktop"
    CODE = "claude-code"


@dataclass(frozen=True)
class Entry:
    """A server that some version of `wire install` wrote, or a person in the same way."""

    name: str
    program: list[str]  # up to `serve`
    arguments: list[str]  # after it, with `--flag=value` as two
    environment: dict[str, Any]

    @property
    def folders(self) -> list[Path]:
        pairs = pairwise(["", *self.arguments])
        return [Path(word) for before, word in pairs if before not in WITH_VALUES and not word.startswith("-")]

    @property
    def container(self) -> str:
        named = (value for flag, value in pairwise(self.arguments) if flag in ("--container", "-c"))
        return next(named, str(self.environment.get("WIRE_CONTAINER") or "default"))


class Settings:
    def __init__(self, client: str, file: str | os.PathLike[str] | None = None) -> None:
        if client not in list(Client):
            raise BadRequestError(f"There is no client {client}. Clients: {', '.join(Client)}.")
        self.client = Client(client)
        self.file = origin = Path(file or _usual_file(self.client)).expanduser().resolve()
        if origin.is_dir():
            raise BadRequestError(f"{origin} is a folder. Give --config the settings file itself.")
        if self.client is Client.DESKTOP and not file and not origin.exists():
            origin = unpackaged_desktop_folder() / DESKTOP_FILE  # which our new file is going to hide
        try:
            text = origin.read_text(encoding="utf-8-sig").strip() if origin.exists() else ""
            self._all = json.loads(text or "{}")
            if self._all.get("mcpServers") is None:
                self._all["mcpServers"] = {}
            self.servers: dict[str, Any] = self._all["mcpServers"]
            self.ours = {name: entry for name, given in self.servers.items() if (entry := _entry(name, given))}
        except (ValueError, AttributeError, TypeError) as error:
            raise WireError(
                f"{origin} is not a valid settings file ({error}), so it was left alone. Mend it."
            ) from None

    def save(self) -> Path | None:
        """Gives where the earlier file is kept."""
        file, backup = self.file, None
        draft = file.with_name(f"{file.name}.new")
        file.parent.mkdir(parents=True, exist_ok=True)
        draft.touch(0o600)
        text = json.dumps(self._all, indent=2, ensure_ascii=False) + "\n"
        draft.write_text(text, encoding="utf-8", errors="backslashreplace")
        if file.exists():
            names = (file.with_name(f"{file.name}{f'.{n}' if n else ''}.bak") for n in count())
            backup = Path(shutil.copy2(file, next(path for path in names if not path.exists())))
            shutil.copymode(file, draft)
        patiently(lambda: draft.replace(file))
        return backup


def _usual_file(client: Client) -> Path:
    if client is Client.CODE:
        return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home()) / ".claude.json"
    return desktop_folder() / DESKTOP_FILE


def _entry(name: str, given: Any) -> Entry | None:
    if not isinstance(given, dict) or not isinstance(given.get("args"), list):
        return None
    words = [str(word) for word in (given.get("command"), *given["args"])]
    at = words.index("serve") if "serve" in words else 0
    is_ours = words[1:at][-2:] == ["-m", "wire_server"] or (at == 1 and PureWindowsPath(words[0]).stem == "wire")
    arguments = [part for word in words[at + 1 :] for part in (word.split("=", 1) if word[:2] == "--" else [word])]
    environment = given["env"] if isinstance(given.get("env"), dict) else {}
    return Entry(name, words[:at], arguments, environment) if is_ours else None
