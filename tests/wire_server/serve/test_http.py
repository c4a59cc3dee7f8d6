import json
import socket
from contextlib import ExitStack

import anyio
import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from tests.support import PATIENCE, Folder, eventually, listening, wire, wire_json
from tests.wire_server.audit.reading import finding
from wire_server.serve import keys
from wire_server.serve.transports.guard import LARGEST_BODY, MOST_IN_FLIGHT

TOKEN = {"Authorization": "Bearer sesame"}
LIST_TOOLS = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
ROUTES = {
    "POST /mcp": LIST_TOOLS,
    "POST /tools/explore": {},
    "POST /tools/search": {"query": "gate"},
    "POST /tools/navigate": {"entryId": "docs/a.md"},
    "POST /tools/write": {"content": "A note."},
    "POST /tools/delete": {"entryId": "none~aaaaaaaaaaaa"},
    "POST /tools/audit": {},
    "POST /tools/report": {},
    "GET /status": None,
    "GET /elsewhere": None,
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = Folder(tmp_path_factory.mktemp("served"))
    folder.ingest({"a.md": "The gate code is swordfish.", "b.md": "The gate has no code."})
    with listening(
        "serve", "--http", "--allow-write", "-c", folder.location, WIRE_TOKEN="sesame", WIRE_ALLOWED_HOSTS="one,wire"
    ) as client:
        client.folder = folder
        yield client


def statuses(server, headers):
    headers = {"Accept": "application/json, text/event-stream", **headers}
    return [server.request(*route.split(), json=body, headers=headers).status_code for route, body in ROUTES.items()]


def new_key(server, name, *tools, budget=None):
    return {"x-api-key": keys.create(server.folder.container.store, name, tools, budget)[1]}


def mcp(server, method, headers, **parameters):
    body = {**LIST_TOOLS, "method": method, "params": parameters}
    return server.post("/mcp", json=body, headers={"Accept": "application/json, text/event-stream", **headers}).json()


def test_every_route_but_health_wants_the_right_key(server):
    assert statuses(server, TOKEN) == [200, 200, 200, 200, 200, 404, 200, 400, 200, 404]
    for headers in (
        {},
        {"Authorization": "Bearer sesam"},
        {"x-api-key": "wire_x"},
        {"Authorization": "Basic sesame"},
        {"Cookie": "wire-ui="},
    ):
        assert statuses(server, headers) == [401] * len(ROUTES)
    assert server.get("/healthz").json() == {"status": "ok"}
    assert server.get("/status").json()["error"]["code"] == "unauthorized"


def test_a_key_is_stored_hashed_and_stops_the_moment_it_is_revoked(server):
    where = ("-c", server.folder.location)
    secret = wire_json("keys", "create", "reader", *where)["key"]
    assert statuses(server, {"x-api-key": secret}) == [200, 200, 200, 200, 403, 403, 403, 403, 200, 404]
    assert secret not in (server.folder.location / "keys.json").read_text() + wire("keys", "list", *where).stdout
    wire("keys", "revoke", "reader", *where)
    assert statuses(server, {"x-api-key": secret}) == [401] * len(ROUTES)


def test_a_narrow_key_neither_sees_nor_reaches_the_other_tools(server):
    narrow = new_key(server, "narrow", "search")
    assert statuses(server, narrow) == [200, 403, 200, 403, 403, 403, 403, 403, 403, 404]
    assert [tool["name"] for tool in mcp(server, "tools/list", narrow)["result"]["tools"]] == ["wire_search"]
    assert mcp(server, "tools/call", narrow, name="wire_explore")["result"]["isError"]
    assert [r["uri"] for r in mcp(server, "resources/list", narrow)["result"]["resources"]] == [
        "wire://manual/wire_search"
    ]
    assert "does not allow" in mcp(server, "resources/read", narrow, uri="wire://source/docs/a.md")["error"]["message"]


def test_a_finding_bears_the_name_of_its_key(server):
    auditor = new_key(server, "auditor", "audit", "report")
    shown = server.post("/tools/audit", headers=auditor).json()["data"]
    findings = [finding(shown["entries"], "code is swordfish", "has no code")]
    server.post("/tools/report", json={"round": shown["round"], "findings": findings}, headers=auditor)
    assert [edge.reporter for edge in server.folder.container.edges("contradicts")] == ["auditor"]


def test_a_budget_runs_out_and_the_log_holds_no_text(server):
    thrifty = new_key(server, "thrifty", budget=2)
    assert [
        server.post("/tools/search", json={"query": "swordfish"}, headers=thrifty).status_code for _ in range(3)
    ] == [200, 200, 429]
    log = "".join(file.read_text() for file in sorted((server.folder.location / "calls").iterdir()))
    lines = [line for line in map(json.loads, log.splitlines()) if line["key"] == "thrifty"]
    assert [(line["tool"], line["outcome"], line["size"] > 0) for line in lines] == [
        ("wire_search", "ok", True)
    ] * 2 + [("wire_search", "budget_spent", False)]
    assert "swordfish" not in log


def test_a_foreign_origin_or_name_is_refused_and_the_refusal_names_the_setting(server):
    for foreign in (
        {"Origin": "https://example.com"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Host": "other:8000"},
    ):
        assert statuses(server, {**TOKEN, **foreign}) == [403] * len(ROUTES)
    assert "WIRE_ALLOWED_HOSTS" in server.get("/status", headers={"Host": "other:8000"}).text
    assert server.get("/status", headers={**TOKEN, "Host": "wire:8000", "Origin": "http://wire:8000"}).json()["success"]


def test_bad_and_oversized_bodies_get_clear_errors(server):
    def error(**body):
        response = server.post("/tools/search", headers=TOKEN, **body)
        return response.status_code, response.json()["success"], response.json()["error"]["code"]

    assert error(content="{oops") == error(json=[1]) == error(json={"q": 1}) == (400, False, "bad_request")
    assert (
        error(content=b" " * (LARGEST_BODY + 1))
        == error(content=iter([b" " * LARGEST_BODY, b" "]))
        == (413, False, "too_large")
    )


def test_overload_is_shed_with_a_status_and_passes(server):
    slow = b"POST /tools/search HTTP/1.1\r\nHost: localhost\r\nx-api-key: sesame\r\nContent-Length: 9\r\n\r\n"
    with ExitStack() as held:
        for _ in range(2 * MOST_IN_FLIGHT):
            held.enter_context(socket.create_connection((server.base_url.host, server.base_url.port))).sendall(slow)
            if (shed := server.get("/status", headers=TOKEN)).status_code == 503:
                break
        assert (shed.headers["Retry-After"], server.get("/healthz").status_code) == ("1", 200)
    eventually(lambda: server.get("/status", headers=TOKEN).is_success)


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_the_official_client_searches_over_http(server, mode):
    async def search():
        async with (
            httpx2.AsyncClient(headers=TOKEN, trust_env=False) as http,
            Client(streamable_http_client(server.address, http_client=http), mode=mode) as client,
        ):
            return await client.call_tool("wire_search", {"query": "gate code"})

    assert "swordfish" in anyio.run(search).content[0].text


def test_loopback_is_open_until_a_key_exists_and_sigterm_ends_it_cleanly(folder):
    with listening("serve", "--http", "-c", folder.location) as server:
        assert [
            server.post(f"/tools/{tool}", json={}).status_code for tool in ("explore", "write", "audit", "report")
        ] == [200, 403, 403, 403]
        keys.create(folder.container.store, "only", [], None)
        keys.revoke(folder.container.store, "only")
        assert server.post("/tools/explore").status_code == 401
        server.process.terminate()
        assert server.process.wait(PATIENCE) == 0


def test_another_address_wants_a_token(folder):
    assert "WIRE_TOKEN" in wire("serve", "--http", "--host", "0.0.0.0", "-c", folder.location, code=2).stderr
