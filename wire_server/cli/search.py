"""`wire search`."""

from typing import Annotated

from typer import Argument, Option

from wire_server.cli.common import AsJson, Location, Rerank
from wire_server.cli.tool_call import Detailed, Limit, Offset, Sources, ask


def search(
    query: Annotated[list[str], Argument(help="A question, keywords or an identifier.")],
    limit: Limit = None,
    offset: Offset = None,
    source: Sources = None,
    tag: Annotated[list[str] | None, Option("--tag", "--tags", help="Only sources with this tag. Repeatable.")] = None,
    since: Annotated[str | None, Option(help="Dated on or after: 2025-01-31, or 7d.")] = None,
    before: Annotated[str | None, Option(help="Dated before.")] = None,
    changed_since: Annotated[str | None, Option(help="Only passages changed on or after.")] = None,
    rerank: Rerank = False,
    detailed: Detailed = False,
    container: Location = "default",
    as_json: AsJson = False,
) -> None:
    """Find the passages that answer a question."""
    filters = {"source": source, "tags": tag, "since": since, "before": before, "changed_since": changed_since}
    ask("search", container, as_json, detailed, rerank, query=" ".join(query), limit=limit, offset=offset, **filters)
