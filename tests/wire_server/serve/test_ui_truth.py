"""The page says what is true: of changed files, code, a stopped server, old links and old editions."""

from playwright.sync_api import expect

from tests.support import opened
from tests.wire_server.audit.reading import report


def test_after_an_edit_text_is_fresh_or_warned_of_and_an_old_link_leads_on(folder, page):
    folder.ingest({"gate.md": "# Gate\n\nThe gate opens at seven.", "shed.md": "# Shed\n\nIt is locked."})
    gate, shed = (folder.entries(name)[0].id for name in ("gate.md", "shed.md"))
    with opened(folder) as ui:
        page.goto(f"{ui.address}#/search?q=gate")
        expect(page.locator(".match").first).to_contain_text("seven")
        (folder.path / "shed.md").unlink()
        folder.ingest({"gate.md": "# Gate\n\nThe gate opens at eight."})
        page.get_by_role("button", name="Search").click()
        expect(page.locator(".match").first).to_contain_text("eight")
        folder.write({"gate.md": "# Gate\n\nThe gate opens at nine sharp."})
        page.locator(".match h2 a").first.click()
        expect(page.locator(".stale")).to_contain_text("has changed on disk")
        page.get_by_role("button", name="Read the changes").click()
        expect(page.locator(".chunk")).to_contain_text("nine sharp")
        page.goto(f"{ui.address}#/source?id={gate}")
        expect(page.locator("main")).to_contain_text("This is the document as it is now")
        for view in ("source", "graph"):
            page.goto(f"{ui.address}#/{view}?id={shed}")
            expect(page.locator(f"[data-view={view}]").get_by_role("link", name="the sources")).to_be_visible()
            expect(page.locator("main")).not_to_contain_text(shed)


def test_code_stands_as_written(folder, page):
    code = "# comment on buffers\nsize = 2**16 + 2**8\nf[name](*args)\ng[key](a.b)\n"
    prose = "The buffer holds 2**16 bytes, set by `f[name](*args)`."
    folder.ingest({"buffer.py": code, "buffer.md": f"# Buffers\n\n{prose}\n\n```\n{code}```", "b.md": "It holds 4 KB."})
    report(folder.container, "The buffer holds", "It holds 4 KB")
    with opened(folder) as ui:
        page.goto(f"{ui.address}#/search?q=comment+on+buffer+size+holds")
        expect(page.locator(".match", has_text="docs/buffer.py").locator(".passage")).to_have_text(code)
        expect(page.locator(".match", has_text="docs/buffer.md ·").locator(".passage")).to_contain_text(prose)
        expect(page.locator(".match", has_text="docs/b.md ·").locator(".notice")).to_contain_text(prose)
        for view in ("fixes", "review", "source?id=docs/b.md"):
            page.goto(f"{ui.address}#/{view}")
            expect(page.locator(f"[data-view={view.partition('?')[0]}]")).to_contain_text(prose)


def test_no_graph_a_missing_pass_and_a_stopped_server_are_each_told(folder, page):
    folder.ingest({"gate.md": "The gate opens at seven."}, graph=False)
    with opened(folder, WIRE_TOKEN="sesame") as ui:
        for address in (ui.base_url, f"{ui.base_url}/?pass=old"):
            page.goto(str(address))
            expect(page.locator("body")).to_contain_text("Open the address that wire ui printed")
        page.goto(ui.address)
        expect(page.locator("main")).to_contain_text("read without the graph")
        expect(page.locator("main")).not_to_contain_text("in progress")
        expect(page.locator("#stopped")).to_be_hidden()
    expect(page.get_by_role("alert")).to_contain_text("Start it again with: wire ui")


def test_an_old_edition_is_marked_and_linked_and_review_shows_what_differs(folder, page):
    sections = "".join(
        f"## Part {n}\n\nRule {n} of the hall stays as it was. " + "Keep it tidy. " * 40 + "\n\n" for n in range(12)
    )
    text = f"# Hire terms\n\n{sections}## Deposit\n\nThe deposit is £{{}}."
    folder.relate({"hire-terms-v1.md": text.format(50), "hire-terms-v2.md": text.format(80)})
    with opened(folder) as ui:
        page.goto(f"{ui.address}#/source")
        expect(page.locator(".standing")).to_have_text("Outdated superseded by hire-terms-v2.md")
        page.goto(f"{ui.address}#/source?id={folder.entries('hire-terms-v1.md')[-1].id}")
        expect(page.locator(".chunk.chosen")).to_be_in_viewport()
        expect(page.locator(".pinned").get_by_role("link", name="hire-terms-v2.md")).to_be_in_viewport()
        page.goto(f"{ui.address}#/review")
        expect(page.locator(".differences li")).to_have_text(["The deposit is £80.", "The deposit is £50."])
        expect(page.locator(".differences mark")).to_have_text(["80", "50"])
        page.set_viewport_size({"width": 390, "height": 800})
        page.goto(f"{ui.address}#/graph")
        expect(page.locator(".node")).to_have_count(2)
        for node in page.locator(".node").all():
            expect(node).to_be_in_viewport(ratio=1)
            assert node.bounding_box()["width"] > 200
