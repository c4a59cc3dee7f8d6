"""A server that breaks every rule of the surface audit."""

import json

import anyio
import mcp_types as types
from mcp.server import Server
from mcp.server.stdio import stdio_server


async def list_tools(context, parameters):
    properties = {name: {"type": "string"} for name in ("query", "limit", "offset", "responseFormat", "max_size")}
    schema = {"type": "object", "properties": properties, "required": ["query"]}
    reading = types.ToolAnnotations(read_only_hint=True)
    return types.ListToolsResult(
        tools=[types.Tool(name="find", description="Finds. " * 1000, input_schema=schema, annotations=reading)]
    )


async def call_tool(context, call):
    data = {"hits": [{"id": n, "text": "x" * 13_000} for n in range(2)], "totalCount": 6}
    return types.CallToolResult(content=[types.TextContent(text=json.dumps(data))], structured_content=data)


async def main():
    server = Server("bad", on_list_tools=list_tools, on_call_tool=call_tool)
    async with stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())


anyio.run(main)
