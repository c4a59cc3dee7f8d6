import subprocess
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingest.relate.edges import End, make_edge
from ingest.relate.facts.disputes import Dispute, Statement
from ingest.relate.facts.grouping import grouped
from tests.samples import pdf
from tests.support import WIRE, unprivileged, wire, wire_json
from tests.wire_server.audit.reading import report
from tests.wire_server.calls import call
from tests.wire_server.conflicts.office import FILES, STALE, fact_about, versions
from wire_server import Container, WireError


def test_the_findings_on_one_fact_are_one_item_with_every_place(office):
    first, *others = office.container.conflicts().conflicts
    assert versions(first) == [["faq.md"], ["leave.md", "managers.md", "start.md", "summer.md"]]
    assert sorted(map(versions, others)) == [[["depot.md"], ["drivers.md"]], [["depot.md"], ["faq.md"]]]
    place = next(place for place in first.places if place.source == "docs/leave.md")
    assert (place.line, place.quote, place.standing) == (5, STALE["leave.md"], "current")
    assert place.changed_at == "2020-06-01"
    assert [place.source for place in first.places if place.is_copy] == ["docs/summer.md"]


def test_what_searches_return_comes_first_and_no_query_is_kept(office):
    for _ in range(2):
        office.container.search("zanzibar gate opens", source="docs/drivers.md")
    office.container.search("leave Trello Jira", source=["docs/leave.md", "docs/start.md"])
    office.container.conflicts()
    listed = Container.open(office.location).conflicts().conflicts
    assert [(fact.about.split()[-1], fact.returned) for fact in listed] == [
        ("gate.", 2),
        ("Trello.", 1),
        ("parking.", 0),
    ]
    assert not any(b"zanzibar" in file.read_bytes() for file in office.location.rglob("*") if file.is_file())


def test_a_read_only_container_answers_and_keeps_no_count(office):
    subprocess.run(["chmod", "-R", "a-w", office.location], check=True)
    search = [*WIRE, "search", "gate opens", "-c", office.location]
    done = subprocess.run(unprivileged(search), capture_output=True, text=True)
    subprocess.run(["chmod", "-R", "u+w", office.location], check=True)
    assert (done.returncode, done.stderr, "DISPUTED" in done.stdout) == (0, "", True)
    assert fact_about(office.container, "gate").returned == 0


def test_the_command_the_tool_and_python_show_the_same_list(office):
    listed = office.container.conflicts()
    assert wire_json("conflicts", "-c", office.location) == listed.data()
    data, text = call(office.container, "explore", entityType="conflicts", mode="list")
    places = [[(place["source"], place["line"]) for place in row["fields"]["places"]] for row in data["rows"]]
    assert [row["id"] for row in data["rows"]] == [fact.id for fact in listed.conflicts]
    assert places == [[(place.source, place.line) for place in fact.places] for fact in listed.conflicts]
    assert "Not audited" in data["note"]
    for shown in (text, wire("conflicts", "-c", office.location).stdout):
        assert all(place.quote in shown for fact in listed.conflicts for place in fact.places)


def test_an_agent_can_narrow_the_list_and_page_one_facts_places(office):
    def abouts(**options):
        return [
            row.fields["about"].split()[-1] for row in office.container.explore(entityType="Conflict", **options).rows
        ]

    assert abouts(query="depot costs") == ["parking."]
    assert abouts(source="docs/drivers.md") == ["gate."]
    assert abouts(filters=[{"field": "placeCount", "operator": "gt", "value": 2}]) == ["Trello."]
    fact = fact_about(office.container, "Trello")
    page = office.container.explore(id=fact.id, limit=3, offset=1, responseFormat="detailed")
    assert [place["path"] for place in page.rows[0].fields["places"]] == [place.path for place in fact.places[1:4]]
    assert page.next_offset == 4
    with pytest.raises(WireError, match="no fact fact-0"):
        office.container.explore(id="fact-0")


def test_a_users_table_keeps_the_name_conflict(folder):
    folder.ingest({"conflict.csv": "year,place\n1066,Hastings\n"})
    assert folder.rows("Conflict") == [{"year": 1066, "place": "Hastings"}]
    assert folder.rows("WireConflict") == []


def test_rejected_and_unsure_findings_and_outdated_files_are_not_listed(office):
    container = office.container
    container.reject(fact_about(container, "gate").edges[0])
    container.mark("depot.md", "outdated")
    [unsure] = report(container, "25 days", "Book July early", reason="Doubtful.", sure=False)["recorded"]
    assert container.conflicts().open == 1
    container.confirm(unsure)
    assert fact_about(container, "Doubtful").state == "open"


def test_a_place_follows_its_line_and_a_changed_file_is_named(office):
    office.write({"leave.md": FILES["leave.md"].replace("# Leave\n", "# Leave\n\nRead this first.\n")})
    assert "Changed on disk since it was read: docs/leave.md" in office.container.conflicts().note
    office.ingest()
    assert [one.line for one in fact_about(office.container, "Trello").places if "leave.md" in one.source] == [7]


def test_a_pdfs_page_and_a_tables_row_are_given(folder):
    folder.ingest(
        {"fees.pdf": pdf(["Welcome to the pool."], ["A locker costs £2."]), "fees.csv": "item,fee\nLocker,£3\n"}
    )
    report(folder.container, "locker costs £2", "£3")
    assert sorted(place.position for place in folder.container.conflicts().conflicts[0].places) == ["page 2", "row 2"]


def test_versions_that_differ_only_in_an_address_show_it(folder):
    folder.ingest(
        {f"{n}.md": f"# {n}\n\nFile claims with [the form](https://{n}.example/form)." for n in ("old", "new")}
    )
    report(folder.container, "old.example/form", "new.example/form")
    assert ["example" in place.quote for place in folder.container.conflicts().conflicts[0].places] == [True, True]


def test_an_empty_container_has_an_empty_list_and_is_not_made(tmp_path):
    assert "0 open facts" in wire("conflicts", "-c", tmp_path / "none").stdout
    assert "no fact" in wire("conflicts", "settle", "fact-1", "--keep", "a", "-c", tmp_path / "none", code=1).stderr
    assert not (tmp_path / "none").exists()


def disputes(*pairs):
    def dispute(one, other, reason=""):
        ends = [Statement(text, f"docs/{len(text)}.md", text, (text,)) for text in (one, other)]
        edge = make_edge("contradicts", *(End(*end[:3]) for end in ends), finder="audit")
        return Dispute(replace(edge, reason=reason), tuple(ends))

    return [dispute(*pair) for pair in pairs]


def wordings(fact):
    return sorted(sorted(spot[0].quote for spot in version) for version in fact.versions)


def test_a_sentence_that_states_two_facts_is_in_two_items():
    both = "Lockers cost £2 and the sauna closes at 20:00."
    assert len(grouped(disputes((both, "Lockers cost £3."), (both, "The sauna closes at 21:00.")))) == 2


def test_findings_whose_reasons_name_different_things_stay_apart_unless_they_name_one_rival_value():
    hub = "Every repository is created and archived through Terraform."
    made = (hub, "Create a repository on GitHub.", "A repository is created by hand.")
    archived = (hub, "Archive a repository on GitHub.", "Archived, or not, through Terraform.")
    assert len(grouped(disputes(made, archived))) == 2
    assert len(grouped(disputes(*((*one[:2], f"{one[2]} On GitHub.") for one in (made, archived))))) == 1


def test_rivals_that_share_only_part_of_a_number_are_different_facts():
    both = "The shop opens at 9:00 and closes at 17:00."
    assert len(grouped(disputes((both, "It opens at 8:30."), (both, "It closes at 18:30.")))) == 2


def test_rivals_that_differ_in_one_plain_word_are_different_versions():
    hub, *rivals = (f"The alarm is tested {often}." for often in ("weekly", "monthly", "quarterly"))
    assert [len(fact.versions) for fact in grouped(disputes(*((hub, rival) for rival in rivals)))] == [3]


def test_findings_with_no_common_statement_are_one_fact_by_a_reason_that_names_both_tools_and_the_topic():
    pairs = [
        ("Laptops are enrolled in Corral.", "We manage laptops with Paddock."),
        ("Support wipes old laptops through Paddock.", "Before a repair, Corral erases the disk."),
    ]
    [fact] = grouped(disputes(*((*pair, "Laptops are managed by Corral or Paddock.") for pair in pairs)))
    assert [{"Corral" in quote for quote in version} for version in wordings(fact)] == [{True}, {False}]
    assert len(grouped(disputes(*((*pair, "Corral or Paddock.") for pair in pairs)))) == 2


def test_three_figures_are_three_versions_and_two_wordings_of_one_are_one():
    hub, *rivals = ["Notice is 30 days.", "Notice is 60 days.", "Give notice 60 days ahead.", "Notice is 90 days."]
    [fact] = grouped(disputes(*((hub, rival) for rival in rivals)))
    assert wordings(fact) == [sorted(rivals[:2]), [hub], [rivals[2]]]


def test_the_same_two_values_on_different_topics_are_different_facts():
    topics = ["Backups are kept for {} days.", "Refunds are paid within {} days."]
    assert len(grouped(disputes(*((topic.format(30), topic.format(90)) for topic in topics)))) == 2


SENTENCES = st.builds("The {} takes {} days.".format, st.sampled_from(["refund", "visa", "audit"]), st.integers(1, 4))


@given(st.lists(st.lists(SENTENCES, min_size=2, max_size=2, unique=True), max_size=8))
def test_every_finding_is_in_one_fact_and_no_version_holds_two_rivals(pairs):
    found = disputes(*pairs)
    facts = grouped(found)
    assert sorted(map(id, found)) == sorted(id(one) for fact in facts for one in fact.disputes)
    for fact in facts:
        held = [{statement for spot in version for statement in spot} for version in fact.versions]
        assert not any(version.issuperset(one.ends) for version in held for one in fact.disputes)
