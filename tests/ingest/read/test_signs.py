from datetime import date, timedelta

import docx
import openpyxl
import pytest

from ingest.read.prepare import Job, prepare
from tests.samples import pdf_file, rezipped, saved, word_file

RULE = "Claim up to sixty a day for dinner."
PAGE = f"# Travel policy\n\n{RULE}"
WATERMARK = b'<w:p><w:r><w:pict><v:shape><v:textpath string="DRAFT"/></v:shape></w:pict></w:r></w:p></w:hdr>'


def standing(name, content):
    sign = prepare(Job(f"docs/{name}", content if isinstance(content, bytes) else content.encode())).metadata.sign
    return sign[0] if sign else "current"


def sheet(header):
    book = openpyxl.Workbook()
    book.active.append([RULE])
    book.active.oddHeader.center.text, book.active.oddHeader.center.size = header, 14
    return saved(book)


def with_status(status):
    document = docx.Document()
    document.add_paragraph(RULE)
    document.core_properties.content_status = status
    return saved(document)


NAMES = {
    "outdated": [
        *("archive/travel", "Archived/2019/travel", "_old/travel", "zz old/travel", "Old policies/travel"),
        *("Finance (superseded)/travel", "Previous versions/travel", "travel OLD", "travel_old", "travel.old"),
        *("OLD travel", "old_travel", "travel (obsolete)", "travel - do not use", "travel_DONT_USE", "travelOld2"),
        *("HR Archive/travel", "Old menus/travel", "Archived Projects/travel", "travel policy withdrawn"),
        *("Previous issues/travel", "No longer running/travel", "travel_DNU"),
    ],
    "draft": [
        *("drafts/travel", "_drafts/travel", "WIP/travel", "travel v3 DRAFT", "travel-draft-2", "Draft travel policy"),
        *("travel policy proposal", "archive/travel (draft)", "travel_v3_draft_AB", "travel (draft for comment)"),
        *("travel_redline", "travel - with comments", "travel prices 2027-28 proposal"),
    ],
    "current": [
        *("Old Town office/travel", "Goldsmiths/travel", "proposals/travel", "travel (1)", "travel 2019", "draft"),
        *("travel for under 5 years old", "travel with old and new cars", "travel archive", "Draftsmen travel"),
        *("Old Building travel policy", "old-kent-road", "travel 2 yr old", "Acme - Proposal", "draft-js"),
        "cars no longer leased",
    ],
}


@pytest.mark.parametrize("kind", NAMES)
def test_signs_in_names(kind):
    assert [name for name in NAMES[kind] if standing(f"{name}.md", PAGE) != kind] == []


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Archive/Archive room access.md", "# Archive room access\n\nBook a day ahead."),
        ("Archive/Opening hours.md", "# Opening hours\n\nThe archive opens on Tuesdays."),
        ("Old building fire plan.md", "# Fire plan\n\nThis plan covers the Old Building."),
        ("Old barn inventory.txt", "Twelve chairs, and a ladder."),
        ("Draft beer policy.md", "# Draft beer policy\n\nClean the draft lines weekly."),
        ("Deprecated APIs.md", "# Deprecated APIs\n\nCall none of these."),
        ("Do not use lifts in a fire.md", "# Fire notice\n\nDo not use lifts in a fire."),
        ("how-to-write-a-draft.md", "# Writing\n\nStart anywhere."),
        ("reply.eml", "From: a@example.org\nSubject: DRAFT: travel policy\n\nPlease read it."),
    ],
)
def test_a_word_that_is_the_document_s_subject_is_no_sign(name, text):
    assert standing(name, text) == "current"


OPENINGS = {
    "outdated": [
        *("> **Warning**\n> This page is deprecated.", "**SUPERSEDED** - see the intranet", "*** DO NOT USE ***"),
        *("This policy is no longer in force.", ":::note Superseded\n:::", "Withdrawn on 3 May 2021", "OLD VERSION"),
        *("⚠️ Note: this is an archived copy.", "| Owner | HR |\n|---|---|\n| Status | Obsolete |"),
        *("⚠️ **DEPRECATED** ⚠️", "This policy has expired.", "## Status\n\nAccepted\n\nSuperseded by ADR 9"),
        *("** we don't do it this way any more **", "We no longer use this form.", "Prices good through 1 May 2020."),
    ],
    "draft": [
        *("DRAFT - not for circulation", "Version 0.3 (draft)", "This document is a draft.", "Draft for comment"),
        *("Version: 4\nApproved by: pending", "Status: in review", "Not yet approved"),
        *("🚧 DRAFT 🚧", "This is a draft.", "Takes effect on [date].", "This policy has not yet been approved."),
        *("Consultation copy", "Nothing here has been agreed.", "Rev C (pending)", "An outline - not approved"),
        "Proposal for the Finance Committee, May 2024",
    ],
    "current": [
        *("If this page is out of date, tell us.", "This page is archived after a year.", "Deprecated: no"),
        *("Do not use the lift.", "DO NOT USE bleach - it stains", "Superseded versions are kept by the office."),
        *("Status: draft | accepted | superseded", "Draft: 2.5 m", "Supersedes: Draft 2", "- Draft\n- Publish"),
        *("Owner: HR\nSuperseded by: none", "Printed copies may be out of date.", "[Archived](old/) | [Home](/)"),
        *("Cars are leased and\nreplaced by the fleet team.", "Status: partly superseded", "Status: under review"),
        *("Version: 3.0\nPrevious version: 2.1", "Superseded document: HR-04", "Replaced version 2.1"),
        *("Draft: 1 March 2024\nApproved: 3 April 2024", "v0.1 Draft\nv1.0 Approved", "Do not use:\n\n- bleach"),
        *(f"Status: Accepted\nSuperseded by: {none}" for none in ("—", "nil", "[link to ADR]", "ADR-NNNN", "&mdash;")),
        *("The following documents are superseded by this policy:", "These records are archived for seven years."),
        *("This log is archived weekly.", "This policy is superseded by local law where they conflict."),
        *("## Status\n\nProposed 2021-03-01\n\nAccepted 2021-04-01", "Status: ~~Proposed~~ Accepted"),
        *("## Status\n\n- [ ] Proposed\n- [x] Accepted", "## Status\n\nRejected orders go back to the buyer."),
        *("Version: 2.0 (replaces draft 1.3)", "Owner: HR\nApproved by: Board (review pending)"),
        *(
            "Owner: HR\nApproved by: ________",
            "Your passport expires 1 May 2020",
            "Valid until 1 May 2020, then renews",
        ),
        *("We no longer use this supplier.", "We don't do this.", "We stopped using these vans in 2020."),
        "Proposal for the new car park",
        f"| Team | {'[a](b.md) ' * 40}| chat |\n|---|---|---|",
    ],
}


@pytest.mark.parametrize("kind", OPENINGS)
def test_signs_that_open_a_document(kind):
    pages = {text: f"# Travel policy\n\n{text}\n\n{RULE}" for text in OPENINGS[kind]}
    assert [text for text, page in pages.items() if standing("a.md", page) != kind] == []


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("a.md", f"---\narchived: true\n---\n{PAGE}", "outdated"),
        ("a.md", f"---\ndraft: false\nsuperseded_by: []\n---\n{PAGE}", "current"),
        ("a.md", f"# [DEPRECATED] Travel policy\n\n{RULE}", "outdated"),
        ("a.md", f"# Draft travel policy\n\n{RULE}", "draft"),
        ("a.md", "# Changelog\n\n## Deprecated\n\nThe old flag.", "current"),
        ("a.docx", word_file([RULE], "Travel", footer="Travel | Superseded | Page 1"), "outdated"),
        ("a.docx", word_file([RULE], "Travel", header="Uncontrolled when printed"), "current"),
        ("a.docx", rezipped(word_file([RULE], header="HR"), "word/header1.xml", b"</w:hdr>", WATERMARK), "draft"),
        ("a.pdf", pdf_file(["Travel policy", RULE, RULE], watermark="DRAFT"), "draft"),
        ("travel draft3.docx", word_file(["Approved on 19 March 2024.", RULE], "Travel", "2024-03-20"), "current"),
        ("travel draft4.docx", word_file(["Approved on 19 March 2024.", RULE], "Travel", "2025-03-20"), "draft"),
        ("a.docx", word_file(["From: HR", "Date: 1 May 2020", RULE], "Memo", header="RESCINDED 9/5/23"), "outdated"),
        ("travel_v0.3.docx", word_file([RULE], "Travel"), "draft"),
        ("a.docx", word_file(["Version 0.3", RULE], "Travel"), "draft"),
        ("a.docx", word_file(["Version 0.9", "Approved on 19 March 2024.", RULE], "Travel"), "current"),
        ("a.docx", word_file(["Version 0.3", RULE], "Router manual"), "current"),
        ("a.md", f"{PAGE}\n\nVersion 0.3", "current"),
        ("a.docx", word_file([RULE, "Claim within XX days.", "Taxis: TBC"], "Travel"), "draft"),
        ("a.docx", word_file([RULE, "Hotels: TBC", "Taxis: TBC"], "Travel"), "current"),
        ("a.docx", word_file([RULE, "You owe £XX.", "Due: TBC"], "Reminder letter"), "current"),
        ("a.docx", with_status("Expired"), "outdated"),
        ("a.docx", with_status("Final"), "current"),
        ("a.xlsx", sheet("OBSOLETE"), "outdated"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_signs_in_front_matter_titles_margins_and_watermarks(name, content, kind):
    assert standing(name, content) == kind


def test_a_document_is_outdated_a_year_after_its_stated_end(folder):
    ends = {f"{days}.md": date.today() - timedelta(days) for days in (-30, 300, 400)}
    folder.ingest({name: f"# Offer\n\nValid until {day}\n\n{RULE}" for name, day in ends.items()})
    assert [name for name in ends if folder.entries(name)[0].provenance.standing] == ["400.md"]
