import pytest

from ingest.chunk import cuts
from ingest.read import stage
from ingest.read.prepare import prepare
from ingest.relate.inferred import stage as inferred
from ingest.runtime import versions
from tests.support import Folder, contents

LONG = " ".join(f"Visitors to wing {wing} must wear a badge at all times." for wing in "ABCDEFGH")
FILES = {
    "a.md": "# Policy\n\nThe parking fee is $5 a day.",
    "b.md": "# Staff FAQ\n\nThe parking fee is $9 a day. See [the policy](a.md).",
    "long.md": f"# Badges\n\nThe locker deposit is $20.\n\n{LONG}",
    "c.txt": "Plain words.",
    "d.csv": "bay,spaces\nA,10",
}


@pytest.fixture
def read(monkeypatch):
    """The files that are read, here and not in a child, so that a test can change how."""
    names = []
    monkeypatch.setattr(stage, "prepare_apart", lambda job: (names.append(job.name), prepare(job))[1])
    return names


def revisions(folder):
    return folder.container.store.read(lambda snapshot: {name: s.revision for name, s in snapshot.sources.items()})


def test_a_newer_reader_reads_only_its_own_files_and_says_so_first(folder, read, monkeypatch):
    folder.relate(FILES)
    before, said = (contents(folder.container), revisions(folder)), []
    read.clear()
    monkeypatch.setitem(versions.READERS, "delimited", 99)
    assert folder.container.status().upgrades == ["reading 1 sources again"]
    report = folder.ingest(graph=True, progress=lambda stage, done, total: said.append(stage))
    assert (read, report.unchanged, report.embedded) == (["docs/d.csv"], 5, 0)
    assert "reading 1 files again" in said[0]
    assert (contents(folder.container), revisions(folder)) == before
    assert (folder.ingest(graph=True).upgrades, folder.container.status().upgrades) == ([], None)


def test_a_file_that_an_older_reader_found_empty_is_tried_again(folder, read, monkeypatch):
    folder.ingest({"a.txt": " "})
    folder.ingest()
    monkeypatch.setitem(versions.READERS, "plain", 99)
    folder.ingest()
    assert read == ["docs/a.txt"] * 2


def test_a_newer_chunker_replaces_only_what_it_cuts_otherwise_and_links_follow(folder, read, monkeypatch, tmp_path):
    folder.relate(FILES)
    folder.container.write("No badges now.", links={"to": folder.entries("long.md")[0].id, "type": "supersedes"})
    folder.container.write(FILES["long.md"].replace("$20", "a pound"), source="agent:long")
    before = revisions(folder)
    monkeypatch.setattr(versions, "CHUNKER", 99)
    for limit, characters in {"LONGEST": 420, "LONGEST_PARAGRAPH": 420, "SHORTEST_PIECE": 10}.items():
        monkeypatch.setattr(cuts, limit, characters)
    report = folder.ingest(graph=True)
    changed = [name.rpartition("/")[0] for name, revision in revisions(folder).items() if before[name] != revision]
    assert (report.updated, changed) == (1, ["agent:long", "agent:mcp", "docs"])
    [link] = folder.container.edges("supersedes")
    assert "wing D must wear a badge" in link.to.quote
    clean = Folder(tmp_path, container="clean")
    clean.container.restore(folder.container.export())
    clean.relate()
    assert contents(folder.container) == contents(clean.container)


@pytest.mark.parametrize("name", versions.STAGES)
def test_a_newer_stage_is_done_again_while_search_and_flags_go_on(folder, read, monkeypatch, name):
    before = folder.relate(FILES), contents(folder.container)
    read.clear()
    monkeypatch.setitem(versions.STAGES, name, 99)
    meanwhile = []

    def look(stage, done, total):
        meanwhile.append((folder.edges(), set(folder.found("parking fee")[:2])))

    report = folder.ingest(graph=True, progress=look)
    assert (read, len(report.upgrades), bool(report.embedded)) == ([], 1, name == "vectors")
    assert meanwhile == [(before[0], {"a.md", "b.md"})] * len(meanwhile)
    assert contents(folder.container) == before[1]


def test_an_edge_that_a_newer_finder_does_not_find_goes_even_if_the_upgrade_is_stopped(folder, monkeypatch):
    before = folder.relate(FILES)
    monkeypatch.setitem(versions.STAGES, "inferred", 99)
    monkeypatch.setattr(inferred, "compare", lambda pair, judge: inferred.Finding("nothing"))

    def stop(stage, done, total):
        if stage == "Relating":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        folder.ingest(graph=True, progress=stop)
    assert folder.edges() == before
    assert folder.relate() == [edge for edge in before if edge[0] != "contradicts"] != before


def test_a_newer_finder_of_references_replaces_their_edges(folder, monkeypatch):
    folder.relate(FILES)
    monkeypatch.setitem(versions.STAGES, "declared", 99)
    monkeypatch.setattr("ingest.relate.declared.stage.references_in", lambda source, chunks: [])
    assert [edge[0] for edge in folder.relate()] == ["contradicts"]
