"""A file as people really save it gives the same result as a clean one."""

import csv
import io

import pytest

from ingest.read.prepare import Job, prepare
from tests.samples import PHRASE, SAMPLES

ACCENTED = "The señor’s café – crème à 5 €"
TEXTS = {name: data.decode() for name, (data, _) in SAMPLES.items() if data.isascii() and name != "a.PDF"}
TEXTS |= {"a.md": f"# Zoo\n\n{PHRASE}.\n", "a.txt": f"ZOO\n\n{PHRASE}.\n", "a.tsv": f"name\thabit\nWalrus\t{PHRASE}\n"}
TEXTS = {name: text.replace("\r\n", "\n").replace(PHRASE, ACCENTED) for name, text in TEXTS.items() if name != "a.rtf"}
WAYS = {
    "Notepad": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "big-endian": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "ANSI": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "old Mac": lambda text: text.replace("\n", "\r").encode(),
    "no last line end": lambda text: text.rstrip().encode(),
    "empty lines at the end": lambda text: f"{text}\n\n\n".encode(),
}

SHEET = [["Site", "2024", "", "2025", ""], ["", "Litres", "Revenue", "Litres", "Revenue"]]
SHEET += [["Café Nord", 500, 1500.5, 620, 1900.25], ["Süd, Hof", 300, 950.25, 280, 870.5], ["Ost", 7, 21.5, 9, 30.75]]
SHEET += [["Gesamt", 807, 2472.25, 909, 2801.5]]
DIALECTS = {
    "commas": (",", lambda n: n, {}),
    "tabs": ("\t", lambda n: n, {}),
    "every cell quoted": (",", lambda n: n, {"quoting": csv.QUOTE_ALL}),
    "thousands": (",", "{:,}".format, {}),
    "German": (";", lambda n: f"{n:_}".replace(".", ",").replace("_", "."), {}),
    "French": (";", lambda n: f"{n:_}".replace(".", ",").replace("_", "\xa0"), {}),
}
PADDINGS = {
    "as it is": lambda rows: rows,
    "a title": lambda rows: [["Cider", "", "", "", ""], [""] * 5, *rows],
    "empty rows and columns": lambda rows: [*(["", *row, "", ""] for row in rows), *[[""] * 8] * 3],
}


def result(name, data):
    prepared = prepare(Job(name, data))
    records = prepared.records["values"].to_pylist() if prepared.tables else []
    return [row["text"] for row in prepared.chunks], [table["columns"] for table in prepared.tables], records


@pytest.mark.parametrize("name", TEXTS)
def test_each_text_format_reads_the_same_however_it_was_saved(name):
    clean = result(name, TEXTS[name].encode())
    assert {way: result(name.upper(), save(TEXTS[name])) for way, save in WAYS.items()} == dict.fromkeys(WAYS, clean)


def sheet_text(dialect, padding):
    delimiter, written, options = DIALECTS[dialect]
    rows = [[cell if isinstance(cell, str) else written(cell) for cell in row] for row in SHEET]
    csv.writer(text := io.StringIO(), delimiter=delimiter, lineterminator="\n", **options).writerows(
        PADDINGS[padding](rows)
    )
    return text.getvalue()


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize("padding", PADDINGS)
def test_a_sheet_gives_the_same_records_however_it_was_exported(dialect, padding):
    clean, text = result("a.csv", sheet_text("commas", "as it is").encode())[1:], sheet_text(dialect, padding)
    assert (clean[0][0][4]["name"], len(clean[1])) == ("2025 Revenue", 3)
    assert {way: result("a.csv", save(text))[1:] for way, save in WAYS.items()} == dict.fromkeys(WAYS, clean)
