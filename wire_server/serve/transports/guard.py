"""The one middleware around every route: Host, Origin, load, key and body size, in that order."""

import hmac
import ipaddress
import re
from collections.abc import Sequence
from dataclasses import dataclass

import anyio
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ingest.api.runtime import WireError
from ingest.api.store import Store, all_keys
from wire_server.serve.keys import key_for
from wire_server.serve.transports.service import Caller

LARGEST_BODY = 4 << 20
BODY_SECONDS = 30
MOST_IN_FLIGHT = 64
OPEN_ROUTE = "/healthz"
COOKIE = "wire-ui"
STATUSES = {
    "bad_request": 400,
    "unauthorized": 401,
    "forbidden": 403,
    "not_found": 404,
    "method_not_allowed": 405,
    "timeout": 408,
    "too_large": 413,
    "budget_spent": 429,
    "busy": 503,
    "overloaded": 503,
    "store_unavailable": 503,
    "model_unavailable": 503,
}


@dataclass(frozen=True)
class Policy:
    host: str = "127.0.0.1"
    token: str = ""
    no_auth: bool = False
    hosts: Sequence[str] = ()  # further names that the server goes by
    origins: Sequence[str] = ()
    pass_for_page: str = ""  # lets a browser in, once by address and then by cookie
    locked_page: str = ""  # the HTML that a browser gets without it

    @property
    def allowed_origins(self) -> set[str]:
        return {origin.lower().rstrip("/") for origin in self.origins}

    @property
    def loopback(self) -> bool:
        address = _address(self.host)
        return address.is_loopback if address else self.host == "localhost"


def failure(code: str, message: str) -> Response:
    status = STATUSES.get(code, 500)
    headers = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "1"}}.get(status)
    return JSONResponse({"success": False, "error": {"code": code, "message": message}}, status, headers)


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host.strip("[]"))
    except ValueError:
        return None


def _same(given: str, secret: str) -> bool:
    return bool(secret) and hmac.compare_digest(given.encode(errors="replace"), secret.encode(errors="replace"))


def guarded(app: ASGIApp, store: Store, policy: Policy) -> ASGIApp:
    """A browser's preflight carries no key, so it is answered before the guard, for the allowed origins alone."""
    if not policy.origins:
        return Guard(app, store, policy)
    return CORSMiddleware(
        Guard(app, store, policy),
        allow_origins=policy.allowed_origins - {"*"},
        allow_methods=["GET", "POST"],
        allow_headers=["*"],
        allow_private_network=True,
        expose_headers=["Retry-After", "WWW-Authenticate"],
    )


class Guard:
    def __init__(self, app: ASGIApp, store: Store, policy: Policy) -> None:
        self._app, self._store, self._policy = app, store, policy
        self._in_flight = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or scope["path"] == OPEN_ROUTE:
            await self._app(scope, receive, send)
            return
        request = Request(scope, receive)
        if refusal := self._foreign(request):
            await refusal(scope, receive, send)
            return
        caller = await anyio.to_thread.run_sync(self._caller, request) if self._in_flight < MOST_IN_FLIGHT else None
        if isinstance(caller, Response):
            await caller(scope, receive, send)
        elif caller is None or self._in_flight >= MOST_IN_FLIGHT:  # only callers with a key can fill the places
            await failure("overloaded", f"{MOST_IN_FLIGHT} requests are already running. Try again in a second.")(
                scope, receive, send
            )
        else:
            self._in_flight += 1
            try:
                await self._admit({**scope, "caller": caller}, request, receive, send)
            finally:
                self._in_flight -= 1

    async def _admit(self, scope: Scope, request: Request, receive: Receive, send: Send) -> None:
        body = await _body(request)
        if isinstance(body, Response):
            await body(scope, receive, send)
            return
        unread: list[Message] = [{"type": "http.request", "body": body, "more_body": False}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        await self._app(scope, replay, send)

    def _foreign(self, request: Request) -> Response | None:
        policy, authority = self._policy, request.headers.get("host", "").lower()
        name = re.sub(r":\d+$", "", authority)
        address = _address(name)
        # A page can point its own name at this server, but it cannot do that with an address.
        own = name in ("localhost", policy.host) or (address and (address.is_loopback or not policy.loopback))
        if not (own or {name, authority, "*"} & {host.lower() for host in policy.hosts}):
            return failure(
                "forbidden",
                f"This server does not go by the name {name[:100]!r}. Add it to WIRE_ALLOWED_HOSTS or --allow-host.",
            )
        origin = request.headers.get("origin")
        allowed = {f"http://{authority}", f"https://{authority}", *policy.allowed_origins}
        if origin is not None and origin.lower() not in allowed:
            return failure(
                "forbidden",
                f"The origin {origin[:100]!r} is foreign. Add it to WIRE_ALLOWED_ORIGINS or --allow-origin.",
            )
        return None

    def _caller(self, request: Request) -> Caller | Response:
        policy = self._policy
        if policy.no_auth:
            return Caller("anonymous")
        if _same(request.query_params.get("pass", ""), policy.pass_for_page):
            entered = RedirectResponse("/", 303)
            entered.set_cookie(COOKIE, policy.pass_for_page, httponly=True, samesite="strict")
            return entered
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        secret = (bearer if scheme.lower() == "bearer" else request.headers.get("x-api-key", "")).strip()
        if _same(secret, policy.token) or _same(request.cookies.get(COOKIE, ""), policy.pass_for_page):
            return Caller("(token)")
        try:
            keys = all_keys(self._store)
        except WireError:  # its message names the store, and this caller has shown no key yet
            return failure("store_unavailable", "The container's storage cannot be reached. Try again when it is back.")
        if key := key_for(keys, secret):
            return Caller(key.name, key)
        if policy.loopback and not policy.token and not keys:
            return Caller("anonymous")
        if policy.locked_page and "text/html" in request.headers.get("accept", ""):
            return HTMLResponse(policy.locked_page, 401, {"WWW-Authenticate": "Bearer"})
        cause = "This key is wrong or revoked." if secret else "This server needs a key."
        return failure("unauthorized", f"{cause} Send one as `Authorization: Bearer KEY` or `x-api-key: KEY`.")


async def _body(request: Request) -> bytes | Response:
    too_large = failure("too_large", f"The request is larger than {LARGEST_BODY >> 20} MB. Send less.")
    if int(request.headers.get("content-length", 0)) > LARGEST_BODY:
        return too_large
    body = bytearray()
    try:
        with anyio.fail_after(BODY_SECONDS):
            async for piece in request.stream():
                body += piece
                if len(body) > LARGEST_BODY:
                    return too_large
    except (TimeoutError, ClientDisconnect):
        return failure("timeout", f"The request's body did not arrive within {BODY_SECONDS} s. Send it again.")
    return bytes(body)
