"""`wire explore`."""

import re
from typing import Annotated

from typer import BadParameter, Option

from wire_server.cli.common import (
    AsJson,
    Location,
)
from wire_server.cli.tool_call import Detailed, Exact, Limit, Offset, Sources, ask

_SIGNS = {"!=": "neq", ">=": "gte", "<=": "lte", "=": "eq", ">": "gt", "<": "lt", "~": "contains"}


def explore(
    mode: Annotated[str | None, Option(help="schema, list, filter, get or text; the other options imply it.")] = None,
    kind: Annotated[
        str | None, Option("--entity-type", "--type", help="Document, Term, Relationship or a table.")
    ] = None,
    entity: Annotated[str | None, Option("--id", help="One entity's id, or a source's name.")] = None,
    query: Annotated[str | None, Option(help="Keywords that must all occur.")] = None,
    exact: Exact = None,
    where: Annotated[
        list[str] | None, Option("--filter", help="Like 'total>=100'; also = != > < <= and ~ for contains.")
    ] = None,
    filters: Annotated[str | None, Option(help="Filters as the tool's JSON list, instead of --filter.")] = None,
    field: Annotated[list[str] | None, Option("--field", "--fields", help="Only this field. Repeatable.")] = None,
    order_by: Annotated[str | None, Option(help="A field, or FIELD:desc.")] = None,
    group_by: Annotated[list[str] | None, Option(help="Count and sum by this field. Repeatable.")] = None,
    source: Sources = None,
    limit: Limit = None,
    offset: Offset = None,
    detailed: Detailed = False,
    container: Location = "default",
    as_json: AsJson = False,
) -> None:
    """See what is in the container, and filter or count it exactly."""
    if where and filters:
        raise BadParameter("give --filter or --filters, not both")
    ordered = re.fullmatch(r"(.+):(asc|desc)", order_by or "")
    own = {
        "filters": [_condition(text) for text in where] if where else filters,
        "order_by": {"field": ordered[1], "direction": ordered[2]} if ordered else order_by,
        "mode": mode,
        "entity_type": kind,
        "id": entity,
        "query": query,
        "exact": exact,
        "fields": field,
        "group_by": group_by,
    }
    ask("explore", container, as_json, detailed, False, source=source, limit=limit, offset=offset, **own)


def _condition(text: str) -> dict[str, str]:
    if not (found := re.fullmatch(rf"(.+?) *({'|'.join(_SIGNS)}) *(.*)", text)):
        raise BadParameter(f"--filter {text!r} has no comparison; write it like 'region=North' or 'total>=100'")
    return {"field": found[1], "operator": _SIGNS[found[2]], "value": found[3]}
