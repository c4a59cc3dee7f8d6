"""One huge file holds nothing up."""

from unittest.mock import patch

import pytest

from ingest.embed import stage

GUIDE = "# Backups\n\nThe Nightly Backup is restored by the person on call."


def log(lines):
    return "".join(
        f"2025-03-04 10:{n % 60:02} WARN Nightly Backup worker-{n} retried job JOB-{n}.\n\n" for n in range(lines)
    )


@pytest.mark.parametrize(
    ("name", "setting"), [("app.log", "WIRE_MAX_EMBEDDED_DUMP_KB"), ("app.txt", "WIRE_MAX_EMBEDDED_KB")]
)
def test_text_past_the_limit_is_found_by_keyword_and_leaves_no_work(folder, monkeypatch, name, setting):
    monkeypatch.setenv(setting, "20")
    report = folder.ingest({name: log(600), "guide.md": GUIDE}, graph=True)
    assert (report.embedded, folder.container.store.manifest().pending()) == (1, {})
    assert setting in report.warnings[0].reason
    assert folder.container.store.read(lambda snapshot: snapshot.column("sentences", "source")) == ["docs/guide.md"]
    assert "JOB-417." in folder.container.search("JOB-417").matches[0].content
    assert folder.container.search(exact="worker-599 ").matches[0].exact_lines == [1199]
    assert "guide.md" in folder.found("Who restores the nightly backup?")[:2]
    assert {source for row in folder.rows("Term") for source in row["sources"]} == {"docs/guide.md"}


def test_a_raised_limit_gives_the_file_its_vectors(folder, monkeypatch):
    monkeypatch.setenv("WIRE_MAX_EMBEDDED_DUMP_KB", "1")
    assert folder.ingest({"app.log": log(40)}).embedded == 0
    monkeypatch.setenv("WIRE_MAX_EMBEDDED_DUMP_KB", "100")
    report = folder.ingest()
    assert (report.embedded, report.warnings) == (len(folder.entries("app.log")), [])


def test_documents_are_embedded_before_tables_logs_and_very_long_files(folder):
    book = "".join(f"## Part {n}\n\nShort.\n\n" for n in range(stage.LONG_DOCUMENT + 1))
    files = {"a.log": log(30), "b.md": book, "c.csv": "k,n\nx,1\n", "d.md": GUIDE, "e.log": log(5)}
    with patch.object(stage, "store_values", wraps=stage.store_values) as stored:
        folder.ingest(files)
    order = dict.fromkeys(entry.source for call in stored.call_args_list for entry, _ in call.args[3])
    assert list(order) == ["docs/d.md", "docs/c.csv", "docs/e.log", "docs/a.log", "docs/b.md"]


def test_a_log_is_known_by_its_lines_and_is_cut_between_them(folder, monkeypatch):
    monkeypatch.setenv("WIRE_MAX_EMBEDDED_DUMP_KB", "5")
    lines = [f"2025-03-04 10:00:{n % 60:02},123 INFO request {n} took {n * 7} ms. It was ok" for n in range(200)]
    assert folder.ingest({"out.txt": "\n".join(lines)}).embedded == 0
    assert "\n".join(entry.content for entry in folder.entries("out.txt")).split("\n") == lines
