"""A loopback endpoint that speaks the OpenAI and Anthropic message formats from a script."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Ended(NamedTuple):
    """An answer that was "cut" or "refused"."""

    text: str
    how: str


class Failure(NamedTuple):
    status: int
    reason: str


def _answer(api, said):
    if isinstance(said, Failure):
        return said.status, {"error": {"type": "invalid_request_error", "message": said.reason}}
    if isinstance(said, int):
        return said, {}
    if not isinstance(said, Ended):
        return 200, (_anthropic if api == "anthropic" else _openai)(said)
    if api == "anthropic":
        return 200, _anthropic(said.text) | {"stop_reason": {"cut": "max_tokens", "refused": "refusal"}[said.how]}
    answer = _openai(said.text)
    answer["choices"][0]["finish_reason"] = {"cut": "length", "refused": "content_filter"}[said.how]
    return 200, answer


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
def endpoint(monkeypatch, api, script, key="k"):
    """Yields the requests' bodies.

    `script` takes a body and gives text, a (tool, arguments) pair, an HTTP status, an Ended or a Failure.
    """
    bodies = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            bodies.append(body)
            if api == "anthropic":
                valid = (
                    self.path == "/v1/messages"
                    and self.headers["x-api-key"] == key
                    and self.headers["anthropic-version"]
                    and body["max_tokens"]
                )
            else:
                valid = self.path == "/v1/chat/completions" and self.headers["Authorization"] == f"Bearer {key}"
            status, answer = _answer(api, script(body) if valid and body["model"] else 400)
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(answer).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        for name, value in {
            "URL": f"http://127.0.0.1:{server.server_port}/v1",
            "MODEL": "scripted",
            "KEY": key,
            "API": api,
        }.items():
            monkeypatch.setenv(f"WIRE_LLM_{name}", value)
        try:
            yield bodies
        finally:
            server.shutdown()
