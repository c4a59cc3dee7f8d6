"""Registering the server with a client, and taking it out again."""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain, count
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from ingest.api.runtime import BadRequestError, DamagedError, NotFoundError, WireError, is_missing
from ingest.api.store import Store, model_cache
from wire_server.setup.clients import Client, Entry, Settings
from wire_server.setup.containers import existing_for, followed_by, is_default_free, label_of, own_name, promise_default

StrPath = str | os.PathLike[str]

# Desktop starts servers with a bare environment. These say where the models are, and none is a secret.
CARRIED = ("WIRE_MODEL_CACHE", "HF_HOME", "XDG_CACHE_HOME", "SSL_CERT_FILE")


class Installation(BaseModel):
    config: str
    backup: str | None = None
    name: str
    server: dict[str, Any]
    container: str
    changed: bool = True  # False: the entry was there already, just so
    replaced: dict[str, Any] | None = None  # the entry that had this name
    also_holds: list[str] = []  # other folders that the container follows


class Removal(BaseModel):
    config: str
    backup: str | None
    containers: dict[str, str]  # by the name of each entry that was taken out. They are left as they are
    models: str


def install(
    client: str,
    *paths: StrPath,
    name: str | None = None,
    container: StrPath | None = None,
    allow_write: bool = False,
    audit: bool = True,
    cloud_files: bool | None = None,
    config: StrPath | None = None,
    write: bool = True,
) -> Installation:
    """Other folders get another server and another container, unless `name` and `container` say otherwise."""
    if allow_write and not audit:
        raise BadRequestError("--allow-write includes the audit. Leave out one of it and --no-audit.")
    folders = list(dict.fromkeys(Path(path).expanduser().resolve() for path in paths))
    if missing := [folder for folder in folders if is_missing(folder)]:
        raise NotFoundError(f"{missing[0]} does not exist. Check the path.")
    settings = Settings(client, config) if write else _readable(client, config)
    ours = list(settings.ours.values()) if settings else []
    chosen = container and Store(container).files.uri
    same = [e for e in ours if set(e.folders) == set(folders) and (folders or _uri(e) == (chosen or _uri(None)))]
    earlier = next((entry for entry in same if entry.name == name), same[0] if same else None)
    uri = chosen or (_uri(earlier) if earlier else _container(folders, ours))
    with suppress(DamagedError):
        Store(uri).claim()  # refuses what is no container of ours
    taken = settings.servers if settings else {}
    name = name or (earlier.name if earlier else _free_name(folders or [Path(uri)], taken))

    flags = ["--audit"] * audit + ["--allow-write"] * allow_write
    flags += [] if cloud_files is None else ["--cloud-files" if cloud_files else "--no-cloud-files"]
    server = _server(client, ["serve", *map(str, folders), "--container", uri, *flags])
    sharing = (folder for entry in ours if entry.name != name and _uri(entry) == uri for folder in entry.folders)
    others = [
        path for path in followed_by(uri).union(sharing) if folders and not any(map(path.is_relative_to, folders))
    ]
    done = Installation(
        config=str(settings.file) if settings else "",
        name=name,
        server=server,
        container=uri,
        also_holds=sorted(map(str, others)),
    )
    if write and folders and uri == _uri(None):
        promise_default(folders)
    return _register(settings, done) if settings and write else done


def _server(client: str, arguments: list[str]) -> dict[str, Any]:
    server: dict[str, Any] = {"command": sys.executable, "args": ["-P", "-m", "wire_server", *arguments]}
    if environment := {key: str(Path(os.environ[key]).absolute()) for key in CARRIED if os.environ.get(key)}:
        server["env"] = environment
    if client == Client.CODE:
        server["alwaysLoad"] = True  # or the tools are hidden behind a search for tools
    return server


def _register(settings: Settings, done: Installation) -> Installation:
    earlier = settings.servers.get(done.name)
    if done.name in settings.ours and isinstance(kept := settings.servers[done.name].get("env"), dict) and kept:
        done.server["env"] = {**kept, **done.server.get("env", {})}
    done.changed = earlier != done.server
    if done.changed:
        done.replaced = earlier if isinstance(earlier, dict) else None
        settings.servers[done.name] = done.server
        backup = settings.save()
        done.backup = str(backup) if backup else None
    return done


def _readable(client: str, config: StrPath | None = None) -> Settings | None:
    try:
        return Settings(client, config)
    except BadRequestError:
        raise
    except (WireError, OSError):
        return None


def _uri(entry: Entry | None) -> str:
    with suppress(WireError):
        return Store(entry.container if entry else "default").files.uri
    return entry.container if entry else ""


def _container(folders: Sequence[Path], ours: list[Entry]) -> str:
    """The first project gets the default one, which the commands use when they are not told of another."""
    if not folders:
        return _uri(None)
    everywhere = [*ours, *(e for client in Client if (found := _readable(client)) for e in found.ours.values())]
    if shared := next((entry for entry in everywhere if set(entry.folders) == set(folders)), None):
        return _uri(shared)
    is_claimed = any(_uri(entry) == _uri(None) for entry in everywhere)
    is_free = not is_claimed and is_default_free(folders)
    return Store(existing_for(folders) or ("default" if is_free else own_name(folders))).files.uri


def _free_name(folders: Sequence[Path], taken: dict[str, Any]) -> str:
    label = f"wire-{label_of(folders)}"
    return next(name for name in chain(["wire", label], (f"{label}-{n}" for n in count(2))) if name not in taken)


def uninstall(
    client: str, *paths: StrPath, name: str | None = None, every: bool = False, config: StrPath | None = None
) -> Removal:
    """Take out the one entry, or that of these paths, or that of this name, or `every` one. No data is deleted."""
    settings = Settings(client, config)
    folders = {Path(path).expanduser().resolve() for path in paths}
    chosen = [e for e in settings.ours.values() if name in (None, e.name) and folders.issubset(e.folders)]
    listing = "; ".join(f"{e.name} ({', '.join(map(str, e.folders)) or e.container})" for e in settings.ours.values())
    if not chosen:
        advice = f"Ours there: {listing}." if listing else "A bundle or a plugin is removed in the client itself."
        raise NotFoundError(f"{settings.file} has no such entry of Wire Server. {advice}")
    if len(chosen) > 1 and not every:
        raise BadRequestError(f"There are several entries: {listing}. Give a folder, --name or --all.")
    for entry in chosen:
        del settings.servers[entry.name]
    backup = settings.save()
    return Removal(
        config=str(settings.file),
        backup=str(backup) if backup else None,
        containers={entry.name: _uri(entry) for entry in chosen},
        models=str(model_cache()),
    )
