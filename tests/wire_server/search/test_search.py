import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import Folder

HASH = "9fceb02d0ae598e95dc970b74767f19372d61af8"
IDENTIFIERS = {
    "DEC-0054": "DEC-0045",
    "ERR_CONN_42": "ERR_CONN_24",
    "--store-path": "--path-store",
    "1.0.21": "1.21.0",
    "@scope/pkg": "@pkg/scope",
    "getUserName": "getNameUser",
    HASH: HASH[::-1],
}


@pytest.fixture(scope="module")
def shelf(tmp_path_factory):
    shelf = Folder(tmp_path_factory.mktemp("shelf"))
    for number, (wanted, decoy) in enumerate(IDENTIFIERS.items()):
        shelf.write(
            {f"wanted{number}.md": f"The garden committee met on a rainy day, and in passing noted {wanted} as well."}
        )
        shelf.write({f"decoy{number}.md": f"{decoy} {decoy}: all about {decoy}."})
    filler = " ".join(f"The tide came in and went out again on day {n}." for n in range(400))
    shelf.write(
        {
            "budget.md": "---\ndate: 2024-05-01\ntags: [money, Plan]\n---\nThe budget is roughly nine thousand.",
            "it.md": "---\ndate: 2025-05-01\ntags: money\n---\nAsk IT for a keyboard.",
            "cpp.md": "The engine is written in C++ throughout.",
            "c.md": "Vitamin C is found in oranges.",
            "chinese.md": "我们公司的预算将在下个月公布。",
            "cv.md": "Send your résumé by post.",
            "short.txt": "Zebra.",
            "long.md": f"{filler} The lighthouse keeper breeds alpacas.",
            **{f"{name}/copy.md": "# Parking\n\nBicycles go in the basement." for name in "abc"},
        }
    )
    shelf.ingest(model="default")
    return shelf


@pytest.mark.parametrize("form", ["{}", '"{}"', "what is {} about?"])
@pytest.mark.parametrize("number", range(len(IDENTIFIERS)))
def test_an_identifier_finds_its_passage_first(shelf, number, form):
    assert shelf.found(form.format(list(IDENTIFIERS)[number]))[0] == f"wanted{number}.md"


@pytest.mark.parametrize(
    ("query", "source"),
    [
        ("what's the budget, roughly?", "budget.md"),
        ("keyboard AND (", "it.md"),
        ("IT", "it.md"),
        ("C++", "cpp.md"),
        ("预算", "chinese.md"),
        ("resume", "cv.md"),
        ("zebra", "short.txt"),
    ],
)
def test_keywords_count_whatever_their_form(shelf, query, source):
    best = shelf.container.search(query, responseFormat="detailed").matches[0]
    assert best.provenance.source == f"docs/{source}"
    assert best.score_parts["keyword"] > 0


@given(
    st.one_of(
        st.sampled_from(['"', "a AND (", "'; DROP", "\\", "%", "\0x"]),
        st.text(min_size=1, max_size=40).filter(str.strip),
    )
)
def test_any_text_is_a_query_and_a_filter(shelf, text):
    assert len(shelf.container.search(text).matches) == 5
    filtered = shelf.container.search("budget", source=[text + "§"], tags=[text + "§"])
    assert (filtered.matches, "No source matches" in filtered.note) == ([], True)


def test_the_far_end_of_a_long_paragraph_is_found_by_meaning(shelf):
    assert "alpacas" in shelf.container.search("who raises llamas?").matches[0].content


def test_an_empty_container_says_so_and_is_not_created(folder):
    result = folder.container.search("anything")
    assert (result.matches, "empty" in result.note, folder.location.exists()) == ([], True, False)


def test_copies_are_one_match_that_names_the_others(shelf):
    matches = [match for match in shelf.container.search("bicycles basement").matches if "Bicycles" in match.content]
    assert [(m.provenance.source, m.provenance.copies) for m in matches] == [
        ("docs/a/copy.md", ["docs/b/copy.md", "docs/c/copy.md"])
    ]
    assert shelf.found("bicycles", source="docs/c") == ["c/copy.md"]


@pytest.mark.parametrize(
    ("filters", "sources"),
    [
        ({"tags": "money"}, ["budget.md", "it.md"]),
        ({"tags": ["money", "plan"]}, ["budget.md"]),
        ({"since": "2025"}, ["it.md"]),
        ({"before": "2025-05-01"}, ["budget.md"]),
        ({"since": "7d", "before": "2025-06"}, []),
        ({"source": ["*.txt", "docs/cv"]}, ["cv.md", "short.txt"]),
    ],
)
def test_filters_apply_before_the_cut(shelf, filters, sources):
    assert sorted(shelf.found("garden committee", **filters)) == sources


def test_a_source_filter_finds_one_file_among_ten_thousand_closer_chunks(folder):
    crowd = "\n\n".join(f"# Refunds\n\nRefund policy {n % 40}." for n in range(10_000))
    folder.ingest({"crowd.md": crowd, "wanted.md": "Money may come back to you."})
    assert folder.container.store.manifest().tables["vectors"].indexed >= 10_000
    assert folder.found("refund policy", source="docs/wanted.md") == ["wanted.md"]
    assert len(folder.found("refund policy", limit=10)) == 10


def test_pages_of_matches_continue_the_same_order(handbook):
    def ids(**options):
        return [match.id for match in handbook.search("how long are backups kept", **options).matches]

    assert ids(limit=4) + ids(limit=4, offset=4) + ids(limit=40, offset=8)[:4] == ids(limit=12)


def test_a_weaker_match_is_cut_to_the_sources_own_words_and_is_whole_one_call_away(shelf):
    weaker = shelf.container.search("tide on day 17", source="docs/long.md", limit=20).matches
    cut = next(match for match in weaker if match.excerpt)
    whole = shelf.container.navigate(cut.id, mode="siblings", range=0).entries[0].content
    assert not weaker[0].excerpt
    assert "…" in cut.content
    assert len(cut.content) < len(whole)
    assert all(piece.strip() in whole for piece in cut.content.split("…"))


def test_a_match_says_when_its_file_has_changed_since(folder):
    folder.ingest({"a.md": "The gate code is 1234."})
    folder.write({"a.md": "The gate code is 1234."})
    assert folder.container.search("gate code").note is None
    folder.write({"a.md": "The gate code is 9999."})
    assert "Changed on disk since it was read: docs/a.md" in folder.container.search("gate code").note


def test_reranking_adds_the_cross_encoders_score(handbook):
    reranking = type(handbook).open(handbook.store.files.uri, rerank=True)
    best = reranking.search("How often is a full restore rehearsed?", responseFormat="detailed").matches[0]
    assert (best.score_parts["rerank"], "once every quarter" in best.content) == (1.0, True)


def test_a_file_is_found_first_by_its_name_or_alias(folder):
    garden = "# Larkspur\n\nLarkspur is a tall flower. Sow larkspur early, and keep the kitchen project in mind."
    folder.ingest(
        {
            "Larkspur.md": "---\naliases: [Kitchen project]\n---\n# Refit\n\nThe worktop is oak.",
            "garden.md": garden,
            unicodedata.normalize("NFD", "café/Menü.md"): "# Lunch\n\nSoup on Mondays.",
        }
    )
    for name in ("Larkspur", "larkspur.md", "docs/Larkspur.md", "kitchen project"):
        assert folder.found(name)[0] == "Larkspur.md"
    assert folder.found("larkspur", source="garden.md") == ["garden.md"]
    assert "Soup" in folder.container.search("Menü").matches[0].content
    assert len(folder.found("soup", source="docs/café")) == 1
    assert "Soup" in folder.container.navigate("Menü.md", mode="source").entries[0].content


def test_a_tag_covers_those_under_it(folder):
    folder.ingest({f"{n}.md": f"Plan {n} #{tag}" for n, tag in enumerate(["project/active", "projector", "project"])})
    assert sorted(folder.found("plan", tags="project")) == ["0.md", "2.md"]
    assert folder.found("plan", tags="project/active") == ["0.md"]


@pytest.mark.parametrize("since", ["7d", "2025"])
def test_a_date_filter_says_that_it_left_out_undated_files(shelf, since):
    note = shelf.container.search("keyboard", since=since).note
    assert "Undated documents left out" in note
    assert "changedSince" in note


def test_a_status_or_a_header_alone_is_no_match_but_may_be_a_lead(folder):
    record = "# {0}. Use {1}\n\nDate: 2024-01-0{0}\n\n## Status\n\n{2}\n\n"
    record += "## Decision\n\nWe will use {1} for {3}.\n\n## Notes"
    uses = {"Postgres": "orders", "Redis": "sessions", "Kafka": "events", "Nginx": "routing", "Vault": "secrets"}
    files = {f"{n}.md": record.format(n, tool, "Accepted", use) for n, (tool, use) in enumerate(uses.items(), 1)}
    files["index.md"] = "---\ntitle: Status of Kafka\nlayout: page\n---"
    files["report.md"] = "# Kafka rollout\n\n## Status\n\nTwo of the five brokers are running."
    folder.ingest(files)
    result = folder.container.search("What is the status of the decision to use Kafka?", limit=20)
    assert len(result.matches) == 6
    assert all("We will use" in match.content or "brokers" in match.content for match in result.matches)
    own = folder.container.search("status of the Redis decision", source="2.md")
    assert [(lead.section, lead.text) for lead in own.leads] == [("Status", "Accepted")]


def test_a_heading_alone_is_found_by_its_own_words(folder):
    folder.ingest({"a.md": "# Buy milk", "b.md": "# Sales\n\nWe sell hats.\n\n## Revenue doubled in spring"})
    assert folder.found("milk")[0] == "a.md"
    assert "doubled" in folder.container.search("revenue doubled").matches[0].content


@pytest.mark.parametrize(
    "status",
    [
        "**Status**\n\nAccepted",
        "Date: 2024-01-01\n\n**Status:** Accepted",
        "## Current status\n\n2021-03-04 Accepted",
        "## 1. Status\n\nAccepted\n\nAmended by [ADR 9](9.md)",
    ],
)
def test_a_status_is_no_match_however_it_is_laid_out(folder, status):
    folder.ingest({"a.md": f"# Caching\n\n{status}\n\n## Decision\n\nWe cache pages for an hour."})
    assert ["We cache" in match.content for match in folder.container.search("status of caching").matches] == [True]


def test_fields_that_are_a_notes_content_are_found(folder):
    party = "# Christmas party\n\nDate: 19 December\nTime: 7pm\nVenue: The Red Lion"
    launch = "# Apollo\n\nA new ship.\n\n## Launch\n\nDate: 14 March 2026"
    folder.ingest(
        {"a.md": party, "b.md": launch, "c.md": f"{party}\n\n## Menu\n\nGoose.".replace("Christmas", "Easter")}
    )
    for query, answer in {"Christmas party": "19 December", "Apollo launch": "14 March", "Easter party": "7pm"}.items():
        assert any(answer in match.content for match in folder.container.search(f"When is the {query}?").matches[:2])
