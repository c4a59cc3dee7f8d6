"""JSON, JSON Lines and YAML. A list of objects becomes records, and everything else text under its keys."""

import json
from collections import Counter
from collections.abc import Iterator
from typing import Any

from ingest.read.formats.encoding import decode
from ingest.read.formats.yaml_values import DEEPEST, load_yaml
from ingest.read.tables.grids import MOST_COLUMNS
from ingest.runtime.errors import UnreadableError
from ingest.text.document import Block, Document, Table, heading
from ingest.text.values import as_text

TABLE_DEPTH = 3  # lists of objects further down are details of something, and stay with it
SECTION_FROM = 400  # characters; a key with more under it gets a heading


def read_json(data: bytes) -> Document:
    warnings: list[str] = []
    text = decode(data, warnings)
    try:
        return from_value(json.loads(text, strict=False), warnings) if text.strip() else Document()
    except json.JSONDecodeError as error:
        if error.msg == "Extra data":
            return read_json_lines(data)
        import json5  # comments and trailing commas, as in editors' settings

        try:
            return from_value(json5.loads(text if len(text) < 1_000_000 else ""), warnings)
        except ValueError:
            raise UnreadableError(
                f"it is not valid JSON ({error.msg}: line {error.lineno}, column {error.colno}); mend it there"
            ) from None


def read_json_lines(data: bytes) -> Document:
    document = Document()
    objects: dict[int, Any] = {}
    broken = []
    for number, line in enumerate(decode(data, document.warnings).split("\n"), 1):
        try:
            if line.strip():
                objects[number] = json.loads(line, strict=False)
        except ValueError:
            broken.append(number)
    if len(broken) > len(objects):
        raise UnreadableError(f"it is not valid JSON, one value a line (see line {broken[0]}); mend it there")
    if broken:
        document.warnings.append(
            f"{len(broken)} line(s) are not valid JSON and were left out, the first being line {broken[0]}"
        )
    if objects:
        _add_table(document, "", [v if isinstance(v, dict) else {"value": v} for v in objects.values()], list(objects))
    return document


def read_yaml(data: bytes) -> Document:
    warnings: list[str] = []
    text = decode(data, warnings)
    try:
        values = [value for value in load_yaml(text) if value is not None]
    except UnreadableError as error:
        if "not valid YAML" not in str(error):
            raise
        return Document(
            [Block(text, "code", line=1)], warnings=[*warnings, f"it was read as plain text, because {error}"]
        )
    document = from_value(
        values[0] if len(values) == 1 else {f"document {n}": value for n, value in enumerate(values, 1)}, warnings
    )
    if not document.tables:  # the file itself reads as well as anything made from it, and has comments and lines
        document.blocks = [Block(text, "code", line=1)]
    return document


def from_value(value: Any, warnings: list[str], typed: bool = True) -> Document:
    document = Document(warnings=warnings)
    rest = _take_tables(document, value, [], typed)
    if isinstance(rest, dict):
        simple = {str(key): item for key, item in list(rest.items())[:50] if isinstance(item, str) and len(item) < 300}
        document.fields = {
            key: item
            for key, item in simple.items()
            if key.lower() in ("title", "date", "updated", "status", "supersedes", "superseded_by", "replaces")
        }
        parts = {str(key): "\n".join(outline({key: item})) for key, item in rest.items()}
        document.blocks += [Block(text, "code") for text in parts.values() if len(text) <= SECTION_FROM]
        for key, text in parts.items():
            document.blocks += [heading(key, 2), Block(text, "code")] if len(text) > SECTION_FROM else []
    elif rest is not None:
        document.blocks.append(Block("\n".join(outline(rest)), "code"))
    return document


def _take_tables(document: Document, value: Any, path: list[str], typed: bool) -> Any:
    """What is left of the value once its lists of objects are tables."""
    if (
        isinstance(value, list)
        and any(isinstance(item, dict) for item in value)
        and all(isinstance(i, dict | None) for i in value)
    ):
        numbered = {number: item for number, item in enumerate(value, 1) if item}
        _add_table(document, path[-1] if path else "", list(numbered.values()), list(numbered), typed)
        return None
    if isinstance(value, dict) and len(path) < TABLE_DEPTH and len(value) <= 100:
        left = {key: (item, _take_tables(document, item, [*path, str(key)], typed)) for key, item in value.items()}
        return {key: rest for key, (item, rest) in left.items() if rest is not None or item is None} or None
    return value


def _add_table(
    document: Document, name: str, objects: list[dict[str, Any]], numbers: list[int], typed: bool = True
) -> None:
    flat = [dict(_flattened(one, "", 0)) for one in objects]
    counts = Counter(key for one in flat for key in one)
    columns = (
        list(counts) if len(counts) <= MOST_COLUMNS // 4 else [key for key, _ in counts.most_common(MOST_COLUMNS // 4)]
    )
    rows = [[one.pop(key, None) for key in columns] for one in flat]
    if any(flat):  # rare keys share a column, so that a thousand of them do not make a thousand columns
        columns, rows = (
            [*columns, "(other)"],
            [[*row, json.dumps(one, ensure_ascii=False) if one else None] for row, one in zip(rows, flat, strict=True)],
        )
    if columns:
        document.tables.append(Table(name, columns, rows, numbers, decimal_hint="point", typed=typed))


def _flattened(value: dict[str, Any], prefix: str, depth: int) -> Iterator[tuple[str, Any]]:
    for key, item in value.items():
        if isinstance(item, dict) and depth < 5:
            yield from _flattened(item, f"{prefix}{key}.", depth + 1)
        elif isinstance(item, dict) or (isinstance(item, list) and any(isinstance(i, dict | list) for i in item)):
            yield f"{prefix}{key}", json.dumps(item, ensure_ascii=False)
        else:
            yield f"{prefix}{key}"[:200] or "(unnamed)", item


def outline(value: Any, depth: int = 0) -> Iterator[str]:
    """A value as indented lines."""
    if depth > DEEPEST:
        raise UnreadableError(f"it nests deeper than {DEEPEST} levels; flatten it")
    if not isinstance(value, dict | list):
        yield as_text(value)
        return
    labelled = (
        ((f"{key}:", item) for key, item in value.items())
        if isinstance(value, dict)
        else (("-", item) for item in value)
    )
    for label, item in labelled:
        nested = isinstance(item, dict | list)
        yield f"{'  ' * depth}{label}" + ("" if nested else f" {as_text(item)}")
        yield from outline(item, depth + 1) if nested else ()
