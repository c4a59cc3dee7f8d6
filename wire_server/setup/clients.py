"""The settings files of Claude's clients, and our entries in them."""

import json
import os
import shutil
from dataclasses import dataclass
from enum import StrEnum
from itertools import count, pairwise, takewhile
from pathlib import Path, PureWindowsPath
from typing import Any

from ingest.api.runtime import BadRequestError, WireError, desktop_folder, patiently, unpackaged_desktop_folder

DESKTOP_FILE = "claude_desktop_config.json"


class Client(StrEnum):
    DESKTOP = "claude-desktop"
    CODE = "claude-code"


@dataclass(frozen=True)
class Entry:
    """A server that some version of `wire install` wrote, or a person in the same way."""

    name: str
    program: list[str]  # up to `serve`
    arguments: list[str]  # after it

    @property
    def folders(self) -> list[Path]:
        return [Path(word) for word in takewhile(lambda word: not word.startswith("-"), self.arguments)]

    @property
    def container(self) -> str:
        return next((value for flag, value in pairwise(self.arguments) if flag in ("--container", "-c")), "default")


class Settings:
    def __init__(self, client: str, file: str | os.PathLike[str] | None = None) -> None:
        if client not in list(Client):
            raise BadRequestError(f"There is no client {client}. Clients: {', '.join(Client)}.")
        self.client = Client(client)
        self.file = origin = Path(file or _usual_file(self.client)).expanduser().resolve()
        if self.client is Client.DESKTOP and not file and not origin.exists():
            origin = unpackaged_desktop_folder() / DESKTOP_FILE  # which our new file is going to hide
        try:
            text = origin.read_text(encoding="utf-8-sig").strip() if origin.exists() else ""
            self._all = json.loads(text or "{}")
            self.servers: dict[str, Any] = self._all.setdefault("mcpServers", {})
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
    return Entry(name, words[:at], words[at + 1 :]) if is_ours else None
