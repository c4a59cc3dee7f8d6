"""Windows and macOS, played on this system through ingest.runtime.system."""

import errno
import json
import os
import subprocess
import sys
import threading
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

import wire_server
from ingest.runtime import processes, system
from ingest.stages.report import IngestReport
from ingest.store.store import Store
from ingest.watch import _Watcher
from tests.support import alive, eventually
from wire_server import Container
from wire_server.cli.ingest import show_report

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="stands in for the other systems")
PLACEHOLDERS = {"onedrive": {"st_file_attributes": 0x400020}, "icloud": {"st_flags": 0x40000060}}


@pytest.fixture
def windows(monkeypatch, tmp_path):
    """The profile of a user who has Claude Desktop's package."""
    monkeypatch.setattr(system, "NAME", system.WINDOWS)
    local, roaming = tmp_path / "AppData" / "Local", tmp_path / "AppData" / "Roaming"
    for name, value in {"HOME": tmp_path, "LOCALAPPDATA": local, "APPDATA": roaming, "CLAUDE_CONFIG_DIR": ""}.items():
        monkeypatch.setenv(name, str(value))
    (private := local / "Packages" / "Claude_pzs8sxrjxfjjc" / "LocalCache").mkdir(parents=True)
    return SimpleNamespace(home=tmp_path, local=local, roaming=roaming, private=private)


@pytest.fixture
def attributes(monkeypatch):
    """By file name, what the other systems add to its status."""
    added, real = {}, system.status_of

    def status_of(entry):
        fields = {name: getattr(real(entry), name) for name in dir(os.stat_result) if name.startswith("st_")}
        return SimpleNamespace(**fields, **added.get(entry.name, {}))

    monkeypatch.setattr(system, "status_of", status_of)
    return added


def test_on_windows_install_writes_the_packages_file_and_hides_no_earlier_server(windows):
    (windows.roaming / "Claude").mkdir(parents=True)
    (windows.roaming / "Claude/claude_desktop_config.json").write_text('{"mcpServers": {"other": {"command": "x"}}}')
    done = wire_server.install("claude-desktop", windows.roaming)
    written = json.loads((windows.private / "Roaming/Claude/claude_desktop_config.json").read_text())
    assert list(written["mcpServers"]) == ["other", "wire"]
    assert done.container == str(windows.home / ".wire/containers/default")


def test_on_windows_without_the_package_install_writes_to_appdata(windows):
    windows.private.rmdir()
    windows.private.parent.rmdir()
    config = wire_server.install("claude-desktop").config
    assert config == str(windows.roaming / "Claude/claude_desktop_config.json")


def test_on_windows_containers_in_appdata_and_in_the_packages_copy_of_it_are_still_found(windows):
    places = {"terminal": windows.local / "wire/terminal", "desktop": windows.private / "Local/wire/desktop"}
    for place in places.values():
        with Store(place).commit():
            pass
    assert {name: Path(Container.open(name).store.files.uri) for name in places} == places


def test_on_windows_a_commit_waits_for_a_reader_of_the_manifest(windows, monkeypatch):
    refusals, replace = [3], Path.replace

    def held_open(draft, target):
        if Path(target).name == "manifest.json" and refusals[0]:
            refusals[0] -= 1
            raise PermissionError(errno.EACCES, "Access is denied")
        return replace(draft, target)

    monkeypatch.setattr(Path, "replace", held_open)
    with (store := Store(windows.home / "container")).commit() as commit:
        commit.manifest.description = "Stored."
    assert (store.manifest().description, refusals) == ("Stored.", [0])


def test_on_windows_a_child_ends_with_a_killed_server_though_a_launcher_is_between_them():
    child = (
        "import time; from ingest.runtime import processes, system; system.NAME = system.WINDOWS; "
        "processes.end_with_parent(); print(flush=True); time.sleep(600)"
    )
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as server:
        settings = {**os.environ, "WIRE_PARENT": str(server.pid)}
        with subprocess.Popen([sys.executable, "-c", child], env=settings, stdout=subprocess.PIPE) as ingest:
            try:
                ingest.stdout.readline()
                assert alive(ingest.pid)
                server.kill()
                server.wait()
                assert eventually(ingest.poll) == 1
            finally:
                ingest.kill()


def test_on_windows_the_ingest_yields_and_opens_no_console(windows, monkeypatch):
    asked = []
    monkeypatch.setattr(psutil.Process, "nice", lambda self, priority: asked.append(priority))
    monkeypatch.setattr(subprocess, "Popen", lambda command, **options: asked.append(options["creationflags"]))
    processes.give_way()
    processes.spawn("ingest.read.sandbox")
    assert asked == [0x4000, 0x08000000]


def test_junctions_and_hidden_folders_are_skipped_but_downloaded_onedrive_files_are_read(folder, attributes):
    attributes["My Music"] = {"st_reparse_tag": 0xA0000003, "st_file_attributes": 0x410}
    attributes["AppData"] = {"st_file_attributes": 0x12}
    attributes["synced.md"] = {"st_reparse_tag": 0x9000601A, "st_file_attributes": 0x420}
    report = folder.ingest({"My Music/a.md": "Song.", "AppData/b.md": "Cache.", "synced.md": "Here."})
    assert [(one.source, one.reason[:6]) for one in report.skipped] == [
        ("docs/AppData", "hidden"),
        ("docs/My Music", "links "),
    ]
    assert (report.added, report.failed) == (1, [])


@pytest.mark.parametrize("cloud", PLACEHOLDERS)
def test_placeholders_are_skipped_and_counted_until_asked_for(folder, attributes, cloud, capsys):
    attributes["away.md"] = PLACEHOLDERS[cloud]
    show_report(folder.ingest({"here.md": "The gate is red.", "away.md": "The walrus naps."}), as_json=False)
    assert "1 of the skipped only in the cloud" in capsys.readouterr().out
    assert folder.container.explore().files["onlyInCloud"] == 1
    assert "only in the cloud were not read: 1" in folder.container.search("When does the walrus nap?").note
    assert folder.ingest(cloud_files=True).added == 1
    attributes["later.md"] = PLACEHOLDERS[cloud]
    assert folder.ingest({"later.md": "Remembered."}).added == 1


def test_a_file_that_goes_to_the_cloud_stays_searchable(folder, attributes):
    folder.ingest({"new.md": "The walrus naps.", "old.md": "The walrus dives."})
    attributes["new.md"] = PLACEHOLDERS["icloud"]
    (folder.path / "old.md").rename(folder.path / ".old.md.icloud")
    assert folder.ingest().removed == 0
    assert sorted(folder.found("walrus")) == ["new.md", "old.md"]
    assert folder.container.status().only_in_cloud is None
    (folder.path / ".old.md.icloud").unlink()
    assert folder.ingest().removed == 1


def test_a_folder_that_macos_keeps_private_names_the_setting_wherever_one_looks(folder, monkeypatch):
    def denying(real):
        def denied(path, *arguments, **options):
            if Path(path).is_relative_to(folder.path):
                raise PermissionError(errno.EPERM, "Operation not permitted")
            return real(path, *arguments, **options)

        return lambda path, *arguments, **options: (real if isinstance(path, int) else denied)(
            path, *arguments, **options
        )

    monkeypatch.setattr(system, "NAME", system.MAC)
    for name in ("stat", "scandir"):
        monkeypatch.setattr(os, name, denying(getattr(os, name)))
    report = folder.container.ingest(folder.path, graph=False)
    [check] = [one for one in wire_server.doctor(folder.location, folder.location / "none") if one.area == "folder"]
    for said in (report.failed[0].reason, folder.container.search("gate").note, check.remedy):
        assert "System Settings > Privacy & Security > Files & Folders" in said


def test_on_macos_a_commit_empties_the_drives_cache(tmp_path, monkeypatch):
    asked = []
    monkeypatch.setattr(system, "NAME", system.MAC)
    monkeypatch.setattr("fcntl.fcntl", lambda descriptor, command: asked.append(command))
    Store(tmp_path).files.write("file", b"Kept.", None)
    assert asked == [51]


def test_in_wsl_changes_come_as_events_and_nothing_polls_the_tree(folder, monkeypatch):
    import watchfiles.main

    made, real = [], watchfiles.main.RustNotify
    monkeypatch.setattr(
        "platform.uname", lambda: SimpleNamespace(system="Linux", release="5.15-microsoft-standard-WSL2")
    )
    monkeypatch.setattr(watchfiles.main, "RustNotify", lambda *given: made.append(real(*given)) or made[-1])
    threading.Thread(target=_Watcher(folder.container.store, [folder.path])._listen, daemon=True).start()
    assert "INotifyWatcher" in repr(eventually(lambda: made)[0])


def test_a_report_without_placeholders_does_not_speak_of_the_cloud(capsys):
    show_report(IngestReport(added=1), as_json=False)
    assert "cloud" not in capsys.readouterr().out
