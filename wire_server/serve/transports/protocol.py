"""The MCP server, whatever carries it. It keeps no session state."""

import functools
from typing import Any

import anyio
import mcp_types as types
from mcp import MCPError
from mcp.server import Server, ServerRequestContext

from ingest.api.runtime import WireError
from wire_server.serve.cards import AUDIT, REPORT, Tool, instructions
from wire_server.serve.transports import prompts, resources
from wire_server.serve.transports.service import Caller, Service
from wire_server.tools.parsing import input_schema
from wire_server.version import __version__

Context = ServerRequestContext[Any]


def _lean(schema: Any) -> Any:
    """Without pydantic's titles and null defaults, which say nothing."""
    if not isinstance(schema, dict):
        return [_lean(item) for item in schema] if isinstance(schema, list) else schema
    return {
        k: _lean(v)
        for k, v in schema.items()
        if not (k == "title" and isinstance(v, str)) and not (k == "default" and v is None)
    }


@functools.cache  # over HTTP the SDK lists the tools for every call
def card(tool: Tool) -> types.Tool:
    return types.Tool(
        name=tool.name,
        title=tool.title,
        description=tool.description,
        input_schema=input_schema(tool.arguments),
        output_schema=_lean(tool.result.model_json_schema(mode="serialization")),
        annotations=types.ToolAnnotations(
            read_only_hint=not tool.writes,
            destructive_hint=tool.writes and not tool.audits,
            idempotent_hint=not tool.writes or tool.audits,
            open_world_hint=False,
        ),
    )


def _caller(context: Context) -> Caller:
    """Over HTTP the guard has put it on the request. On stdio it is whoever started the process."""
    caller: Caller = context.request.scope["caller"] if context.request is not None else Caller("local")
    return caller


async def _blocking(work: Any, *arguments: Any) -> Any:
    return await anyio.to_thread.run_sync(work, *arguments, abandon_on_cancel=True)


async def _or_protocol_error(work: Any, *arguments: Any) -> Any:
    try:
        return await _blocking(work, *arguments)
    except WireError as error:
        code = types.INVALID_PARAMS if error.code in ("bad_request", "not_found") else types.INTERNAL_ERROR
        raise MCPError(code, str(error)) from None


def build_server(service: Service) -> Server[Any]:
    async def list_tools(context: Context, _: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[card(tool) for tool in service.tools_for(_caller(context)).values()])

    async def call_tool(context: Context, call: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            tool, result = await _blocking(service.call, _caller(context), call.name, call.arguments)
        except WireError as error:
            return types.CallToolResult(content=[types.TextContent(text=str(error))], is_error=True)
        return types.CallToolResult(
            content=[types.TextContent(text=tool.render(result))], structured_content=result.data()
        )

    async def list_resources(context: Context, page: types.PaginatedRequestParams | None) -> Any:
        return await _or_protocol_error(resources.listed, service, _caller(context), page and page.cursor)

    async def list_templates(context: Context, _: Any) -> types.ListResourceTemplatesResult:
        return types.ListResourceTemplatesResult(resource_templates=resources.TEMPLATES)

    async def read_resource(context: Context, asked: types.ReadResourceRequestParams) -> Any:
        return await _or_protocol_error(resources.read, service, _caller(context), str(asked.uri))

    async def list_prompts(context: Context, _: Any) -> types.ListPromptsResult:
        return prompts.listed()

    async def get_prompt(context: Context, asked: types.GetPromptRequestParams) -> Any:
        return await _or_protocol_error(
            prompts.filled, asked.name, asked.arguments or {}, REPORT.name in service.tools_for(_caller(context))
        )

    return Server(
        "wire",
        version=__version__,
        title="Wire Server",
        instructions=instructions(service.container.store.manifest_or_empty(), service.offers(AUDIT)),
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_resources=list_resources,
        on_list_resource_templates=list_templates,
        on_read_resource=read_resource,
        on_list_prompts=list_prompts,
        on_get_prompt=get_prompt,
    )
