"""A document's tables to records: typed values to filter, and a line of text to search."""

import json
import re
from bisect import bisect_left, bisect_right
from pathlib import PurePosixPath

import pyarrow as pa

from ingest.chunk.cells import Column, decimal_mark, read_column
from ingest.runtime.engine import batched
from ingest.runtime.ids import digest, entry_ids
from ingest.runtime.settings import limit
from ingest.store.rows import SUMMARY_LENGTH, Row
from ingest.store.schema import SCHEMAS
from ingest.text.blobs import without_blobs
from ingest.text.document import Document, Table
from ingest.text.keywords import keywords
from ingest.text.markup import shorten

LONGEST_RECORD = 4000  # characters shown as a match; all of it is searched, and wire_explore has every field
ID_LENGTH = 9  # a million rows need more hash than a document's chunks
_NUMBER = re.compile(r"-?[\d.]+")


def records_of(
    document: Document, source: str, first: int, date_order: str | None, decimal: str | None
) -> tuple[pa.Table, list[Row]]:
    """The records, which count on from `first`, and a description of each table."""
    tables = [table for table in document.tables if table.rows]
    columns = [_columns(table, document.warnings, date_order, decimal) for table in tables]
    texts = [
        [_text(table.columns, typed, at) for at in range(len(table.rows))]
        for table, typed in zip(tables, columns, strict=True)
    ]
    ids = entry_ids(source, (text for table_texts in texts for text in table_texts), ID_LENGTH)
    batches, described = [], []
    for number, (table, typed, table_texts) in enumerate(zip(tables, columns, texts, strict=True)):
        headings = list(dict.fromkeys(filter(None, [table.name, table.caption])))
        context = " > ".join(headings)
        common = keywords(f"{context} {PurePosixPath(source).stem}")
        place = {name: value for name, value in (("attachment", table.attachment), ("sheet", table.sheet)) if value}
        rows = (
            {
                "id": next(ids),
                "source": source,
                "index": first + at,
                "text": shorten(text, LONGEST_RECORD),
                "key": digest(context, text),
                "summary": shorten(
                    ", ".join(filter(None, (column.shown.get(at, column.cells[at]) for column in typed[:4])))[
                        :200
                    ].replace("\n", " "),
                    SUMMARY_LENGTH,
                ),
                "context": context,
                "headings": headings,
                "place": json.dumps({**place, "row": table.numbers[at]}),
                "keywords": " ".join([*common, *keywords(text), *_stored_words(typed, at)]),
                "table": number,
                "values": [column.cells[at] for column in typed],
            }
            for at, text in enumerate(table_texts)
        )
        batches += [pa.RecordBatch.from_pylist(some, SCHEMAS["records"]) for some in batched(rows, 5000)]
        fields = [_described(table, at, column) for at, column in enumerate(typed)]
        embedded = len(table_texts) <= limit("WIRE_MAX_EMBEDDED_ROWS")
        described.append(
            {"name": table.name, "columns": fields, "rows": len(table_texts), "first": first, "embedded": embedded}
        )
        first += len(table_texts)
    return pa.Table.from_batches(batches, SCHEMAS["records"]), described


def _columns(table: Table, warnings: list[str], date_order: str | None, decimal: str | None) -> list[Column]:
    raw = [[_without_blob(row[at]) for row in table.rows] for at in range(len(table.columns))]
    decimal = decimal or decimal_mark(raw) or table.decimal_hint
    columns = [
        read_column(name, cells, table.typed, decimal, date_order)
        for name, cells in zip(table.columns, raw, strict=True)
    ]
    warnings += [f"in {table.name}, " * bool(table.name) + one for column in columns for one in column.warnings][:10]
    return columns


def _described(table: Table, at: int, column: Column) -> Row:
    about: Row = {"name": table.columns[at], "type": column.type}
    if column.type in ("integer", "number"):
        tall = [(top, bottom) for merged, top, bottom in table.merged if merged == at]
        # The places of the rows that share one cell, so that a sum can count it once.
        merged = [[bisect_left(table.numbers, top), bisect_right(table.numbers, bottom)] for top, bottom in tall]
        # A sheet's 7.5% is 0.075, and a text file's is 7.5. One cell as it is shown, with its value, tells which.
        example = next(([text, column.cells[n]] for n, text in column.shown.items() if _has_unit(text)), None)
        about |= {name: value for name, value in (("merged", merged), ("shown", example)) if value}
    return about


def _stored_words(columns: list[Column], at: int) -> list[str]:
    """So that 1250 finds a cell that shows 1,250.00."""
    return [word for column in columns if at in column.shown for word in keywords(column.cells[at] or "")]


def _has_unit(text: str) -> bool:
    return bool(re.search(r"[1-9]", text) and re.search(r"[^\d\s.,()~-]", text)) and "~~" not in text


def _without_blob(cell: object) -> object:
    if isinstance(cell, list):
        return [_without_blob(item) for item in cell]
    return without_blobs(cell) if isinstance(cell, str) and len(cell) > 30 else cell


def _text(names: list[str], columns: list[Column], at: int) -> str:
    def shown(column: Column, cell: str) -> str:
        if at in column.shown:
            return column.shown[at]
        if column.unit and _NUMBER.fullmatch(cell):
            return f"{cell}%" if column.unit == "%" else f"{column.unit}{' ' * column.unit.isalpha()}{cell}"
        return ", ".join(json.loads(cell)) if column.type == "list" else cell

    return "; ".join(
        f"{name}: {shown(column, cell)}"
        for name, column in zip(names, columns, strict=True)
        if (cell := column.cells[at])
    )
