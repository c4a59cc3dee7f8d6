"""A file's bytes to the rows that the store keeps: read, describe, chunk, name."""

import json
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from ingest.chunk.prose import Chunk, chunk
from ingest.chunk.terms import terms_in
from ingest.read.formats import is_dump, reader_for, slack
from ingest.read.formats.encoding import code_page
from ingest.read.metadata import Metadata, describe
from ingest.runtime.ids import digest, entry_ids, now
from ingest.runtime.settings import limit
from ingest.store.rows import HEADING, SENTENCE, SUMMARY_LENGTH, TABLE_ROW, VERBATIM, Entries, Row, Source
from ingest.text.document import Document
from ingest.text.keywords import keywords, stems
from ingest.text.markup import plain, shorten


@dataclass(frozen=True)
class Job:
    name: str
    data: bytes
    date_order: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    export: slack.Export | None = None  # where it is a file of one


@dataclass(frozen=True)
class Prepared(Entries):
    metadata: Metadata
    warnings: list[str]
    keyword_only: bool = False


def prepare(job: Job) -> Prepared:
    with_own = code_page.set(job.encoding)
    try:
        document = slack.read(job.data, job.name, job.export) if job.export else reader_for(job.name)(job.data)
    finally:
        code_page.reset(with_own)
    return prepare_document(document, job, _is_too_long(document, job.name))


def _is_too_long(document: Document, name: str) -> bool:
    """To embed, which takes some minutes for each megabyte."""
    setting = "WIRE_MAX_EMBEDDED_DUMP_KB" if document.is_dump or is_dump(name) else "WIRE_MAX_EMBEDDED_KB"
    if is_long := sum(len(block.text) for block in document.blocks) > 1000 * limit(setting):
        document.warnings.append(
            f"it holds over {limit(setting)} KB of text, so it is found by keyword only; split it, or raise {setting}"
        )
    return is_long


def prepare_document(document: Document, job: Job, keyword_only: bool = False) -> Prepared:
    metadata = describe(document, job.name, job.date_order)
    chunks = chunk(document.blocks)
    ids = entry_ids(job.name, (piece.text for piece in chunks))
    rows = [_row(piece, next(ids), index, job.name, metadata) for index, piece in enumerate(chunks)]
    for row, piece in zip(rows, chunks, strict=True):
        sentences = (piece.text[span.start : span.end] for span in piece.spans if span.kind != VERBATIM)
        row["terms"] = [] if keyword_only else terms_in(piece.text, sentences)
    if not any(table.rows for table in document.tables):
        return Prepared(rows, None, [], metadata, document.warnings, keyword_only)
    from ingest.chunk.records import records_of  # Arrow is slow to import, and most files have no table

    records, tables = records_of(document, job.name, len(rows), job.date_order, job.decimal)
    return Prepared(rows, records, tables, metadata, document.warnings, keyword_only)


def _row(piece: Chunk, entry_id: str, index: int, source: str, metadata: Metadata) -> Row:
    # The file's name is searchable by keyword but kept from the model, so that a renamed file keeps its vectors.
    titles = [metadata.title] if metadata.titled else []
    context = " > ".join(dict.fromkeys([*titles, *piece.headings]))
    content = [span for span in piece.spans if span.kind != HEADING]
    body = piece.text[content[0].start :] if content and piece.spans[0].kind == HEADING else piece.text
    statements = [span for span in content if span.kind in (SENTENCE, TABLE_ROW)]
    lead = next(iter(statements or content), None)
    off_the_path = keywords(piece.text[: len(piece.text) - len(body)])  # of empty sections, and of very long headings
    searchable = [context, body]
    name = PurePosixPath(source).stem
    if not metadata.titled:
        searchable.append(name)
    elif index == 0:
        off_the_path += [word for word in stems(name) if not word.isdigit()]
    if index == 0:
        searchable += [
            str(value)[:500] for name, value in metadata.fields.items() if name != "title" and str(value) not in body
        ]
    return {
        "id": entry_id,
        "source": source,
        "index": index,
        "text": piece.text,
        "key": digest(context, body, str(len(statements))),
        "summary": shorten(
            plain(piece.text[lead.start : lead.end][:300] if lead else piece.text[:300]), SUMMARY_LENGTH
        ),
        "context": context,
        "headings": piece.headings,
        "place": json.dumps(piece.place),
        "spans": [number for span in piece.spans for number in span],
        "keywords": " ".join(
            [*(words := keywords("\n".join(searchable))), *sorted(set(off_the_path).difference(words))]
        ),
    }


def source_for(
    name: str,
    prepared: Prepared,
    *,
    root: str = "",
    path: str = "",
    stamp: str = "",
    digest: str = "",
    tags: Sequence[str] = (),
    note: Row | None = None,
) -> Source:
    metadata = prepared.metadata
    details: Row = {"fields": metadata.fields, "tables": prepared.tables, "note": note}
    details |= {
        "saved": metadata.saved,
        "caption": metadata.caption,
        "revision": metadata.revision,
        "sign": metadata.sign,
        "keyword_only": prepared.keyword_only,
    }
    return Source(
        name=name,
        root=root,
        path=path,
        stamp=stamp,
        digest=digest,
        revision=secrets.token_hex(6),
        ingested_at=note["written_at"] if note else now(),
        title=metadata.title,
        titled=metadata.titled,
        date=metadata.date,
        status=metadata.status,
        tags=list(dict.fromkeys([*metadata.tags, *tags])),
        first_id=prepared.chunks[0]["id"] if prepared.chunks else prepared.records["id"][0].as_py(),
        chunks=len(prepared.chunks),
        records=sum(table["rows"] for table in prepared.tables),
        embeddable=(0 if prepared.keyword_only else len(prepared.chunks))
        + sum(table["rows"] for table in prepared.tables if table["embedded"]),
        warnings=prepared.warnings,
        details=json.dumps({key: value for key, value in details.items() if value}),
    )
