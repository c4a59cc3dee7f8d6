from http.server import BaseHTTPRequestHandler

from tests.hub import serving
from tests.support import listening

CALL = """async ([address, key]) => {
  const headers = {"content-type": "application/json", accept: "application/json, text/event-stream",
                   authorization: `Bearer ${key}`, "mcp-protocol-version": "2025-06-18"};
  const params = {name: "wire_search", arguments: {query: "gate"}};
  const body = JSON.stringify({jsonrpc: "2.0", id: 1, method: "tools/call", params});
  try {
    const reply = await fetch(address, {method: "POST", headers, body});
    return [reply.status, (await reply.text()).includes("1234")];
  } catch { return "blocked"; }
}"""


class Site(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()


def test_a_page_of_an_allowed_origin_can_call_with_a_key_and_no_other_can(folder, page):
    folder.ingest({"a.md": "The gate code is 1234."})
    with (
        serving(Site) as allowed,
        serving(Site) as foreign,
        listening("serve", "--http", "-c", folder.location, "--allow-origin", allowed, WIRE_TOKEN="sesame") as server,
    ):
        page.goto(allowed)
        assert page.evaluate(CALL, [server.address, "sesame"]) == [200, True]
        assert page.evaluate(CALL, [server.address, "wrong"]) == [401, False]
        page.goto(foreign)
        assert page.evaluate(CALL, [server.address, "sesame"]) == "blocked"
