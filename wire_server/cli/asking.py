"""The tools, and the container's status, for a person or a shell."""

import re
from typing import Annotated, Any

from typer import Argument, BadParameter, Option

from wire_server.cli.common import AsJson, Location, Rerank, open_container, print_json, say, say_problems

Limit = Annotated[int | None, Option("--limit", "-n", help="How many.")]
Offset = Annotated[int | None, Option(help="How many to skip.")]
Sources = Annotated[list[str] | None, Option("--source", help="Only sources with this prefix or glob. Repeatable.")]
Detailed = Annotated[bool, Option("--detailed", help="Add paths and score parts, and never shorten a match.")]

_SIGNS = {"!=": "neq", ">=": "gte", "<=": "lte", "=": "eq", ">": "gt", "<": "lt", "~": "contains"}


def _ask(verb: str, location: str, as_json: bool, detailed: bool, rerank: bool, **given: Any) -> None:
    from wire_server.serve.cards import TOOLS

    tool = TOOLS[f"wire_{verb}"]
    arguments = tool.arguments.parse({**given, "response_format": "detailed" if detailed else None})
    result = open_container(location, rerank=rerank).answer(verb, arguments)
    if as_json:
        print_json(result.data())
    else:
        say(tool.render(result))


def search(
    query: Annotated[list[str], Argument(help="A question, keywords or an identifier.")],
    limit: Limit = None,
    offset: Offset = None,
    source: Sources = None,
    tag: Annotated[list[str] | None, Option("--tag", "--tags", help="Only sources with this tag. Repeatable.")] = None,
    since: Annotated[str | None, Option(help="Dated on or after: 2025-01-31, or 7d.")] = None,
    before: Annotated[str | None, Option(help="Dated before.")] = None,
    rerank: Rerank = False,
    detailed: Detailed = False,
    container: Location = "default",
    as_json: AsJson = False,
) -> None:
    """Find the passages that answer a question."""
    filters = {"source": source, "tags": tag, "since": since, "before": before}
    _ask("search", container, as_json, detailed, rerank, query=" ".join(query), limit=limit, offset=offset, **filters)


def navigate(
    entry_id: Annotated[str, Argument(metavar="ID", help="A match's id, or a source's name.")],
    mode: Annotated[str | None, Option(help="relationships (default), siblings, source or similar.")] = None,
    kind: Annotated[list[str] | None, Option("--type", help="Only edges of this type. Repeatable.")] = None,
    direction: Annotated[str | None, Option(help="incoming, outgoing or both.")] = None,
    depth: Annotated[int | None, Option(help="Hops, 1 to 3.")] = None,
    reach: Annotated[int | None, Option("--range", help="Siblings on each side.")] = None,
    query: Annotated[str | None, Option(help="With --mode source: its best passages for this.")] = None,
    limit: Limit = None,
    offset: Offset = None,
    detailed: Detailed = False,
    container: Location = "default",
    as_json: AsJson = False,
) -> None:
    """Go from a passage to its edges, neighbours or source."""
    own = {"mode": mode, "type": kind, "direction": direction, "depth": depth, "range": reach, "query": query}
    _ask("navigate", container, as_json, detailed, False, entry_id=entry_id, limit=limit, offset=offset, **own)


def explore(
    mode: Annotated[str | None, Option(help="schema, list, filter, get or text; the other options imply it.")] = None,
    kind: Annotated[
        str | None, Option("--entity-type", "--type", help="Document, Term, Relationship or a table.")
    ] = None,
    entity: Annotated[str | None, Option("--id", help="One entity's id, or a source's name.")] = None,
    query: Annotated[str | None, Option(help="Keywords that must all occur.")] = None,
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
        "fields": field,
        "group_by": group_by,
    }
    _ask("explore", container, as_json, detailed, False, source=source, limit=limit, offset=offset, **own)


def _condition(text: str) -> dict[str, str]:
    if not (found := re.fullmatch(rf"(.+?) *({'|'.join(_SIGNS)}) *(.*)", text)):
        raise BadParameter(f"--filter {text!r} has no comparison; write it like 'region=North' or 'total>=100'")
    return {"field": found[1], "operator": _SIGNS[found[2]], "value": found[3]}


def status(container: Location = "default", as_json: AsJson = False) -> None:
    """Show counts, pending work, and every file that was skipped or failed."""
    from wire_server.render.markdown import inline

    state = open_container(container).status()
    if as_json:
        print_json(state.data())
        return
    lines = {
        "Container": f"{state.container} (format {state.format_version})",
        "Description": state.description,
        "Model": state.model,
        "Follows": list(state.paths.values()) or "nothing yet; run: wire ingest FOLDER",
        "Holds": f"{state.sources} sources, {state.chunks} chunks, {state.records} records",
        "Edges": state.relationship_types or "none",
        "Pending": state.pending or "nothing",
    }
    say("\n".join(f"{name + ':':13}{inline(value)}" for name, value in lines.items() if value))
    for label, problems in {"failed": state.failed, "warning": state.warnings, "skipped": state.skipped}.items():
        say_problems(label, problems, most=None)
