import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from tests.support import RawClient, copy_of, listening
from tests.wire_server.audit.reading import report


@pytest.fixture(scope="module")
def ui(handbook, tmp_path_factory):
    container = copy_of(handbook, tmp_path_factory.mktemp("ui") / "container")
    with listening("ui", "--no-browser", "-c", container.store.files.uri) as client:
        client.container = container
        yield client


def test_from_the_overview_through_search_to_a_source_and_back(ui, page):
    page.goto(ui.address)
    expect(page.get_by_role("link", name="30 sources")).to_be_visible()
    page.keyboard.press("/")
    expect(page.get_by_role("searchbox")).to_be_focused()
    page.keyboard.type("meal allowance\n")
    outdated = page.locator(".match", has_text="$60")
    expect(outdated.locator(".badge")).to_have_text("Superseded")
    expect(outdated.locator("mark").first).to_have_text("meals")
    outdated.get_by_role("link", name="Read the replacement").click()
    expect(page.locator(".chunk.chosen")).to_contain_text("$75")
    expect(page.locator(".margin .supersedes").first).to_contain_text("travel-and-expenses.md")
    page.go_back()
    page.get_by_role("switch").click()
    text = ui.post("/tools/search?text", json={"query": "meal allowance"}).json()["text"]
    expect(page.locator(".size").first).to_contain_text(f"{len(text):,} characters")
    assert page.locator("pre").first.text_content() == text


def test_the_graph_shows_direction_and_moves_by_key(ui, page):
    page.goto(f"{ui.address}#/graph?id=docs/it/password-standard.txt")
    expect(page.locator(".tie.supersedes")).to_have_attribute("marker-start", "url(#supersedes)")
    page.locator(".node.supersedes").focus()
    page.keyboard.press("Enter")
    expect(page.locator(".node.centre")).to_contain_text("Information Security Policy")
    expect(page.locator(".tie.supersedes")).to_have_attribute("marker-end", "url(#supersedes)")


def test_a_lead_stands_under_the_matches_and_opens_its_passage(ui, page):
    page.goto(ui.address)
    lead = ui.post("/tools/search", json={"query": "days", "limit": 10}).json()["data"]["leads"][0]
    page.goto(page.url.partition("#")[0] + "#/search?q=days")
    page.locator(".lead").first.get_by_role("link", name=lead["source"]).click()
    expect(page.locator(".chunk.chosen")).to_contain_text(lead["text"].split()[-1])


def test_a_rejection_changes_the_next_searchs_hints(ui, page):
    with RawClient("serve", "-c", ui.container.store.files.uri) as agent:

        def disputed():
            [match] = agent.call("wire_search", query="referral bonus", source="docs/people", limit=1)["matches"]
            return "contradicts" in match["_meta"]["wire"]["navigate"].get("relationshipTypes", {})

        page.goto(f"{ui.address}#/review")
        pair = page.locator(".pair", has_text="referral bonus")
        expect(pair.locator("mark")).to_have_text(["3,000", "2,000"])
        assert disputed()
        pair.focus()
        page.keyboard.press("r")
        expect(pair.get_by_role("status")).to_contain_text("Rejected")
        assert not disputed()
        pair.get_by_role("button", name="Confirm").click()
        expect(pair.get_by_role("status")).to_have_text("Confirmed")
        assert disputed()


def test_an_unsure_finding_waits_on_the_page_until_it_is_confirmed(ui, page):
    [edge_id] = report(ui.container, "expire every 90 days", "do not expire", type="elaborates", sure=False)["recorded"]
    page.goto(ui.address)
    expect(page.locator(".audit")).to_contain_text("Not audited")
    page.get_by_role("link", name="1 unsure finding to review").click()
    page.get_by_role("button", name="Confirm").click()
    expect(page.locator(".pair").get_by_role("status")).to_have_text("Confirmed")
    assert edge_id in [edge.id for edge in ui.container.edges(verdict="confirmed")]


@pytest.mark.parametrize(
    "view", ["", "search?q=vacation", "source", "source?id=docs/customer/pricing.md", "graph", "review", "fixes"]
)
def test_each_view_fits_a_narrow_dark_window(ui, page, view):
    page.set_viewport_size({"width": 360, "height": 700})
    page.emulate_media(color_scheme="dark")
    page.goto(f"{ui.address}#/{view}")
    expect(page.locator("h1")).to_be_visible()
    assert page.evaluate("[document.documentElement.scrollWidth, getComputedStyle(document.body).backgroundColor]") == [
        360,
        "rgb(18, 21, 28)",
    ]


def test_html_in_names_and_text_shows_as_text_and_a_token_guards_the_page(folder, page):
    markup = "<img src=x onerror=document.title=1><script>document.title=1<"
    text = f"# Policy\n\nThe parking fee {markup}/script> is ${{}} a day."
    folder.relate({f"{markup}.md": text.format(5), "b.md": text.format(9), f"{markup}.pdf": "bad"})
    report(folder.container, "is $5 a day", "is $9 a day", reason=f"Reason {markup}")
    with listening("ui", "--no-browser", "-c", folder.location, WIRE_TOKEN="sesame") as ui:
        assert ui.get("/").status_code == 401
        page.goto(ui.address)
        for view in ("", "search?q=parking", "source", f"source?id=docs/{markup}.md", "graph", "fixes", "review"):
            page.goto(f"{ui.base_url}/#/{view}")
            expect(page.locator(f"[data-view={view.partition('?')[0] or 'overview'}]")).to_contain_text(markup[:25])
            assert page.locator("main img, main script").count() == 0
        expect(page.locator(".reason")).to_contain_text(f"Reason {markup}")


def test_another_sites_page_cannot_post_a_verdict(ui, page):
    before = ui.container.edges()
    target = f"{ui.address}edges/{before[0].id}/reject"

    class OtherSite(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(f'<form method="post" action="{target}"><button>Go</button></form>'.encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), OtherSite) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{site.server_port}/")
        post = (
            "url => fetch(url, {method: 'POST', headers: {'Content-Type': 'application/json'}}).then(() => 'sent', "
            "() => 'blocked')"
        )
        assert page.evaluate(post, target) == "blocked"
        page.get_by_role("button").click()
        expect(page.locator("body")).to_contain_text("foreign")
        site.shutdown()
    assert ui.post(target).status_code == 403
    assert ui.container.edges() == before
