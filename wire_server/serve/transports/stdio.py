"""MCP on standard input and output."""

import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, TextIO

if TYPE_CHECKING:
    from wire_server.serve.transports.service import Service


def claim_stdout() -> TextIO:
    """Keep the real standard output for JSON-RPC, and send whatever else is printed, by anyone, to standard error.

    The SDK does the same, but only once it runs, which is too late for a library that prints on import.
    """
    wire = os.fdopen(os.dup(1), "w", encoding="utf-8", newline="\n")
    os.dup2(2, 1)
    sys.stdout.flush()
    return wire


def serve_stdio(service: "Service", wire: TextIO, started: Callable[[], None]) -> None:
    import anyio
    from mcp.server.stdio import stdio_server

    from wire_server.serve.transports.protocol import build_server

    if sys.platform == "win32":
        import numpy  # noqa: F401  # its first import hangs while another thread is reading standard input

    server = build_server(service)

    async def run() -> None:
        async with stdio_server(stdout=anyio.wrap_file(wire)) as (reader, writer):
            started()
            await server.run(reader, writer, server.create_initialization_options())

    anyio.run(run)
