"""Mailboxes, Outlook's messages and Slack's export."""

import json
from email.message import EmailMessage

from tests.ingest.read.support import paragraphs_of
from tests.outlook_files import outlook_message

NOON = 1741089600  # 2025-03-04, in UTC
USERS = [
    {"id": "U01", "name": "desk", "profile": {"real_name": "Front Desk", "avatar_hash": "g1", "title": "Reception"}},
    {"id": "U02", "name": "yard", "real_name": "Yard Crew"},
]


def said(user, seconds, text, **more):
    return {"type": "message", "user": user, "ts": f"{NOON + seconds}.000100", "text": text, "team": "T01", **more}


THREAD = {"thread_ts": f"{NOON + 60}.000100"}
EXPORT = {
    "slack/users.json": USERS,
    "slack/channels.json": [{"id": "C01", "name": "ops", "members": ["U01"], "purpose": {"value": "Repairs"}}],
    "slack/ops/2025-03-04.json": [
        said("U02", 0, "<@U02> has joined the channel", subtype="channel_join"),
        said("U01", 60, "Can <@U02> mend the freezer? See <https://example.com/x|the ticket> in <#C01>", **THREAD),
        said("U01", 120, "Lunch is at ~one~ two &amp; free <!here>", files=[{"name": "menu.pdf", "id": "F01"}]),
        said("U02", 180, "Looking.", **THREAD),
    ],
    "slack/ops/2025-03-05.json": [said("U02", 86400, "Friday at ten.", **THREAD)],
}


def texts(folder, name):
    return [entry.content for entry in folder.entries(name)]


def test_a_slack_export_reads_as_conversations_with_names_threads_and_dates(folder):
    assert folder.ingest({name: json.dumps(items) for name, items in EXPORT.items()}).warnings == []
    question = "Can @Yard Crew mend the freezer? See [the ticket](https://example.com/x) in #ops"
    assert texts(folder, "slack/ops/2025-03-04.json") == [
        "# #ops, 2025-03-04\n\n[12:02 UTC] Front Desk: Lunch is at ~~one~~ two & free @here\n(file: menu.pdf)",
        f"## Thread: {question}\n\n[12:01 UTC] Front Desk: {question}\n\n[12:03 UTC] Yard Crew: Looking.",
    ]
    reply = folder.container.search("freezer Friday").matches[0]
    assert f"Thread of 2025-03-04: {question}\n\n[12:00 UTC] Yard Crew: Friday at ten." in reply.content
    assert (reply.provenance.document_date, reply.provenance.time) == ("2025-03-05", "12:00:00")
    assert folder.rows("users")[0] == {"name": "desk", "real_name": "Front Desk", "title": "Reception"}
    assert folder.rows("channels") == [{"name": "ops", "purpose": "Repairs", "members": ["Front Desk"]}]


def test_a_shared_message_keeps_its_author_and_an_alert_its_fields(folder):
    alert = {"title": "Freezer warm", "fields": [{"title": "Severity", "value": "High"}], "color": "f00"}
    shared = said("U01", 0, "Look", attachments=[{"author_name": "Yard Crew", "text": "I am off"}, alert])
    laid_out = said(
        "U02", 9, "", blocks=[{"type": "section", "text": {"type": "mrkdwn", "text": "<!subteam^S01> call"}}]
    )
    folder.ingest({"users.json": json.dumps(USERS), "ops/2025-03-04.json": json.dumps([shared, laid_out])})
    assert texts(folder, "ops/2025-03-04.json")[0].endswith(
        "Front Desk: Look\n> Yard Crew: I am off\nFreezer warm Severity: High\n\n[12:00 UTC] Yard Crew: @group call"
    )


def test_a_slack_day_without_its_people_says_so_and_gets_their_names_when_they_come(folder):
    day = "slack/ops/2025-03-05.json"
    assert "users.json" in folder.ingest({day: json.dumps(EXPORT[day])}).warnings[0].reason
    assert folder.ingest({"slack/users.json": json.dumps(USERS)}).warnings == []
    assert "Yard Crew: Friday" in texts(folder, day)[0]


def test_other_json_under_such_names_stays_a_table_and_a_broken_day_fails_alone(folder):
    files = {"app/users.json": '[{"id": 7, "plan": "free"}]', "app/sales/2025-03-04.json": '[{"ts": 5, "n": 2}]'}
    report = folder.ingest({**files, "app/ops/2025-03-05.json": json.dumps(EXPORT["slack/ops/2025-03-05.json"])[:-9]})
    assert (folder.rows("users"), folder.rows("2025-03-04")) == ([{"id": 7, "plan": "free"}], [{"ts": 5, "n": 2}])
    assert ["not valid JSON" in problem.reason for problem in report.failed] == [True]


def letter(subject, day, body):
    return f"From desk\nFrom: desk@example.com\nSubject: {subject}\nDate: {day} 10:00 +0000\n\n{body}\n\n"


def test_each_message_of_a_mailbox_has_its_own_day_and_none_speaks_for_the_file(folder):
    first = letter("DRAFT", "2 Jan 2019", "The gate code is 1111.\n>From now on, use it.\nFrom here it is a mile.")
    box = first + "From nobody\nX-Junk: 1\n\n" + letter("Keys", "4 Mar 2025", "The hall key is with the caretaker.")
    report = folder.ingest({"inbox.mbox": box.replace("\n", "\r\n")})
    assert "message 2 was not read" in report.warnings[0].reason
    old, new = folder.entries("inbox.mbox")
    assert old.content.endswith("1111.\nFrom now on, use it.\nFrom here it is a mile.")
    assert [(one.provenance.message, one.provenance.changed_at) for one in (old, new)] == [
        (1, "2019-01-02"),
        (3, "2025-03-04"),
    ]
    assert (new.provenance.standing, new.provenance.document_date, new.provenance.section_header) == (
        None,
        None,
        "Keys",
    )


def test_an_outlook_message_gives_its_headers_and_attachments(folder):
    attached = [("stock.csv", b"item,n\npen,2\n"), ("Earlier message", None)]
    report = folder.ingest({"a.msg": outlook_message("Café hours", "Open at nine.\r\n", attached)})
    assert texts(folder, "a.msg")[0] == (
        "# Café hours\n\nFrom: desk@example.com\nTo: night@example.com\nDate: Tue, 04 Mar 2025 10:00:00 +0000\n\n"
        "Open at nine."
    )
    assert folder.rows("stock") == [{"item": "pen", "n": 2}]
    assert "attachment Earlier message was not read" in report.warnings[0].reason


def test_mail_is_read_from_its_page_where_its_plain_form_has_lost_a_line_through_words():
    message = EmailMessage()
    message["Subject"] = "Hours"
    message.set_content("Open at nine ten.")
    message.add_alternative("<p>Open at <s>nine</s> ten.", "html")
    assert paragraphs_of("a.eml", message.as_bytes())[-1] == "Open at ~~nine~~ ten."
