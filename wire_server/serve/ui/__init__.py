"""The local page's routes. It reads through the REST tools, and these add its files, its lists and a person's word."""

from collections.abc import Callable
from importlib.resources import files
from typing import Any

import anyio
from pydantic import BaseModel, Field, ValidationError
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from ingest.api.runtime import BadRequestError, NotFoundError
from wire_server.serve.cards import DELETE, EXPLORE
from wire_server.serve.transports.http import success
from wire_server.serve.transports.service import ForbiddenError, Service
from wire_server.serve.ui.documents import document_states
from wire_server.serve.ui.review import Wanted, review_page

MEDIA_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}
FACTS_ON_PAGE = 20


class _Given(BaseModel):
    """What a request's body may hold."""

    offset: int = Field(0, ge=0)
    ids: list[str] = Field([], max_length=100)
    keep: list[str] = []
    copies: bool = True
    pattern: str = ""
    mark: str = ""


def locked_page() -> str:
    return (files(__name__) / "page" / "locked.html").read_text(encoding="utf-8")


def page_routes(service: Service) -> list[BaseRoute]:
    shipped, container = {file.name: file for file in (files(__name__) / "page").iterdir()}, service.container

    async def page(request: Request) -> Response:
        name = request.path_params.get("name", "index.html")
        if name not in shipped:
            raise NotFoundError("The page has no such file.")
        return Response(shipped[name].read_bytes(), headers=HEADERS, media_type=MEDIA_TYPES[name.rpartition(".")[2]])

    def reading(path: str, answer: Callable[..., Any], body: type[BaseModel] = _Given) -> Route:
        async def endpoint(request: Request) -> Response:
            service.permitted(request.scope["caller"], EXPLORE.name)
            return await _answered(request, answer, body)

        return Route(path, endpoint, methods=["GET", "POST"])

    def changing(path: str, answer: Callable[..., Any]) -> Route:
        async def endpoint(request: Request) -> Response:
            # Another site's form cannot send this type, even from a browser that leaves Origin out.
            if request.headers.get("content-type") != "application/json":
                raise ForbiddenError("A verdict must be sent with Content-Type: application/json.")
            if not request.scope["caller"].may_use(DELETE.name):
                raise ForbiddenError(f"A verdict needs a key that allows {DELETE.name}.")
            return await _answered(request, answer, _Given)

        return Route(path, endpoint, methods=["POST"])

    def judge(_: _Given, id: str, verdict: str) -> dict[str, str]:
        verdicts = {"confirm": container.confirm, "reject": container.reject, "clear": container.clear}
        if verdict not in verdicts:
            raise BadRequestError("A verdict is confirm, reject or clear.")
        verdicts[verdict](id)
        return {"id": id}

    def ingest(_: _Given) -> None:
        container.ingest(graph=container.store.manifest().graph)

    return [
        Route("/", page),
        Route("/page/{name}", page),
        reading("/edges", lambda wanted: container.store.read(lambda now: review_page(now, wanted)), Wanted),
        reading("/edges/unsure", lambda _: [edge.data() for edge in container.edges(None, "unsure")]),
        changing("/edges/{id}/{verdict}", judge),
        reading("/conflicts", lambda given: container.conflicts(limit=FACTS_ON_PAGE, offset=given.offset).data()),
        reading("/conflicts/{id}", lambda _, id: container.conflict(id).data()),
        changing("/conflicts/{id}/settle", lambda one, id: container.settle(id, one.keep, copies=one.copies).data()),
        changing("/conflicts/{id}/reopen", lambda _, id: (left := container.reopen(id)) and left.data()),
        reading("/reports/{form}", lambda _, form: container.conflict_report(form)),
        reading("/documents", lambda given: container.store.read(lambda now: document_states(now, given.ids))),
        reading("/marks", lambda _: [one.data() for one in container.marks()]),
        changing("/mark", lambda given: container.mark(given.pattern, given.mark).data()),
        changing("/ingest", ingest),
    ]


async def _answered(request: Request, answer: Callable[..., Any], body: type[BaseModel]) -> Response:
    try:
        given = body.model_validate_json(await request.body() or b"{}")
    except ValidationError as error:
        problem = error.errors()[0]
        raise BadRequestError(f"{'.'.join(map(str, problem['loc'])) or 'The body'}: {problem['msg']}.") from None
    return success(await anyio.to_thread.run_sync(lambda: answer(given, **request.path_params)))
