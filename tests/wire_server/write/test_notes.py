import functools

import pytest

from ingest.runtime.errors import BadRequestError, NotFoundError
from tests.support import RawClient
from wire_server import Container

POLICY = "---\ndate: 2024-01-01\n---\n# Policy\n\nThe bicycle allowance is $40 a month.\n\n## Cars\n\nCars get nothing."


def test_the_very_next_search_finds_a_note_and_a_deleted_one_is_gone(folder):
    folder.ingest({"policy.md": POLICY})
    with RawClient("serve", "--allow-write", "-c", folder.location) as client:
        note = client.call(
            "wire_write", content={"finding": "The boiler leaks", "floor": 2}, tags="repairs", metadata={"urgent": True}
        )
        best = client.call("wire_search", query="boiler", tags=["repairs"])["matches"][0]
        assert (best["id"], best["provenance"]["source"], best["content"]) == (
            note["entryId"],
            "agent:mcp",
            "finding: The boiler leaks\nfloor: 2",
        )
        assert client.call("wire_explore", filters=[{"field": "urgent", "value": True}])["totalCount"] == 1
        assert folder.ingest().removed == 0
        client.call("wire_delete", entryId=note["entryId"])
        assert "boiler" not in client.text("boiler")


def test_an_update_replaces_the_text_and_keeps_the_rest(folder):
    folder.ingest({"policy.md": POLICY})
    first = folder.container.write("Lunch is at noon.", tags=["food"], source="agent:claude")
    second = folder.container.write("Lunch is at one.", id=first.entry_id)
    [match] = folder.container.search("lunch", source="agent:claude").matches
    assert (match.id, match.content, match.provenance.tags) == (second.entry_id, "Lunch is at one.", ["food"])
    assert second.entry_id != first.entry_id


@pytest.mark.parametrize("linked", [True, False])
def test_a_correction_supersedes_a_passage_until_the_edge_is_deleted(folder, linked):
    folder.ingest({"policy.md": POLICY}, graph=not linked)
    old = folder.entries("policy.md")[0]
    note = folder.container.write(
        "The bicycle allowance is now $55 a month.", links=[{"to": old.id, "type": "supersedes"}] * linked
    )
    first, second = folder.container.search("bicycle allowance $40").matches[:2]
    assert (first.id, second.id, second.hints.superseded_by[0].id) == (note.entry_id, old.id, note.entry_id)
    folder.relate({"policy.md": POLICY + " Really."})
    [edge] = folder.container.edges()
    assert edge.basis == ("declared" if linked else "inferred")
    folder.container.delete(edge.id)
    assert folder.relate({"policy.md": POLICY}) == []


def test_files_are_never_changed_and_a_refused_note_leaves_nothing(folder):
    folder.ingest({"policy.md": POLICY})
    passage = folder.entries("policy.md")[0].id
    for attempt in (lambda: folder.container.delete(passage), lambda: folder.container.write("x", id=passage)):
        with pytest.raises(BadRequestError, match=r"docs/policy\.md"):
            attempt()
    for content, options, words in [
        (" ", {}, "empty"),
        ("x" * 300_000, {}, "200,000"),
        ("x", {"source": "docs/policy.md"}, "pass for"),
    ]:
        with pytest.raises(BadRequestError, match=words):
            folder.container.write(content, **options)
    with pytest.raises(NotFoundError):
        folder.container.write("x", links={"to": "nowhere", "type": "elaborates"})
    assert folder.container.status().sources == 1


def test_a_write_does_not_wait_for_a_running_ingest(folder):
    folder.write({f"{n}.md": f"Text {n}." for n in range(80)})
    written = []

    def progress(stage, done, total):
        if stage == "Embedding" and not written:  # the ingest stands still here until the write has returned
            written.append(folder.container.write("The boiler leaks."))
            assert folder.container.search("boiler").matches[0].id == written[0].entry_id

    folder.ingest(progress=progress, graph=True)
    assert (len(written), folder.container.status().sources, folder.container.status().pending) == (1, 81, {})


def test_a_link_to_a_note_outlives_that_notes_update(folder):
    folder.ingest({"policy.md": POLICY})
    old = folder.container.write("Lunch is at noon.")
    folder.container.write("Lunch is cancelled.", links={"to": old.entry_id, "type": "supersedes"})
    updated = folder.container.write("Lunch is at noon!", id=old.entry_id)
    assert [(edge.type, edge.to.id) for edge in folder.container.edges()] == [("supersedes", updated.entry_id)]


@pytest.mark.parametrize("depth", [101, 240, 5000])
@pytest.mark.parametrize("field", ["content", "metadata"])
def test_a_note_nested_too_deeply_is_refused_at_once(folder, field, depth):
    def nested(levels):
        return {"content": "Hi.", field: functools.reduce(lambda inner, _: {"a": inner}, range(levels), "bottom")}

    with pytest.raises(BadRequestError, match="more than 100 levels"):
        folder.container.write(**nested(depth))
    assert not folder.location.exists()


def test_the_deepest_note_that_is_accepted_can_be_exported_and_imported(folder, tmp_path):
    deep = functools.reduce(lambda inner, _: {"a": inner}, range(100), "bottom")
    folder.ingest({"policy.md": POLICY})
    folder.container.write(deep, metadata=deep)
    assert Container.open(tmp_path / "new").restore(folder.container.export())["notes"] == 1
