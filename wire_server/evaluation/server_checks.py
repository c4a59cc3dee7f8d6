"""The surface audit: what makes a server cheap and clear for a model, checked without one."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import mcp_types as types
from mcp import Client, MCPError

from wire_server.evaluation.client import text_of
from wire_server.render.budget import LONGEST_REPLY

LARGEST_CARDS = 6000  # characters, for the tools that read
OPTIONAL_TOOL = "wire_audit"  # its card is not among those that every conversation pays for
LONGEST_DESCRIPTION = 2048
MOST_PAGES = 200
CHECKS = ("described", "names", "card size", "reply budget", "concise", "cut replies", "refusals", "pages", "text")


class Fault(NamedTuple):
    check: str
    tool: str
    detail: str


async def audit(client: Client, query: str) -> list[Fault]:
    """Only tools that say they read are called. `query` should match something on the server."""
    tools = (await client.list_tools()).tools
    reading = [tool for tool in tools if tool.annotations and tool.annotations.read_only_hint]
    faults = [*(fault for tool in tools for fault in _card_faults(tool)), *_name_faults(tools)]
    cards = [[tool.name, tool.description, tool.input_schema] for tool in reading if tool.name != OPTIONAL_TOOL]
    size = sum(len(json.dumps(card, ensure_ascii=False)) for card in cards)
    if size > LARGEST_CARDS:
        faults.append(Fault("card size", "all", f"the cards take {size} characters, over {LARGEST_CARDS}"))
    known = {"query": query}
    for tool in sorted(reading, key=lambda tool: not set(tool.input_schema.get("required", ())) <= {"query"}):
        probe = _Probe(client, tool, faults)
        if missing := [name for name in tool.input_schema.get("required", ()) if name not in known]:
            faults.append(
                Fault("pages", tool.name, f"it could not be tried, for no reply gave a value for {missing[0]}")
            )
            continue
        for arguments in _trials(tool, known):
            items = await probe.run(arguments)
            if items and isinstance(items[0], dict) and "id" in items[0] and "query" in arguments:
                known.setdefault("entryId", items[0]["id"])
        await probe.refusal(next(_trials(tool, known)))
    return list(dict.fromkeys(faults))


def _trials(tool: types.Tool, known: dict[str, str]) -> Iterator[dict[str, Any]]:
    """Its required arguments, in each of its modes."""
    required = {name: known[name] for name in tool.input_schema.get("required", ())}
    yield required
    yield from (
        {**required, "mode": mode} for mode in tool.input_schema.get("properties", {}).get("mode", {}).get("enum", ())
    )


def _properties(schema: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    for name, about in schema.get("properties", {}).items():
        yield name, about
        yield from _properties(about.get("items", about))


def _card_faults(tool: types.Tool) -> Iterator[Fault]:
    for name, about in _properties(tool.input_schema):
        if not about.get("description"):
            yield Fault("described", tool.name, f"{name} has no description")
    if not (tool.description and tool.output_schema and tool.annotations):
        yield Fault("described", tool.name, "it lacks a description, an output schema or annotations")
    if '"$ref"' in json.dumps(tool.input_schema) or "anyOf" in tool.input_schema:
        yield Fault("described", tool.name, "its input schema is not flat")
    if len(tool.description or "") > LONGEST_DESCRIPTION:
        yield Fault("card size", tool.name, f"clients cut a description at {LONGEST_DESCRIPTION} characters")


def _name_faults(tools: list[types.Tool]) -> Iterator[Fault]:
    if len({tool.name.partition("_")[0] for tool in tools}) > 1:
        yield Fault("names", "all", "the tools share no prefix")
    names = {name for tool in tools for name, _ in _properties(tool.input_schema)}
    if any("_" in name for name in names) and any(re.search("[a-z][A-Z]", name) for name in names):
        yield Fault("names", "all", "parameters mix snake_case and camelCase")


def _items(data: dict[str, Any]) -> list[Any]:
    return next((value for value in data.values() if isinstance(value, list)), [])


class _Probe:
    def __init__(self, client: Client, tool: types.Tool, faults: list[Fault]) -> None:
        self._client, self._tool, self._faults = client, tool, faults
        self._takes = tool.input_schema.get("properties", {})

    def _fault(self, check: str, detail: str) -> None:
        self._faults.append(Fault(check, self._tool.name, detail))

    async def _call(self, arguments: dict[str, Any]) -> dict[str, Any] | None:
        """The reply's data, once its form is checked; None for a refusal."""
        result = await self._client.call_tool(self._tool.name, arguments)
        text, data = text_of(result), result.structured_content
        if result.is_error:
            return None
        if not isinstance(data, dict) or not text or re.match(r"\s*(?:```\w*\s*)?[\[{]\s*[\"{\[]", text):
            self._fault("text", "a reply needs structured content, and text that is no JSON dump")
        if max(len(text), len(json.dumps(data, ensure_ascii=False))) > LONGEST_REPLY:
            self._fault("reply budget", f"a reply passed {LONGEST_REPLY} characters")
        data = data if isinstance(data, dict) else {}
        unfinished = arguments.get("offset", 0) + len(_items(data)) < data.get("totalCount", 0) and _items(data)
        if (unfinished or "nextOffset" in data) and not re.search(rf"offset\W+{data.get('nextOffset')}\b", text):
            self._fault("cut replies", "a reply that has more does not say how to get it")
        return data

    async def run(self, arguments: dict[str, Any]) -> list[Any]:
        concise = await self._call(arguments)
        if concise is None:
            if "mode" not in arguments:  # a mode may rightly need more
                self._fault("refusals", "it refused a call that had all its required arguments")
            return []
        if "responseFormat" not in self._takes:
            self._fault("concise", "it has no responseFormat")
        elif (items := _items(concise)) and "id" in items[0]:
            detailed = _items(await self._call({**arguments, "responseFormat": "detailed"}) or {})
            if len(json.dumps(detailed[:1])) <= len(json.dumps(items[:1])):
                self._fault("concise", "a concise reply is no smaller than a detailed one")
        if "limit" in self._takes:
            await self._call({**arguments, "limit": 10_000})
            if "offset" in self._takes and not {"entityTypes"} & concise.keys():
                await self._pages(arguments, concise.get("totalCount"))
        return _items(concise)

    async def _pages(self, arguments: dict[str, Any], total: int | None) -> None:
        """Small pages must give the same items as large ones, and as many as were promised."""
        wanted = min(total if total is not None else 6, MOST_PAGES)
        gathered = []
        for size in (100, 2):
            items: list[Any] = []
            while len(items) < wanted and (
                page := _items(await self._call({**arguments, "limit": size, "offset": len(items)}) or {})
            ):
                items += page
            gathered.append(
                [
                    json.dumps([item.get("id"), item.get("edgeId")] if isinstance(item, dict) else item)
                    for item in items[:wanted]
                ]
            )
        large, small = gathered
        if large != small or len(set(small)) < len(small) or (total is not None and len(small) != wanted):
            self._fault("pages", "its pages overlap, skip items, or do not add up to totalCount")

    async def refusal(self, arguments: dict[str, Any]) -> None:
        try:
            result = await self._client.call_tool(self._tool.name, {**arguments, "noSuchArgument": 1})
        except MCPError:
            self._fault("refusals", "a refusal came as a protocol error, which the model never sees")
            return
        if not result.is_error:
            self._fault("refusals", "it dropped an unknown argument in silence")
        elif not all(name in text_of(result) for name in ("noSuchArgument", *self._takes)) or "Traceback" in text_of(
            result
        ):
            self._fault("refusals", "a refusal does not name the field and list the parameters")
