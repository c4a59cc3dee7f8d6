"""A language model behind an OpenAI-compatible endpoint or Anthropic's API. Off unless configured."""

import json
import os
import re
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import httpx2

from ingest.runtime.errors import BadAnswerError, BadRequestError, ModelError, first_line
from ingest.runtime.settings import limit
from ingest.text.markup import shorten

Message = dict[str, Any]
ATTEMPTS = 3
LONGEST_PAUSE = 30.0  # seconds
MOST_TOKENS = 8192  # of an answer; Anthropic's API demands a limit
LONGEST_REASON = 300
KEY_END = 4  # characters
_ABOUT_THE_TEXT = {400, 413, 422}  # such as a content filter's, or a context that is too short
_TRANSIENT = {408, 409, 429, 500, 502, 503, 504, 529}


class ToolCall(NamedTuple):
    id: str
    name: str
    arguments: Any


class Turn(NamedTuple):
    text: str
    calls: list[ToolCall]
    input_tokens: int
    message: Message  # to send back as the model's own


class ToolCard(NamedTuple):
    name: str
    description: str
    schema: dict[str, Any]


@dataclass(frozen=True)
class Endpoint:
    url: str  # up to and including /v1
    model: str
    anthropic: bool = False
    key: str = field(default="", repr=False)

    @classmethod
    def from_environment(cls) -> Self:
        api, url, model = (os.environ.get(f"WIRE_LLM_{name}", "").strip() for name in ("API", "URL", "MODEL"))
        if api not in ("", "openai", "anthropic") or not model or not url.startswith(("http://", "https://")):
            raise BadRequestError(
                "No language model is configured. "
                "Set WIRE_LLM_URL (like http://localhost:11434/v1) and WIRE_LLM_MODEL; "
                "if need be also WIRE_LLM_KEY, and WIRE_LLM_API to openai (the default) or anthropic."
            )
        return cls(url.rstrip("/"), model, api == "anthropic", os.environ.get("WIRE_LLM_KEY", "").strip())

    def ask(self, system: str, messages: Sequence[Message], tools: Sequence[ToolCard] = ()) -> Turn:
        try:
            return (self._ask_anthropic if self.anthropic else self._ask_openai)(system, messages, tools)
        except (ValueError, LookupError, TypeError, AttributeError):
            raise ModelError(
                "The language model's answer does not follow its API. Check WIRE_LLM_URL and WIRE_LLM_API."
            ) from None

    def tool_results(self, results: Sequence[tuple[ToolCall, str]]) -> list[Message]:
        if self.anthropic:
            return [
                {
                    "role": "user",
                    "content": [{"type": "tool_result", "tool_use_id": c.id, "content": text} for c, text in results],
                }
            ]
        return [{"role": "tool", "tool_call_id": call.id, "content": text} for call, text in results]

    def _ask_openai(self, system: str, messages: Sequence[Message], tools: Sequence[ToolCard]) -> Turn:
        cards = [
            {"type": "function", "function": {"name": t.name, "description": t.description, "parameters": t.schema}}
            for t in tools
        ]
        body = {"messages": [{"role": "system", "content": system}, *messages], **({"tools": cards} if cards else {})}
        answer = self._post("/chat/completions", body, {"Authorization": f"Bearer {self.key}"} if self.key else {})
        message = answer["choices"][0]["message"]
        _check_ending("refusal" if message.get("refusal") else answer["choices"][0].get("finish_reason"))
        calls = [
            ToolCall(c["id"], c["function"]["name"], _parsed(c["function"]["arguments"]))
            for c in message.get("tool_calls") or []
        ]
        said = message.get("content") or ""
        text = said if isinstance(said, str) else "".join(part["text"] for part in said if part["type"] == "text")
        return Turn(text, calls, (answer.get("usage") or {}).get("prompt_tokens", 0), message)

    def _ask_anthropic(self, system: str, messages: Sequence[Message], tools: Sequence[ToolCard]) -> Turn:
        cards = [{"name": tool.name, "description": tool.description, "input_schema": tool.schema} for tool in tools]
        body = {
            "system": system,
            "messages": list(messages),
            "max_tokens": MOST_TOKENS,
            **({"tools": cards} if cards else {}),
        }
        answer = self._post("/messages", body, {"x-api-key": self.key, "anthropic-version": "2023-06-01"})
        _check_ending(answer.get("stop_reason"))
        blocks = answer["content"]
        calls = [
            ToolCall(block["id"], block["name"], block["input"]) for block in blocks if block["type"] == "tool_use"
        ]
        text = "".join(block["text"] for block in blocks if block["type"] == "text")
        return Turn(text, calls, answer["usage"]["input_tokens"], {"role": "assistant", "content": blocks})

    def _post(self, path: str, body: dict[str, Any], headers: dict[str, str]) -> Any:
        for attempt in range(1, ATTEMPTS + 1):
            pause = 0.25 * 2**attempt
            try:
                response = httpx2.post(
                    self.url + path,
                    json={"model": self.model, **body},
                    headers=headers,
                    timeout=limit("WIRE_LLM_SECONDS"),
                )
            except (httpx2.HTTPError, httpx2.InvalidURL) as error:
                cause = first_line(error)
            else:
                if response.is_success:
                    return response.json()
                cause = f"status {response.status_code}{self._reason_in(response)}"
                if response.status_code in _ABOUT_THE_TEXT:
                    raise BadAnswerError(f"The language model {self.model} refused the request ({cause}).")
                if response.status_code not in _TRANSIENT:
                    break
                asked = response.headers.get("retry-after", "")
                pause = min(float(asked), LONGEST_PAUSE) if asked.isdecimal() else pause
            time.sleep(pause if attempt < ATTEMPTS else 0)
        raise ModelError(
            f"The language model {self.model} did not answer ({self._without_key(cause)}). "
            "Check WIRE_LLM_URL, WIRE_LLM_MODEL and WIRE_LLM_KEY."
        )

    def _reason_in(self, response: httpx2.Response) -> str:
        try:
            reason = response.json()["error"]["message"]
        except (ValueError, LookupError, TypeError):
            reason = response.text
        text = shorten(" ".join(self._without_key(str(reason)).split()), LONGEST_REASON)
        return f": {text}" if text else ""

    def _without_key(self, text: str) -> str:
        """Some services repeat the key, or its two ends, in a refusal."""
        if len(self.key) <= 2 * KEY_END:  # hardly a secret, and its letters are in ordinary words
            return re.sub(rf"\b{re.escape(self.key)}\b", "[key]", text) if self.key else text
        ends = (self.key[:KEY_END], self.key[-KEY_END:])
        words = text.replace(self.key, "[key]").split(" ")
        return " ".join("[key]" if "**" in word and any(end in word for end in ends) else word for word in words)


def _check_ending(reason: str | None) -> None:
    if reason in ("length", "max_tokens", "model_context_window_exceeded"):
        raise BadAnswerError("The language model's answer was cut off at its limit of tokens, and was not used.")
    if reason in ("refusal", "content_filter"):
        raise BadAnswerError("The language model refused to answer.")


def _parsed(arguments: Any) -> Any:
    """Arguments that are no JSON stay text, and the model is told so."""
    try:
        return json.loads(arguments or "{}") if isinstance(arguments, str) else arguments
    except ValueError:
        return arguments
