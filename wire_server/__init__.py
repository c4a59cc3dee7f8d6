"""Serves a container: the Python API, and the MCP tools, HTTP and command line over it."""

from typing import TYPE_CHECKING, Any

from wire_server.version import __version__ as __version__

if TYPE_CHECKING:
    from ingest.api.runtime import WireError
    from wire_server.container import Container

__all__ = ["Container", "WireError"]


def __getattr__(name: str) -> Any:
    """Import on first use, so that `wire --help` and the MCP handshake pay for nothing that they do not need."""
    if name in __all__:
        from wire_server import container

        return getattr(container, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
