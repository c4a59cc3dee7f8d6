"""A loopback endpoint that speaks the OpenAI and Anthropic message formats from a script."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def _openai(said):
    if isinstance(said, str):
        message = {"role": "assistant", "content": said}
    else:
        call = {"id": "call_1", "type": "function", "function": {"name": said[0], "arguments": json.dumps(said[1])}}
        message = {"role": "assistant", "content": None, "tool_calls": [call]}
    return {"choices": [{"index": 0, "message": message}], "usage": {"prompt_tokens": 100}}


def _anthropic(said):
    block = (
        {"type": "text", "text": said}
        if isinstance(said, str)
        else {"type": "tool_use", "id": "call_1", "name": said[0], "input": said[1]}
    )
    return {"type": "message", "role": "assistant", "content": [block], "usage": {"input_tokens": 100}}


@contextmanager
def endpoint(monkeypatch, api, script):
    """`script` takes a request's body and gives text, a (tool, arguments) pair or an HTTP status. Yields the bodies."""
    bodies = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            bodies.append(body)
            if api == "anthropic":
                valid = (
                    self.path == "/v1/messages"
                    and self.headers["x-api-key"] == "k"
                    and self.headers["anthropic-version"]
                    and body["max_tokens"]
                )
            else:
                valid = self.path == "/v1/chat/completions" and self.headers["Authorization"] == "Bearer k"
            said = script(body) if valid and body["model"] else 400
            self.send_response(said if isinstance(said, int) else 200)
            self.end_headers()
            self.wfile.write(
                b"{}"
                if isinstance(said, int)
                else json.dumps((_anthropic if api == "anthropic" else _openai)(said)).encode()
            )

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        for name, value in {
            "URL": f"http://127.0.0.1:{server.server_port}/v1",
            "MODEL": "scripted",
            "KEY": "k",
            "API": api,
        }.items():
            monkeypatch.setenv(f"WIRE_LLM_{name}", value)
        try:
            yield bodies
        finally:
            server.shutdown()
