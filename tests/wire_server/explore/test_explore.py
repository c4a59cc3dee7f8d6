from tests.support import pages
from tests.wire_server.calls import call

FAQ = "docs/onboarding/new-hire-faq.md"


def test_the_overview_a_type_an_entity_and_rows_need_no_mode(handbook):
    overview, _ = call(handbook, "explore")
    assert [kind["name"] for kind in overview["entityTypes"]] == ["Document", "Term", "Relationship", "Conflict"]
    assert (overview["dateRange"], overview["folders"]["docs/people"]) == (
        {"from": "2022-06-14", "to": "2025-07-14"},
        5,
    )
    fields = call(handbook, "explore", entityType="document")[0]["entityTypes"][0]["fields"]
    assert (fields[1]["name"], fields[1]["max"]) == ("date", "2025-07-14")
    outline = call(handbook, "explore", id=FAQ)[0]["rows"][0]["fields"]["outline"]
    assert [line["id"] for line in outline] == [entry.id for entry in handbook.navigate(FAQ, mode="source").entries]
    newest = call(
        handbook,
        "explore",
        filters=[{"field": "date", "operator": "gte", "value": "2025-07"}],
        orderBy={"field": "date", "direction": "desc"},
    )
    assert [row["fields"]["date"] for row in newest[0]["rows"]] == ["2025-07-14", "2025-07-08"]


def test_relationships_can_be_listed_searched_and_got(handbook):
    listed = pages(handbook.explore, "rows", entityType="Relationship", mode="list", limit=7)
    assert [row.id for row in listed] == [edge.id for edge in handbook.edges()]
    [row] = handbook.explore(entityType="Relationship", query="USB drives").rows
    assert handbook.explore(id=row.id).rows[0].fields["type"] == "contradicts"


def test_where_a_name_comes_up_is_one_call(handbook):
    term = call(handbook, "explore", query="gatehouse")[0]["rows"][0]
    assert (term["id"], term["fields"]["sourceCount"]) == ("term:Gatehouse", 2)
    assert all("Gatehouse" in mention["quote"] for mention in term["fields"]["mentions"])
    assert handbook.explore(id="term:ADR-0007").rows[0].fields["kind"] == "identifier"
