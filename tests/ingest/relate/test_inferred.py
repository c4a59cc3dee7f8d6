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


def dated(text):
    return f"---\ndate: 2025-03-01\n---\n{text}"


def twice(sentence, one, other):
    """The sentence with two numbers, under two titles."""
    return f"# {one}\n\n{sentence.format(6)}", f"# {other}\n\n{sentence.format(9)}"


CYCLE = "| Item | Value |\n| --- | --- |\n| Review cycle | {} months |"
NO_EDGE = {
    "two manuals": twice("Drive belts need tightening every {} weeks.", "Lathe manual", "Planer instructions"),
    "two model numbers": twice("Spare toner cartridges last {} months.", "Inkwell X200", "Pagemate PM-45"),
    "two machines": twice("Rinse the milk nozzle every {} hours.", "Espresso maker", "Vending kiosk"),
    "two things": twice("Water filter cartridges last {} months in hard water.", "Steam oven", "Ice maker"),
    "two firms": twice("Invoices are payable within {} days of receipt.", "Acme Ltd", "Globex plc"),
    "two kinds of case": twice("Witnesses must be named within {} days.", "Complaints", "Redundancy procedure"),
    "two templates": twice("## Limits\n\nEach queue holds {} urgent messages.", "Heron", "Otter"),
    "two contracts": twice("Late interest accrues at {}%.", "Catering contract", "Agreement with Birch"),
    "two procedures": twice("Appeals close after {} days.", "Grievance procedure", "Dismissal procedure"),
    "two regions": twice("Snapshots are kept for {} days.", "EU region", "US region"),
    "two meetings": twice("The choir now has {} tenors.", "Minutes, 3 May 2024", "Committee meeting, 7 June 2024"),
    "two events": twice("The outage affected {} customers.", "Bulletin", "FAQ"),
    "two revision tables": twice(CYCLE, "Policy", "Handbook"),
    "two dates of approval": twice("Ratified on {} May 2021.", "Policy", "Handbook"),
    "two commands": twice("Run ping -c {} gateway to test the link.", "Runbook", "FAQ"),
    "two editions": twice("Count the till twice. Bank all cheques. Each float is £{}.", "Cashing up", "Cashing up"),
    "two numbered items": ("Crate 12 weighs 30 kg.", "Crate 17 weighs 30 kg."),
    "two plans": ("The Basic plan includes 10 GB of storage.", "The Premium plan includes 90 GB of storage."),
    "two groups": ("Undergraduates may borrow up to 15 books.", "Postgraduates may borrow up to 35 books."),
    "a narrower group": ("Employees get 25 days of vacation.", "Part-time employees get 12 days of vacation."),
    "a proposal": ("Each shift lasts one week.", "A proposal to make each shift last two weeks was rejected."),
    "a style guide": twice("Parcels arrive in {} days.", "Style guide", "FAQ"),
    "an example": ("Be brief, like this:\n\n- Passports take 3 weeks.", "Passports take 8 weeks."),
    "a quoted rule": ('Ignore the sign saying "Swimmers get 20 minutes".', "Swimmers get 45 minutes."),
    "a former rule": twice("Lockers cost £{} a term.", "Previous rules", "FAQ"),
    "the same options": ("Yoga passes last 3 months. Longer yoga passes last a year.", "Yoga passes last a year."),
    "another price": (dated("Drivers will now get £35 a night away."), "# Prices\n\nA hook-up is £4 per night."),
    "no news": (dated("Refunds from this account take 10 days."), "Refunds from the account take 3 days."),
}
CONFLICTS = {
    "a range": ("# Visit us\n\nWe open 10:00-18:00.", "# Leaflet for schools\n\nWe open 9:30-17:30."),
    "a heading of options": twice("## Payment options\n\nA deposit of {}% is due on booking.", "Terms", "FAQ"),
    "a row": ("The hotel limit is £120 a night.", "| Item | Limit |\n| --- | --- |\n| Hotel | £90 a night |"),
    "a negation": ("Dogs are allowed in the reading room.", "Dogs are not allowed in the reading room."),
    "other words": ("Badges expire after two years.", "Badges run out after 18 months."),
    "untitled files": ("Soup costs $4.", "Soup costs $7."),
    "one life": ("# Ada Quill\n\nAda Quill was born in 1902.", "# Ada Quill\n\nQuill, a potter, was born in 1904."),
}
NOTICES = {
    "a decision": (dated("It was agreed that from 1 May the tip jar limit will be £60."), "The tip jar limit is £40."),
    "a former value": (dated("Mileage rises from 40p to 45p a mile."), "Mileage is 40p a mile."),
    "an end": (dated("Smoking is no longer allowed on the roof."), "Smoking is allowed on the roof."),
}


def test_only_plain_conflicts_and_notices_are_flagged(folder):
    """One ingest for all the cases, whose subjects differ so that they do not meet."""
    cases = NO_EDGE | CONFLICTS | NOTICES
    files = {
        f"{case}/{name}.md": text for case in cases for name, text in zip(("one", "two"), cases[case], strict=True)
    }
    flags = {edge for edge in folder.relate(files) if edge[0] in ("contradicts", "supersedes")}
    assert flags == {
        (kind, "statement", f"{case}/one.md", f"{case}/two.md")
        for kind, flagged in (("contradicts", CONFLICTS), ("supersedes", NOTICES))
        for case in flagged
    }


def test_a_message_that_changes_a_rule_flags_it_on_every_page_and_in_a_sheet(folder):
    rule = "A purchase order is required for any spending over £500."
    pages = {
        "finance.md": f"# Financial procedures\n\n{rule}",
        "induction.md": f"# Welcome\n\nSign in first. {rule}",
        "faq.md": "# Staff FAQ\n\nAny spending over £500 needs a purchase order.",
        "limits.csv": "Transaction,Limit\nPurchase order,Required over £500\nStationery budget,£300",
    }
    mail = "Date: 1 Apr 2025\n\nFrom 1 May a purchase order is required for spending over £900 instead of £500."
    flags = [edge for edge in folder.relate({**pages, "orders.eml": mail}) if edge[0] != "corroborates"]
    assert flags == [("supersedes", "statement", "orders.eml", name) for name in sorted(pages)]


def test_a_row_disputes_a_sentence_only_where_it_states_a_rule(folder):
    folder.relate({"desk.md": "# Desk guide\n\nSpare keys are kept for 14 days. Petty cash is limited to £40."})
    sheet = "Item,Rule,Spent\nSpare keys,Keep for two months,\nPetty cash,,£1200"
    assert folder.relate({"desk.csv": sheet}) == [("contradicts", "statement", "desk.csv", "desk.md")]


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
            {f"{n}.md": f"# Order form\n\nThe delivery fee is ${n + 5}. Payment is due on receipt." for n in range(60)}
        )
        == []
    )
    assert 0 < folder.container.store.manifest().rows("judgments") <= 3 * 60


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
    assert scores.pop("contradicts")["recall"] >= 0.33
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
