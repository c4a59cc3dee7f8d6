"""What a reader makes of a file."""

from dataclasses import dataclass, field
from typing import Any, Literal

Place = dict[str, Any]  # page, slide, sheet, row, time, cell, attachment


@dataclass(frozen=True)
class Block:
    text: str
    kind: Literal["text", "heading", "table", "code"] = "text"
    line: int | None = None  # of its first line, where the text is the file's own lines
    level: int = 0  # of a heading, or of a definition in code
    name: str = ""  # of either: its words without markup
    header_lines: int = 0  # of a table: how many lines each piece repeats
    place: Place = field(default_factory=dict)
    labels: tuple[str, ...] = ()  # automatic numbers that open its lines, and are no part of their sentences


@dataclass(frozen=True)
class Table:
    """Rows that become records. Cells are text, or typed values where the format has types."""

    name: str  # of the sheet or JSON key; empty where the file is the table
    columns: list[str]
    rows: list[list[Any]]
    numbers: list[int]  # of each row, as a person would count to it
    caption: str = ""
    sheet: str = ""
    decimal_hint: str | None = None
    attachment: str = ""
    typed: bool = False  # JSON: "5" is text because the author quoted it
    merged: list[tuple[int, int, int]] = field(default_factory=list)  # a column, and a cell's first and last row number


@dataclass
class Document:
    blocks: list[Block] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    title: str = ""
    date: str = ""  # ISO
    saved: str = ""  # the moment of its last change, by its own properties
    margins: list[str] = field(default_factory=list)  # lines of page headers and footers, and watermarks
    tags: list[str] = field(default_factory=list)
    fields: dict[str, Any] = field(default_factory=dict)  # front matter and headers
    warnings: list[str] = field(default_factory=list)
    is_dump: bool = False  # a program's log, whatever its name
    is_collection: bool = False  # of messages, so that the first one's title, date and status are not the file's


def heading(name: str, level: int, place: Place | None = None) -> Block:
    name = " ".join(name.split())
    return Block(f"{'#' * level} {name}", "heading", level=level, name=name, place=place or {})
