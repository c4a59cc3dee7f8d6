"""`wire mark`."""

from typing import Annotated

from typer import Argument, BadParameter

from wire_server.cli.common import AsJson, Location, open_container, print_json, say


def mark(
    pattern: Annotated[str | None, Argument(metavar="[PATTERN]", help="A file, a folder or a quoted glob.")] = None,
    word: Annotated[
        str | None, Argument(metavar="[MARK]", help="outdated, draft, current, preferred or clear.")
    ] = None,
    container: Location = "default",
    as_json: AsJson = False,
) -> None:
    """Say which documents are outdated, drafts, current or preferred. With no arguments, list the marks."""
    from wire_server.render.markdown import inline, table

    if pattern is None:
        marks = open_container(container).marks()
        if as_json:
            print_json([one.data() for one in marks])
        else:
            rows = [[one.pattern, one.mark, one.sources, one.at[:10]] for one in marks]
            say(table(["pattern", "mark", "sources", "since"], rows) if rows else "No marks.")
        return
    if word is None:
        raise BadParameter("after the pattern, give outdated, draft, current, preferred or clear")
    made = open_container(container).mark(pattern, word)
    if as_json:
        print_json(made.data())
    else:
        state = "has no mark now" if made.mark == "clear" else f"is marked {made.mark}"
        say(f"{inline(made.pattern)} {state}. Sources: {made.sources}.")
