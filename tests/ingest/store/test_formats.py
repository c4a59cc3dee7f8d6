"""What earlier releases stored. fixtures/README.md says what is in each container."""

import json
import shutil

import pytest

from ingest.runtime.errors import DamagedError
from ingest.store.manifest import FORMAT_VERSION
from tests.ingest.store.filled import FILES, on_disk
from tests.support import ROOT, Folder, contents, wire
from wire_server import Container
from wire_server.serve import keys

STORED = ROOT / "fixtures" / "stored"
EDGES = [("supersedes", "declared"), ("contradicts", "confirmed")]


def stored(name, tmp_path):
    return Container.open(shutil.copytree(STORED / name, tmp_path / "container"))


def assert_whole(container):
    saved = json.loads(container.export())
    assert [(edge.type, edge.basis) for edge in container.edges()] == EDGES
    assert sorted(saved["verdicts"].values()) == ["confirmed", "rejected"]
    assert ([key["name"] for key in saved["keys"]], len(saved["notes"])) == (["reader"], 3)
    assert container.search("barrier").matches[0].content == "finding: The barrier is mended\nfloor: 2"
    assert container.search("bicycle shed closes", source="docs").matches[0].hints.superseded_by
    assert "Not for the index" not in str(container.search("index").matches)


def test_a_container_of_a_newer_format_is_refused_untouched(folder):
    folder.ingest(FILES)
    (folder.location / "manifest.json").write_text(json.dumps({"format_version": 3}))
    before = on_disk(folder.location)
    for command in (
        ["status"],
        ["ingest", folder.path],
        ["remove", "--purge"],
        ["serve"],
        ["repair"],
        ["keys", "create", "x"],
    ):
        assert "Upgrade" in wire(*command, "-c", folder.location, code=1).stderr
    assert on_disk(folder.location) == before


def test_a_stored_container_of_format_1_opens_whole_and_takes_writes(tmp_path):
    container = Container.open(shutil.copytree(ROOT / "fixtures" / "format-1", tmp_path / "container"))
    found = container.search("what does it cost to leave a car?", source="docs")
    assert (found.keyword_only, "parking fee" in found.matches[0].content) == (None, True)
    assert [(edge.type, edge.basis) for edge in container.edges()] == [
        ("contradicts", "confirmed"),
        ("elaborates", "declared"),
    ]
    assert container.explore(entityType="bays", groupBy="level").rows[0].fields == {
        "level": "upper",
        "count": 2,
        "sum_spaces": 30,
    }
    assert [key.name for key in keys.all_keys(container.store)] == ["reader"]
    container.write("Another umbrella.")
    assert [match.content for match in container.search("remember umbrella", source="agent:mcp").matches] == [
        "Remember the umbrella.",
        "Another umbrella.",
    ]


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_stored_container_of_each_format_is_read_as_it_is_and_stays_whole_through_a_write(version, tmp_path):
    container = stored(f"format-{version}", tmp_path)
    files = on_disk(tmp_path)
    assert_whole(container)
    assert (container.status().format_version, container.status().damage) == (version, None)
    counts = {"returned.json", "returned", "returned.holder"} if version > 1 else set()  # of what searches returned
    assert {path: data for path, data in on_disk(tmp_path).items() if path.name not in counts} == files
    before = container.export()
    container.delete(container.write("In passing.").entry_id)
    assert (container.status().format_version, container.export()) == (FORMAT_VERSION, before)
    assert_whole(container)


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_an_ingest_brings_a_stored_container_to_what_a_new_one_would_hold(version, tmp_path):
    container, docs = stored(f"format-{version}", tmp_path), shutil.copytree(STORED / "docs", tmp_path / "docs")
    container.ingest(docs)
    new = Folder(tmp_path, container="new").container
    new.restore(container.export())
    new.ingest()
    assert contents(container) == contents(new)
    assert container.status().upgrades is None
    assert_whole(container)
    (tmp_path / "container" / "keys.json").unlink()
    assert container.repair().lost == []


def test_the_first_release_s_export_is_imported_whole_even_with_a_note_240_levels_deep(tmp_path):
    container, docs = Container.open(tmp_path / "new"), shutil.copytree(STORED / "docs", tmp_path / "docs")
    text = (STORED / "export-1.json").read_text(encoding="utf-8")
    assert container.restore(text) == {"notes": 3, "verdicts": 2, "keys": 1, "paths": 1}
    assert container.export() == stored("format-1", tmp_path).export() == text.strip()
    container.ingest(docs)
    assert_whole(container)


def test_a_format_1_container_without_its_manifest_keeps_its_notes_and_verdicts(tmp_path):
    container = stored("format-1", tmp_path)
    (tmp_path / "container" / "manifest.json").unlink()
    with pytest.raises(DamagedError):
        container.write("No.")
    [loss] = container.repair().lost
    assert "settings are lost" in loss
    container.ingest(shutil.copytree(STORED / "docs", tmp_path / "docs"), model="fast", re_embed=True)
    assert_whole(container)


@pytest.mark.parametrize("harmed", [["tables/sources-*/data/*"], ["tables/sources-*/_versions/*", "manifest.json"]])
def test_a_format_1_container_without_its_table_of_sources_keeps_its_notes_text(tmp_path, harmed):
    container = stored("format-1", tmp_path)
    for file in (file for pattern in harmed for file in (tmp_path / "container").glob(pattern)):
        file.write_bytes(b"")
    assert "without their tags, metadata and links: 3" in container.repair().lost[-1]
    assert container.search("barrier").matches[0].content == "finding: The barrier is mended\nfloor: 2"
    assert len(json.loads(container.export())["verdicts"]) == 2
