import json
import os
import random
import re
import shutil
from collections import defaultdict

import pytest

from ingest.runtime.errors import DamagedError, NotFoundError, StoreError
from ingest.store.journal import MOST_SEGMENTS
from tests.ingest.store.filled import HARMS, files_of, fill, harm_and_repair, on_disk, state
from tests.support import Folder, RawClient, copy_of, wire, wire_json
from wire_server import Container
from wire_server.serve import keys

SHARES = 2  # so that the workers can share the files


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = Folder(tmp_path_factory.mktemp("original"))
    return folder, fill(folder)


@pytest.fixture
def copy(original, tmp_path):
    """The container, where it lies, and its state."""
    return copy_of(original[0].container, tmp_path / "copy"), tmp_path / "copy", original[1]


def table(container, name):
    return container.store.files.folder / "tables" / f"{container.store.manifest().tables[name].folder}.lance"


@pytest.mark.parametrize("share", range(SHARES))
def test_after_any_one_file_is_harmed_repair_gives_back_every_note_verdict_and_result(original, tmp_path, share):
    folder, before = original
    draw, noticed = random.Random(share), 0
    # One file of each table, and of each other kind. tests/benchmarks/damage.py tries every file in every way.
    kinds = defaultdict(list)
    for file in files_of(folder):
        kinds[file.parts[:2] if file.parts[0] == "tables" else re.sub(r"-.*", "", str(file))].append(file)
    for files in list(kinds.values())[share::SHARES]:
        file, harm = draw.choice(files), draw.choice(list(HARMS))
        print(file, harm)
        noticed += harm_and_repair(folder, before, file, harm, tmp_path / "copy")
    assert noticed > 1


@pytest.mark.parametrize("harm", ["emptied", "deleted"])
def test_without_its_manifest_a_container_is_refused_until_it_is_repaired(original, copy, harm):
    container, location, before = copy
    HARMS[harm](location / "manifest.json")
    files = on_disk(location)
    assert "wire repair" in wire("ingest", original[0].path, "-c", location, code=1).stderr
    attempts = [container.ingest, container.explore, lambda: container.write("x"), lambda: container.remove(purge=True)]
    for attempt in [*attempts, lambda: container.restore(before[0]), lambda: keys.create(container.store, "x", [], 1)]:
        with pytest.raises(DamagedError, match="wire repair"):
            attempt()
    assert on_disk(location) == files
    assert "Restored the manifest" in wire("repair", "-c", location).stdout
    assert state(container) == before


@pytest.mark.parametrize(
    ("right", "wrong"), [('"notes"', '"nodes"'), ('"verdicts-0', '"verdicts-1'), ('n": 2', 'n": 1')]
)
def test_one_wrong_letter_in_the_manifest_is_noticed_and_costs_nothing(copy, right, wrong):
    container, location, before = copy
    (location / "manifest.json").write_text((location / "manifest.json").read_text().replace(right, wrong, 1))
    assert container.status().damage == ["its manifest.json is unreadable"]
    container.repair()
    assert state(container) == before


def test_an_old_manifest_that_a_sync_tool_put_back_loses_no_later_note(copy):
    container, location, _ = copy
    old = (location / "manifest.json").read_bytes()
    container.write("A later note.")
    later = state(container)
    (location / "manifest.json").write_bytes(old)
    with pytest.raises(DamagedError, match="older than the rest"):
        container.write("Not now.")
    container.repair()
    assert state(container) == later


def test_garbage_inside_a_row_is_named_and_repaired(copy):
    container, location, before = copy
    with container.store.commit() as commit:
        commit.update("sources", {"root": [""]}, {"details": "{\0\0"})
    container = Container.open(location)
    with pytest.raises(StoreError, match="wire repair"):
        container.explore()
    assert "table sources" in container.status().damage[0]
    container.repair()
    assert state(container) == before


def test_a_deleted_note_stays_deleted_when_both_copies_of_that_segment_are_lost(copy):
    container, location, before = copy
    for segment in location.rglob(container.store.manifest().journal["notes"][-1]):
        segment.unlink()
    assert container.repair().lost == []
    assert state(container) == before


@pytest.mark.parametrize("gone", [["manifest.json", "copies"], ["tables"], ["manifest.json", "copies", "tables"]])
def test_the_journal_alone_brings_a_container_back(copy, gone):
    container, location, before = copy
    for name in gone:
        shutil.rmtree(location / name) if (location / name).is_dir() else (location / name).unlink()
    assert container.repair().lost == []
    assert state(Container.open(location)) == before


def test_status_names_a_damaged_table_and_export_still_saves_everything(copy, tmp_path):
    container, location, before = copy
    for file in (table(container, "sources") / "data").iterdir():
        file.write_bytes(bytes(file.stat().st_size))
    said = wire("status", "-c", location, code=1).stdout
    assert "its table sources cannot be read" in said
    assert "wire repair" in said
    assert "wire repair" in wire("search", "fee", "-c", location, code=1).stderr
    wire("export", tmp_path / "saved.json", "-c", location)
    assert (tmp_path / "saved.json").read_text().strip() == before[0]
    report = wire_json("repair", "-c", location)
    assert (report["ingest"]["added"], report["ingest"]["embedded"]) == (3, 0)
    assert state(container) == before


def test_an_empty_unpublished_version_as_after_a_power_cut_is_named_and_repaired(copy):
    container, location, before = copy
    unpublished = container.store.manifest().tables["chunks"].version + 1
    (table(container, "chunks") / "_versions" / f"{2**64 - 1 - unpublished}.manifest").touch()
    assert "table chunks" in container.status().damage[0]
    report = container.repair()
    assert report.ingest is None  # no row was lost
    assert state(Container.open(location)) == before


def test_a_server_starts_on_a_damaged_container_and_answers_again_once_it_is_repaired(copy):
    container, location, _ = copy
    (location / "manifest.json").write_text("")
    with RawClient("serve", "-c", location) as client:
        client.send("tools/call", name="wire_search", arguments={"query": "fee"})
        assert "wire repair" in client.receive()["result"]["content"][0]["text"]
        container.repair()
        assert "parking fee" in client.text("fee")


def test_what_is_lost_for_good_is_said_and_the_rest_is_kept(copy, tmp_path):
    container, location, before = copy
    first = container.store.manifest().journal["verdicts"][0]
    for name in (f"journal/{first}", f"copies/journal/{first}", "keys.json", "copies/keys.json"):
        (location / name).write_text("")
    (tmp_path / "earlier.json").write_text(before[0])
    assert "left alone" in wire("export", tmp_path / "earlier.json", "-c", location, code=1).stderr
    assert [loss.split(" are lost")[0] for loss in wire_json("repair", "-c", location, code=3)["lost"]] == [
        "Some verdicts",
        "The keys",
    ]
    saved = json.loads(container.export())
    assert list(saved["verdicts"].values()) == ["rejected"]
    assert saved["notes"] == json.loads(before[0])["notes"]
    assert [bool(key["revoked"]) for key in saved["keys"]] == [True]  # with no key at all, a server is open


def test_repair_where_the_files_are_not_keeps_the_notes_and_says_what_is_missing(folder):
    before = fill(folder)
    folder.path.rename(folder.path.with_name("away"))
    shutil.rmtree(table(folder.container, "chunks"))
    assert "is not here" in folder.container.repair().done[-1]
    assert folder.container.search("umbrella").matches[0].content == "Remember the umbrella."
    assert folder.container.status().pending["files"]
    folder.path.with_name("away").rename(folder.path)
    assert folder.container.ingest().embedded == 0
    assert state(folder.container) == before


def test_repair_leaves_a_whole_container_and_any_other_folder_alone(copy, tmp_path):
    container, location, _ = copy
    files = on_disk(location)
    assert container.repair().found == []
    assert on_disk(location) == files
    with pytest.raises(NotFoundError):
        Container.open(tmp_path / "nothing").repair()
    other = Folder(tmp_path / "extension")
    other.write({"manifest.json": '{"manifest_version": 3}', "journal/monday.json": "{}"})
    with pytest.raises(StoreError, match="not a container's manifest"):
        Container.open(other.path).repair()
    assert not (tmp_path / "nothing").exists()
    assert len(list(other.path.rglob("*"))) == 3


@pytest.mark.parametrize("damaged", [False, True])
def test_a_rebuild_makes_everything_again_and_keeps_what_people_made(copy, damaged):
    container, location, before = copy
    tables = set((location / "tables").iterdir())
    with container.store.commit() as commit:  # wrong rows that no check could notice
        commit.update("chunks", {"source": ["docs/a.md"]}, {"text": "Garbled."})
        commit.update("edges", {"type": ["contradicts"]}, {"id": "edge-stale"})
    if damaged:
        (location / "manifest.json").unlink()
    report = wire_json("ingest", "--rebuild", "-c", location)
    assert (report["updated"], report["embedded"], len(report["warnings"])) == (1, 7, damaged)
    assert state(container) == before
    assert not tables & set((location / "tables").iterdir())


def test_a_note_and_a_verdict_are_on_disk_twice_before_the_call_answers(copy, monkeypatch):
    container, location, _ = copy
    synced, fsync, edge = set(), os.fsync, container.edges()[0].id
    monkeypatch.setattr(os, "fsync", lambda file: (fsync(file), synced.add(os.fstat(file).st_ino)))
    for kind, change in (("notes", lambda: container.write("Hi.")), ("verdicts", lambda: container.reject(edge))):
        synced.clear()
        change()
        segment = container.store.manifest().journal[kind][-1]
        paths = [
            top / name for top in (location, location / "copies") for name in ("manifest.json", f"journal/{segment}")
        ]
        assert {one.stat().st_ino for path in paths for one in (path, path.parent)} <= synced


def test_the_journal_is_merged_as_it_grows_and_holds_the_last_word(copy):
    container, location, _ = copy
    draw, edges = random.Random(3), [edge.id for edge in container.edges()]
    reader, standing = Container.open(location), set(edges)
    for _ in range(3 * MOST_SEGMENTS):
        edge, keep = draw.choice(edges), draw.random() < 0.5
        (container.confirm if keep else container.reject)(edge)
        standing = standing | {edge} if keep else standing - {edge}
        if draw.random() < 0.3:
            assert {edge.id for edge in reader.edges()} == standing
    assert {edge.id for edge in Container.open(location).edges()} == standing
    assert len(list((location / "journal").glob("verdicts-*"))) <= MOST_SEGMENTS
