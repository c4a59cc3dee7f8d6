"""`wire navigate`."""

from typing import Annotated

from typer import Argument, Option

from wire_server.cli.common import AsJson, Location
from wire_server.cli.tool_call import Detailed, Limit, Offset, ask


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
    ask("navigate", container, as_json, detailed, False, entry_id=entry_id, limit=limit, offset=offset, **own)
