"""One tool call, from any transport: who may make it, what is logged, and what they are told when it fails."""

import json
import logging
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ingest.api.runtime import BadRequestError, NotFoundError, WireError, described
from ingest.api.store import Key
from ingest.api.text import shorten
from wire_server.container import Container
from wire_server.serve.cards import TOOLS, Tool
from wire_server.serve.keys import charge
from wire_server.serve.transports.call_log import CallLog
from wire_server.tools.results import Result

log = logging.getLogger(__name__)


class ForbiddenError(WireError):
    code = "forbidden"


@dataclass(frozen=True)
class Caller:
    name: str
    key: Key | None = None  # None: all that the server offers

    def may_use(self, tool: str) -> bool:
        return self.key is None or tool in self.key.tools


@dataclass(frozen=True)
class Service:
    container: Container
    allow_write: bool = False
    calls: CallLog | None = None
    audit: bool = False

    def offers(self, tool: Tool) -> bool:
        return self.allow_write or (self.audit if tool.audits else not tool.writes)

    def tools_for(self, caller: Caller) -> dict[str, Tool]:
        return {name: tool for name, tool in TOOLS.items() if self.offers(tool) and caller.may_use(name)}

    def permitted(self, caller: Caller, name: str) -> Tool:
        tools = self.tools_for(caller)
        if name in tools:
            return tools[name]
        listing = f"Tools: {', '.join(tools) or 'none'}."
        if name not in TOOLS:
            raise NotFoundError(f"There is no tool {shorten(name, 100)}. {listing}")
        flag = "--audit" if TOOLS[name].audits else "--allow-write"
        cause = f"the server was started without {flag}" if caller.may_use(name) else "this key does not allow it"
        raise ForbiddenError(f"{name} is not available: {cause}. {listing}")

    def call(self, caller: Caller, name: str, given: Mapping[str, Any] | None) -> tuple[Tool, Result]:
        began, outcome, size = time.monotonic(), "ok", 0
        try:
            tool = self.permitted(caller, name)
            result = self._answer(caller, tool, given)
            size = len(json.dumps(result.data(), ensure_ascii=False)) if self.calls else 0
            return tool, result
        except WireError as error:
            outcome = error.code
            raise
        finally:
            if self.calls:
                self.calls.record(
                    caller.name, name if name in TOOLS else "(unknown)", outcome, time.monotonic() - began, size
                )

    def _answer(self, caller: Caller, tool: Tool, given: Mapping[str, Any] | None) -> Result:
        try:
            arguments = tool.arguments.parse(given)
            if caller.key:
                charge(self.container.store, caller.key)
            result: Result = self.container.answer(tool.verb, arguments, caller.name)
            return result
        except (BadRequestError, NotFoundError) as error:
            listing = tool.arguments.parameters()
            raise type(error)(str(error) if listing in str(error) else f"{error} {listing}") from None
        except WireError:
            raise
        except Exception as error:
            log.exception("%s failed", tool.name)
            raise WireError(
                f"{tool.name} failed inside the server ({described(error)}); its log has more. Try other arguments."
            ) from None
