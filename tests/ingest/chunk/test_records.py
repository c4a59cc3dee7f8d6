import datetime
import json
import operator

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingest.read.prepare import Job, prepare
from tests.samples import workbook
from tests.support import Folder

CLEAN = "code,name,joined,total\n007,Café Nord,2024-01-31,1234.5\n012,Süd,2024-02-03,-20.25\n120,Ost,2023-12-01,3\n"
ORDERS = [
    {"n": n, "region": ["North", "South", "O'East"][n % 3], "total": n * 7 % 50 / 4, "day": f"2024-{n % 12 + 1:02}-15"}
    for n in range(2500)
]


def table_of(name, data, **options):
    prepared = prepare(Job(name, data if isinstance(data, bytes) else data.encode(), **options))
    columns = [(column["name"], column["type"]) for column in prepared.tables[0]["columns"]]

    def value(cell, kind):
        return float(cell) if cell and kind == "number" else cell

    rows = [
        [value(cell, kind) for cell, (_, kind) in zip(row, columns, strict=False)]
        for row in prepared.records["values"].to_pylist()
    ]
    return columns, rows, prepared.warnings


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    shop = Folder(tmp_path_factory.mktemp("shop"))
    text = "n,region,total,day\n" + "".join(",".join(map(str, order.values())) + "\n" for order in ORDERS)
    people = [
        {"name": "Plumber", "skills": ["pipes", "gas"], "home": {"town": "Ely"}},
        {"name": "Baker", "skills": ["bread"], "on_call": True},
    ]
    shop.report = shop.ingest(
        {
            "orders.csv": text,
            "people.json": json.dumps(people),
            "north.md": "The North region is run from a depot by the river.",
        }
    )
    return shop


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.CSV", CLEAN.replace("\n", "\r\n").encode("utf-16")),
        ("a.csv", CLEAN.encode("cp1252")),
        (
            "a.csv",
            "sep=;\ncode;name;joined;total\n007;Café "
            "Nord;31.01.2024;1.234,50\n012;Süd;03.02.2024;-20,25\n120;Ost;01.12.2023;3\n",
        ),
        (
            "a.csv",
            'code, name, joined, total\n007, Café Nord, 1/31/2024, "$1,234.50"\n012, Süd, 2/3/2024, '
            "($20.25)\n120, Ost, 12/1/2023, $3\n",
        ),
        (
            "a.csv",
            "Members,,,\nExported:,2024-03-01,,\n,,,\n"
            + CLEAN.replace("\n012", "\n\n,,,\n012")
            + "Total,,,1217.25\n\nEnd of report\n",
        ),
        ("a.csv", "Member,,Account,\n" + CLEAN),
        ("a.tsv", CLEAN.replace(",", "\t").replace("2024-01-31", "31 Jan 2024").replace("1234.5", "1 234.5")),
        (
            "a.xlsx",
            workbook(
                Sheet1=[
                    ["Members"],
                    [],
                    [None, "code", "name", "joined", "total"],
                    [None, "007", "Café Nord", datetime.date(2024, 1, 31), 1234.5],
                    [None, "012", "Süd", "2024-02-03", "-20.25"],
                    [None, 120, "Ost", datetime.datetime(2023, 12, 1), 3],
                ]
            ),
        ),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(name, data):
    assert table_of("a.csv", CLEAN)[0] == [("code", "text"), ("name", "text"), ("joined", "date"), ("total", "number")]
    assert table_of(name, data) == table_of("a.csv", CLEAN)


def test_what_can_be_read_two_ways_is_reported_with_the_option_that_settles_it():
    text = "day;total\n01/02/2024;1.234\n03/04/2024;2.500\n"
    assert [("--date-order" in warning, "--decimal" in warning) for warning in table_of("a.csv", text)[2]] == [
        (True, False),
        (False, True),
    ]
    assert table_of("a.csv", text, date_order="mdy", decimal="comma")[1:] == (
        [["2024-01-02", "1234"], ["2024-03-04", "2500"]],
        [],
    )


def test_an_option_that_settles_a_doubt_has_the_file_read_again(folder):
    assert len(folder.ingest({"a.csv": "day,n\n01/02/2024,1\n"}).warnings) == 1
    assert (folder.ingest(date_order="mdy").warnings, folder.rows("a")[0]["day"]) == ([], "2024-01-02")


def test_repeated_and_missing_column_names_lose_no_column():
    assert [name for name, _ in table_of("a.csv", "x,x,,y\na,b,c,d\n")[0]] == ["x", "x_2", "column_3", "y"]
    _, rows, warnings = table_of("a.csv", "Ann,1,2\nBo,3,4\n")
    assert (len(rows), "header row" in warnings[0]) == (2, True)


def test_sheets_and_stacked_tables_are_types_of_their_own(folder):
    stacked = [["item", "count"], ["pen", 2], ["ink", 3], [], ["Returns"], ["why", "when", "n"], ["late", "May", 1]]
    report = folder.ingest(
        {
            "book.xlsx": workbook(Stock=stacked, Hidden=[["a", "b"], [1, 2]]),
            "x/term.csv": "a,b\n1,2",
            "y/term.csv": "a,b\n3,4",
        }
    )
    assert [(kind.name, kind.count) for kind in folder.container.explore().entity_types[4:]] == [
        ("Stock", 2),
        ("Stock 2", 1),
        ("x/term", 1),
        ("y/term", 1),
    ]
    assert "hidden sheet" in report.warnings[0].reason


def test_a_stray_word_in_a_number_column_keeps_its_text_and_is_reported(folder):
    report = folder.ingest({"a.csv": "kind,n\n" + "".join(f"x,{n}\n" for n in (1, 2, 3, 40, "TBD", "n/a"))})
    assert "'TBD'" in report.warnings[0].reason
    assert folder.rows("a", groupBy="kind") == [{"kind": "x", "count": 6, "sum_n": 46}]
    assert folder.rows("a", filters={"field": "n", "value": "TBD"}) == [{"kind": "x", "n": "TBD"}]


COMPARISONS = {
    "eq": operator.eq,
    "neq": operator.ne,
    "gt": operator.gt,
    "gte": operator.ge,
    "lt": operator.lt,
    "lte": operator.le,
}
CONDITION = st.tuples(st.sampled_from(list(ORDERS[0])), st.sampled_from(list(COMPARISONS)), st.sampled_from(ORDERS))


@given(st.lists(CONDITION, max_size=3), st.sampled_from(["n", "total", "day"]), st.booleans(), st.integers(0, 30))
def test_filters_order_and_pages_agree_with_plain_python(shop, conditions, key, descending, offset):
    filters = [{"field": field, "operator": name, "value": like[field]} for field, name, like in conditions]
    expected = [
        order for order in ORDERS if all(COMPARISONS[f["operator"]](order[f["field"]], f["value"]) for f in filters)
    ]
    expected.sort(key=lambda order: order[key], reverse=descending)
    order = {"field": key, "direction": "desc" if descending else "asc"}
    result = shop.container.explore(entityType="orders", filters=filters, orderBy=order, offset=offset, limit=9)
    assert (result.total_count, [row.fields for row in result.rows]) == (len(expected), expected[offset : offset + 9])


def test_how_many_and_how_much_for_each_region_is_one_call(shop):
    march = [order for order in ORDERS if order["day"].startswith("2024-03")]
    groups = shop.rows("orders", groupBy="region", fields="total", orderBy="region")
    assert groups == [
        {
            "region": region,
            "count": sum(o["region"] == region for o in ORDERS),
            "sum_total": sum(o["total"] for o in ORDERS if o["region"] == region),
        }
        for region in ("North", "O'East", "South")
    ]
    assert shop.container.explore(entityType="orders", filters={"field": "day", "value": "2024-03"}).total_count == len(
        march
    )


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ({"filters": {"field": "skills", "operator": "contains", "value": "GAS"}}, ["Plumber"]),
        ({"filters": {"field": "home.town", "value": None}}, ["Baker"]),
        ({"filters": {"field": "onCall", "value": "true"}}, ["Baker"]),
        ({"filters": {"field": "name", "operator": "in", "value": ["baker", "Smith"]}}, ["Baker"]),
        ({"query": "pipe"}, ["Plumber"]),
    ],
)
def test_json_objects_have_typed_and_nested_fields(shop, options, names):
    assert shop.rows("people", fields="name", **options) == [{"name": name} for name in names]


def test_a_big_table_is_searchable_but_neither_drowns_documents_nor_waits_for_the_model(shop):
    assert (shop.report.embedded, shop.container.status().records) == (3, 2502)
    assert "north.md" in shop.found("North region")[:2]
    assert shop.found("who fixes leaking taps?")[0] == "people.json"
    best = shop.container.search("order 2417").matches[0]
    assert shop.container.explore(id=best.id).rows[0].fields == ORDERS[2417]
    assert shop.relate() == []


@pytest.mark.parametrize("odd", ["B,absent,sick,excused", "\nB,Cy,N/A,none", "\nB,,,3"])
def test_an_odd_row_does_not_start_another_table(odd):
    assert [row[0] for row in table_of("a.csv", f"n,x,y,z\nA,1,2,3\n{odd}\nC,4,5,6\nD,7,8,9\n")[1]] == list("ABCD")


def test_codes_stay_as_written_and_times_compare_across_zones(folder):
    rows = "clause,sku,at,k\n1.1,1E5,2024-01-01T23:00:00-05:00,EU\n1.10,12E4,2024-01-02T01:00:00Z,eu\n"
    folder.ingest(
        {"a.csv": rows, "b.json": '[{"id": 12345678901234567891, "marks": [9, 10]}, {"id": 1, "marks": [100]}]'}
    )
    folder.container.write("Big.", metadata={"n": 10**30})
    late = folder.rows("a", filters={"field": "at", "operator": "gt", "value": "2024-01-02T03:00:00+01:00"})
    assert late == [{"clause": "1.1", "sku": "1E5", "at": "2024-01-02T04:00:00Z", "k": "EU"}]
    assert folder.rows("a", filters=[{"field": "clause", "value": "1.10"}, {"field": "k", "value": "EU"}]) == []
    assert [row["id"] for row in folder.rows("b", filters={"field": "marks", "operator": "lt", "value": 50})] == [
        "12345678901234567891"
    ]
    assert folder.container.explore().files["ingested"] == 3
