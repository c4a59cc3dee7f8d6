"""Serves a container: the Python API, and the MCP tools, HTTP and command line over it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from wire_server.version import __version__ as __version__

if TYPE_CHECKING:
    from ingest.api.runtime import WireError
    from wire_server.container import Container
    from wire_server.setup.doctor import doctor
    from wire_server.setup.install import install, uninstall

__all__ = ["Container", "WireError", "doctor", "install", "uninstall"]
_HOMES = {"doctor": "setup.doctor", "install": "setup.install", "uninstall": "setup.install"}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `wire --help` and the MCP handshake pay for nothing that they do not need."""
    if name in __all__:
        return getattr(import_module(f"wire_server.{_HOMES.get(name, 'container')}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
