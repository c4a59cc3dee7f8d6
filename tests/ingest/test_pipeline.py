import os
import shutil

import pytest

from ingest.runtime.errors import BadRequestError, ModelError, NotFoundError, StoreError
from tests.support import Folder, contents, wire_json
from wire_server import Container

SECTIONS = (
    "# Guide\n\nHello.\n\n## Tea\n\nTea is free.\n\n## Coffee\n\nCoffee costs {}.\n\n## Milk\n\nMilk is in the fridge."
)


def counts(report):
    return report.added, report.updated, report.unchanged, report.removed, report.embedded


def size(path):
    return sum(file.stat().st_size for file in path.rglob("*") if file.is_file())


def test_only_new_text_is_embedded_and_other_ids_hold(folder):
    assert counts(folder.ingest({"a.md": SECTIONS.format("one euro")})) == (1, 0, 0, 0, 4)
    before = [entry.id for entry in folder.entries("a.md")]
    assert counts(folder.ingest({"a.md": SECTIONS.format("two euros.\n\nReally")})) == (0, 1, 0, 0, 1)
    after = folder.entries("a.md")
    assert [entry.id == old for entry, old in zip(after, before, strict=True)] == [True, True, False, True]
    assert after[3].provenance.lines == "15-17"
    with pytest.raises(NotFoundError, match=r"docs/a\.md has changed.*Search again"):
        folder.container.navigate(before[2])


def test_a_renamed_file_is_not_embedded_again_and_a_deleted_one_goes(folder):
    folder.ingest({"a.txt": "Plain words, with no title.", "b.md": "Doomed."})
    (folder.path / "a.txt").rename(folder.path / "moved.txt")
    (folder.path / "b.md").unlink()
    assert counts(folder.ingest()) == (1, 0, 0, 2, 0)
    assert folder.found("doomed words") == ["moved.txt"]


def test_an_edit_that_keeps_the_size_and_the_modification_time_is_seen(folder):
    folder.ingest({"a.md": "one"})
    before = (folder.path / "a.md").stat()
    folder.write({"a.md": "two"})
    os.utime(folder.path / "a.md", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert folder.ingest().updated == 1


def test_an_unchanged_folder_makes_no_commit_and_needs_no_model(folder, tmp_path):
    folder.relate({"a.md": SECTIONS, "b.bin": "x"})
    serial = folder.container.store.manifest().serial
    report = wire_json("ingest", "-c", folder.location, WIRE_MODEL_CACHE=tmp_path / "none", HF_HUB_OFFLINE=1)
    assert (report["unchanged"], report["warnings"], len(report["skipped"])) == (1, [], 1)
    assert folder.container.store.manifest().serial == serial
    assert not (tmp_path / "none").exists()


def test_many_edits_leave_nothing_stale_and_the_store_stops_growing(folder, tmp_path):
    folder.write({"other.md": "# Other\n\nThe parking fee is 999 euros a month."})
    sizes = []
    for edit in range(24):
        folder.relate({"a.md": f"# Fees\n\nThe parking fee is {edit + 2} euros a month. See [other](other.md)."})
        sizes.append(size(folder.location))
    clean = Folder(tmp_path, container="clean")
    clean.relate()
    assert contents(folder.container) == contents(clean.container)
    assert [edge[0] for edge in folder.edges()] == ["contradicts", "elaborates"]
    assert max(sizes[18:]) < 1.25 * max(sizes[4:10])


@pytest.mark.parametrize("empty_mount_point", [False, True])
def test_a_missing_folder_drops_nothing_and_is_reported(folder, empty_mount_point):
    folder.ingest({"a.md": "Kept."})
    folder.path.rename(folder.path.with_name("away"))
    if empty_mount_point:
        folder.path.mkdir()
    for report in (folder.container.ingest(graph=False), folder.ingest()):
        assert (report.removed, [(p.source, "missing" in p.reason) for p in report.failed]) == (0, [("docs", True)])
    assert folder.found("kept") == ["a.md"]


def test_a_file_that_turns_unreadable_keeps_its_last_text(folder):
    folder.ingest({"a.md": "Kept."})
    report = folder.ingest({"a.md": bytes(range(32)) * 50, "b.md": "Fine."})
    assert (report.added, [problem.source for problem in report.failed]) == (1, ["docs/a.md"])
    assert folder.entries("a.md")[0].content == "Kept."
    assert folder.ingest({"a.md": "Mended."}).failed == folder.container.status().failed == []


def test_another_model_is_refused_until_re_embedding_is_asked_for(folder):
    folder.ingest({"a.md": "Cats sleep a lot."})
    with pytest.raises(BadRequestError, match="--model default --re-embed"):
        folder.ingest(model="default")
    with pytest.raises(ModelError, match="holds no model"):
        folder.ingest(model=str(folder.path), re_embed=True)
    assert folder.ingest({"b.md": "Dogs bark."}, model=None).embedded == 1
    assert "MiniLM" in folder.container.status().model
    assert folder.ingest(model="default", re_embed=True).embedded == 2
    assert folder.found("feline naps")[0] == "a.md"


def test_odd_names_are_separate_sources_and_each_can_be_filtered(folder):
    names = [
        "my file.md",
        "my-file.md",
        "[.md",
        "o'brien.md",
        "100%_done.md",
        "README.md",
        "sub/README.md",
        "*.md",
        'q"\\.md',
    ]
    folder.ingest({name: f"Note number {number}." for number, name in enumerate(names)})
    for number, name in enumerate(names):
        assert folder.found("note", source=f"docs/{name}") == [name]
        assert folder.entries(name)[0].content == f"Note number {number}."


def test_two_folders_of_one_name_get_different_prefixes_and_a_file_its_own(folder, tmp_path):
    other = Folder(tmp_path / "elsewhere")
    other.write({"a.md": "Second."})
    (tmp_path / "alone.md").write_text("Third.")
    folder.ingest({"a.md": "First."})
    assert folder.container.ingest(other.path, tmp_path / "alone.md", graph=False).removed == 0
    assert [row.id for row in folder.container.explore(mode="list").rows] == ["alone.md", "docs-2/a.md", "docs/a.md"]
    assert folder.found("second", source="docs") == ["a.md"]


def test_a_folder_above_or_below_a_followed_one_puts_no_file_in_twice(folder):
    folder.write({"sub/a.md": "One.", "sub/draft.md": "No.", "b.md": "Two."})
    folder.container.ingest(folder.path / "sub", model="fast", graph=False, tags="inner", exclude="draft.md")
    assert counts(folder.ingest()) == (2, 0, 0, 1, 1)
    folder.container.ingest(folder.path / "sub", graph=False)
    assert [(row["title"], row.get("tags")) for row in folder.rows("Document")] == [("b", None), ("a", ["inner"])]


def test_front_matter_that_is_no_yaml_goes_in_with_a_warning(folder):
    report = folder.ingest({"a.md": "---\ntitle: KB: x\n---\nThe body."})
    assert [(warning.source, "front matter" in warning.reason) for warning in report.warnings] == [("docs/a.md", True)]
    assert (folder.entries("a.md")[0].content, folder.rows("Document")[0]["title"]) == ("The body.", "KB: x")


def test_what_should_not_be_read_is_skipped_with_its_cause(folder, tmp_path):
    (tmp_path / "outside.md").write_text("Secret.")
    unwanted = [
        ".git/config.md",
        "node_modules/x/a.md",
        ".env",
        "id_rsa",
        "server.key",
        "credentials.json",
        "build/a.md",
        "sub/x.tmp.md",
    ]
    folder.write(dict.fromkeys(unwanted, "Secret."))
    (folder.path / "loop").symlink_to(folder.path)
    (folder.path / "out.md").symlink_to(tmp_path / "outside.md")
    os.mkfifo(folder.path / "pipe.md")
    report = folder.ingest(
        {
            ".gitignore": "build/\n*.tmp.md\n",
            "sub/.gitignore": "!keep.tmp.md",
            "sub/keep.tmp.md": "Kept.",
            "empty.md": "",
        }
    )
    assert folder.found("secret") == ["sub/keep.tmp.md"]
    assert len(report.skipped) == len(unwanted) + 6
    assert (report.failed, folder.container.status().model_dump()["skipped"]) == ([], report.model_dump()["skipped"])


def test_a_removed_file_stays_out_until_it_is_asked_for(folder):
    folder.ingest({"a.md": "One.", "b.md": "Two."})
    assert folder.container.remove(folder.path / "a.md") == ["docs/a.md"]
    assert folder.ingest().added == 0
    assert folder.container.ingest(folder.path / "a.md", graph=False).added == 1
    assert folder.container.remove("docs") == ["docs/a.md", "docs/b.md"]
    assert (folder.container.status().paths, (folder.path / "a.md").exists()) == ({}, True)


def test_a_folder_of_other_files_is_never_made_a_container(folder):
    folder.write({"a.md": "Mine."})
    with pytest.raises(StoreError, match="holds other files"):
        Container.open(folder.path).ingest(folder.path)
    with pytest.raises(NotFoundError, match="does not exist"):
        folder.container.ingest(folder.path / "typo")
    assert (os.listdir(folder.path), folder.location.exists()) == (["a.md"], False)  # noqa: PTH208


def test_a_container_works_from_wherever_it_is_moved(folder, tmp_path):
    folder.ingest({"a.md": "Portable."})
    moved = shutil.move(folder.location, tmp_path / "o'dd %20 place")
    assert Container.open(moved).search("portable").matches[0].content == "Portable."


@pytest.mark.parametrize(
    ("name", "text", "about"),
    [
        (
            "a.md",
            "---\ntitle: T\ndate: 2020-01-01\nupdated: 3 March 2021\n---\nx #tag",
            {"title": "T", "date": "2021-03-03", "tags": ["tag"]},
        ),
        (
            "a.md",
            "# H\n\n**Date:** May 4, 2022\n\n## Status\n\nDeprecated",
            {"title": "H", "date": "2022-05-04", "status": "deprecated"},
        ),
        ("2023-02-01-x.md", "The war ended on 8 May 1945, and many things changed.", {"date": "2023-02-01"}),
        (
            "a.txt",
            "STANDARD\nIssued by IT, 12 September 2022\n\nThis document is no longer in force.",
            {"title": "STANDARD", "date": "2022-09-12", "status": "outdated"},
        ),
        (
            "a.rst",
            "PEP: 5\nTitle: Rules\nStatus: Withdrawn\nCreated: 26-Oct-2000\n\nx",
            {"title": "Rules", "date": "2000-10-26", "status": "withdrawn"},
        ),
    ],
)
def test_title_date_and_status_come_from_what_the_author_wrote(folder, name, text, about):
    folder.ingest({name: text})
    assert about.items() <= folder.rows("Document")[0].items()
    assert folder.entries(name)[0].provenance.status == about.get("status")


def test_what_is_said_of_a_subfolder_leaves_the_rest_alone(folder):
    folder.ingest(dict.fromkeys(["p.md", "r.md", "sub/q.md", "sub/r.md", "sub/s.md"], "Text."), exclude="p.md")
    folder.container.ingest(folder.path / "sub", exclude="/r.md", graph=False)
    assert folder.container.remove("docs/sub") == ["docs/sub/q.md", "docs/sub/s.md"]
    folder.container.ingest(folder.path / "sub/q.md", graph=False)
    assert [row.id for row in folder.container.explore(mode="list").rows] == ["docs/r.md", "docs/sub/q.md"]
    with pytest.raises(NotFoundError, match="does not exist"):
        folder.container.ingest(folder.path / "typo.md")
