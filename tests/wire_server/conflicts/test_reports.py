import csv
import io
import re
import shlex
import shutil
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from tests.support import ROOT, WIRE, environment, wire
from tests.wire_server.audit.reading import read_all, report
from tests.wire_server.conflicts.office import FILES, JIRA, STALE, fact_about
from wire_server import Container, WireError
from wire_server.conflicts.reports import as_csv, as_html, as_markdown
from wire_server.tools.fix_list import FixList

PIECES = ["<script>", "<img src=x>", "[a](b)", "![", "**", "_", "`", "# ", "- ", "1. ", "> ", "&lt;", "\\", "|", "~~"]
PIECES += ["=1+1", "@", "+", "\n", '"', ",", "word", " ", "é", "---", "<!--"]
TEXTS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join).filter(str.strip)


def list_with(text):
    place = {"id": "a~1", "source": text, "quote": text, "standing": "current", "sheet": text}
    fact = {
        "id": "fact-1",
        "state": "open",
        "about": text,
        "returned": 0,
        "versions": [{"places": [place]}],
        "edges": [],
    }
    audit = {"rounds": 0, "findings": 1, "percentRead": 0, "summary": "Not audited."}
    return FixList(conflicts=[fact], open=1, settled=0, lines_to_edit=0, audit=audit)


@given(TEXTS)
def test_users_text_stays_text_in_each_report(text):
    for render in (as_html, lambda listed: MarkdownIt().enable(["table", "strikethrough"]).render(as_markdown(listed))):
        page, plain = (LexborHTMLParser(render(list_with(one))) for one in (text, "plain"))
        assert [node.tag for node in page.css("*")] == [node.tag for node in plain.css("*")]
        assert page.css_first("blockquote").text().split() == text.split()
    [row] = csv.DictReader(io.StringIO(as_csv(list_with(text))))
    assert row["quote"].removeprefix("'") == text
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in row.values())


@pytest.mark.parametrize("ending", ["md", "csv", "html"])
def test_a_report_has_the_lines_and_the_audits_share_and_no_path(office, tmp_path, ending):
    office.container.settle(fact_about(office.container, "Trello").id, "faq.md")
    wire("conflicts", "--output", file := tmp_path / f"report.{ending}", "-c", office.location)
    text = file.read_text(encoding="utf-8-sig")
    assert all(words in text for words in (STALE["start.md"], "line 5", "£4", "Not audited"))
    assert len(re.findall('TO EDIT|"edit"', text)) == 4
    assert str(tmp_path) not in text


def test_a_report_says_that_a_folder_was_not_read_without_naming_its_path(office, tmp_path):
    (gone := tmp_path / "on-a-drive").mkdir()
    office.container.ingest(gone)
    gone.rmdir()
    office.container.ingest()
    assert str(gone) in office.container.conflicts().note
    for form in ("markdown", "csv", "html"):
        text = office.container.conflict_report(form)
        assert "could not be read: 1." in text
        assert tmp_path.name not in text.replace("\\", "")


def test_a_report_replaces_an_earlier_one_but_no_document(office, tmp_path):
    for _ in range(2):
        wire("conflicts", "--output", tmp_path / "report.csv", "-c", office.location)
    assert "left alone" in wire("conflicts", "--output", office.path / "faq.md", "-c", office.location, code=2).stderr
    assert (office.path / "faq.md").read_text(encoding="utf-8") == FILES["faq.md"]


def test_a_report_of_nothing_still_says_how_much_was_audited(folder):
    folder.ingest(FILES)
    read_all(folder.container)
    assert ["Audited: every" in folder.container.conflict_report(form) for form in ("markdown", "csv", "html")] == [
        True
    ] * 3
    with pytest.raises(WireError, match="Formats: markdown, csv, html"):
        folder.container.conflict_report("pdf")


def test_the_html_report_needs_no_server_and_fits_a_phone(office, tmp_path, browser):
    (file := tmp_path / "report.html").write_text(office.container.conflict_report("html"), encoding="utf-8")
    page, requests = browser.new_page(viewport={"width": 360, "height": 700}), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(file.as_uri())
    assert (page.locator("article").count(), page.evaluate("document.documentElement.scrollWidth")) == (3, 360)
    assert requests == [file.as_uri()]
    page.close()


def test_the_check_fails_only_on_what_the_baseline_lacks(office, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    container, check = office.container, ("conflicts", "check", "-c", office.location)
    assert len(container.check_conflicts().new) == 3
    wire(*check, "--update")
    (office.path / "start.md").rename(office.path / "first-day.md")
    office.ingest(
        {"leave.md": f"Moved down.\n\n{FILES['leave.md']}", "canteen.md": "# Food\n\nStaff get 30 days a year."}
    )
    assert "New conflicts: 0. Open, but as in the baseline: 3." in wire(*check).stdout
    [edge] = report(container, "25 days", "30 days")["recorded"]
    assert "\ndocs/canteen.md:3: “Staff get 30 days a year.”" in wire(*check, code=1).stdout
    container.settle(edge, "leave.md")
    assert container.check_conflicts().new == []


def test_a_known_conflict_that_spreads_to_another_page_fails_the_check(office, tmp_path):
    office.container.check_conflicts(baseline := tmp_path / "known.json", update=True)
    office.ingest({"new.md": "# Contractors\n\nContractors file leave requests in Trello too."})
    report(office.container, JIRA, "Contractors file leave")
    [fact] = office.container.check_conflicts(baseline).new
    assert (len(fact.places), [place.source for place in fact.places if place.is_new]) == (6, ["docs/new.md"])


def test_the_check_never_passes_without_looking(office, tmp_path):
    (other := tmp_path / "package.json").write_text('{"name": "x"}')
    for container, options, cause in [
        (Container.open(tmp_path / "none"), {}, "run wire ingest first"),
        (office.container, {"baseline": tmp_path / "typo.json"}, "no baseline.*--update"),
        (office.container, {"baseline": other}, "is no baseline"),
        (office.container, {"baseline": other, "update": True}, "left alone"),
    ]:
        with pytest.raises(WireError, match=cause):
            container.check_conflicts(**options)
    office.write({"faq.md": "Changed."})
    with pytest.raises(WireError, match="Changed on disk"):
        office.container.check_conflicts()


READER = """
import json, re, sys
entries = [json.loads(line) for line in sys.stdin if line.startswith('{"id"')]
ends = [(one["id"], found[0]) for one in entries if (found := re.search("Staff get .. days", one["content"]))]
pair = [{"from": a, "fromQuote": x, "to": b, "toQuote": y} for a, x in ends for b, y in ends if x < y]
print(json.dumps({"findings": pair}))
"""


def test_the_docs_recipe_fails_the_change_that_brings_a_conflict(folder, tmp_path, tmp_path_factory):
    section = (ROOT / "docs/fixing.md").read_text(encoding="utf-8").partition("## A check for CI")[2]
    first, later = re.findall(r"```sh\n(.*?)```", section, re.S)
    first = f"set -e\n{first}"  # it is typed by hand, so only the later one says so itself
    (reader := tmp_path / "reader.py").write_text(READER)

    def run(recipe, checkout):
        script = f'wire() {{ {shlex.join(WIRE)} "$@"; }}\n{recipe}'.replace(
            "ingest docs", "ingest docs --model fast --no-graph"
        )
        settings = environment(READER=shlex.join([sys.executable, str(reader)]))
        return subprocess.run(["sh", "-c", script], cwd=checkout, env=settings, capture_output=True, encoding="utf-8")

    folder.write(FILES)
    assert run(first, tmp_path).returncode == 0
    folder.write({"new.md": "# Leave for new staff\n\nStaff get 30 days a year."})
    failed = run(later, tmp_path)
    assert (failed.returncode, "\ndocs/new.md:3: " in failed.stdout) == (1, True), failed.stderr
    assert run(first, tmp_path).returncode == 0
    second = shutil.copytree(tmp_path, tmp_path_factory.mktemp("second"), dirs_exist_ok=True)
    passed = run(later, second)
    assert (passed.returncode, "as in the baseline: 1." in passed.stdout) == (0, True), passed.stdout
    assert (
        "New conflicts" not in run(f"READER=false; echo 'Staff get 9 days a year.' > docs/a.md\n{later}", second).stdout
    )
