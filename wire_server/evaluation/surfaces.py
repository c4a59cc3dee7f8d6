"""The tools that the agent tier hands to a model: the server's own, or an older style built over the same container."""

import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from mcp import Client

from ingest.api.models import ToolCard
from wire_server.evaluation.client import text_of


@dataclass(frozen=True)
class Surface:
    instructions: str
    cards: list[ToolCard]
    call: Callable[[str, dict[str, Any]], Awaitable[str]]


async def own_surface(client: Client) -> Surface:
    async def call(name: str, arguments: dict[str, Any]) -> str:
        return text_of(await client.call_tool(name, arguments))

    cards = [
        ToolCard(tool.name, tool.description or "", tool.input_schema) for tool in (await client.list_tools()).tools
    ]
    return Surface(client.instructions or "", cards, call)


_MODES = ["semantic", "text", "list", "filter", "get"]
_OLD_CARD = ToolCard(
    "search",
    "Search the knowledge base. Modes: semantic (by meaning), text (entities by keyword), list (entities of a type), "
    "filter (entities by field) and get (one entity by id).",
    {
        "type": "object",
        "properties": {
            "mode": {"type": "string", "enum": _MODES, "description": "What kind of search."},
            "query": {"type": "string", "description": "For semantic and text."},
            "entityType": {"type": "string", "description": "For list and filter, such as Document."},
            "filters": {
                "type": "array",
                "items": {"type": "object"},
                "description": "For filter: {field, operator, value}.",
            },
            "id": {"type": "string", "description": "For get."},
            "limit": {"type": "integer", "description": "How many results."},
        },
        "required": ["mode"],
    },
)


async def single_tool_surface(client: Client) -> Surface:
    """One tool with five modes, no provenance, no hints and no navigation.

    The ranking is the same, so only the surface differs.
    """

    async def call(name: str, arguments: dict[str, Any]) -> str:
        mode = arguments.get("mode")
        if name != _OLD_CARD.name or mode not in _MODES:
            return f"Error: call search with one of the modes {', '.join(_MODES)}."
        if mode == "semantic":
            asked = {"query": arguments.get("query"), "limit": arguments.get("limit"), "responseFormat": "detailed"}
            found = await client.call_tool("wire_search", asked)
        elif mode == "get" and "~" in str(arguments.get("id")):
            found = await client.call_tool(
                "wire_navigate", {"entryId": arguments["id"], "mode": "siblings", "range": 0}
            )
        else:
            found = await client.call_tool("wire_explore", arguments)
        if found.is_error:
            return f"Error: {text_of(found).partition(' Parameters:')[0]}"
        data = found.structured_content or {}
        items = data.get("matches") or data.get("entries") or data.get("rows") or []
        return json.dumps(
            [{key: item[key] for key in ("id", "score", "content", "fields") if key in item} for item in items],
            ensure_ascii=False,
        )

    return Surface("", [_OLD_CARD], call)


SURFACES = {"wire": own_surface, "single-tool": single_tool_surface}
