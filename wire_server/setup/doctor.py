"""Checking all that a server needs. It changes nothing and uses no network, but for a container on S3."""

import os
import platform
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from ingest.api.health import access_problems, find_damage, version_for
from ingest.api.runtime import WireError, command_line, first_line, has_torch, is_missing
from ingest.api.store import (
    JUDGE_MODEL,
    SENTENCE_MODEL,
    ModelName,
    Root,
    Store,
    activity_of,
    cached,
    container_names,
    downloaded,
    embedder_named,
    model_cache,
)
from wire_server.setup.clients import Client, Entry, Settings
from wire_server.setup.containers import followed_by
from wire_server.version import __version__

FULL_MB, LOW_MB = 50, 700  # free space; the largest download and its result need about 400
MOST_NAMED = 5
PROGRAM_SECONDS = 60
NATIVE = ("lancedb", "onnxruntime", "tokenizers", "mcp")
HELPERS = {"git": "files in a repository are not dated by its history", "tesseract": "scanned pages are not read"}


class Check(BaseModel):
    area: Literal["installation", "model", "container", "folder", "client", "disk"]
    subject: str
    state: Literal["ok", "note", "fault"] = "ok"
    finding: str
    remedy: str | None = None

    def fault(self, finding: str, remedy: str) -> "Check":
        return self.model_copy(update={"state": "fault", "finding": finding, "remedy": remedy})

    def note(self, finding: str, remedy: str) -> "Check":
        return self.fault(finding, remedy).model_copy(update={"state": "note"})


def doctor(
    container: str | os.PathLike[str] | None = None, config: str | os.PathLike[str] | None = None
) -> list[Check]:
    """Of one container, or of every named one and those in the clients' settings."""
    checks, entries = list(_installation()), list[Entry]()
    for client in Client if config is None else [Client.DESKTOP if "desktop" in Path(config).name else Client.CODE]:
        checks += _client(client, config, entries)
    given = [container] if container else [*container_names(), *(entry.container for entry in entries)]
    stores: dict[str, Store] = {}
    models: dict[ModelName, bool] = {}  # whether a search needs it
    for location in given:
        try:
            store = Store(location)
            if stores.setdefault(store.files.uri, store) is store:
                checks += _container(store, models, asked=bool(container))
        except WireError as error:
            cause, _, remedy = str(error).partition(". ")
            checks.append(Check(area="container", subject=str(location), state="fault", finding=cause, remedy=remedy))
    models = models or {embedder_named("default"): True, SENTENCE_MODEL: True}
    checks += [_model(model, needed) for model, needed in models.items()]
    local = [Path(uri) for uri in stores or [Store("default").files.uri] if "://" not in uri]
    return [*checks, *_disks([*local, model_cache()])]


def _installation() -> Iterator[Check]:
    kind = "with sentence-transformers" if has_torch() else "light: the built-in models only, on the CPU"
    check = Check(
        area="installation", subject=f"wire {__version__}", finding=f"Python {platform.python_version()}, {kind}"
    )
    # Apart, since a library that is wrong for the processor takes its process with it.
    if failure := _failure_of([sys.executable, "-P", "-c", f"import {', '.join(NATIVE)}"]):
        extra = " Windows also needs Microsoft's Visual C++ Redistributable." * ("DLL" in failure)
        check = check.fault(f"a library does not load: {failure}", f"Install Wire Server again.{extra}")
    yield check
    for program, loss in HELPERS.items():
        check = Check(area="installation", subject=program, finding="found")
        yield check if shutil.which(program) else check.note(f"not found, so {loss}", "Install it if you need that.")


def _failure_of(command: list[str]) -> str:
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=PROGRAM_SECONDS)
    except (OSError, subprocess.TimeoutExpired) as error:
        return first_line(error)
    last = done.stderr.decode(errors="replace").strip().rpartition("\n")[2][:300]
    return (last or f"it ends with code {done.returncode}") if done.returncode else ""


def _client(client: Client, config: str | os.PathLike[str] | None, entries: list[Entry]) -> Iterator[Check]:
    try:
        settings = Settings(client, config)
    except (WireError, OSError) as error:
        yield Check(area="client", subject=client, finding="").fault(
            str(error).partition(", so it was left")[0], "Mend the file, or put back the newest .bak file beside it."
        )
        return
    if config and not settings.file.exists():
        yield Check(area="client", subject=str(config), finding="").fault("there is no such file", "Check --config.")
    elif not settings.ours:
        yield Check(area="client", subject=str(config or client), finding=f"no entry of ours in {settings.file}")
    entries += settings.ours.values()
    for entry in settings.ours.values():
        yield from _entry(settings, entry, config)


def _entry(settings: Settings, entry: Entry, config: str | os.PathLike[str] | None) -> list[Check]:
    served = ", ".join(map(str, entry.folders)) or entry.container
    check = Check(area="client", subject=f"{entry.name} in {settings.file}", finding=f"serves {served}")
    where = ["--name", entry.name, *(["--config", os.fspath(config)] if config else [])]
    flags = ["--no-audit"] * {"--audit", "--allow-write"}.isdisjoint(entry.arguments)
    flags += [flag for flag in ("--allow-write", "--cloud-files") if flag in entry.arguments]
    again = command_line(
        "wire", "install", settings.client, *map(str, entry.folders), *where, "-c", entry.container, *flags
    )
    if not shutil.which(program := entry.program[0]):
        return [check.fault(f"its program {program} has moved or is gone", f"Run: {again}")]
    if program != sys.executable and (failure := _failure_of([*entry.program, "--version"])):
        return [check.fault(f"its program {program} does not start: {failure}", f"Run: {again}")]
    new = [folder for folder in entry.folders if folder not in followed_by(entry.container)]
    if missing := next(filter(is_missing, new), None):
        removal = command_line("wire", "uninstall", settings.client, *where)
        return [check.fault(f"its folder {missing} does not exist", f"Put the folder back, or run: {removal}")]
    if (models := entry.environment.get("WIRE_MODEL_CACHE")) and Path(str(models)) != model_cache():
        remedy = f"To check those, run wire doctor with WIRE_MODEL_CACHE set to {models}"
        check = check.note(f"{check.finding}, with other models than those checked here", remedy)
    return [check, *(one for folder in new for one in _folder(Root(path=str(folder), prefix="docs"), entry.container))]


def _container(store: Store, models: dict[ModelName, bool], asked: bool) -> Iterator[Check]:
    uri, manifest = store.files.uri, store.manifest_or_empty()
    check = Check(area="container", subject=uri, finding=f"whole, with {manifest.counts.sources} sources")
    ingest = command_line("wire", "ingest", "-c", uri)
    activity = activity_of(store.files)
    if damage := find_damage(store):
        findings = "; ".join(one.finding for one in damage[:MOST_NAMED])
        repair = command_line("wire", "repair", "-c", uri)
        yield check.fault(f"damaged: {findings}", f"Run this, which keeps notes and verdicts: {repair}")
    elif not manifest.serial:
        store.claim()  # refuses a folder that holds something else
        remedy = "Check --container, or ingest a folder." if asked else "Start the client."
        yield check.note("it has not been made yet", remedy)
    elif not store.files.remote and not os.access(uri, os.W_OK):
        yield check.note("it is read-only, so it cannot follow the files", "Make it writable for this user.")
    elif manifest.pending().keys() - (set() if manifest.graph else {"relationships"}):
        if activity and activity.stage:
            yield check.note(f"it is being built: {activity.stage}", "Wait for it.")
        else:
            yield check.note(
                f"its ingest is unfinished. {activity.hindrance if activity else ''}".strip(), f"Run: {ingest}"
            )
    else:
        yield check
    models[manifest.model or embedder_named("default")] = True
    if manifest.graph:
        models[SENTENCE_MODEL] = True
        models.setdefault(JUDGE_MODEL, False)
    for root in manifest.roots:
        yield from _folder(root, uri)


def _folder(root: Root, container: str) -> Iterator[Check]:
    check, problems = (
        Check(area="folder", subject=root.path, finding="readable"),
        access_problems(root, container, version_for),
    )
    for problem in problems[:MOST_NAMED]:
        cause, _, remedy = problem.reason.partition("; ")
        place = check.model_copy(update={"subject": str(Path(root.path, problem.source.partition("/")[2]))})
        yield place.fault(cause, f"{remedy[0].upper()}{remedy[1:]}.")
    if len(problems) > MOST_NAMED:
        listing = command_line("wire", "status", "-c", container)
        yield check.fault(f"{len(problems) - MOST_NAMED} more cannot be read", f"After an ingest, see: {listing}")
    elif not problems:
        yield check


def _model(model: ModelName, needed: bool) -> Check:
    check, found = Check(area="model", subject=model.name, finding="ready"), cached(model)
    is_embedder = model.kind == "embedder" and model.name != embedder_named("default").name
    remedy = f"While online, run: {command_line('wire', 'models', *[model.name] * is_embedder)}"
    if found:
        return check if found[1].converted else check.note(f"it runs slowly: {found[1].failure}", remedy)
    if not needed and not downloaded(model):
        return check.note("not downloaded; an ingest fetches it when it needs it", remedy)
    return check.fault(f"{'damaged' if downloaded(model) else 'missing'} in {model_cache()}", remedy)


def _disks(folders: list[Path]) -> Iterator[Check]:
    existing = [next(one for one in (folder, *folder.parents) if os.path.exists(one)) for folder in folders]  # noqa: PTH110
    for folder in {one.stat().st_dev: one for one in reversed(existing)}.values():
        free = shutil.disk_usage(folder).free >> 20
        check = Check(area="disk", subject=str(folder), finding=f"{free:,} MB free")
        remedy = "Free some space there, or put the container (--container) or the models (WIRE_MODEL_CACHE) elsewhere."
        if free < LOW_MB:
            check = (check.fault if free < FULL_MB else check.note)(
                f"{'full' if free < FULL_MB else 'nearly full'}: {check.finding}", remedy
            )
        yield check
