"""The tables of format 2."""

import json

import pyarrow as pa

TEXT, TEXTS, WHOLE = pa.string(), pa.list_(pa.string()), pa.int32()


def _texts(names: str) -> dict[str, pa.DataType]:
    return dict.fromkeys(names.split(), TEXT)


_ENTRY = {**_texts("id source text key summary context place keywords"), "index": WHOLE, "headings": TEXTS}

SCHEMAS = {
    name: pa.schema(columns)
    for name, columns in {
        "sources": {
            **_texts("name root path stamp digest revision ingested_at title date status first_id details"),
            **dict.fromkeys(("chunks", "records", "embeddable"), WHOLE),
            "titled": pa.bool_(),
            "tags": TEXTS,
            "warnings": TEXTS,
        },
        "problems": _texts("source root kind reason stamp"),
        "chunks": {**_ENTRY, "spans": pa.list_(WHOLE), "terms": TEXTS},
        # Apart from the chunks, so that a big table neither skews their word statistics nor slows their scans.
        "records": {**_ENTRY, "table": WHOLE, "values": TEXTS},
        "sentences": {**_texts("id source key"), "vectors": pa.binary()},
        "rivals": {**_texts("id source key"), "pieces": pa.binary()},
        "declared": {
            **_texts("source revision references resolved"),
            **dict.fromkeys(("names", "asked"), pa.list_(pa.int64())),
            "pending": pa.bool_(),
        },
        "changes": {**_texts("source basis digest at day by days"), "sentences": pa.binary()},
        "related": _texts("source"),
        "edges": {
            **_texts("id key type basis scope finder owner from_id from_source from_quote to_id to_source to_quote"),
            "confidence": pa.float64(),
            "to_ids": TEXTS,
        },
        "judgments": _texts("key one_id other_id finding"),
        "warnings": _texts("source stage reason"),
    }.items()
}
KEYWORD_TABLES = ("chunks", "records")
JSON_COLUMNS = {
    "sources": "details",
    "chunks": "place",
    "records": "place",
    "changes": "days",
    "declared": "references",
    "judgments": "finding",
}
SPARE = {"vectors": "spare_vectors", "sentences": "spare_sentences"}  # whose text a repair lost, until it is read again
ID_INDEXED = ("chunks", "records", "sentences", "vectors", "rivals")
ENTRY_COLUMNS = {
    table: [name for name in SCHEMAS[table].names if name not in ("keywords", "terms", "values")]
    for table in KEYWORD_TABLES
}


def validate(table: str, rows: pa.Table | pa.RecordBatch) -> None:
    """Raises for rows that cannot be what was written. LanceDB's files have no checksums."""
    rows.validate(full=True)
    if (column := JSON_COLUMNS.get(table)) in rows.schema.names:
        for text in filter(None, rows[column].to_pylist()):
            json.loads(text)


def schema_of(table: str, rows: list[dict[str, object]]) -> pa.Schema:
    if table != "vectors":
        return SCHEMAS[table]
    width = len(rows[0]["vector"])  # type: ignore[arg-type]
    return pa.schema({**_texts("id source key"), "vector": pa.list_(pa.float32(), width)})
