"""`wire serve`."""

import contextlib
import gc
import os
import sys
import threading
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ingest.api.runtime import BadRequestError, WireError
from wire_server.cli.common import CloudFiles, Location, Only, Rerank, open_container, say

if TYPE_CHECKING:
    from wire_server.container import Container


def serve(
    paths: Annotated[
        list[Path] | None, Argument(metavar="[PATH]...", help="Also ingest and watch these.", readable=False)
    ] = None,
    allow_write: Annotated[
        bool,
        Option("--allow-write", envvar="WIRE_ALLOW_WRITE", help="Offer wire_write and wire_delete, and the audit."),
    ] = False,
    audit: Annotated[bool, Option("--audit", envvar="WIRE_AUDIT", help="Offer wire_audit and wire_report.")] = False,
    http: Annotated[bool, Option("--http", help="Streamable HTTP and REST, instead of stdio.")] = False,
    host: Annotated[str | None, Option(help="The address to listen on.  [default: 127.0.0.1]")] = None,
    port: Annotated[int | None, Option(min=0, max=65535, help="The port to listen on.  [default: 8000]")] = None,
    no_auth: Annotated[bool, Option("--no-auth", help="Let anyone who can reach the address in.")] = False,
    allow_host: Annotated[
        list[str] | None, Option(envvar="WIRE_ALLOWED_HOSTS", help="A name that the server goes by.")
    ] = None,
    allow_origin: Annotated[
        list[str] | None, Option(envvar="WIRE_ALLOWED_ORIGINS", help="An Origin header to accept.")
    ] = None,
    model: Annotated[str | None, Option(help="The model for a new container, as for ingest.")] = None,
    no_graph: Annotated[bool, Option("--no-graph", help="Ingest the paths without relating them.")] = False,
    cloud_files: CloudFiles = None,
    only: Only = False,
    own_container: Annotated[
        bool, Option("--own-container", help="Instead of --container: one that is named after these paths.")
    ] = False,
    rerank: Rerank = False,
    container: Location = "default",
) -> None:
    """Serve the container over MCP."""
    from wire_server.serve.transports.stdio import claim_stdout, serve_stdio

    if not http and (host or port is not None or no_auth):
        raise BadRequestError("--host, --port and --no-auth are for HTTP. Add --http.")
    wire = None if http else claim_stdout()
    from wire_server.serve.background import ingesting
    from wire_server.serve.transports.call_log import CallLog
    from wire_server.serve.transports.service import Service

    if (only or own_container) and not paths:
        raise BadRequestError("--only and --own-container are about the paths to ingest. Give at least one.")
    if own_container:
        from wire_server.setup.containers import own_name

        container = own_name(paths or [])
    opened = open_container(container, rerank=rerank, wait_for_download=False)
    background = ingesting(opened, paths or [], model=model, graph=not no_graph, cloud_files=cloud_files, only=only)
    if wire:
        with background:
            serve_stdio(Service(opened, allow_write, audit=audit), wire, lambda: warm_up(opened))
        leave()
    from ingest.api.store import all_keys
    from wire_server.serve.transports.guard import Policy
    from wire_server.serve.transports.http import build_app, listen, serve_http

    policy = Policy(host or "127.0.0.1", token(), no_auth, _split(allow_host), _split(allow_origin))
    if no_auth and policy.token:
        raise BadRequestError("WIRE_TOKEN is set and --no-auth is given. Choose one.")
    if not (policy.loopback or policy.token or no_auth or any(not key.revoked for key in all_keys(opened.store))):
        raise BadRequestError(
            f"Others could reach {policy.host}, so it needs a token. Set WIRE_TOKEN, make a key with `wire keys "
            "create NAME`, or give --no-auth."
        )
    listener, address = listen(policy.host, 8000 if port is None else port)
    calls = CallLog(opened.store)
    with background:
        say(f"Serving {opened.store.files.uri} at {address}/mcp", error=True)
        serve_http(build_app(Service(opened, allow_write, calls, audit), policy), listener, lambda: warm_up(opened))
    calls.flush()
    leave()


def token() -> str:
    return os.environ.get("WIRE_TOKEN", "").strip()


def _split(values: list[str] | None) -> list[str]:
    return [part for value in values or [] for part in value.replace(",", " ").split()]


def warm_up(container: "Container", fix_list: bool = False) -> None:
    def load() -> None:
        with contextlib.suppress(WireError):  # the first call will meet the same error, and has someone to tell
            if fix_list:
                container.conflicts(limit=0)
            container.warm_up()
        gc.freeze()
        gc.set_threshold(10_000, 10, 10)

    timer = threading.Timer(0.03, load)  # lets a waiting handshake go first
    timer.daemon = True
    timer.start()


def leave() -> None:
    """At once: a thread that is still loading a model must not keep the process alive. Commits are atomic."""
    sys.stderr.flush()
    os._exit(0)
