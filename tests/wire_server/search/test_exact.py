import random
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import Folder, inside, pages, wire_json
from wire_server import WireError

WORDS = ["image-controller", "Image controller", "a.b", "axb", "(c++)", "100%", "it's", "x_y", "\\d", "Größe", "**b**"]


def page(seed):
    draw = random.Random(seed)

    def line():
        return " ".join(draw.choice(WORDS) if draw.random() < 0.1 else f"w{draw.randrange(99)}" for _ in range(9)) + "."

    def block():
        lines = [line() for _ in range(draw.randrange(1, 40))]
        table = "| x_y | b |\n|---|---|\n" + "\n".join(f"| {one} | b |" for one in lines)
        return draw.choice([f"## {line()}", "\n".join(lines), "\n- ".join(["For a.b:", *lines]), table])

    return "".join(block() + "\n" * draw.randrange(2, 5) for _ in range(12))


FILES = {f"{seed}.md": page(seed) for seed in range(4)}
FILES |= {"copy.md": FILES["0.md"], "plain.txt": page(4)}


@pytest.fixture(scope="module")
def shelf(tmp_path_factory):
    shelf = Folder(tmp_path_factory.mktemp("shelf"))
    shelf.ingest(FILES)
    return shelf


@given(st.sampled_from([word for word in WORDS if " " not in word]), st.sampled_from([str, str.lower, str.title]))
def test_exact_gives_the_lines_that_grep_gives(shelf, word, case):
    lines = ((name, n, line) for name, text in FILES.items() for n, line in enumerate(text.split("\n"), 1))
    wanted = sorted((name, n) for name, n, line in lines if word.lower() in line.lower())
    rows = pages(shelf.container.explore, "rows", exact=case(word), limit=2)
    assert sorted((inside(row.source), one["line"]) for row in rows for one in row.fields["mentions"]) == wanted
    matches = pages(shelf.container.search, "matches", "w1", exact=case(word), limit=30)
    assert sorted((inside(m.provenance.source), n) for m in matches for n in m.exact_lines or ()) == wanted
    assert all(match.exact_lines for match in matches)
    assert all(word.lower() in match.content.lower() for match in matches)


def test_a_document_with_many_places_goes_on_in_further_rows(folder):
    folder.ingest({"log.md": "\n".join(f"- Line {n} has the needle." for n in range(2000))})
    rows = pages(folder.container.explore, "rows", exact="needle")
    assert [one["line"] for row in rows for one in row.fields["mentions"]] == list(range(1, 2001))
    assert "Documents that hold it: 1." in folder.container.explore(exact="needle").note


def test_wraps_stored_accents_and_the_cuts_between_chunks_hide_nothing(folder):
    run = " ".join(f"Sentence {n} ends." for n in range(400))
    folder.ingest({"a.md": "The spare\r\nkey is here.", "b.md": unicodedata.normalize("NFD", "CAFÉ"), "c.md": run})
    assert folder.found(None, exact="spare key") == ["a.md"]
    folder.ingest({"d.md": "> A quoted\n> line with a thin\u2009space."})
    assert folder.found(None, exact="quoted line with a thin\u2009space") == ["d.md"]
    assert folder.found(None, exact="café") == ["b.md"]
    before, after = (entry.content for entry in folder.entries("c.md")[:2])
    assert folder.found(None, exact=f"{before[-12:]} {after[:14]}") == ["c.md"]


def test_names_front_matter_and_records_are_places_too(folder):
    files = {"Heron.md": "Grey.", "b.md": "---\naliases: [Old heron]\n---\nA bird.", "c.md": "Nothing."}
    folder.ingest(files | {"d.csv": f"name,notes\nWren,small\nEgret,{'very ' * 900}like a heron\nHeron,tall"})
    rows = folder.container.explore(exact="heron").rows
    places = [(inside(r.source), one.get("field") or one["row"]) for r in rows for one in r.fields["mentions"]]
    assert places == [("Heron.md", "file name"), ("b.md", "aliases"), ("d.csv", 3), ("d.csv", 4)]
    assert [row["name"] for row in folder.rows("d", exact="heron")] == ["Egret", "Heron"]
    assert folder.container.search("bird", exact="heron").total_count == 4
    assert folder.container.explore(exact="heron", source="*.md").total_count == 2


def test_a_string_that_is_nowhere_is_a_plain_miss(shelf):
    for result in (shelf.container.search("w1", exact="image_controller"), shelf.container.explore(exact="a*b")):
        assert (result.total_count, "Nothing matched well: no source holds" in result.note) == (0, True)


@pytest.mark.parametrize("exact", [" ", "x" * 501])
def test_a_blank_or_endless_string_is_refused(shelf, exact):
    with pytest.raises(WireError, match="exact: "):
        shelf.container.explore(exact=exact)


def test_the_command_line_has_the_new_options(shelf):
    found = wire_json("search", "--exact", "Größe", "--more-query", "w2", "--no-leads", "-c", shelf.location)
    assert ({match["queryIndex"] for match in found["matches"]}, "leads" in found) == ({0, 1}, False)
    assert wire_json("explore", "--exact", "Größe", "-c", shelf.location)["totalCount"] == len(FILES)
