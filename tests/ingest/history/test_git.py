import random
import textwrap
from datetime import date

from ingest.history import blame
from tests.repositories import commit, git
from tests.samples import word_file
from tests.support import Folder, inside

LEAVE = """# Leave

## Asking

Ask your manager two weeks ahead, unless it is urgent. See [the rota](rota.md) for who is away in that week.

## Sickness

- Call before nine.
- Bring a note after five days.

## Carrying over

You may carry five days into the next year, and must take them before the end of March.
"""
REFORMATTED = """Leave
=====

Asking
------
Ask your manager **two weeks** ahead, unless
it is urgent. See [the rota](../rota.md) for who
is away in that week.

SICKNESS
--------
1. Call before ten.

2. Bring a note after five days.

Carrying over
-------------
> You may carry five days into the next year,
> and must take them before the end of March.
""".replace("\n", "\r\n")


def days(folder, name):
    found = folder.container.navigate(f"docs/{name}", mode="source", responseFormat="detailed").entries
    return [(entry.provenance.changed_at, entry.provenance.changed_by) for entry in found]


def by_git(*listed):
    return [(day, day and "git") for day in listed]


def test_only_an_edit_gives_a_day_and_a_shallow_clone_gives_no_false_one(folder, tmp_path):
    commit(folder, "2019-03-04", {"leave.md": LEAVE, "rota.md": "# Rota\n\nIt hangs by the door."})
    commit(folder, "2021-06-07", {"leave.md": LEAVE.replace("nine", "ten")})
    (folder.path / "hr").mkdir()
    git(folder.path, "mv", "leave.md", "hr/time off.md")
    commit(folder, "2022-01-10")
    commit(folder, "2023-02-11", {"hr/time off.md": REFORMATTED})
    commit(folder, "2024-05-12", {"hr/time off.md": REFORMATTED.replace("March", "April")})
    folder.ingest()
    assert days(folder, "hr/time off.md") == by_git("2019-03-04", "2021-06-07", "2024-05-12")
    assert [row["changedAt"] for row in folder.rows("Document")] == ["2024-05-12", "2019-03-04"]

    git(tmp_path, "clone", "--depth=2", folder.path.as_uri(), "clone/docs")
    clone = Folder(tmp_path / "clone")
    clone.ingest()
    assert days(clone, "hr/time off.md") == by_git(None, None, "2024-05-12")
    assert days(clone, "rota.md") == by_git(None)
    git(clone.path, "fetch", "--unshallow")
    clone.ingest()
    assert days(clone, "hr/time off.md") == days(folder, "hr/time off.md")


def test_a_cut_ending_a_revert_and_a_branch_each_have_their_own_day(folder):
    commit(folder, "2019-01-01", {"leave.md": LEAVE})
    git(folder.path, "switch", "--create", "side")
    commit(folder, "2020-02-02", {"leave.md": LEAVE.replace(", and must take them before the end of March", "")})
    git(folder.path, "switch", "main")
    commit(folder, "2021-03-03", {"leave.md": LEAVE.replace("two weeks", "a day")})
    commit(folder, "2022-04-04", {"leave.md": LEAVE})
    commit(folder, "2022-05-05", {"leave.md": LEAVE.replace("nine", "ten")})
    git(folder.path, "merge", "side", "--message=Merge", day="2023-05-05")
    folder.ingest()
    assert days(folder, "leave.md") == by_git("2022-04-04", "2022-05-05", "2020-02-02")


def test_text_keeps_its_day_when_it_moves_to_another_page_or_into_the_folder(folder, tmp_path):
    (tmp_path / "old").mkdir()
    (tmp_path / "old/leave.md").write_text(LEAVE)
    (tmp_path / ".gitignore").write_text("container")
    commit(folder, "2019-01-01", top=tmp_path)
    git(tmp_path, "mv", "old/leave.md", "docs/leave.md")
    commit(folder, "2020-01-01", top=tmp_path)
    kept, moved = LEAVE.split("## Carrying")
    commit(folder, "2021-01-01", {"leave.md": kept, "year.md": f"## Carrying{moved}\n## New\n\nFresh."}, tmp_path)
    folder.ingest()
    assert days(folder, "leave.md") == by_git("2019-01-01", "2019-01-01")
    assert days(folder, "year.md") == by_git("2019-01-01", "2021-01-01")


def test_a_move_in_two_commits_is_no_change(folder):
    commit(folder, "2019-01-01", {"leave.md": LEAVE, "form.docx": (form := word_file(["Text."]))})
    commit(folder, "2023-01-01", {"hr/leave.md": LEAVE, "hr/form.docx": form})
    git(folder.path, "rm", "leave.md", "form.docx")
    commit(folder, "2023-01-02")
    folder.ingest()
    assert days(folder, "hr/leave.md") + days(folder, "hr/form.docx") == by_git("2019-01-01") * 4


def test_a_small_edit_is_a_change_and_new_markup_is_not(folder):
    edits = {
        "minus.md": ("Keep it at 18 degrees.", "Keep it at -18 degrees."),
        "tick.md": ("Dogs allowed ❌", "Dogs allowed ✅"),
        "struck.md": ("Park in the yard.", "~~Park in the yard.~~"),
        "cut.md": ("# Cars\n\nPark in the yard.\n\nExcept on Mondays.", "# Cars\n\nPark in the yard."),
        "operator.py": ("area = a * b", "area = a / b"),
    }
    markup = {
        "link.md": ("See https://example.org now.", "See <https://example.org> now."),
        "fence.md": ("Run:\n\n```\nmake\n```", "Run:\n\n```sh\nmake\n```"),
        "section.md": ("# Bikes\n\nUse the shed.\n\n# Vans\n\nUse the street.", "# Bikes\n\nUse the shed."),
        "heading.md": (
            "# Keys\n\nSign for one.\n\nBring it back.",
            "# Keys\n\nSign for one.\n\n# Then\n\nBring it back.",
        ),
    }
    for at, day in enumerate(("2019-01-01", "2023-01-01")):
        commit(folder, day, {name: texts[at] for name, texts in (edits | markup).items()})
    folder.ingest()
    first = {name: days(folder, name)[0][0] for name in edits | markup}
    assert first == dict.fromkeys(edits, "2023-01-01") | dict.fromkeys(markup, "2019-01-01")


def test_a_bulk_import_dates_nothing_and_an_uncommitted_edit_is_dated_as_seen(folder):
    commit(folder, "2019-01-01", {"leave.md": LEAVE} | {f"{n}.md": f"Page {n}." for n in range(12)})
    folder.ingest()
    assert days(folder, "leave.md") == by_git(None, None, None)
    folder.ingest({"leave.md": LEAVE.replace("nine", "ten")})
    assert days(folder, "leave.md") == [(None, None), (date.today().isoformat(), "seen"), (None, None)]
    commit(folder, "2024-02-02")
    folder.ingest()
    assert days(folder, "leave.md") == by_git(None, "2024-02-02", None)


def test_rows_web_pages_and_binary_files_are_dated_too(folder):
    rows, page = "item,price\nTea,2\nCake,{}\n", "<h1>A</h1><p>One &amp; two.</p><h1>B</h1><p>Costs <b>{}</b>.</p>"
    files = {"bare.docx": word_file(["Text."]), "dated.docx": word_file(["Text."], day="2015-05-05")}
    commit(folder, "2019-01-01", {"menu.csv": rows.format(3), "page.html": page.format(3), **files})
    (folder.path / "bare.docx").rename(folder.path / "moved.docx")
    commit(folder, "2020-01-01", {"menu.csv": rows.format(4), "page.html": page.format(4)})
    folder.ingest()
    assert days(folder, "menu.csv") == days(folder, "page.html") == by_git("2019-01-01", "2020-01-01")
    assert (days(folder, "moved.docx"), days(folder, "dated.docx")) == (
        by_git("2019-01-01"),
        [("2015-05-05", "document")],
    )


def test_random_histories_give_each_passage_the_day_of_its_last_edit(folder):
    draw = random.Random(3)
    pages = {f"p{page}.md": {f"Part {page}{part}": (0, "2001-01-01") for part in "abcd"} for page in range(4)}
    widths = dict.fromkeys(pages, 80)

    def text(name):
        rule = "The limit for {} is {} units, which holds on every working day and for all of the staff."
        parts = (f"## {h}\n\n{textwrap.fill(rule.format(h, n), widths[name])}" for h, (n, _) in pages[name].items())
        return "\n\n".join(parts)

    commit(folder, "2001-01-01", {name: text(name) for name in pages})
    for year in range(2002, 2024):
        day, (name, other) = f"{year}-01-01", draw.sample(sorted(pages), 2)
        part, step = draw.choice(sorted(pages[name])), draw.choice(["edit", "edit", "wrap", "rename", "move"])
        if step == "edit":
            pages[name][part] = year, day
        elif step == "rename":
            (folder.path / name).unlink()
            pages[f"{year}.md"], widths[f"{year}.md"] = pages.pop(name), draw.randrange(30, 90)
        elif step == "move" and len(pages[name]) > 1:
            pages[other][part] = pages[name].pop(part)
        else:
            widths[name] = 20 if widths[name] > 40 else 70
        commit(folder, day, {name: text(name) for name in pages} | {".year": day})
    folder.ingest()
    assert {n: days(folder, n) for n in pages} == {n: by_git(*(day for _, day in p.values())) for n, p in pages.items()}


def test_a_new_commit_has_only_its_own_files_traced(folder, monkeypatch):
    commit(folder, "2019-01-01", {f"{n}.md": f"Page {n}." for n in range(5)})
    folder.ingest()
    traced, real = [], blame.Blame.days
    monkeypatch.setattr(blame.Blame, "days", lambda own, trails: (traced.extend(trails), real(own, trails))[1])
    commit(folder, "2020-01-01", {"3.md": "Changed."})
    folder.ingest()
    folder.ingest()
    assert [inside(trail.source) for trail in traced] == ["3.md"]


def test_a_repository_s_own_settings_run_no_program(folder, tmp_path):
    commit(folder, "2019-01-01", {"leave.md": LEAVE, ".gitattributes": "* diff=own filter=own"})
    commit(folder, "2020-01-01", {"leave.md": LEAVE.replace("nine", "ten")})
    program, trace = tmp_path / "program", tmp_path / "ran"
    program.write_text(f"#!/bin/sh\ntouch '{trace}'\n")
    program.chmod(0o755)
    first = git(folder.path, "rev-parse", "HEAD~:leave.md").stdout.decode().strip()
    (folder.path / ".git/objects" / first[:2] / first[2:]).unlink()  # as in a partial clone, which would fetch it
    programs = (
        "core.fsmonitor core.pager diff.external diff.own.textconv filter.own.clean filter.own.smudge gpg.program"
    )
    settings = dict.fromkeys([*programs.split(), "remote.origin.uploadpack"], program)
    settings |= {"log.showSignature": "true", "remote.origin.promisor": "true", "remote.origin.url": folder.path}
    for name, value in settings.items():
        git(folder.path, "config", name, value)
    assert folder.ingest().added == 1
    assert not trace.exists()
    assert days(folder, "leave.md") == by_git(None, None, None)
    git(folder.path, "status")
    assert trace.exists()


def test_without_git_the_cause_is_named_and_a_later_ingest_has_the_days(folder, monkeypatch):
    commit(folder, "2019-01-01", {"a.md": "One.", "b.md": "Two."})
    with monkeypatch.context() as changed:
        changed.setenv("PATH", "")
        assert "git is not installed" in folder.ingest().warnings[0].reason
    assert days(folder, "a.md") == by_git(None)
    folder.ingest()
    assert days(folder, "a.md") == by_git("2019-01-01")
