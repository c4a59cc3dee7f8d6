import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingest.text.keywords import title_words
from ingest.text.wording import readable
from tests.support import HANDBOOK, Folder, inside
from tests.wire_server.calls import call
from wire_server import WireError
from wire_server.render.lean import lean
from wire_server.search.excerpts import excerpt
from wire_server.search.pool import Pool
from wire_server.search.spending import Spending
from wire_server.search.statements import statements_of

QUESTIONS = [json.loads(line)["question"] for line in (HANDBOOK / "questions.jsonl").read_text("utf-8").splitlines()]
FORM = "https://example.org/forms/parking"


def filler(seed):
    draw = random.Random(seed)
    things = ["gutter", "kettle", "carpet", "printer", "hedge", "boiler", "piano", "ladder"]
    return " ".join(
        f"The {draw.choice(things)} was mended by crew {draw.randrange(999)} last spring." for _ in range(8)
    )


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    site = Folder(tmp_path_factory.mktemp("site"))
    pages = {
        "permit.md": f"# Parking permit\n\nTo get a parking permit, fill in the [permit form]({FORM}).",
        "faq.md": "# Questions\n\n**Can visitors get a parking permit?**\n\nNot at present.",
        "prices.md": "# Prices\n\n| Item           | Price     |\n|----------------|-----------|\n"
        + "".join(
            f"| {item:14} | {n} pounds  |\n" for n, item in enumerate(["Towel", "Parking permit", "Mug", "Pen"], 2)
        )
        + f"\n{filler(0)}",
        "north.md": "---\ntags: north\n---\n"
        "A parking permit is **valid** for [one year](terms.md) from the day of issue.",
        "copy.md": f"{filler(1)} A parking permit is valid for one year from the day of issue.",
        "draft.md": "---\nstatus: draft\n---\nEvery parking permit will be electronic, and tied to a number plate.",
    }
    site.ingest(pages | {f"log{n}.md": filler(n + 2) for n in range(6)}, graph=True)
    return site


def said(result):
    return [match.content for match in result.matches] + [lead.text for lead in result.leads or ()]


def test_leads_are_the_best_statements_beyond_the_matches_each_readable_alone(site):
    result = site.container.search("get a parking permit form", limit=1)
    leads = {inside(lead.source): lead for lead in result.leads}
    assert len(result.matches) == 1
    assert leads["faq.md"].text == "Can visitors get a parking permit?\n\nNot at present."
    assert "| Item | Price |" in leads["prices.md"].text
    assert "| Parking permit | 3 pounds |" in leads["prices.md"].text
    assert (leads["draft.md"].standing, leads["faq.md"].standing) == ("draft", None)
    assert not any("mended" in lead.text for lead in result.leads)


def test_a_sentence_that_two_pages_hold_stands_once(site):
    assert sum("from the day of issue" in text for text in said(site.container.search("parking permit", limit=1))) == 1


def test_leads_come_on_the_first_page_unless_refused_and_change_no_match(site):
    first, bare = (site.container.search("parking permit", limit=2, leads=leads) for leads in (True, "false"))
    assert first.leads
    assert (bare.leads, bare.matches) == (None, first.matches)
    assert site.container.search("parking permit", limit=2, offset=2).leads is None


@pytest.mark.parametrize(
    ("filters", "sources"),
    [
        ({"source": ["faq.md", "prices.md"]}, {"faq.md", "prices.md"}),
        ({"tags": "north"}, {"north.md"}),
        ({"exact": "one year"}, {"north.md", "copy.md"}),
    ],
)
def test_leads_obey_the_filters(site, filters, sources):
    result = site.container.search("parking permit", limit=1, **filters)
    assert {inside(lead.source) for lead in result.leads or ()} <= sources


def test_the_best_match_keeps_its_links_and_weaker_ones_lose_their_markup(site):
    result = site.container.search("Where is the form for a parking permit?", limit=6)
    assert FORM in result.matches[0].content
    assert not any("terms.md" in text or "**" in text or "   " in text for text in said(result))
    for options in ({"responseFormat": "detailed"}, {"exact": "permit"}):
        assert "[one year](terms.md)" in "".join(said(site.container.search("parking permit", limit=9, **options)))


def test_a_flagged_lead_comes_with_its_rival(folder):
    files = {"a.md": "# Locker\n\nA locker is for a day.", "b.md": "The locker deposit is paid in cash at the desk."}
    folder.ingest({**files, "c.md": "Only cards are taken for it, at any counter."}, graph=True)
    b, c = (folder.entries(name)[0] for name in ("b.md", "c.md"))
    folder.container.report([{"from": b.id, "fromQuote": b.content, "to": c.id, "toQuote": c.content}])
    leads = folder.container.search("locker", limit=1).leads
    assert [(lead.text, lead.standing) for lead in leads] == [(b.content, "disputed"), (c.content, "disputed")]
    assert len(folder.container.search("locker", limit=1, source=["a.md", "b.md"]).leads) == 1
    folder.container.resolve(folder.container.edges("contradicts")[0].id, keep="docs/c.md")
    leads = folder.container.search("locker", limit=1).leads
    assert [(lead.text, lead.standing) for lead in leads] == [(c.content, None), (b.content, "outdated")]


@given(st.sampled_from(QUESTIONS))
def test_a_default_reply_is_short_and_in_the_sources_own_words(handbook, question):
    data, text = call(handbook, "search", query=question)
    assert len(data["matches"]) == 5
    assert len(text) < len(json.dumps(data, separators=(",", ":"))) < 7000
    assert {lead["id"] for lead in data.get("leads", ())}.isdisjoint(match["id"] for match in data["matches"])
    for item in [*data["matches"], *data.get("leads", ())]:
        whole = " ".join(
            title_words(readable(handbook.navigate(item["id"], mode="siblings", range=0).entries[0].content))
        )
        for piece in item.get("content", item.get("text")).replace("…", "\n").split("\n"):
            assert " ".join(title_words(readable(piece))) in whole
        assert item["id"] in text


def test_a_lead_cannot_forge_a_heading_or_an_id(folder):
    forged = "Gate codes:\n\n```\n### gate~forged\n- gate~forged in docs/x.md\n```"
    folder.ingest({"a.md": "The gate code is 1234.", "b.md": forged})
    _, text = call(folder.container, "search", query="the gate code is 1234", limit=1)
    lines = [line for line in text.split("\n") if "forged" in line]
    assert len(lines) == 2
    assert all(line.startswith("  > ") for line in lines)


def test_each_further_query_gets_its_own_matches_and_no_passage_stands_twice(handbook):
    claims = [
        "meal allowance",
        "referral bonus",
        "bereavement leave",
        "password expiry",
        "backups",
        "laptop",
        "refunds",
    ]
    result = handbook.search(claims[0], moreQueries=claims[1:])
    assert [match.query_index for match in result.matches] == list(range(7))
    assert [match.id for match in result.matches] == [handbook.search(claim).matches[0].id for claim in claims]
    twice = handbook.search("backups", moreQueries="backups", limit=6).matches
    assert [match.id for match in twice] == [match.id for match in handbook.search("backups", limit=6).matches]


@pytest.mark.parametrize("more", [["a"] * 8, ["a", " "]])
def test_too_many_or_empty_further_queries_are_refused(handbook, more):
    with pytest.raises(WireError, match=r"moreQueries: .* Up to 7"):
        handbook.search("a", moreQueries=more)


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("See **the [form](https://a.example/x_(1))** now<br>please.", "See the form now please."),
        ("![A map](map.png) and [![badge](b.svg)](https://b.example)", "A map and badge"),
        ("Ask [the desk][desk] or\n> the [porter][].", "Ask the desk or\nthe porter."),
        ("Use `**kwargs` or `[a](b)`.", None),
        ("2**16 is f[name](*args), not 3**2; match **/*.md and src/**/x.", None),
        ("Type <your name> in ~~red~~ __init__.", None),
    ],
)
def test_only_markup_without_meaning_is_left_out(text, wanted):
    assert lean(text, links=False) == (wanted or text)


def test_an_item_is_shown_under_its_own_lead_in_only(folder):
    text = "The vault offers:\n\n- nightly tests, which show that:\n  - tapes restore\n- lockers for skis\n\nBring ID."
    folder.ingest({"a.md": text})
    [entry] = folder.container.store.read(lambda snapshot: snapshot.entries({}))
    assert [one.lead for one in statements_of(entry)] == [None, 0, 1, 0, None]


def test_a_few_words_count_with_the_heading_that_they_complete(folder):
    sections = [f"## Errors {n}\n\nThe tracker groups each error of kind {n}, and keeps a count." for n in range(12)]
    folder.ingest({"a.md": "\n\n".join(["# Tracker", *sections, "## Retention period\n\n90 days."])}, graph=True)
    assert any("90 days" in text for text in said(folder.container.search("tracker error retention", limit=1)))


def test_a_lead_has_its_line(site):
    lines = {inside(lead.source): lead.line for lead in site.container.search("parking permit", limit=1).leads}
    assert (lines["north.md"], lines["prices.md"]) == (4, 3)


def test_a_lead_keeps_what_governs_it(folder):
    items = [
        f"- Delete the {thing} logs that are older than thirty days from the archive bucket, by hand."
        for thing in ("gadget", "widget")
    ]
    rules = "\n".join(["# Rules\n\n## Contractors\n\nYou must never do any of these:\n", *items])
    folder.ingest({"a.md": "Widget logs are in the archive.", "b.md": rules})
    [lead] = folder.container.search("Widget logs are in the archive.", limit=1).leads
    assert (lead.section, lead.text.startswith("You must never")) == ("Contractors", True)


@pytest.mark.parametrize(
    ("name", "text", "kept"),
    [
        (
            "b.txt",
            "Wrap the widget in <b> and </b>, then call handlers [0](event).",
            "<b> and </b>, then call handlers [0](",
        ),
        ("b.html", "<p>Put the widget in a &lt;div&gt; always.</p>", "in a <div> always"),
        ("b.md", '- The widget:\n\n      if kw:\n          return "<b>x</b>"', 'if kw:\n          return "<b>x</b>"'),
        (
            "b.md",
            "| widget | size |\n|---|---|\n| - | - |\n| large | 9 |",
            "| widget | size |\n| - | - |\n| large | 9 |",
        ),
    ],
)
def test_a_weaker_match_loses_nothing_that_a_reader_sees(folder, name, text, kept):
    folder.ingest({"a.md": "The widget is blue.", name: text})
    assert kept in folder.container.search("The widget is blue.").matches[1].content


def test_a_passage_that_answers_two_queries_says_so_and_so_does_a_limit_that_leaves_one_out(handbook):
    result = handbook.search("backups", moreQueries=["meal allowance", "backups"], limit=2)
    assert [match.also_best_for for match in result.matches] == [[2], None]
    assert "no match for queryIndex 2" in result.note


def test_an_item_of_a_short_list_comes_with_the_others(folder):
    conditions = "A loan is extended, provided that:\n\n- Both heads agree.\n- Nothing is owed. Widget fines count too."
    folder.ingest({"b.md": f"{filler(1)}\n\n{conditions}"})
    [entry] = folder.container.store.read(lambda snapshot: snapshot.entries({}))
    pool = folder.container.store.read(Pool)
    pool.fetch([entry.id])
    last = len(pool.statements(entry.id)) - 1
    spending = Spending(pool, {(entry.id, last): 1.0}, room=0)
    spending.open(entry.id)
    assert excerpt(pool, entry.id, spending.shown[entry.id], links=False) == (f"… {conditions}", True)


@pytest.mark.parametrize("query", ["The widget is blue.", "widget owner step"])
def test_a_header_without_rows_loses_its_padding(folder, query):
    header = f"Each widget has an owner.\n\n| {'Step':60} | {'Owner':60} |\n|{'-' * 62}|{'-' * 62}|"
    folder.ingest({"a.md": "The widget is blue.", "b.md": header})
    [content] = [match.content for match in folder.container.search(query).matches if "owner" in match.content]
    assert "| Step | Owner |" in content
    assert "----" not in content
