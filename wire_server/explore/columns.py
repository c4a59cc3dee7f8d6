"""Entities as typed Arrow columns, filtered, ordered and grouped a column at a time."""

import dataclasses
import functools
import json
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ingest.api.reading import Snapshot
from ingest.api.runtime import BadRequestError
from ingest.api.store import Row
from ingest.api.text import first_date, in_utc, shorten

ARROW_TYPES = {
    "text": pa.string(),
    "date": pa.string(),  # ISO, so that text order is time order
    "integer": pa.int64(),
    "number": pa.float64(),
    "boolean": pa.bool_(),
    "list": pa.list_(pa.string()),
}
NUMERIC = ("integer", "number")
_CANONICAL = {
    "integer": r"^-?\d{1,18}$",
    "number": r"^-?\d+(\.\d+)?(e[-+]?\d+)?$",
    "date": r"^\d{4}-\d\d-\d\d",
    "boolean": "^(true|false)$",
}
_COMPARISONS = {"eq": "equal", "gt": "greater", "gte": "greater_equal", "lt": "less", "lte": "less_equal"}
_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_AS_SHOWN = re.compile(r"[$€£¥₹]? ?(-?(?:\d{1,3}(?:,\d{3})+(?=\.)|\d+)(?:\.\d+)?) ?(?:(%)|[$€£¥₹])?")
COMMON = 5


@dataclass(frozen=True)
class Columns:
    """`table` has `id`, `source`, then `value N` for each field, and `raw N` where some cells do not fit its type.

    Where rows share a merged number, `cell N` tells which do.
    """

    table: pa.Table
    types: dict[str, str]  # by field name
    shown: dict[str, list[str]] = dataclasses.field(default_factory=dict)  # a cell as its sheet shows it, and its value

    @classmethod
    def of(cls, ids: Sequence[str], sources: Sequence[str | None], fields: dict[str, tuple[str, Any]]) -> Self:
        values = {f"value {n}": pa.array(cells, ARROW_TYPES[kind]) for n, (kind, cells) in enumerate(fields.values())}
        table = pa.table({"id": pa.array(ids, pa.string()), "source": pa.array(sources, pa.string()), **values})
        return cls(table, {name: kind for name, (kind, _) in fields.items()})

    @classmethod
    def of_records(cls, snapshot: Snapshot, source: str, number: int, columns: list[Row]) -> Self:
        stored = snapshot.arrow("records", ["id", "source", "index", "values"], {"source": [source], "table": [number]})
        stored = stored.sort_by("index").combine_chunks()
        table = stored.select(["id", "source"])
        for n, column in enumerate(columns):
            raw = pc.list_element(stored["values"], n)
            typed = _typed(raw, column["type"])
            table = table.append_column(f"value {n}", typed)
            table = table.append_column(f"raw {n}", raw) if typed.null_count > raw.null_count else table
            if "merged" in column:
                cells = np.arange(len(table))
                for start, end in column["merged"]:
                    cells[start:end] = start
                table = table.append_column(f"cell {n}", pa.array(cells))
        shown = {column["name"]: column["shown"] for column in columns if "shown" in column}
        return cls(table, {column["name"]: column["type"] for column in columns}, shown)

    def __len__(self) -> int:
        return int(self.table.num_rows)

    def field(self, given: str) -> str:
        """The real name of a field, whatever its letter case and separators."""
        if given in self.types:
            return given
        for name in self.types:
            if [c for c in name.lower() if c.isalnum()] == [c for c in given.lower() if c.isalnum()]:
                return name
        if len(under_group := [name for name in self.types if name.endswith(f" {given}")]) == 1:
            return under_group[0]  # its lowest header row alone
        raise BadRequestError(
            f"There is no field {shorten(given, 100)}. Fields: {shorten(', '.join(self.types), 3000)}."
        )

    def _name(self, field: str, kind: str = "value") -> str:
        return f"{kind} {list(self.types).index(field)}"

    def _raw(self, field: str) -> Any:
        name = self._name(field, "raw")
        return self.table[name] if name in self.table.column_names else None

    def among(self, column: str, values: Sequence[str]) -> Self:
        """The rows whose `id` or `source` is one of these."""
        return replace(self, table=self.table.filter(pc.is_in(self.table[column], pa.array(values, pa.string()))))

    def in_order_of(self, ids: Sequence[str]) -> Self:
        places = pc.index_in(pa.array(ids, pa.string()), value_set=self.table["id"].combine_chunks())
        return replace(self, table=self.table.take(places.drop_null()))

    def where(self, *conditions: tuple[str, str, Any]) -> Self:
        """Each is a field, an operator and a value. All are put to the same rows, so that their order cannot matter."""
        masks = [self._mask(*condition) for condition in conditions]
        return replace(self, table=self.table.filter(functools.reduce(pc.and_, masks))) if masks else self

    def _mask(self, given: str, operator: str, value: Any) -> Any:
        if given in ("id", "source") and given not in self.types:
            return _test(self.table[given], "text", given, operator, value)
        field = self.field(given)
        column, raw = self.table[self._name(field)], self._raw(field)
        if (
            raw is not None
            and operator in ("eq", "neq")
            and pc.any(pc.and_(pc.equal(raw, str(value)), column.is_null())).as_py()
        ):
            return _test(raw, "text", field, operator, value)  # a cell like TBD among numbers
        values = [self._as_stored(field, item) for item in (_as_list(value) if operator == "in" else [value])]
        value = value if operator == "contains" else values if operator == "in" else values[0]
        return _test(column, self.types[field], field, operator, value)

    def _as_stored(self, field: str, value: Any) -> Any:
        """A filter may give a cell as it is shown, 7.5%, or a code as its number, 42 for 00042."""
        if self.types[field] in NUMERIC and isinstance(value, str) and (found := _AS_SHOWN.fullmatch(value.strip())):
            example, stored = self.shown.get(field, ("", ""))
            is_fraction = found[2] and "%" in example and stored
            return f"{float(found[1].replace(',', '')) / 100:.15g}" if is_fraction else found[1].replace(",", "")
        if self.types[field] == "text" and re.fullmatch(r"[1-9]\d*", str(value)):
            column = self.table[self._name(field)]
            padded = column.filter(pc.match_substring_regex(column, r"^0\d+$"))
            if len(padded) and not pc.any(pc.equal(column, str(value))).as_py():
                return str(value).zfill(len(padded[0].as_py()))
        return value

    def ordered(self, given: str, descending: bool) -> Self:
        """Stable, with empty cells last."""
        column = self.table[
            given if given in ("id", "source") and given not in self.types else self._name(self.field(given))
        ]
        key = pc.binary_join(column, ", ") if pa.types.is_list(column.type) else column
        key = pc.utf8_lower(key) if pa.types.is_string(key.type) else key
        return replace(
            self,
            table=self.table.take(
                pc.array_sort_indices(key.combine_chunks(), "descending" if descending else "ascending")
            ),
        )

    def grouped(self, given: Sequence[str], summed: Sequence[str]) -> "Columns":
        """Largest group first. A row counts once under each member of a list."""
        keys = list(dict.fromkeys(map(self.field, given)))
        sums = [field for field in summed if field not in keys and self.types[field] in NUMERIC]
        table = self.table.combine_chunks()
        for name in (self._name(key) for key in keys if self.types[key] == "list"):
            members = pc.list_flatten(table[name])
            table = table.take(pc.list_parent_indices(table[name])).drop_columns(name).append_column(name, members)
        for name in (
            self._name(field) for field in sums if self.types[field] == "integer"
        ):  # int64 would wrap in silence
            table = table.set_column(table.column_names.index(name), name, table[name].cast(pa.decimal128(38, 0)))
        names = [self._name(key) for key in keys]
        for field in (field for field in sums if self._name(field, "cell") in table.column_names):
            table = _once_in_each_group(table, names, self._name(field), self._name(field, "cell"))
        groups = table.group_by(names, use_threads=False).aggregate(
            [("id", "count"), *((self._name(f), "sum") for f in sums)]
        )
        groups = groups.sort_by([("id_count", "descending"), *((name, "ascending") for name in names)])
        fields = {
            key: (self.types[key].replace("list", "text"), groups[self._name(key)].combine_chunks()) for key in keys
        }
        fields["row_count" if "count" in keys else "count"] = "integer", groups["id_count"].combine_chunks()
        for field in sums:
            total = groups[f"{self._name(field)}_sum"].combine_chunks()
            whole = self.types[field] == "integer" and (pc.max(pc.abs(total)).as_py() or 0) < 2**63
            fields[f"sum_{field}"] = (
                ("integer", total.cast(pa.int64())) if whole else ("number", total.cast(pa.float64()))
            )
        shown = {name: self.shown[field] for field in self.shown for name in (field, f"sum_{field}") if name in fields}
        ids = [f"group-{n + 1}" for n in range(groups.num_rows)]
        return replace(Columns.of(ids, [None] * groups.num_rows, fields), shown=shown)

    def units(self, fields: Sequence[str]) -> list[str]:
        """A note on those fields whose values lack a sign that their sheet shows."""
        examples = [f"{name} {self.shown[name][1]} as {self.shown[name][0]}" for name in fields if name in self.shown]
        return [shorten(f"Numbers are as stored. The sheet shows {'; '.join(examples)}.", 600)] if examples else []

    def rows(self, offset: int, limit: int, fields: Sequence[str]) -> list[tuple[str, str | None, dict[str, Any]]]:
        """The id, source and filled fields of a page."""
        names = [(field, self._name(field), self._name(field, "raw")) for field in fields]
        found = []
        for row in self.table.slice(min(offset, len(self)), limit).to_pylist():
            cells = {field: row.get(raw) if row[name] is None else _tidy(row[name]) for field, name, raw in names}
            found.append(
                (row["id"], row["source"], {field: cell for field, cell in cells.items() if cell not in (None, "", [])})
            )
        return found

    def summary(self, field: str) -> dict[str, Any]:
        column, kind = self.table[self._name(field)], self.types[field]
        about: dict[str, Any] = {"filled": len(column) - column.null_count}
        if kind in (*NUMERIC, "date"):
            about |= pc.min_max(column).as_py()
        counts = pc.value_counts((pc.list_flatten(column) if kind == "list" else column).drop_null())
        top = counts.take(pc.array_sort_indices(counts.field("counts"), "descending")[:COMMON]).to_pylist()
        if top and top[0]["counts"] > 1:
            about["common"] = {shorten(str(_tidy(item["values"])), 60): item["counts"] for item in top}
        return about


def _once_in_each_group(table: pa.Table, keys: list[str], values: str, cells: str) -> pa.Table:
    """With a merged cell's value in only the first of its rows in each group."""
    places = pa.arange(0, table.num_rows)
    firsts = table.append_column("at", places).group_by([*keys, cells]).aggregate([("at", "min")])["at_min"]
    once = pc.if_else(pc.is_in(places, firsts.combine_chunks()), table[values], None)
    return table.set_column(table.column_names.index(values), values, once)


def _tidy(value: Any) -> Any:
    """Sums of binary fractions carry noise in their last digits."""
    return float(f"{value:.15g}") if isinstance(value, float) else value


def _typed(raw: Any, kind: str) -> Any:
    if kind == "list":
        return pa.chunked_array([pa.array([cell and json.loads(cell) for cell in raw.to_pylist()], ARROW_TYPES[kind])])
    return (
        raw
        if kind == "text"
        else pc.if_else(pc.match_substring_regex(raw, _CANONICAL[kind]), raw, None).cast(ARROW_TYPES[kind])
    )


def _test(column: Any, kind: str, field: str, operator: str, value: Any) -> Any:
    if operator == "neq":
        return pc.invert(_test(column, kind, field, "eq", value))
    if value is None or value == "":
        if operator != "eq":
            raise BadRequestError(f"The filter on {field} has no value. Only eq and neq take null.")
        return pc.fill_null(pc.equal(pc.list_value_length(column), 0), True) if kind == "list" else column.is_null()
    if kind == "list":
        column = column.combine_chunks()
        members = pc.list_flatten(column)
        held = "number" if pc.all(pc.match_substring_regex(members, _CANONICAL["number"])).as_py() else "text"
        tested = _test(
            _typed(members, held), held, field, "eq" if (held, operator) == ("number", "contains") else operator, value
        )
        holders = pc.list_parent_indices(column).filter(tested)
        return pc.is_in(pa.array(range(len(column)), pa.int64()), holders.cast(pa.int64()))
    if operator == "in":
        values = [_value(item, kind, field) for item in _as_list(value)]
        if kind == "date":
            return pc.is_in(
                pc.utf8_slice_codeunits(column, 0, min(map(len, values), default=10)), pa.array(values, pa.string())
            )
        if kind == "text":
            wanted = pa.array(values, pa.string())
            absent = wanted.filter(pc.invert(pc.is_in(wanted, column.unique())))
            return pc.or_(pc.is_in(column, wanted), pc.is_in(pc.utf8_lower(column), pc.utf8_lower(absent)))
        if kind == "integer":
            values = [item for item in values if isinstance(item, int)]
        return pc.is_in(column, pa.array(values, column.type))
    if operator == "contains":
        return pc.fill_null(
            pc.match_substring(column.cast(pa.string()), _value(value, "text", field), ignore_case=True), False
        )
    value = _value(value, kind, field)
    if kind == "date":
        column = pc.utf8_slice_codeunits(column, 0, len(value))
    if isinstance(value, float):
        column = column.cast(pa.float64(), safe=False)
    mask = pc.call_function(_COMPARISONS[operator], [column, pa.scalar(value)])
    if kind == "text" and operator == "eq" and not pc.any(mask).as_py():
        mask = pc.equal(pc.utf8_lower(column), value.lower())
    return pc.fill_null(mask, False)


def _as_list(value: Any) -> list[Any]:
    if isinstance(value, str) and value.lstrip().startswith("["):
        try:
            return list(json.loads(value))
        except ValueError:
            return [value]
    return value if isinstance(value, list) else [value]


def _value(value: Any, kind: str, field: str) -> Any:
    if isinstance(value, list | dict):
        raise BadRequestError(f"The filter on {field} needs one value. For several, use the operator in.")
    text = value if isinstance(value, str) else json.dumps(value)
    try:
        if kind in NUMERIC and math.isfinite(number := float(text)):
            exact = int(text) if text.strip().lstrip("-").isdigit() else int(number)
            return exact if kind == "integer" and number.is_integer() and abs(exact) < 2**63 else number
        if kind == "boolean":
            return _TRUTHS[text.lower()]
        if kind == "date":
            iso = text[:4].isdigit() and text[4:5] in ("", "-") and (len(text) < 10 or first_date(text[:10]))
            if day := (in_utc(text.replace(" ", "T")).removesuffix("Z") if iso else first_date(text)):
                return day
        if kind == "text":
            return text
    except (ValueError, KeyError):
        pass
    example = {"date": "an ISO date like 2025-01-31", "boolean": "true or false"}.get(
        kind, "a plain number like 1234.5"
    )
    raise BadRequestError(f"The field {field} is of type {kind}, and {shorten(text, 60)!r} is not. Send {example}.")
