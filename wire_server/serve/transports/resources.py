"""MCP resources: the tools' manuals, and each source in pages."""

from urllib.parse import parse_qs, quote, unquote

import mcp_types as types

from ingest.api.runtime import BadRequestError, NotFoundError
from wire_server.render.markdown import render_navigate
from wire_server.serve.cards import NAVIGATE
from wire_server.serve.transports.service import Caller, Service
from wire_server.tools.results import NavigateResult

MANUAL, SOURCE = "wire://manual/", "wire://source/"
MARKDOWN = "text/markdown"
PAGE = 100
TEMPLATES = [
    types.ResourceTemplate(
        uri_template=MANUAL + "{tool}", name="manual", description="A tool's full manual.", mime_type=MARKDOWN
    ),
    types.ResourceTemplate(
        uri_template=SOURCE + "{+name}{?offset}",
        name="source",
        description="A source's text, in pages. Each page ends with the address of the next.",
        mime_type=MARKDOWN,
    ),
]


def source_uri(name: str) -> str:
    return SOURCE + quote(name)


def listed(service: Service, caller: Caller, cursor: str | None) -> types.ListResourcesResult:
    """The cursor is the last name listed, so that pages hold while sources come and go."""
    tools = service.tools_for(caller)
    if cursor and not cursor.startswith(SOURCE):
        raise BadRequestError("This cursor is not one of ours. List again without it.")
    after = unquote(cursor.removeprefix(SOURCE)) if cursor else ""
    found = (
        []
        if cursor
        else [types.Resource(uri=MANUAL + name, name=f"{name} manual", mime_type=MARKDOWN) for name in tools]
    )
    readable = service.container.store.read(lambda snapshot: snapshot.sources) if NAVIGATE.name in tools else {}
    sources = [source for name, source in readable.items() if name > after][: PAGE + 1]
    found += [
        types.Resource(uri=source_uri(s.name), name=s.name, title=s.title, mime_type=MARKDOWN) for s in sources[:PAGE]
    ]
    if len(sources) > PAGE:
        return types.ListResourcesResult(resources=found, next_cursor=source_uri(sources[PAGE - 1].name))
    return types.ListResourcesResult(resources=found)


def read(service: Service, caller: Caller, uri: str) -> types.ReadResourceResult:
    tools, asked = service.tools_for(caller), uri.removeprefix(MANUAL)
    if uri.startswith(SOURCE):
        text = _page(service, caller, uri)
    elif tool := tools.get(asked) or tools.get(f"wire_{asked}"):
        text = tool.manual()
    else:
        raise NotFoundError(
            f"There is no resource {uri[:200]}. There are {SOURCE}NAME and {MANUAL}TOOL, for {', '.join(tools)}."
        )
    return types.ReadResourceResult(contents=[types.TextResourceContents(uri=uri, mime_type=MARKDOWN, text=text)])


def _page(service: Service, caller: Caller, uri: str) -> str:
    """Reading a source is navigating it: the same permission, budget and flags on outdated passages."""
    address, _, query = uri.partition("?")
    offset = parse_qs(query).get("offset", ["0"])[0]
    arguments = {"entryId": unquote(address.removeprefix(SOURCE)), "mode": "source", "offset": offset}
    _, result = service.call(caller, NAVIGATE.name, arguments)
    assert isinstance(result, NavigateResult)
    note = (result.note or "").partition("Next page:")[0]
    following = f"Next page: {address}?offset={result.next_offset}" if result.next_offset else ""
    return render_navigate(result.model_copy(update={"note": note + following}))
