import json
import os
import shlex
import shutil
import subprocess
import sys

import pytest

from ingest.models.cache import SENTENCE_MODEL, home_of
from tests.support import WIRE, unprivileged, wire
from wire_server import Container, doctor, install


@pytest.fixture
def installed(projects):
    Container.open().ingest(projects[0], model="fast", graph=False)
    return install("claude-code", projects[0], allow_write=True)


def faults():
    return [check for check in doctor() if check.state == "fault"]


def follow(remedy):
    wire(*shlex.split(remedy.partition(": wire ")[2]))


def test_all_is_well(installed):
    said = wire("doctor").stdout
    assert said.endswith("No fault found.\n")
    assert f"ok    container {installed.container}: whole, with 1 sources" in said


def test_a_missing_and_a_damaged_model(installed, home, monkeypatch):
    whole = home_of(SENTENCE_MODEL)
    monkeypatch.setenv("WIRE_MODEL_CACHE", str(home / "models"))
    [fault] = faults()
    assert (fault.subject, fault.finding.split()[0]) == (SENTENCE_MODEL.name, "missing")
    assert fault.remedy.endswith(f"wire models {SENTENCE_MODEL.name}")
    next(shutil.copytree(whole, home_of(SENTENCE_MODEL)).glob("*/model.onnx")).write_bytes(b"cut")
    assert [fault.finding.split()[0] for fault in faults()] == ["damaged"]


def test_a_damaged_container_and_its_remedy(installed, home):
    next(home.glob(".local/share/wire/default/tables/chunks-*/data/*")).write_bytes(b"cut")
    [fault] = faults()
    assert fault.finding.startswith("damaged: its table chunks")
    follow(fault.remedy)
    assert faults() == []


@pytest.mark.skipif(sys.platform != "linux", reason="needs setpriv")
def test_an_unreadable_folder(installed, projects):
    projects[0].chmod(0)
    done = subprocess.run(unprivileged([*WIRE, "doctor", "--json"]), capture_output=True)
    projects[0].chmod(0o700)
    [fault] = [check for check in json.loads(done.stdout) if check["state"] == "fault"]
    assert (done.returncode, fault["subject"], fault["remedy"]) == (1, str(projects[0]), "Check its permissions.")


def test_an_entry_whose_program_has_moved_and_its_remedy(installed, home):
    file = home / ".claude.json"
    before = file.read_text()
    file.write_text(before.replace(sys.executable, str(home / "old venv/bin/python")))
    [fault] = faults()
    assert "old venv/bin/python has moved" in fault.finding
    follow(fault.remedy)
    assert file.read_text() == before


def test_the_remedy_for_an_entry_written_by_hand_keeps_its_folder_and_container(home, projects):
    entry = {"command": "/gone/wire", "args": ["serve", "--audit", "--container=work", str(projects[0])]}
    (home / ".claude.json").write_text(json.dumps({"mcpServers": {"mine": entry}}))
    [fault] = [check for check in faults() if check.area == "client"]
    assert shlex.split(fault.remedy)[-5:] == [str(projects[0]), "--name", "mine", "-c", "work"]


def test_an_entry_with_models_of_its_own_and_a_mistyped_settings_file_are_pointed_out(installed, home):
    file = home / ".claude.json"
    file.write_text(file.read_text().replace(os.environ["WIRE_MODEL_CACHE"], "/elsewhere"))
    assert [check.state for check in doctor() if "/elsewhere" in (check.remedy or "")] == ["note"]
    assert "no such file" in wire("doctor", "--config", home / "typo.json", code=1).stdout


def test_a_broken_settings_file(installed, home):
    (home / ".claude.json").write_text("{oops")
    assert [(fault.area, "not a valid settings file" in fault.finding) for fault in faults()] == [("client", True)]


def test_a_full_disk(home):
    (disk := home / "disk").mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", disk], capture_output=True).returncode:
        pytest.skip("needs the right to mount a small file system")
    try:
        [fault] = [check for check in doctor(disk / "container") if check.state == "fault"]
    finally:
        subprocess.run(["umount", "-l", disk], check=True)
    assert (fault.subject, fault.finding, fault.remedy[:15]) == (str(disk), "full: 1 MB free", "Free some space")
