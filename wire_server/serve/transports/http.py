"""Stateless streamable HTTP at /mcp, and the same tools as REST."""

import contextlib
import json
import signal
import socket
from collections.abc import AsyncIterator, Callable, Sequence
from typing import Any

import anyio
import uvicorn
from mcp.server.streamable_http_manager import StreamableHTTPASGIApp, StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route
from starlette.types import ASGIApp

from ingest.api.runtime import BadRequestError, WireError
from wire_server.serve.cards import EXPLORE
from wire_server.serve.transports.guard import LARGEST_BODY, OPEN_ROUTE, Policy, failure, guarded
from wire_server.serve.transports.protocol import build_server
from wire_server.serve.transports.service import Service

SHUTDOWN_SECONDS = 5  # for calls in flight; Docker kills after ten
ROUTES = "POST /mcp, POST /tools/{explore|search|navigate|audit|report|write|delete}, GET /status and GET /healthz"


def success(data: Any, **more: str) -> Response:
    return JSONResponse({"success": True, "data": data, **more}, headers={"X-Content-Type-Options": "nosniff"})


async def _arguments(request: Request) -> dict[str, Any]:
    try:
        given = json.loads(await request.body() or b"{}")
    except (ValueError, RecursionError):
        given = None
    if not isinstance(given, dict):
        raise BadRequestError('The body must be a JSON object of the tool\'s arguments, such as {"query": "…"}.')
    return given


def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, WireError):
        return failure(error.code, str(error))
    if isinstance(error, HTTPException):
        code = "method_not_allowed" if error.status_code == 405 else "not_found"
        refusal = failure(code, f"There is no such route. There are {ROUTES}.")
        refusal.headers.update(error.headers or {})
        return refusal
    return failure("failed", "The request failed inside the server; its log has the cause.")


def build_app(service: Service, policy: Policy, more_routes: Sequence[BaseRoute] = ()) -> ASGIApp:
    manager = StreamableHTTPSessionManager(
        build_server(service),
        json_response=True,
        stateless=True,
        security_settings=TransportSecuritySettings(
            enable_dns_rebinding_protection=False
        ),  # the guard does it, for all
        max_request_body_size=LARGEST_BODY,
    )

    async def call(request: Request) -> Response:
        name = f"wire_{request.path_params['tool'].removeprefix('wire_')}"
        tool, result = await anyio.to_thread.run_sync(
            service.call, request.scope["caller"], name, await _arguments(request)
        )
        return success(result.data(), **({"text": tool.render(result)} if "text" in request.query_params else {}))

    async def status(request: Request) -> Response:
        service.permitted(request.scope["caller"], EXPLORE.name)  # it names files, as the overview does
        return success((await anyio.to_thread.run_sync(service.container.status)).data())

    async def health(request: Request) -> Response:
        return JSONResponse({"status": "ok"})

    @contextlib.asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        async with manager.run():
            yield

    routes = [
        Route("/mcp", StreamableHTTPASGIApp(manager), methods=["POST"]),  # stateless: there is no stream to GET
        Route("/tools/{tool}", call, methods=["POST"]),
        Route("/status", status),
        Route(OPEN_ROUTE, health),
        *more_routes,
    ]
    handlers = dict.fromkeys((WireError, HTTPException, Exception), _explain)
    app = Starlette(routes=routes, lifespan=lifespan, exception_handlers=handlers)
    return guarded(app, service.container.store, policy)


def listen(host: str, port: int) -> tuple[socket.socket, str]:
    """The bound socket and its address. Port 0 takes any free one."""
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=512
        )
    except OSError as error:
        raise WireError(
            f"Cannot listen on {host}:{port} ({error.strerror}). Choose another --port or --host."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener, f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"


def serve_http(app: ASGIApp, listener: socket.socket, started: Callable[[], None]) -> None:
    """Returns on SIGTERM or Ctrl-C, once the calls in flight are answered."""
    config = uvicorn.Config(
        app,
        ws="none",
        log_level="warning",
        access_log=False,
        server_header=False,
        timeout_graceful_shutdown=SHUTDOWN_SECONDS,
    )
    server = uvicorn.Server(config)
    for stop in (
        signal.SIGTERM,
        signal.SIGINT,
    ):  # uvicorn raises the signal again when it is done, which would be fatal
        signal.signal(stop, server.handle_exit)
    started()
    server.run([listener])
