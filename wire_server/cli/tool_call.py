"""A tool's call from a shell, and the options that the tools' commands share."""

from typing import Annotated, Any

from typer import Option

from wire_server.cli.common import open_container, print_json, say

Limit = Annotated[int | None, Option("--limit", "-n", help="How many.")]
Offset = Annotated[int | None, Option(help="How many to skip.")]
Sources = Annotated[list[str] | None, Option("--source", help="Only sources with this prefix or glob. Repeatable.")]
Exact = Annotated[str | None, Option(help="A literal string that must occur, in any letter case.")]
Detailed = Annotated[bool, Option("--detailed", help="Add paths and score parts, and never shorten a match.")]


def ask(verb: str, location: str, as_json: bool, detailed: bool, rerank: bool, **given: Any) -> None:
    answer(verb, location, as_json, {**given, "response_format": "detailed" if detailed else None}, rerank)


def answer(verb: str, location: str, as_json: bool, given: dict[str, Any], rerank: bool = False) -> None:
    from wire_server.serve.cards import TOOLS

    tool = TOOLS[f"wire_{verb}"]
    arguments = tool.arguments.parse(given)
    result = open_container(location, rerank=rerank).answer(verb, arguments)
    if as_json:
        print_json(result.data())
    else:
        say(tool.render(result))
