"""The fix list and the verdicts, in a real browser."""

import pytest
from playwright.sync_api import expect

from tests.support import RawClient, eventually, opened, wire_json
from tests.wire_server.audit.reading import entries_of, finding, report
from tests.wire_server.conflicts.office import FILES, JIRA, STALE, fact_about


@pytest.fixture
def ui(office):
    with opened(office) as client:
        yield client


def test_from_findings_to_mended_files_and_through_a_restart(folder, page):
    folder.ingest(FILES)
    fact = page.locator(".fact")
    with RawClient("serve", folder.path, "--audit", "--no-graph", "-c", folder.location) as agent:

        def hints():
            [match] = agent.call("wire_search", query="leave", source="docs/start.md", limit=1)["matches"]
            return match["_meta"]["wire"]["navigate"].keys() & {"disputedBy", "supersededBy"}

        with opened(folder) as ui:
            page.goto(f"{ui.address}#/fixes")
            expect(page.locator(".audit")).to_contain_text("Say to Claude: audit my documents")
            agent.call("wire_report", findings=[finding(entries_of(folder.container), JIRA, s) for s in STALE.values()])
            expect(fact.locator(".place")).to_have_count(5)
            assert hints() == {"disputedBy"}
            fact.locator(".version", has_text="faq.md").get_by_role("button", name="This holds").click()
            expect(fact.get_by_role("status")).to_have_text("Settled: 4 lines to edit")
            assert hints() == {"supersededBy"}
            folder.write({name: FILES[name].replace("Trello", "Jira") for name in ("leave.md", "summer.md")})
            expect(fact.get_by_role("status")).to_have_text("Settled: 2 lines to edit")
        assert hints() == {"supersededBy"}
    with opened(folder) as ui:
        page.goto(f"{ui.address}#/fixes")
        expect(fact.locator(".edit a")).to_have_text(["docs/managers.md", "docs/start.md"])
        folder.write({name: FILES[name].replace("Trello", "Jira") for name in ("start.md", "managers.md")})
        page.get_by_role("button", name="Read the changes").click()
        expect(page.get_by_text("No conflict is known")).to_be_visible()
    with opened(folder) as ui:
        page.goto(f"{ui.address}#/fixes")
        expect(page.locator(".totals")).to_have_text("0 open facts")


def test_a_fact_is_settled_changed_and_undone_by_key_and_by_mouse(office, ui, page):
    page.goto(f"{ui.address}#/fixes")
    expect(page.locator(".fact h2")).to_have_text([fact.about for fact in office.container.conflicts().conflicts])
    fact = page.locator(".fact", has_text="Two prices")
    expect(fact.locator("mark")).to_have_text(["6", "4"])
    for key in "j12":
        page.keyboard.press(key)
    expect(fact.locator("[data-holds=true]")).to_contain_text("faq.md")
    expect(page.locator(".totals")).to_have_text("2 open facts, and 1 settled with 1 line still to edit")
    page.keyboard.press("u")
    expect(fact).to_have_attribute("data-state", "open")
    fact.get_by_role("button", name="This holds").first.click()
    page.reload()
    fact.get_by_role("button", name="Undo").click()
    expect(page.locator(".totals")).to_have_text("3 open facts")
    assert office.container.edges(verdict="confirmed") == []
    with page.expect_download() as saved:
        page.get_by_role("button", name="CSV").click()
    assert saved.value.path().read_text(encoding="utf-8-sig") == office.container.conflict_report("csv")


def test_a_version_that_agrees_with_the_winner_can_hold_too_but_not_its_rival(office, ui, page):
    office.ingest({"guests/index.md": "# Guests\n\nParking at the depot costs £28 a week."})
    report(office.container, "costs £28", "costs £6", reason="Two prices for parking.")
    page.goto(f"{ui.address}#/fixes")
    fact = page.locator(".fact", has_text="Two prices")

    def press(name, label):
        fact.locator(".version", has_text=name).get_by_role("button", name=label, exact=True).click()

    press("faq.md", "This holds")
    press("depot.md", "This holds too")
    expect(fact.get_by_role("status")).to_contain_text("contradict each other")
    press("index.md", "This holds too")
    expect(fact.locator(".edit a")).to_have_text(["docs/depot.md"])
    expect(fact.get_by_role("button", name="This holds too")).to_have_count(0)
    page.goto(f"{ui.address}#/source?id=docs/depot.md")
    expect(page.get_by_role("link", name="guests/index.md")).to_be_visible()


def test_any_verdict_can_be_seen_and_undone(office, ui, page):
    container = office.container
    page.goto(f"{ui.address}#/review")
    first = page.locator(".pair").first
    expect(first).to_be_focused()
    edge_id = first.get_attribute("data-edge")
    card = page.locator(f"[data-edge={edge_id}]")
    for key in "rc":
        page.keyboard.press(key)
    expect(card.get_by_role("status")).to_have_text("Confirmed")
    assert [edge.id for edge in container.edges(verdict="confirmed")] == [edge_id]
    page.keyboard.press("u")
    expect(card.get_by_role("status")).to_have_text("")
    assert container.edges(verdict="confirmed") == []
    card.get_by_role("button", name="Reject").click()
    expect(card.get_by_role("status")).to_have_text("Rejected")
    page.reload()
    expect(card.get_by_role("status")).to_have_text("Rejected")
    page.get_by_role("link", name="Rejected").click()
    expect(page.locator(".pair")).to_have_count(1)
    card.get_by_role("button", name="Undo").click()
    eventually(lambda: len(container.edges()) == 5)


def test_paging_skips_nothing_and_back_returns_to_the_same_card(folder, page):
    said = [[f"Rule {n} allows {n + extra} days." for n in range(32)] for extra in (100, 200)]
    folder.ingest({name: "\n\n".join(lines) for name, lines in zip(("a.md", "b.md"), said, strict=True)})
    folder.container.report([finding(entries_of(folder.container), *pair) for pair in zip(*said, strict=True)])
    cards = page.locator(".pair")
    with opened(folder) as ui:
        page.goto(f"{ui.address}#/review")
        expect(cards).to_have_count(25)
        seen = cards.evaluate_all("cards => cards.map(card => card.dataset.edge)")
        for key in "rj" * 5:
            page.keyboard.press(key)
        expect(page.locator("[data-verdict=rejected]")).to_have_count(5)
        card = page.locator(f"[data-edge={seen[20]}]")
        card.get_by_role("link", name="docs/a.md").click()
        expect(page.locator(".chunk.chosen")).to_be_visible()
        page.go_back()
        expect(card).to_be_focused()
        expect(card).to_be_in_viewport()
        seen += cards.evaluate_all("cards => cards.map(card => card.dataset.edge)")
        page.get_by_role("link", name="Later").click()
        expect(cards).to_have_count(2)
        seen += cards.evaluate_all("cards => cards.map(card => card.dataset.edge)")
    assert len(set(seen)) == 32


def test_a_document_is_marked_and_unmarked_on_the_page(office, ui, page):
    page.goto(f"{ui.address}#/source")
    row = page.locator(".document", has_text="docs/depot.md")
    expect(row).to_contain_text("changed 20")
    row.get_by_role("combobox").select_option("outdated")
    expect(row.locator(".standing")).to_have_text("Outdated marked by a person")
    assert fact_about(office.container, "parking") is None
    page.get_by_text("Your marks (1)").click()
    page.get_by_role("button", name="Undo").click()
    expect(row.locator(".standing")).to_have_count(0)
    assert office.container.marks() == []


def test_the_pages_changes_need_json_and_a_key_that_may_delete(office, ui):
    fact = fact_about(office.container, "gate").id
    assert ui.post(f"/conflicts/{fact}/settle", content='{"keep": ["1"]}').status_code == 403
    assert ui.post(f"/conflicts/{fact}/settle", json={"keep": 1}).status_code == 400
    key = {"x-api-key": wire_json("keys", "create", "reader", "-c", office.location)["key"]}
    assert ui.get("/conflicts", headers=key).status_code == 200
    for path in (f"/conflicts/{fact}/settle", f"/conflicts/{fact}/reopen", "/mark", "/ingest"):
        assert ui.post(path, json={"keep": ["1"]}, headers=key).status_code == 403
