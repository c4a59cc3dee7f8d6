import pytest

from tests.ingest.history.test_dates import written
from tests.support import Folder, wire, wire_json
from wire_server import WireError

POLICY, FAQ = (
    "# Retention policy\n\nAudit logs are kept for 30 days.",
    "# Staff FAQ\n\nAudit logs are kept for 400 days.",
)


def standings(folder):
    return {row.id: row.fields["standing"] for row in folder.container.explore(mode="list").rows}


def test_what_is_not_current_ranks_after_is_labelled_and_is_still_found(folder):
    noise = {f"{n}.md": f"# Parking {n}\n\nVisitors park in bay {n}." for n in range(30)}
    old = {"archive/parking.md": "# Parking\n\nVisitors park by the orchard.", "fees (draft).csv": "bay,fee\nA,5\nB,7"}
    folder.ingest({**noise, **old})
    assert folder.found("visitors park orchard").index("archive/parking.md") == 3
    assert folder.found("archived page on where visitors park by the orchard")[0] == "archive/parking.md"
    text = wire("search", "orchard", "-c", folder.location).stdout
    assert "OUTDATED: it is in the folder “archive”" in text
    assert folder.entries("archive/parking.md")[0].provenance.standing == "outdated"
    assert folder.container.explore(entityType="fees (draft)", mode="list").rows[0].provenance["standing"] == "draft"
    assert "DRAFT" in folder.container.explore(entityType="fees (draft)", groupBy=["bay"]).note
    assert "DRAFT" in folder.container.explore(entityType="fees (draft)").note
    assert folder.found("do old visitors park by the orchard")[0] != "archive/parking.md"
    assert folder.container.explore().standings == {"outdated": 1, "draft": 1}


def test_the_narrowest_mark_holds_and_outranks_every_sign(folder):
    folder.relate({"hr/a.md": "Status: draft\n\nOne.", "hr/b.md": "Two.", "c.md": "Supersedes: d.md", "d.md": "Four."})
    folder.container.mark("hr/a.md", "current")
    assert wire_json("mark", folder.path / "hr", "outdated", "-c", folder.location)["sources"] == 2
    folder.container.mark("d*.md", "Current")
    folder.ingest({"hr/new.md": "Five."}, graph=True)
    assert {name for name, kind in standings(folder).items() if kind != "current"} == {"docs/hr/b.md", "docs/hr/new.md"}
    assert folder.edges() == []
    assert "| docs/hr | outdated | 3 |" in wire("mark", "-c", folder.location).stdout
    for pattern in ("a.md", "docs/hr/", "d*.md"):
        folder.container.mark(pattern, "clear")
    assert [standings(folder)[f"docs/{name}.md"] for name in ("hr/a", "hr/b", "d")] == ["draft", "current", "outdated"]


def test_a_name_may_start_with_a_tilde_and_a_dot_makes_it_a_path(folder, monkeypatch):
    folder.ingest({"~old.md": "One.", "a.md": "Two.", "docs/a.md": "Three."})
    monkeypatch.chdir(folder.path)
    marked = [folder.container.mark(name, "draft").pattern for name in ("~old.md", "docs/a.md", "./docs/a.md")]
    assert marked == ["docs/~old.md", "docs/a.md", "docs/docs/a.md"]


def test_a_glob_is_read_as_in_gitignore(folder):
    folder.ingest({"a.md": "One.", "x/b.md": "Two.", "x/y/c.md": "Three."})
    counts = {"docs/*.md": 1, "*.md": 3, "x/*.md": 1, "x/**/*.md": 2}
    assert {glob: folder.container.mark(glob, "draft").sources for glob in counts} == counts


@pytest.mark.parametrize(
    ("pattern", "word", "message"),
    [
        ("nothing", "draft", "No source"),
        ("a.md", "draft", "could be"),
        ("x", "stale", "outdated, draft"),
        ("x", "clear", "no mark"),
    ],
)
def test_a_mark_that_means_nothing_is_refused(folder, pattern, word, message):
    folder.ingest({"x/a.md": "One.", "y/a.md": "Two."})
    with pytest.raises(WireError, match=message):
        folder.container.mark(pattern, word)
    assert folder.container.marks() == []


def test_a_mark_follows_a_move_but_does_not_pass_to_a_copy_or_a_folder_that_was_there(folder):
    folder.ingest(
        {"a.md": "One.", "b.md": "Two.", "twin.md": "Two.", "x/c.md": "Three.", "y/d.md": "Four.", "z/e.md": "Five."}
    )
    for pattern in ("a.md", "b.md", "x", "y"):
        folder.container.mark(pattern, "outdated")
    for old, new in {"a.md": "z/moved.md", "x": "renamed", "y/d.md": "z/d.md"}.items():
        (folder.path / old).rename(folder.path / new)
    (folder.path / "b.md").unlink()
    folder.ingest()
    assert {name for name, kind in standings(folder).items() if kind != "current"} == {
        "docs/z/moved.md",
        "docs/renamed/c.md",
    }


@pytest.fixture
def disputed(folder):
    written(folder, "policy.md", POLICY, "2019-03-04")
    written(folder, "faq.md", FAQ, "2024-05-06")
    assert folder.relate() == [("contradicts", "statement", "faq.md", "policy.md")]
    return folder.container.edges()[0].id


def test_a_later_day_or_a_preference_orders_a_dispute_and_retires_nothing(folder, disputed):
    query = "retention policy: audit logs are kept for 30 days"
    first, second = folder.container.search(query).matches
    assert (first.provenance.changed_at, first.hints.disputed_by[0].changed_at) == ("2024-05-06", "2019-03-04")
    assert (second.provenance.standing, second.hints.superseded_by) == (None, None)
    assert "in docs/policy.md (changed: 2019-03-04)" in wire("search", query, "-c", folder.location).stdout
    folder.container.mark("policy.md", "preferred")
    assert folder.found("staff FAQ: audit logs are kept for 400 days") == ["policy.md", "faq.md"]
    assert folder.edges() == [("contradicts", "statement", "faq.md", "policy.md")]


def test_a_resolution_and_a_mark_are_kept_like_notes_and_can_be_taken_back(folder, disputed, tmp_path):
    settled = [("supersedes", "statement", "policy.md", "z/faq.md")]
    assert (
        "docs/faq.md or docs/policy.md"
        in wire("edges", "resolve", disputed, "--keep", "x", "-c", folder.location, code=2).stderr
    )
    wire("edges", "resolve", disputed, "--keep", folder.path / "policy.md", "-c", folder.location)
    folder.container.mark("policy.md", "draft")
    assert folder.edges() == []
    folder.container.confirm(disputed)
    folder.container.mark("policy.md", "preferred")
    (folder.path / "z").mkdir()
    (folder.path / "faq.md").rename(folder.path / "z/faq.md")
    assert folder.relate() == settled
    assert folder.entries("z/faq.md")[0].hints.superseded_by[0].outdated == "Audit logs are kept for 400 days."
    other = Folder(tmp_path, container="other")
    other.container.restore(folder.container.export())
    (folder.location / "manifest.json").unlink()
    folder.container.repair()
    for one in (other, folder):
        assert (one.relate(), [mark.mark for mark in one.container.marks()]) == (settled, ["preferred"])
    [edge] = folder.container.edges(verdict="confirmed")
    wire("edges", "clear", edge.id, "-c", folder.location)
    assert (folder.edges()[0][0], folder.container.edges(verdict="confirmed")) == ("contradicts", [])
