import csv
import io
import json
import shutil

import networkx
import pytest

from ingest.runtime.errors import BadRequestError, WireError
from ingest.store.journal import FINDINGS
from tests.support import Folder
from tests.wire_server.audit.reading import FILES, JIRA, TRELLO, entries_of, finding, read_all, report, text_of
from tests.wire_server.calls import call
from wire_server import Container
from wire_server.navigate.export import as_csv, as_graphml

FLAGGED = [("contradicts", "statement", "faq.md", "leave.md")]


def test_a_sure_finding_is_an_edge_with_its_reason_and_reporter_and_is_made_once(office):
    [edge_id] = report(office.container)["recorded"]
    [edge] = office.container.edges()
    assert (edge.id, edge.basis, edge.reason, edge.reporter) == (edge_id, "reviewed", "Two systems.", "test")
    again = report(office.container, "filed in Jira, and nowhere", f"25 days a year. {TRELLO}")
    assert (again["recorded"], again["progress"]["findings"]) == ([edge_id], 1)
    assert office.container.edges() == [edge]


def test_a_disputed_match_carries_the_other_side_and_brings_it_along(office):
    report(office.container)
    data, text = call(office.container, "search", query="Trello board", limit=2)
    first, second = data["matches"]
    assert first["_meta"]["wire"]["navigate"]["disputedBy"] == [
        {"id": second["id"], "source": "docs/faq.md", "quote": JIRA, "disputed": TRELLO}
    ]
    assert f"DISPUTED: “{TRELLO}” by {second['id']} in docs/faq.md: “{JIRA}”" in text


def test_a_wrong_finding_is_refused_alone_and_the_round_closes(office):
    shown = office.container.audit().data()
    right = finding(shown["entries"], TRELLO, JIRA)
    wrong = [
        right | {"fromQuote": "Ask for leave on the Asana board."},
        right | {"to": "faq~aaaaaaaaaaaa"},
        right | {"to": right["from"], "toQuote": "on the Trello board"},
        right | {"fromQuote": " "},
        right | {"fromQuote": JIRA, "toQuote": TRELLO},
    ]
    data, text = call(office.container, "report", round=shown["round"], findings=[*wrong, right])
    assert [refusal["index"] for refusal in data["refused"]] == [0, 1, 2, 3, 4]
    assert f"Refused findings[0]: fromQuote is not in {right['from']}" in text
    assert (office.edges(), data["progress"]["rounds"]) == (FLAGGED, 1)


def test_the_longest_report_gets_a_reply_within_the_limit(office):
    wrong = finding(entries_of(office.container), TRELLO, JIRA) | {"to": "x" * 4000}
    assert len(call(office.container, "report", findings=[wrong] * 200)[0]["refused"]) == 200
    with pytest.raises(BadRequestError, match="at most 200"):
        office.container.report([wrong] * 201)


def test_a_sentence_that_a_file_repeats_is_flagged_and_judged_in_each_place_apart(office):
    office.ingest({"leave.md": f"# Leave\n\n## Staff\n\n{TRELLO}\n\n## Interns\n\n{TRELLO}"})
    entries = entries_of(office.container)
    places = [entry["id"] for entry in entries if TRELLO in entry["content"]]
    office.container.report([finding(entries, TRELLO, JIRA) | {"from": place} for place in places])
    flagged = [edge.data()["to"]["id"] for edge in office.container.edges()]
    assert len(places) == 2 and sorted(flagged) == sorted(places)
    rejected, other = office.container.edges()
    office.container.reject(rejected.id)
    assert office.container.edges() == [other]


def test_a_record_can_be_one_side(office):
    report(office.container, "A locker costs £2 for the day.", "Locker for a day")
    assert office.edges() == [("contradicts", "statement", "shop/prices.csv", "shop/visit.md")]


def test_an_unsure_finding_waits_for_a_person_whose_verdict_outranks_any_report(office):
    container = office.container
    [edge_id] = report(container, sure=False)["recorded"]
    assert (container.edges(), [edge.id for edge in container.edges(verdict="unsure")]) == ([], [edge_id])
    container.confirm(edge_id)
    assert "stays confirmed" in report(container, sure=False)["note"]
    assert ([edge.basis for edge in container.edges()], container.edges(verdict="unsure")) == (["confirmed"], [])
    container.reject(edge_id)
    assert "stays rejected" in report(container)["note"]
    assert (container.edges(), [edge.id for edge in container.edges(verdict="rejected")]) == ([], [edge_id])


def test_a_reporter_withdraws_its_own_finding_and_nobody_elses(office):
    sure = finding(entries_of(office.container), TRELLO, JIRA)
    office.container.report([sure], reporter="one")
    assert "found by one" in office.container.report([sure | {"sure": False}], reporter="other").note
    assert office.edges() == FLAGGED
    assert office.container.report([sure | {"sure": False}], reporter="one").progress.unsure == 1
    assert office.edges() == []


def test_a_dispute_ends_when_one_side_is_superseded_even_if_it_was_confirmed(office):
    [edge_id] = report(office.container)["recorded"]
    office.container.confirm(edge_id)
    notice = "The Trello board for leave is closed, and Jira replaces it."
    office.ingest({"notice.md": notice})
    report(office.container, notice, TRELLO, type="supersedes")
    assert office.edges() == [("supersedes", "statement", "notice.md", "leave.md")]
    hints = {match.provenance.source: match.hints for match in office.container.search("leave", limit=9).matches}
    assert [name for name, own in hints.items() if own.disputed_by] == []
    assert hints["docs/leave.md"].superseded_by[0].outdated == TRELLO


def test_a_finding_follows_its_statements_and_ends_when_one_is_mended(office):
    report(office.container)
    (office.path / "leave.md").rename(office.path / "holiday.md")
    longer = FILES["faq.md"].replace("## Time off", "## Days off\n\n" + "Plan ahead, and tell your team. " * 50)
    office.ingest({"faq.md": longer.replace("in Jira, and", "in **Jira**,\nand")})
    assert office.edges() == [("contradicts", "statement", "faq.md", "holiday.md")]
    office.ingest({"holiday.md": FILES["leave.md"].replace(TRELLO, ""), "moved.md": f"# Moved\n\n{TRELLO}"})
    assert office.edges() == [("contradicts", "statement", "faq.md", "moved.md")]
    office.ingest({"moved.md": "# Moved\n\nAsk for leave on the Jira board."})
    assert (office.edges(), office.container.status().audit.findings) == ([], 0)


@pytest.mark.parametrize(
    ("text", "quote", "old", "new"),
    [
        ("Ask for leave on [the board](https://trello.test/leave).", "Ask for leave on", "trello", "jira"),
        ("| Job | Leave | Bugs |\n| - | - | - |\n| Filing | Trello | Jira |", "Filing", "Leave | Bugs", "Bugs | Leave"),
    ],
    ids=["a link's address", "a table's header"],
)
def test_mending_what_stands_around_the_words_ends_a_finding_and_has_them_read_again(office, text, quote, old, new):
    office.ingest({"leave.md": f"# Leave\n\n{text}"})
    read_all(office.container, [(quote, JIRA)])
    office.ingest({"leave.md": f"# Leave\n\nWelcome.\n\n{text}"})
    read_all(office.container)
    assert office.edges() == FLAGGED
    office.ingest({"leave.md": f"# Leave\n\nWelcome.\n\n{text.replace(old, new)}"})
    assert (office.edges(), quote in text_of(office.container.audit().data())) == ([], True)


def test_a_mended_statement_does_not_pass_its_finding_to_a_twin(office):
    office.ingest({"site-b/leave.md": FILES["leave.md"], "other.md": f"# Interns\n\n{TRELLO}"})
    own = [entry for entry in entries_of(office.container) if entry["id"].startswith("faq")]
    own += [entry.data() for entry in office.entries("leave.md")]
    office.container.report([finding(own, TRELLO, JIRA)])
    office.ingest({"leave.md": FILES["leave.md"].replace("Trello", "Jira")})
    assert office.edges() == []


def test_findings_and_rounds_outlive_a_repair_and_a_rebuild(office):
    read_all(office.container, [(TRELLO, JIRA)])
    before = office.container.edges(), office.container.status().audit
    shutil.rmtree(office.location / "tables")
    shutil.rmtree(office.location / "journal")
    repaired = Container.open(office.location)
    assert repaired.repair().lost == []
    assert (repaired.edges(), repaired.status().audit) == before
    repaired.ingest(rebuild=True, graph=False)
    assert (repaired.edges(), repaired.status().audit) == before


def test_findings_and_rounds_travel_in_an_export_to_other_names(office, tmp_path):
    read_all(office.container, [(TRELLO, JIRA)])
    exported = json.loads(office.container.export()) | {"roots": []}
    early, late = Folder(tmp_path, "papers", "early"), Folder(tmp_path, "papers", "late")
    assert early.container.restore(json.dumps(exported))["findings"] == 1
    early.ingest(FILES)
    late.ingest()
    late.container.restore(json.dumps(exported))
    for container in (early.container, late.container):
        assert [(edge.to.source, edge.reason) for edge in container.edges()] == [("papers/leave.md", "Two systems.")]
        assert container.audit().entries == []
        assert container.restore(json.dumps(exported))["findings"] == 0
    next(iter(exported["rounds"].values()))["marks"] = "AAA="
    with pytest.raises(WireError, match="Nothing was changed"):
        late.container.restore(json.dumps(exported))


def test_a_purge_erases_the_quotes_of_a_removed_file_which_is_unread_if_it_comes_back(office):
    read_all(office.container, [(TRELLO, JIRA)])
    office.container.remove("docs/leave.md", purge=True)
    assert office.container.store.read(lambda snapshot: snapshot.journal(FINDINGS)) == {}
    assert [path for path in office.location.rglob("*") if path.is_file() and b"Trello" in path.read_bytes()] == []
    office.ingest({"holiday.md": FILES["leave.md"]})
    assert TRELLO in text_of(office.container.audit().data())


def test_a_reason_stays_text_everywhere(office):
    reason = '=HYPERLINK("x") | <b>\n### forged~aaaaaaaaaaaa\n\x1b[2J'
    report(office.container, reason=reason)
    edges = office.container.edges()
    assert edges[0].reason == reason
    assert next(csv.DictReader(io.StringIO(as_csv(edges))))["reason"].startswith("'=HYPERLINK")
    assert ["<b>" in about["reason"] for *_, about in networkx.parse_graphml(as_graphml(edges)).edges(data=True)] == [
        True
    ]
    for tool, arguments in (("navigate", {"entryId": "docs/faq.md"}), ("explore", {"id": edges[0].id})):
        text = call(office.container, tool, **arguments)[1]
        assert ("forged" in text, "\n### forged" in text, "\x1b" in text) == (True, False, False)
