import shutil

import pytest

from tests.support import Folder

POLICY = "# Policy\n\nThe allowance is $40.\n\n## Cars\n\nCars get nothing.\n\n## Boats\n\nBoats get less."


@pytest.fixture(params=[True, False], ids=["graph", "no graph"])
def noted(folder, request):
    """One note outdates a passage, and another a whole file."""
    folder.graph = request.param
    folder.ingest({"policy.md": POLICY, "old.txt": "Lunch is free.", "no.md": "x"}, folder.graph, exclude="no.md")
    folder.container.write("It is $55 now.", links={"to": folder.entries("policy.md")[0].id, "type": "supersedes"})
    folder.container.write("That is over.", links={"to": "docs/old.txt", "type": "supersedes"})
    return folder


def flagged(folder):
    return sorted(edge.to.source for edge in folder.container.edges("supersedes"))


def test_a_notes_flag_follows_a_file_that_is_moved_and_edited(noted):
    (noted.path / "hr").mkdir()
    (noted.path / "old.txt").rename(noted.path / "hr/lunch.txt")
    (noted.path / "policy.md").unlink()
    noted.ingest({"hr/rules.md": POLICY.replace("less", "more")}, noted.graph)
    assert flagged(noted) == ["docs/hr/lunch.txt", "docs/hr/rules.md"]
    restored = Folder(noted.path.parent, container="restored")
    restored.container.restore(noted.container.export())
    restored.ingest(graph=noted.graph)
    assert flagged(restored) == flagged(noted)


def test_a_flag_returns_with_a_file_that_comes_back_elsewhere_and_goes_to_no_other(noted, tmp_path):
    (noted.path / "policy.md").rename(tmp_path / "outside.md")
    noted.ingest({"other.md": "# Policy\n\nThe allowance is $40.\n\n## Dogs\n\nDogs get a bone."}, noted.graph)
    assert flagged(noted) == ["docs/old.txt"]
    (tmp_path / "outside.md").rename(noted.path / "back.md")
    noted.ingest(graph=noted.graph)
    assert flagged(noted) == ["docs/back.md", "docs/old.txt"]


@pytest.mark.parametrize(
    ("new", "given", "prefix"),
    [
        ("elsewhere/docs", "elsewhere/docs", "docs"),
        ("handbook", "handbook", "handbook"),
        ("all/papers", "all", "all/papers"),
    ],
)
@pytest.mark.parametrize("way", ["renamed", "copied to another disk"])
def test_a_moved_folder_is_followed_with_its_settings_and_its_notes_links(noted, tmp_path, new, given, prefix, way):
    (tmp_path / new).parent.mkdir(exist_ok=True)
    if way == "renamed":
        noted.path.rename(tmp_path / new)
    else:
        shutil.copytree(noted.path, tmp_path / new)
        shutil.rmtree(noted.path)
    report = noted.container.ingest(tmp_path / given, graph=noted.graph)
    status = noted.container.status()
    assert (report.embedded, report.failed, status.sources) == (0, [], 4)
    assert "has moved" in report.warnings[0].reason
    assert list(status.paths.values()) == [str(tmp_path / given)]
    assert flagged(noted) == [f"{prefix}/old.txt", f"{prefix}/policy.md"]
    found = noted.container.search("boats", responseFormat="detailed")
    assert (found.matches[0].provenance.path, found.note) == (str(tmp_path / new / "policy.md"), None)


def test_another_folder_of_the_same_name_is_not_taken_for_one_that_is_away(folder, tmp_path):
    folder.ingest({"README.md": "First.", "LICENSE": "Free."})
    other = Folder(tmp_path / "elsewhere")
    other.write({"README.md": "Second.", "LICENSE": "Free."})
    folder.path.rename(tmp_path / "unmounted")
    folder.container.ingest(other.path, graph=False)
    assert sorted(folder.container.status().paths) == ["docs", "docs-2"]
    assert folder.container.search("first").matches[0].content == "First."


def test_a_whole_files_flag_does_not_pass_to_its_next_edition(folder):
    folder.ingest({"old.md": POLICY})
    folder.container.write("That is over.", links={"to": "docs/old.md", "type": "supersedes"})
    (folder.path / "old.md").unlink()
    folder.ingest({"current.md": POLICY.replace("$40", "$55")})
    assert flagged(folder) == []


def test_a_flag_keeps_to_its_own_of_two_copies(folder, tmp_path):
    folder.ingest({"drafts/p.md": POLICY, "live/p.md": POLICY})
    folder.container.write("That is over.", links={"to": "docs/drafts/p.md", "type": "supersedes"})
    moved = folder.path.rename(tmp_path / "papers")
    folder.container.ingest(moved, graph=False)
    assert flagged(folder) == ["papers/drafts/p.md"]
    (moved / "drafts/p.md").unlink()
    folder.container.ingest(graph=False)
    assert flagged(folder) == []


def test_a_move_is_followed_even_if_its_ingest_is_stopped_halfway(noted, monkeypatch):
    (noted.path / "old.txt").rename(noted.path / "lunch.txt")
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("ingest.read.stage.follow_moves", lambda *_: 1 / 0)
        noted.ingest(graph=noted.graph)
    noted.ingest(graph=noted.graph)
    assert flagged(noted) == ["docs/lunch.txt", "docs/policy.md"]
