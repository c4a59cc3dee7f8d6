"""Starting a server and talking to it as a client does."""

import os
import sys
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, TypeVar

import anyio
import mcp_types as types
from mcp import Client, MCPError, StdioServerParameters

from ingest.api.runtime import WireError, first_line

T = TypeVar("T")
CALL_SECONDS = 300


def serve_command(location: str, rerank: bool = False) -> list[str]:
    return [sys.executable, "-P", "-m", "wire_server", "serve", "--container", location, *["--rerank"] * rerank]


def with_server(command: Sequence[str], work: Callable[[Client], Awaitable[T]]) -> T:
    async def run() -> T:
        server = StdioServerParameters(command=command[0], args=list(command[1:]), env=dict(os.environ))
        async with Client(server, read_timeout_seconds=CALL_SECONDS) as client:
            return await work(client)

    try:
        return anyio.run(run)
    except (ExceptionGroup, MCPError) as failure:
        error: BaseException = failure
        while isinstance(error, ExceptionGroup):  # the client's task groups wrap whatever `work` raises
            error = error.exceptions[0]
        if isinstance(error, MCPError):
            raise WireError(
                f"The server did not answer ({first_line(error)}). Run its command alone to see why."
            ) from None
        raise error from None


def text_of(result: types.CallToolResult) -> str:
    return "\n".join(block.text for block in result.content if isinstance(block, types.TextContent))


async def data_of(client: Client, tool: str, arguments: dict[str, Any]) -> dict[str, Any]:
    result = await client.call_tool(tool, arguments)
    if result.is_error or not isinstance(result.structured_content, dict):
        raise WireError(f"{tool} failed: {text_of(result)}")
    return result.structured_content
