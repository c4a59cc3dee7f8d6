"""`wire search`."""

from typing import Annotated

from typer import Argument, BadParameter, Option

from wire_server.cli.common import AsJson, Location, Rerank
from wire_server.cli.tool_call import Detailed, Exact, Limit, Offset, Sources, ask


def search(
    query: Annotated[list[str] | None, Argument(help="A question, keywords or an identifier.")] = None,
    more: Annotated[
        list[str] | None, Option("--more-query", "--more-queries", help="A further query. Repeatable, up to 7.")
    ] = None,
    exact: Exact = None,
    limit: Limit = None,
    offset: Offset = None,
    source: Sources = None,
    tag: Annotated[list[str] | None, Option("--tag", "--tags", help="Only sources with this tag. Repeatable.")] = None,
    since: Annotated[str | None, Option(help="Dated on or after: 2025-01-31, or 7d.")] = None,
    before: Annotated[str | None, Option(help="Dated before.")] = None,
    changed_since: Annotated[str | None, Option(help="Only passages changed on or after.")] = None,
    leads: Annotated[bool, Option(help="Add the best sentences of further passages.")] = True,
    rerank: Rerank = False,
    detailed: Detailed = False,
    container: Location = "default",
    as_json: AsJson = False,
) -> None:
    """Find the passages that answer a question."""
    filters = {"source": source, "tags": tag, "since": since, "before": before, "changed_since": changed_since}
    if not query and not exact:
        raise BadParameter("give a QUERY, or --exact")
    wanted = {"query": " ".join(query or ()), "more_queries": more, "exact": exact, "leads": None if leads else False}
    ask("search", container, as_json, detailed, rerank, limit=limit, offset=offset, **wanted, **filters)
