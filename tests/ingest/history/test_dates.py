import os
import shutil
from datetime import date, datetime

import openpyxl
import pptx
import pytest

from ingest.read.prepare import Job, prepare
from tests.ingest.history.test_git import LEAVE, REFORMATTED, days
from tests.samples import pdf_file, rezipped, saved, word_file
from tests.support import wire

TODAY = date.today().isoformat()
UNKNOWN = (None, None)


def written(folder, name, text, day):
    folder.write({name: text})
    os.utime(folder.path / name, (datetime.fromisoformat(f"{day}T12:00").timestamp(),) * 2)


def slides(day):
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[0]).shapes.title.text = "Slides"
    deck.core_properties.modified = datetime.fromisoformat(day) if day else deck.core_properties.modified
    return saved(deck)


def workbook(day):
    book = openpyxl.Workbook()
    book.active.append(["Text"])
    return rezipped(saved(book), "docProps/core.xml", rb"\d{4}-\d\d-\d\dT", f"{day}T".encode())


@pytest.mark.parametrize(
    ("name", "data", "day"),
    [
        ("a.docx", word_file(["Text."], day="2021-03-04"), "2021-03-04"),
        ("a.pptx", slides("2021-03-04"), "2021-03-04"),
        ("a.xlsx", workbook("2021-03-04"), "2021-03-04"),
        ("a.pdf", pdf_file(["Some text."], day="2021-03-04"), "2021-03-04"),
        ("a.eml", b"Subject: Hi\nDate: Thu, 4 Mar 2021 10:00:00 +0000\n\nText.", "2021-03-04"),
        ("a.md", b"---\nupdated_at: 2021-03-04T10:00:00Z\n---\nText.", "2021-03-04"),
        ("reviewed.md", b"---\nlast_reviewed_at: 2021-03-04\n---\nText.", ""),
        ("default.docx", word_file(["Text."]), ""),
        ("default.pptx", slides(None), ""),
        ("future.docx", word_file(["Text."], day="2999-01-01"), ""),
        ("no clock.pdf", pdf_file(["Some text."], day="1970-01-01"), ""),
        ("template.docx", word_file(["Issued 1 May 2024", "Text."], day="2009-01-01"), ""),
        ("broken.docx", rezipped(word_file(["Text."], day="2021-03-04"), "docProps/core.xml", b"</", b"<&"), ""),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_property_counts_where_it_is_believable(name, data, day):
    assert prepare(Job(name, data)).metadata.saved == day


@pytest.mark.parametrize(
    ("name", "data", "day"),
    [
        ("a.md", b"---\nlast_reviewed_at: 2024-03-01\n---\nText.", "2024-03-01"),
        ("a.md", b"---\nlastReviewedOn: 2024-03-01\nreview_by: 2025-03-01\n---\nText.", "2024-03-01"),
        ("a.md", b"---\nupdated: 2024-03-01 10:00:00 +0100\n---\nText.", "2024-03-01"),
        ("a.md", b"# Offer valid until 30 June 2025\n\nClosing date: 30 June 2025\n\nText.", ""),
        ("a.md", b"# Notice\n\nIssued on 18 August 2025 to all staff. " + b"More text. " * 20, "2025-08-18"),
        ("a.md", b"# Prices\n\nNext review: 30 June 2025\n\nText.", ""),
        ("a.docx", word_file(["Text."], footer="Valid until 30 June 2025"), ""),
        ("a.docx", word_file(["Text."], footer="Version 2, approved, expires 30 June 2025"), ""),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_review_dates_a_document_and_an_expiry_does_not(name, data, day):
    assert prepare(Job(name, data)).metadata.date == day


def test_a_file_s_own_time_counts_but_not_that_of_a_bulk_copy(folder):
    folder.write({f"copied{n}.md": f"Copy {n}." for n in range(2)})
    written(folder, "leave.md", LEAVE, "2019-03-04")
    folder.ingest()
    assert (days(folder, "leave.md"), days(folder, "copied0.md")) == ([("2019-03-04", "file")] * 3, [UNKNOWN])


def test_between_two_ingests_only_new_words_are_a_change(folder):
    old, seen = ("2019-03-04", "file"), (TODAY, "seen")
    written(folder, "leave.md", LEAVE, "2019-03-04")
    folder.ingest()
    folder.ingest({"leave.md": LEAVE})
    assert days(folder, "leave.md") == [old] * 3
    folder.ingest({"leave.md": REFORMATTED})
    assert days(folder, "leave.md") == [old, seen, old]
    shutil.copy(folder.path / "leave.md", folder.path / "copy.md")
    (folder.path / "leave.md").rename(folder.path / "moved.md")
    folder.ingest(rebuild=True)
    assert days(folder, "moved.md") == days(folder, "copy.md") == [old, seen, old]
    (folder.path / "moved.md").unlink()
    folder.ingest({"edited.md": REFORMATTED.replace("March", "April")})
    assert days(folder, "edited.md") == [old, seen, seen]


def test_a_deleted_sentence_changes_its_passage_and_a_deleted_section_no_other(folder):
    written(folder, "leave.md", LEAVE, "2019-03-04")
    folder.ingest()
    folder.ingest({"leave.md": LEAVE.replace("- Bring a note after five days.\n", "").partition("## Carrying")[0]})
    assert days(folder, "leave.md") == [("2019-03-04", "file"), (TODAY, "seen")]


def test_a_document_saved_again_gives_its_new_day_only_to_what_changed(folder):
    folder.ingest({"a.docx": word_file(["# One", "First.", "# Two", "Second."], day="2020-01-01")})
    folder.ingest({"a.docx": word_file(["# One", "First.", "# Two", "Other."], day="2022-01-01")})
    assert days(folder, "a.docx") == [("2020-01-01", "document"), ("2022-01-01", "document")]


def test_changed_since_goes_by_passage_and_since_by_the_stated_date(folder):
    written(folder, "leave.md", LEAVE, "2019-03-04")
    written(folder, "newer.md", "# Newer\n\nAsk about leave.", "2023-01-01")
    folder.ingest({"a.md": "Leave early.", "b.md": "Leave late."})
    folder.ingest({"leave.md": LEAVE.replace("nine", "ten")})
    found = folder.container.search("leave", changedSince="2022")
    assert {match.provenance.section_header for match in found.matches} == {"Leave > Sickness", "Newer"}
    assert "unknown when they changed: 2" in found.note
    assert found.matches[0].provenance.changed_by is None
    assert folder.found("leave", since="2022") == []
    assert f"changed: {TODAY}" in wire("search", "ask manager", "--changed-since", "7d", "-c", folder.location).stdout
