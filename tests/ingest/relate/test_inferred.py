import random

import pytest

from ingest.relate.inferred.quantities import quantities
from tests.support import HANDBOOK, Folder, contents, wire
from wire_server.evaluation.measures import graph_scores
from wire_server.evaluation.sets import load_set

POLICY = "---\ndate: 2023-01-01\n---\n# Retention policy\n\nAudit logs are kept for 30 days.\n\n## Access\n\nAsk first."
FAQ = "---\ndate: 2025-01-01\n---\n# Staff FAQ\n\nAudit logs are kept for 400 days."


@pytest.mark.parametrize(
    ("one", "other", "equal"),
    [
        ("15 minutes", "a quarter of an hour", True),
        ("three and a half hours", "210 minutes", True),
        ("$25", "twenty-five dollars", True),
        ("eight weeks", "40 working days", True),
        ("36-month", "three years", True),
        ("20%", "a fifth of it", True),
        ("02:00", "2 a.m.", True),
        ("600 requests per minute", "ten calls every second", True),
        ("3 May 1999", "1999", True),
        ("$25", "€25", False),
        ("99.9%", "99.99%", False),
        ("14 days", "15 days", False),
        ("100 days", "101 days", False),
    ],
)
def test_values_are_compared_whatever_their_units(one, other, equal):
    [first], [second] = quantities(one), quantities(other)
    assert first.equals(second) is equal


def test_a_later_faq_contradicts_a_policy_and_only_a_notice_supersedes_it(folder):
    assert folder.relate({"policy.md": POLICY, "faq.md": FAQ}) == [("contradicts", "statement", "faq.md", "policy.md")]
    assert "DISPUTED" in wire("search", "audit logs", "-c", folder.location).stdout
    notice = "---\ndate: 2025-01-01\n---\n# Bulletin\n\nFrom July, audit logs are kept for 400 days."
    assert folder.relate({"faq.md": notice}) == [("supersedes", "statement", "faq.md", "policy.md")]
    assert [[n.outdated for n in e.hints.superseded_by or []] for e in folder.entries("policy.md")] == [
        ["Audit logs are kept for 30 days."],
        [],
    ]
    assert folder.relate({"faq.md": notice.replace("2025", "2022")}) == [
        ("contradicts", "statement", "faq.md", "policy.md")
    ]


def test_different_subjects_and_occasions_do_not_contradict(folder):
    pairs = [
        (
            "# Caching\n\nHowever, the cache must never hold passwords.",
            "# Logging\n\nIt is wrong to log secrets, and the parser never retries.",
        ),
        ("The Basic plan includes 10 GB of storage.", "The Premium plan includes 90 GB of storage."),
        ("Undergraduates may borrow up to 15 books.", "Postgraduates may borrow up to 35 books."),
        ("Employees get 25 days of vacation.", "Part-time employees get 12 days of vacation."),
        ("# EU region\n\nSnapshots are kept for 30 days.", "# US region\n\nSnapshots are kept for 90 days."),
        (
            "# Billing service\n\nRequests time out after 10 seconds.",
            "# Search service\n\nRequests time out after 3 seconds.",
        ),
        (
            "# Heron\n\n## Limits\n\nThe queue holds 500 messages.",
            "# Otter\n\n## Limits\n\nThe queue holds 900 messages.",
        ),
        (
            "# March outage\n\nThe outage affected 412 customers.",
            "# June outage\n\nThe outage affected 1,870 customers.",
        ),
        ("# Review, Q1\n\nRevenue is $3 million.", "# Review, Q2\n\nRevenue is $4 million."),
        ("Each shift lasts one week.", "A proposal to make each shift last two weeks was rejected."),
    ]
    edges = folder.relate(
        {f"{n}{side}.md": text for n, pair in enumerate(pairs) for side, text in zip("ab", pair, strict=True)}
    )
    assert [edge for edge in edges if edge[0] != "elaborates"] == []


def test_another_wording_corroborates_and_a_copy_does_not(folder):
    text = "# Pager\n\nAlerts must be acknowledged within 15 minutes."
    assert (
        folder.relate(
            {"a.md": text, "copy/a.md": text, "b.md": "# Terms\n\nAlerts must be acknowledged within 15 minutes."}
        )
        == []
    )
    edges = folder.relate({"b.md": "# Joining guide\n\nYou have a quarter of an hour to acknowledge an alert."})
    assert {edge[0] for edge in edges} == {"corroborates"}


def test_a_crowd_of_near_identical_files_costs_few_comparisons_and_makes_no_conflict(folder):
    assert (
        folder.relate(
            {f"{n}.md": f"# Order form\n\nThe delivery fee is ${n + 5}. Payment is due on receipt." for n in range(200)}
        )
        == []
    )
    assert 0 < folder.container.store.manifest().rows("judgments") <= 3 * 200


def test_a_verdict_lasts_as_long_as_the_two_statements(folder):
    folder.relate({"policy.md": POLICY, "faq.md": FAQ})
    [edge] = folder.container.edges()
    wire("edges", "reject", edge.id, "-c", folder.location)
    (folder.path / "faq.md").unlink()
    assert folder.relate({"renamed.md": FAQ + " Lunch is at noon."}) == []
    assert folder.container.search("audit logs").matches[0].hints.relationship_types is None
    (folder.path / "renamed.md").unlink()
    folder.relate({"faq.md": FAQ})
    wire("edges", "-c", folder.location, "confirm", edge.id)
    assert [(e.id, e.basis) for e in folder.container.edges()] == [(edge.id, "confirmed")]
    folder.relate({"faq.md": FAQ.replace("400", "500")})
    assert [e.basis for e in folder.container.edges()] == ["inferred"]


def test_the_order_of_ingest_does_not_change_the_graph(handbook, tmp_path):
    files = sorted(path for path in (HANDBOOK / "docs").rglob("*") if path.is_file())
    random.Random(3).shuffle(files)
    piecemeal = Folder(tmp_path)
    for start in range(0, len(files), 6):
        piecemeal.ingest(
            {p.relative_to(HANDBOOK / "docs"): p.read_bytes() for p in files[start : start + 6]},
            graph=start != 6,
            model="default",
        )
    assert contents(piecemeal.container) == contents(handbook)


def test_the_demo_corpus_keeps_its_precision(handbook, tmp_path):
    scores = graph_scores(handbook.edges(), load_set(HANDBOOK, tmp_path).labels)
    assert min(scores["contradicts"]["precision"], scores["supersedes"]["precision"]) >= 0.9
    assert min(of_type["recall"] for of_type in scores.values()) >= 0.45


def test_one_hop_brings_in_what_a_two_document_question_needs(folder):
    noise = {f"{n}.md": f"Director number {n} was born in a small town and made a film." for n in range(30)}
    folder.write(
        {
            **noise,
            "film.md": "# Night Tram\n\nNight Tram is a film by Studio Verdant.",
            "studio.md": "# Studio Verdant\n\nIts offices overlook Lisbon.",
        }
    )
    question = "In which town was the maker of the film Night Tram born?"
    folder.ingest()
    assert "studio.md" not in folder.found(question)
    folder.relate()
    assert folder.found(question)[:2] == ["film.md", "studio.md"]
