import re

import pytest

from ingest.runtime.settings import DEFAULTS
from tests.reference import pages
from tests.support import ROOT

PAGES = [ROOT / "README.md", ROOT / "fixtures/README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_reference_pages_are_what_the_code_generates():
    for page, text in pages().items():
        assert page.read_text(encoding="utf-8") == text, "run: make docs"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_between_pages_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"), flags=re.S)
    assert [to for to in re.findall(r"\]\((?!https:)([^)#]+)", prose) if not (page.parent / to).exists()] == []


def test_every_setting_is_documented_with_its_default():
    source = "".join(
        path.read_text(encoding="utf-8")
        for package in ("ingest", "wire_server")
        for path in (ROOT / package).rglob("*.py")
    )
    page = (ROOT / "docs/settings.md").read_text(encoding="utf-8")
    assert {name for name in re.findall(r"WIRE_[A-Z_]*[A-Z]\b", source) if f"`{name}`" not in page} == {"WIRE_PARENT"}
    assert [name for name, value in DEFAULTS.items() if f"`{name}` | {value} |" not in page] == []


def test_the_python_example_runs(tmp_path, monkeypatch, capsys):
    [example] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(encoding="utf-8"), re.S)
    (tmp_path / "fixtures").symlink_to(ROOT / "fixtures")
    monkeypatch.chdir(tmp_path)
    exec(example, {})
    assert "$75" in capsys.readouterr().out
