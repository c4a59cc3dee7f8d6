"""Tables as their sheet shows them."""

import csv
import datetime
import html
import io
import re
from dataclasses import dataclass, field
from itertools import product
from random import Random

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.styles import Font

from ingest.read.formats.number_formats import shown
from ingest.read.prepare import Job, prepare
from ingest.read.tables.grids import add_grid
from ingest.read.tables.lines import Hints, Merge
from ingest.runtime.errors import BadRequestError
from ingest.text.document import Document
from tests.office_samples import rates
from tests.samples import converted, saved, workbook


def read(name, data, **options):
    """Each table's records as dicts, the text beside them, and the warnings."""
    prepared = prepare(Job(name, data if isinstance(data, bytes) else data.encode(), **options))
    rows = prepared.records.to_pylist() if prepared.tables else []
    tables = [
        [dict(zip((c["name"] for c in t["columns"]), row["values"], strict=True)) for row in rows if row["table"] == n]
        for n, t in enumerate(prepared.tables)
    ]
    return tables, "\n".join(row["text"] for row in prepared.chunks), prepared.warnings


def labels_of(lines):
    """The first cell of each record of a table that is given as `a 1; b 2`."""
    header = "item," + ",".join("xyz"[: lines.split(";")[0].count(" ")])
    tables, _, warnings = read("a.csv", f"{header}\n" + lines.replace("; ", "\n").replace(" ", ","))
    return " ".join(row["item"] or "-" for row in tables[0]), warnings


@dataclass
class Sheet:
    rows: list = field(default_factory=list)
    merges: list = field(default_factory=list)  # first row and column, then last, from 0

    def as_xlsx(self):
        sheet = (book := openpyxl.Workbook()).active
        for row in self.rows:
            sheet.append(row)
        for top, left, bottom, right in self.merges:
            sheet.merge_cells(None, top + 1, left + 1, bottom + 1, right + 1)
        return saved(book)

    def as_page(self):
        spans = {(a, b): f" rowspan={c - a + 1} colspan={d - b + 1}" for a, b, c, d in self.merges}
        covered = {(y, x) for a, b, c, d in self.merges for y in range(a, c + 1) for x in range(b, d + 1)} - set(spans)
        cells = [
            [
                f"<td{spans.get((y, x), '')}>{html.escape(str(cell or ''))}"
                for x, cell in enumerate(row)
                if (y, x) not in covered
            ]
            for y, row in enumerate(self.rows)
        ]
        return f"<table>{''.join('<tr>' + ''.join(row) for row in cells)}</table>".encode()

    def as_csv(self, delimiter=",", encoding="utf-8"):
        csv.writer(text := io.StringIO(), delimiter=delimiter).writerows(self.rows)
        return text.getvalue().encode(encoding)


@st.composite
def laid_out_tables(draw, spans):
    """A sheet of one or two tables, and the records of each."""
    sheet, expected = Sheet(), []
    random = Random(draw(st.integers(0, 10**9)))
    for number in range(draw(st.integers(1, 2))):
        years = draw(st.sampled_from([[""], ["2024", "2025"], ["Plan", "Actual", "Forecast"]]))
        measures = draw(
            st.sampled_from([["Litres", "Revenue"], ["Cost", "Tax", "Units"]] + [["Amount"]] * (years == [""]))
        )
        names, rows = [f"{year} {measure}".strip() for year in years for measure in measures], sheet.rows
        rows += [[]] * draw(st.integers(1, 2)) * bool(number)
        if draw(st.booleans()):
            sheet.merges.append((len(rows), 0, len(rows), len(names) + 1))
            rows += [[f"Orchard figures, part {number + 1}"], *[[]] * draw(st.integers(0, 1))]
        elif number:
            rows.append(["Second part"])
        if years != [""]:
            top = len(rows)
            rows.append(
                ["Region", "Site", *(year if not at else None for year in years for at in range(len(measures)))]
            )
            sheet.merges += [(top, at, top + 1, at) for at in (0, 1)]
            sheet.merges += [(top, at, top, at + len(measures) - 1) for at in range(2, len(names) + 2, len(measures))]
        rows.append([*(["Region", "Site"] if years == [""] else [None, None]), *measures * len(years)])
        records, word = [], draw(st.sampled_from(["Summe", "Razem", "合計", "Итого", "Toplam", None]))
        has_subtotals, is_merged = draw(st.booleans()), spans and draw(st.booleans())
        regions = ["North", "South", "East", "West"][: draw(st.integers(2, 4))]
        for region in regions:
            group = [[random.randint(11, 9999) for _ in names] for _ in range(draw(st.integers(2, 4)))]
            sheet.merges += [(len(rows), 0, len(rows) + len(group) - 1, 0)] * is_merged
            for at, amounts in enumerate(group):
                rows.append([None if at and is_merged else region, f"{region} yard {at}", *amounts])
                records.append(
                    {"Region": region, "Site": rows[-1][1], **dict(zip(names, map(str, amounts), strict=True))}
                )
            rows += [[word and f"{word} {region}", None, *map(sum, zip(*group, strict=True))]] * has_subtotals
        rows += [[word, None, *(sum(int(record[name]) for record in records) for name in names)]] * draw(st.booleans())
        expected.append(records)
    return sheet, expected


@settings(max_examples=150)
@given(laid_out_tables(spans=True))
def test_random_sheets_give_back_their_records(table):
    sheet, expected = table
    assert read("a.xlsx", sheet.as_xlsx())[::2] == (expected, [])
    assert read("a.xls", sheet.as_page())[::2] == (expected, [])


@settings(max_examples=150)
@given(laid_out_tables(spans=False), st.sampled_from(",;\t"), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_random_sheets_give_back_their_records_when_saved_as_text(table, delimiter, encoding):
    sheet, expected = table
    assert read("a.csv", sheet.as_csv(delimiter, encoding))[::2] == (expected, [])


@settings(max_examples=200)
@given(st.integers(0, 10**9), st.integers(4, 60), st.sampled_from([3, 10, 100]), st.sampled_from([1, 5, 100]))
def test_ordinary_rows_are_not_taken_for_totals(seed, count, most, step):
    random = Random(seed)
    lines = [f"r{n} {random.randint(1, most) * step} {random.randint(1, most) * step}" for n in range(count)]
    assert labels_of("; ".join(lines))[0].split() == [f"r{n}" for n in range(count)]


@pytest.mark.parametrize(
    ("lines", "records"),
    [
        ("a 120; b 80; c 50; Gesamt 250", "a b c"),
        ("a 100; b 200; c 300; 合計 600", "a b c"),
        ("a 120.5; b 80.25; Razem 200.75", "a b"),
        ("Insgesamt 1234; a 1000; b 111; c 123", "a b c"),
        ("a 10; b 20; office-sum 30; c 5; d 7; kitchen-sum 12; all 42", "a b c d"),
        ("a 14; b 23; first 37; c 52; d 19; second 71", "a b c d"),
        ("a 33.33; b 33.33; c 33.33; all 100.00", "a b c"),
        ("a 4 2.5; b 7 3.5; c 12 1.5; all 23 2.5", "a b c"),
        ("a 10; b 25; Total 99", "a b"),
        ("a 10; b 20; c 30", "a b c"),
        ("a 1; b 1; c 2; d 3; e 5; f 8", "a b c d e f"),
        ("a 1; b 2; c 3; d 4; e 5; f 6", "a b c d e f"),
        ("a 250; b 250; c 500; d 750", "a b c d"),
        ("a 199; b 199; c 80", "a b c"),
    ],
)
def test_a_total_is_known_by_its_arithmetic(lines, records):
    assert labels_of(lines) == (records, [])


def test_a_row_that_may_be_a_total_stays_and_the_warning_says_how_to_settle_it():
    records, (warning,) = labels_of("a 120; b 80; Summe 200")
    assert (records, "row 4 equals the sum" in warning, "write Total" in warning) == ("a b Summe", True, True)
    assert labels_of("a 120; b 80; Total 200") == ("a b", [])


def test_subtotals_stay_out_of_sums_and_can_still_be_cited(folder):
    text = "Region;Ort;Umsatz\nNord;Kiel;1.200,50\nNord;Emden;300,25\nSumme Nord;;1.500,75\nSüd;Ulm;80,00\n"
    report = folder.ingest({"umsatz.csv": text + "Summe Süd;;80,00\nGesamt;;1.580,75\n"})
    assert (report.warnings, folder.rows("umsatz", groupBy="Region", orderBy="Region")) == (
        [],
        [{"Region": "Nord", "count": 2, "sum_Umsatz": 1500.75}, {"Region": "Süd", "count": 1, "sum_Umsatz": 80}],
    )
    best = folder.container.search("Gesamt Umsatz").matches[0]
    assert (best.content, best.provenance.row) == ("Region: Gesamt; Umsatz: 1.580,75", 7)


@pytest.mark.parametrize("name", ["rates.xlsx", "rates.xls", "rates.ods"])
def test_a_workbook_reads_as_it_shows_in_every_format(name):
    prepared = prepare(Job(name, rates() if name.endswith("xlsx") else converted(name)))
    assert prepared.records["text"].to_pylist() == [
        "Site: North; Code: 00042; Terms Rate: 7.5%; Terms Price: £1,234.50; Opened: 1955-12-25",
        "Site: North; Code: 00007; Terms Rate: 20.0%; Terms Price: £30.25; Opened: 1955-12-25",
        "Site: ~~Old yard~~; Code: 00913; Terms Rate: 5.0%; Terms Price: £8.00; Opened: 1955-12-25",
    ]
    assert [row["text"] for row in prepared.chunks] == ["Rates of the season", "Site: Razem; Terms Price: £1,272.75"]
    assert prepared.warnings == []


@pytest.mark.parametrize(
    ("name", "operator", "value", "codes"),
    [
        ("Terms Rate", "gt", 0.06, ["00042", "00007"]),
        ("Terms Rate", "eq", "7.5%", ["00042"]),
        ("Price", "in", ["£1,234.50", 8], ["00042", "00913"]),
        ("Code", "eq", 42, ["00042"]),
        ("Code", "gte", "00042", ["00042", "00913"]),
    ],
)
def test_filters_take_the_stored_value_or_the_shown_one(folder, name, operator, value, codes):
    folder.ingest({"a.xlsx": rates()})
    assert [
        row["Code"] for row in folder.rows("Rates", filters={"field": name, "operator": operator, "value": value})
    ] == codes


def test_sums_are_of_stored_values_and_say_how_the_sheet_shows_them(folder):
    folder.ingest({"a.xlsx": rates()})
    result = folder.container.explore(entityType="Rates", groupBy="Site", fields=["Terms Price"])
    assert result.rows[0].fields == {"Site": "North", "count": 2, "sum_Terms Price": 1264.75}
    assert "1234.5 as £1,234.50" in result.note
    assert "00042" in folder.container.search("1234.5").matches[0].content


def test_a_merged_amount_stands_in_each_of_its_rows_and_is_summed_once(folder):
    rows = [["Team", "Who", "Budget"], ["Sales", "desk", 500], [None, "field"], ["Yard", "desk", 70]]
    folder.ingest({"a.xlsx": Sheet(rows, [(1, 0, 2, 0), (1, 2, 2, 2)]).as_xlsx()})
    assert [row["Budget"] for row in folder.rows("a")] == [500, 500, 70]
    assert [row["sum_Budget"] for row in folder.rows("a", groupBy="Team")] == [500, 70]
    assert [row["sum_Budget"] for row in folder.rows("a", groupBy="Who")] == [570, 500]


def test_a_band_across_the_table_names_the_rows_under_it_and_words_across_columns_hold_for_each():
    rows = [["Room", "Mon", "Tue"], ["Ground floor"], ["Hall", "Closed"], ["Upstairs"], ["Loft", "Yoga", "Chess"]]
    (records,), _, _ = read("a.xlsx", Sheet(rows, [(1, 0, 1, 2), (2, 1, 2, 2), (3, 0, 3, 2)]).as_xlsx())
    assert records == [
        {"Room": "Hall", "Mon": "Closed", "Tue": "Closed", "section": "Ground floor"},
        {"Room": "Loft", "Mon": "Yoga", "Tue": "Chess", "section": "Upstairs"},
    ]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Site,Revenue,,\n,2023,2024,2025\nEly,1,5,9\n", ["Site", "Revenue 2023", "Revenue 2024", "Revenue 2025"]),
        (
            ",,Old,,,New,\nSite,a,b,c,a,b,c\nEly,1,2,3,4,5,6\n",
            ["Site", "Old a", "Old b", "Old c", "New a", "New b", "New c"],
        ),
        ("Site,Old,Old,New,New\nSite,a,b,a,b\nEly,1,2,3,4\n", ["Site", "Old a", "Old b", "New a", "New b"]),
        (
            "Site,Plan,,,\n,H1,,H2,\n,a,b,a,b\nEly,1,2,3,4\n",
            ["Site", "Plan H1 a", "Plan H1 b", "Plan H2 a", "Plan H2 b"],
        ),
        ("Site,Owner,,Town\nEly,desk,field,Cam\nOld,yard,gate,Ox\n", ["Site", "Owner", "column_3", "Town"]),
    ],
)
def test_header_rows_are_joined_without_merged_cells_too(text, names):
    assert list(read("a.csv", text)[0][0][0]) == names


@pytest.mark.parametrize(
    "text",
    [
        "item,n\npen,2\nink,7\nReturns\nwhy,times\nlate,1\nworn,4\n",
        "item,n\npen,2\nink,7\n\nwhy,times\n\nlate,1\nworn,4\n",
        "item,n,,why,times\npen,2,,late,1\nink,7,,worn,4\ncap,1,,,\n",
    ],
)
def test_tables_below_or_beside_one_another_are_apart(text):
    first, second = read("a.csv", text)[0]
    assert (first[1], second) == (
        {"item": "ink", "n": "7"},
        [{"why": "late", "times": "1"}, {"why": "worn", "times": "4"}],
    )


@pytest.mark.parametrize(
    ("number", "code", "text"),
    [
        (0.075, "0.0%", "7.5%"),
        (2.5, "0", "3"),
        (1.5, "0.0#", "1.5"),
        (-1234.5, '"$"#,##0.00_);[Red]("$"#,##0.00)', "($1,234.50)"),
        (-5, "0.00;[Red]0.00", "-5.00"),
        (-5, '"£"0', "-£5"),
        (12.5, "#,##0.00\\ [$zł-415]", "12.50 zł"),
        (0, '_(* #,##0_);_(* (#,##0);_(* "-"??_);_(@_)', "-"),
        (2500000, '0.0,,"M"', "2.5M"),
        (5551234, "000-0000", "555-1234"),
        (7, '"INV-"0000', "INV-0007"),
        (3, 'General" kg"', "3 kg"),
        (1234.5, "0.00E+00", ""),
        (1234.5, "General", ""),
    ],
)
def test_a_number_is_shown_by_its_format(number, code, text):
    assert shown(number, code) == text


def test_what_a_sheet_does_not_store_or_does_not_show_is_reported():
    sheet = (book := openpyxl.Workbook()).active
    for row in [["item", "net", "gross"], ["pen", 2, "=B2*1.2"], ["ink", 7, "=B3*1.2"]]:
        sheet.append(row)
    sheet.row_dimensions[3].hidden = True
    sheet["B2"].number_format, sheet["B3"].number_format = '"£"0', '"$"0'
    formulas, hidden, currencies = read("a.xlsx", saved(book))[2]
    assert "2 formula(s) such as C2 have no stored value" in formulas
    assert "hidden rows" in hidden
    assert "mixes $ and £" in currencies


def test_a_year_of_two_digits_that_lands_far_ahead_is_reported():
    (records,), _, (warning,) = read("a.csv", "who,born\na,25/12/55\nb,13/01/82\nc,14/02/03\n")
    assert [row["born"] for row in records] == ["1955-12-25", "1982-01-13", "2003-02-14"]
    assert "25/12/55 does not say its century" in warning
    assert "25/12/55 does not say its century" in read("a.csv", "lease,ends\na,25/12/55\n")[2][0]
    assert read("a.xlsx", workbook(Leases=[["lease", "ends"], ["a", datetime.date(2055, 12, 25)]]))[2] == []


XML_SHEET = """<?xml version="1.0"?><Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet"
xmlns:ss="urn:schemas-microsoft-com:office:spreadsheet"><Worksheet ss:Name="Stock"><Table>
<Row><Cell><Data>item</Data></Cell><Cell><Data>n</Data></Cell></Row>
<Row><Cell ss:MergeDown="1"><Data>crème</Data></Cell><Cell><Data>2</Data></Cell></Row>
<Row><Cell ss:Index="2"><Data>7</Data></Cell></Row></Table></Worksheet></Workbook>"""
PAGE_SHEET = "<table><tr><th>item<th>n<tr><td rowspan=2>crème<td>2<tr><td>7</table>"


@pytest.mark.parametrize(
    "data",
    [
        XML_SHEET,
        PAGE_SHEET.encode("utf-16"),
        f"<meta charset=windows-1252><h1>Stock</h1>{PAGE_SHEET}".encode("cp1252"),
        f"MIME-Version: 1.0\nContent-Type: text/html; charset=utf-8\n\n{PAGE_SHEET}",
        "item\tn\ncrème\t2\ncrème\t7\n",
    ],
)
def test_what_programs_export_as_xls_is_read_as_a_sheet(data):
    assert read("a.xls", data)[0] == [[{"item": "crème", "n": "2"}, {"item": "crème", "n": "7"}]]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("miasto;opis\nŁódź;część zamienna\nToruń;żółć\n", "cp1250"),
        ("miasto;opis\nŁódź;część zamienna\nToruń;żółć\n", "iso8859-2"),
        ("şehir;açıklama\nİstanbul;değişiklik\nMuğla;ışık\n", "cp1254"),
        ("město;částka\nPlzeň;1\nTřebíč;2\n", "cp1250"),
    ],
)
def test_central_european_and_turkish_code_pages_are_read(text, encoding):
    assert read("a.csv", text.encode(encoding)) == read("a.csv", text)


def test_an_unclear_code_page_names_the_option_which_is_remembered(folder):
    text = "city,status,amount\nGdańsk,open,1\nPoznań,closed,2\n"
    assert "--encoding" in folder.ingest({"a.csv": text.encode("cp1250")}).warnings[0].reason
    assert folder.ingest(encoding="cp1250").warnings == []
    folder.ingest({"b.csv": text.encode("cp1250"), "c.csv": text})
    assert [folder.rows(name)[0]["city"] for name in "abc"] == ["Gdańsk"] * 3
    assert len(folder.ingest(encoding="auto").warnings) == 2
    with pytest.raises(BadRequestError, match="--encoding 'polish' is unknown"):
        folder.ingest(encoding="polish")


def sheet_of(text, bold=()):
    """Rows are parted by ` / `."""
    sheet = (book := openpyxl.Workbook()).active
    for number, row in enumerate(text.split(" / "), 1):
        sheet.append([float(cell) if re.fullmatch(r"-?[\d.]+", cell) else cell or None for cell in row.split(",")])
        for cell in sheet[number] if number in bold else ():
            cell.font = Font(bold=True)
    return read("a.xlsx", saved(book))


@pytest.mark.parametrize(
    ("text", "bold", "amounts"),
    [
        (
            "Zeile,n / Ost,310 / a,110 / b,200 / West,400 / c,150 / d,250 / Nord,90 / e,90 / Gesamt,800",
            (2, 5, 8, 10),
            [110, 200, 150, 250, 90],
        ),
        (
            "Line,n / Housing,1650 / Rent,1400 / Power,250 / Food,623 / Shop,483 / Dining,140 / Alles,2273",
            (),
            [1400, 250, 483, 140],
        ),
        (
            "Item,Qty,Price,n / Advice,10,150,1500 / Netto,,,1500 / MwSt,,,120 / Brutto,,,1620 / Bezahlt,,,100",
            (),
            [1500],
        ),
        ("Who,n / a,71 / b,84 / Mittel,=AVERAGE(B2:B3) / Spanne,=B3-B2", (), [71, 84]),
        ("Day,Ref,n / 2024-01-02,R1,125 / 2024-01-03,R2,250.5 / 2024-01-04,,375.5", (), [125, 250.5, 375.5]),
        ("What,n / a,1234.5 / b,310.25 / paid,-1234.5 / c,310.25", (), [1234.5, 310.25, -1234.5, 310.25]),
        (
            "Product,n / Camera,849.99 / Lens,229.5 / Kit,1079.49 / Tripod,64.9 / Bag,39",
            (),
            [849.99, 229.5, 1079.49, 64.9, 39],
        ),
    ],
)
def test_pivots_invoices_and_statements_have_their_own_rows_and_no_others(text, bold, amounts):
    assert [row["n"] and float(row["n"]) for row in sheet_of(text, bold)[0][0]] == amounts


def test_a_label_that_stands_once_for_a_group_is_filled_down_where_subtotals_prove_it_and_is_reported_elsewhere():
    rows = "Region,Rep,n / East,a,111 / ,b,200 / {}West,c,45 / ,d,80{}"
    (records,), _, warnings = sheet_of(rows.format("Summe,,311 / ", " / Summe,,125"))
    assert ([row["Region"] for row in records], warnings) == (["East", "East", "West", "West"], [])
    assert "column Region is empty in many rows" in sheet_of(rows.format("", ""))[2][0]


def test_bold_type_marks_a_header_and_the_particulars_above_a_table_are_text():
    text = "Invoice no,INV-204 / Bill to,Beta / , / Who,Dept / a,HR / b,IT / , / Room,Floor / Blue,First / Red,Top"
    tables, notes, _ = sheet_of(text, bold=(4, 8))
    assert [list(records[0]) for records in tables] == [["Who", "Dept"], ["Room", "Floor"]]
    assert notes == "Invoice no | INV-204\n\nBill to | Beta"


def test_hours_can_be_summed_and_a_stray_quote_is_reported():
    prepared = prepare(Job("a.xlsx", workbook(Hours=[["who", "worked"], ["a", datetime.timedelta(hours=37.5)]])))
    assert prepared.records.select(["text", "values"]).to_pylist() == [
        {"text": "who: a; worked: 37:30", "values": ["a", "37.5"]}
    ]
    assert "stray quote mark in row 2" in read("a.csv", 'item,size\npipe,"3 inch\ntv,55" wide\ncable,2m\n')[2][0]


CELLS = st.sampled_from(
    ["", "", "", "word", "word", "word", "1", "2", "3", "2024", "2025", "1.5", "2024-01-02", "Total"]
)


@settings(max_examples=400)
@given(st.lists(st.lists(CELLS, max_size=6), max_size=12), st.lists(st.tuples(*[st.integers(0, 4)] * 4), max_size=2))
def test_no_grid_loses_a_word(rows, spans):
    rows = [[f"w{y}x{x}z" if cell == "word" else cell for x, cell in enumerate(row)] for y, row in enumerate(rows)]
    merges = [Merge(top + 1, left, top + tall // 3 + 1, left + wide // 2) for top, left, tall, wide in spans]
    for merge in merges:
        for y, x in product(range(merge.top - 1, min(merge.bottom, len(rows))), range(merge.left, merge.right + 1)):
            rows[y][x : x + 1] = rows[y][x : x + 1] if (y + 1, x) == merge[:2] else [""] * (x < len(rows[y]))
    add_grid(document := Document(), list(enumerate(rows, 1)), hints=Hints(merges))
    assert set(re.findall(r"w\d+x\dz", str(rows))) == set(re.findall(r"w\d+x\dz", str(document)))
