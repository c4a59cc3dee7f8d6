import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import copy_of, wire
from tests.wire_server.audit.reading import entries_of, finding, read_all, report
from tests.wire_server.conflicts.office import FILES, JIRA, STALE, fact_about, flags, mend, to_edit
from wire_server import Container, WireError

LOSERS = [*STALE, "summer.md"]


def leave(container):
    return fact_about(container, "Trello")


def test_settling_retires_every_other_place_and_reopening_restores_all(office):
    container = office.container
    before, fact = container.edges(), leave(container)
    said = wire("conflicts", "settle", fact.id, "--keep", "faq.md", "-c", office.location).stdout
    assert f"docs/leave.md:5: “{STALE['leave.md']}”" in said
    assert to_edit(leave(container)) == [("leave.md", 5), ("managers.md", 3), ("start.md", 3), ("summer.md", 3)]
    assert [flags(container, name) for name in [*LOSERS, "faq.md"]] == [*[{"outdated"}] * 4, set()]
    assert JIRA in container.search("Trello board for leave").matches[0].content
    assert container.audit_state().findings == 5
    wire("conflicts", "reopen", fact.id, "-c", office.location)
    assert container.edges() == before
    assert leave(container).versions == fact.versions


def test_the_item_lists_what_is_left_and_closes_when_all_is_mended(office):
    office.container.settle(leave(office.container).id, "faq.md")
    fact_id = leave(office.container).id
    mend(office, "leave.md", "start.md")
    assert (leave(office.container).id, leave(office.container).state) == (fact_id, "settled")
    assert to_edit(leave(office.container)) == [("managers.md", 3), ("summer.md", 3)]
    mend(office, "managers.md", "summer.md")
    assert leave(Container.open(office.location)) is None
    assert [flags(office.container, name) for name in LOSERS] == [set()] * 4


def test_lines_that_lose_their_flag_because_the_winner_was_edited_are_named_until_an_audit(office):
    container = office.container
    container.settle(leave(container).id, "faq.md")
    mend(office, "start.md")
    assert container.conflicts().note is None
    office.ingest({"faq.md": FILES["faq.md"].replace("are filed", "are all filed")})
    named = "not mended: docs/leave.md:5, docs/managers.md:3, docs/summer.md:3. "
    assert leave(container) is None
    assert named in container.conflicts().note
    assert named in container.explore(entity_type="Conflict", mode="list").note
    read_all(container)
    assert container.conflicts().note is None


def test_another_choice_replaces_the_first(office):
    container = office.container
    container.settle(leave(container).id, "faq.md")
    assert to_edit(container.settle(leave(container).id, office.path / "start.md")) == [("faq.md", 5)]
    assert [flags(container, name) for name in [*LOSERS, "faq.md"]] == [*[set()] * 4, {"outdated"}]


def test_copies_can_be_left_alone(office):
    settled = office.container.settle(leave(office.container).id, "faq.md", copies=False)
    assert (settled.state, len(to_edit(settled))) == ("settled", 3)
    assert flags(office.container, "summer.md") == set()


def test_a_third_version_that_never_met_the_winner_is_retired_too(office):
    container = office.container
    office.ingest({"visitors.md": "# Visitors\n\nParking at the depot costs £9 a day."})
    report(container, "costs £9", "costs £6", reason="Two prices for parking.")
    assert to_edit(container.settle(fact_about(container, "parking").id, "faq.md")) == [
        ("depot.md", 3),
        ("visitors.md", 3),
    ]
    office.ingest({"depot.md": FILES["depot.md"].replace("£6", "£4")})
    assert to_edit(fact_about(container, "parking")) == [("visitors.md", 3)]


def test_a_later_finding_opens_a_settled_fact_again(office):
    office.container.settle(leave(office.container).id, "faq.md")
    office.ingest({"new.md": "# Contractors\n\nContractors file leave requests in Trello too."})
    report(office.container, JIRA, "Contractors file leave", reason="Leave is filed in Jira or in Trello.")
    assert (leave(office.container).state, leave(office.container).partly_settled) == ("open", True)
    assert len(to_edit(office.container.settle(leave(office.container).id, "faq.md"))) == 5


def test_reopening_keeps_an_earlier_confirmation(office):
    container = office.container
    [edge] = report(container, "25 days", "Book July early", reason="Doubtful.", sure=False)["recorded"]
    container.confirm(edge)
    container.settle(edge, "1")
    assert container.reopen(edge).state == "open"
    assert [one.id for one in container.edges(verdict="confirmed")] == [edge]


def test_a_reported_supersession_is_listed_and_can_be_turned_round(office):
    container = office.container
    [edge] = report(container, "25 days", "Your badge", type="supersedes", reason="Newer.")["recorded"]
    assert [place.standing for place in container.conflict(edge).places] == ["current", "outdated"]
    assert to_edit(container.settle(edge, "start.md")) == [("leave.md", 3)]
    assert [place.standing for place in container.reopen(edge).places] == ["current", "outdated"]


def test_a_settled_fact_survives_export_and_import(office, tmp_path):
    settled = office.container.settle(leave(office.container).id, "faq.md")
    other = Container.open(tmp_path / "other")
    other.restore(office.container.export())
    other.ingest(graph=False)
    assert to_edit(leave(other)) == to_edit(settled)
    assert other.reopen(settled.id).state == "open"


@pytest.mark.parametrize(
    ("keep", "cause"),
    [
        ("drivers.md", "states no version.*Keep one of docs/faq.md:5"),
        ("start.md", "counts as draft.*mark its file as current"),
        (["faq.md", "leave.md"], "contradict each other"),
        ([], "Name the source"),
    ],
)
def test_a_choice_that_cannot_hold_is_refused_and_changes_nothing(office, keep, cause):
    office.container.mark("start.md", "draft")
    before = office.container.conflicts()
    with pytest.raises(WireError, match=cause):
        office.container.settle(leave(office.container).id, keep)
    assert office.container.conflicts() == before


def test_two_versions_in_one_file_are_told_apart_by_line(folder):
    folder.ingest({"a.md": "# Fees\n\nA towel costs £1.\n\n## Later\n\nA towel costs £2."})
    [edge] = report(folder.container, "costs £1", "costs £2")["recorded"]
    with pytest.raises(WireError, match=r"more than one version.*a\.md:3"):
        folder.container.settle(edge, "a.md")
    assert to_edit(folder.container.settle(edge, "a.md:7")) == [("a.md", 3)]


def test_a_place_whose_finding_was_rejected_is_not_retired_as_a_copy(office):
    container = office.container
    container.settle(leave(container).id, "faq.md")
    container.reject(next(one.id for one in container.edges() if one.to.source == "docs/summer.md"))
    assert len(to_edit(container.settle(leave(container).id, "faq.md"))) == 3
    assert flags(container, "summer.md") == set()


def test_rejecting_a_finding_lifts_the_flags_that_followed_from_it(office):
    container = office.container
    edges = container.settle(leave(container).id, "faq.md").edges
    container.reject(next(one.id for one in container.edges() if one.to.source == "docs/start.md"))
    assert flags(container, "summer.md") == {"outdated"}
    for edge in edges:
        container.reject(edge)
    assert [flags(container, name) for name in LOSERS] == [set()] * 4


def test_a_sentence_that_wins_one_fact_and_loses_another_still_replaces_its_own_rival(folder):
    both = "Parking costs £4 a day and the gate opens at 7:00."
    folder.ingest({"a.md": both, "b.md": "Parking costs £6 a day.", "c.md": "The gate opens at 8:30."})
    for rival, keep in (("costs £6", "a.md"), ("at 8:30", "c.md")):
        folder.container.settle(report(folder.container, both, rival)["recorded"][0], keep)
    assert [one.id for one in folder.entries("b.md")[0].hints.superseded_by] == [folder.entries("a.md")[0].id]


def test_the_command_that_rejects_a_finding_says_what_that_does_to_a_settled_fact(office):
    fact = office.container.settle(fact_about(office.container, "parking").id, "faq.md")
    assert "is a fact" in wire("edges", "reject", fact.id, "-c", office.location, code=1).stderr
    assert "no longer to edit: 1." in wire("edges", "reject", fact.edges[0], "-c", office.location).stdout


def test_a_winner_that_is_marked_outdated_retires_nothing(office):
    office.container.settle(leave(office.container).id, "faq.md")
    office.container.mark("faq.md", "outdated")
    assert flags(office.container, "start.md") == set()


def test_a_loser_in_the_winners_own_passage_is_flagged(folder):
    folder.ingest({"a.md": "A towel costs £1.\nA towel costs £2."})
    folder.container.settle(report(folder.container, "costs £1", "costs £2")["recorded"][0], "a.md:2")
    [match] = folder.container.search("towel").matches
    assert [one.outdated for one in match.hints.superseded_by] == ["A towel costs £1."]


def test_a_row_under_another_header_is_no_copy(folder):
    table = "# {0}\n\n| item | {0} |\n| --- | --- |\n| Standard locker rental at the main station | £3 |"
    folder.ingest(
        {"a.md": table.format("per day"), "b.md": table.format("key deposit"), "c.md": "Lockers are £5 a day."}
    )
    entries = [entry for entry in entries_of(folder.container) if "deposit" not in entry["content"]]
    [edge] = folder.container.report([finding(entries, "Standard locker rental", "£5 a day")]).recorded
    assert [name for name, _ in to_edit(folder.container.settle(edge, "c.md"))] == ["a.md"]


def test_an_older_export_does_not_disturb_a_newer_choice(office):
    container = office.container
    container.settle(leave(container).id, "faq.md")
    exported, newer = container.export(), container.settle(leave(container).id, "leave.md")
    container.restore(exported)
    assert leave(container) == newer


def test_reopening_keeps_a_confirmed_supersession_and_then_takes_it_back(office):
    container = office.container
    [edge] = report(container, "25 days", "Your badge", type="supersedes", sure=False)["recorded"]
    container.confirm(edge)
    container.settle(edge, "start.md")
    assert to_edit(container.reopen(edge)) == [("start.md", 3)]
    assert container.reopen(edge) is None
    assert [one.id for one in container.edges(verdict="unsure")] == [edge]


@settings(max_examples=12)
@given(choices=st.lists(st.tuples(st.sampled_from(["faq.md", *LOSERS]), st.booleans()), min_size=1, max_size=3))
def test_the_last_choice_alone_counts_and_reopening_leaves_no_trace(first_audited, tmp_path_factory, choices):
    container = copy_of(first_audited.container, tmp_path_factory.mktemp("copy") / "container")
    before, fact_id = container.export(), leave(container).id
    for keep, copies in choices:
        settled = container.settle(fact_id, keep, copies=copies)
    assert [name for name, _ in to_edit(settled)] == (sorted(LOSERS[: 3 + copies]) if keep == "faq.md" else ["faq.md"])
    container.reopen(fact_id)
    assert container.export() == before
