"""The local page's routes. It reads through the REST tools, and adds its files, verdicts and unsure findings."""

from importlib.resources import files

import anyio
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from ingest.api.runtime import BadRequestError, NotFoundError
from wire_server.serve.cards import DELETE, EXPLORE
from wire_server.serve.transports.http import success
from wire_server.serve.transports.service import ForbiddenError, Service

MEDIA_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def page_routes(service: Service) -> list[BaseRoute]:
    shipped = {file.name: file for file in (files(__name__) / "page").iterdir()}

    async def page(request: Request) -> Response:
        name = request.path_params.get("name", "index.html")
        if name not in shipped:
            raise NotFoundError("The page has no such file.")
        return Response(shipped[name].read_bytes(), headers=HEADERS, media_type=MEDIA_TYPES[name.rpartition(".")[2]])

    async def verdict(request: Request) -> Response:
        # Another site's form cannot send this type, even from a browser that leaves Origin out.
        if request.headers.get("content-type") != "application/json":
            raise ForbiddenError("A verdict must be sent with Content-Type: application/json.")
        if not request.scope["caller"].may_use(DELETE.name):
            raise ForbiddenError(f"A verdict needs a key that allows {DELETE.name}.")
        give = {"confirm": service.container.confirm, "reject": service.container.reject}.get(
            request.path_params["verdict"]
        )
        if give is None:
            raise BadRequestError("A verdict is confirm or reject.")
        await anyio.to_thread.run_sync(give, request.path_params["id"])
        return success({"id": request.path_params["id"]})

    async def unsure(request: Request) -> Response:
        service.permitted(request.scope["caller"], EXPLORE.name)
        return success(
            [edge.data() for edge in await anyio.to_thread.run_sync(service.container.edges, None, "unsure")]
        )

    return [
        Route("/edges/unsure", unsure),
        Route("/", page),
        Route("/page/{name}", page),
        Route("/edges/{id}/{verdict}", verdict, methods=["POST"]),
    ]
