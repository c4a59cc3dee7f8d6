"""CSV and TSV."""

import csv
import io
import re
from collections import Counter, deque
from itertools import islice

from ingest.read.formats.encoding import decode
from ingest.read.tables.grids import add_grid
from ingest.text.document import Document

DELIMITERS = "\t;,|"
SAMPLE_ROWS = 200


def read(data: bytes) -> Document:
    document = Document()
    text = decode(data, document.warnings)
    text = re.sub(r"\A\s*```\w*(\n.*)\n```\s*\Z", r"\1", text, flags=re.S)  # as copied out of a chat
    csv.field_size_limit(max(len(text), csv.field_size_limit()))  # it holds for the whole process
    announced = re.match(r"\"?sep=(.)\"?[;,\t]*\n", text, re.I)  # Excel's own hint
    text = "\n" + text[announced.end() :] if announced else text
    delimiter = announced[1] if announced else max(DELIMITERS, key=lambda candidate: _steadiness(text, candidate))
    rows = list(csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=delimiter != "\t"))
    if text.count('"') % 2 and rows and rows[-1] and "\n" in rows[-1][-1].strip():
        document.warnings.append(
            f"a quote mark in row {len(rows)} is never closed, so all that follows became one cell; close it"
        )
    elif '"' in text and not _is_well_quoted(text, delimiter):
        joined = (number for number, row in enumerate(rows, 1) if any("\n" in cell for cell in row))
        document.warnings += [
            f"a stray quote mark in row {number} may have joined rows into one cell; double it, or remove it"
            for number in islice(joined, 1)
        ]
    # Where the comma is the delimiter, it is seldom the decimal mark as well.
    add_grid(document, list(enumerate(rows, 1)), decimal_hint="point" if delimiter == "," else None)
    return document


def _is_well_quoted(text: str, delimiter: str) -> bool:
    try:
        deque(csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=delimiter != "\t", strict=True), 0)
    except csv.Error:
        return False
    return True


def _steadiness(text: str, delimiter: str) -> float:
    """The share of rows that have the commonest width. csv.Sniffer goes wrong on title rows and decimal commas."""
    sample = csv.reader(io.StringIO(text[:200_000]), delimiter=delimiter, skipinitialspace=delimiter != "\t")
    rows = [row for row in islice(sample, SAMPLE_ROWS) if any(row)]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0.001 * (delimiter == ",")
    return max(widths.values()) / len(rows)
