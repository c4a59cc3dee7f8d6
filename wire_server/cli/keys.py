"""`wire keys`."""

from typing import Annotated

import typer

from wire_server.cli.common import AsJson, Location, open_container, print_json, say

app = typer.Typer(help="Create, list and revoke keys for the HTTP server.", no_args_is_help=True, rich_markup_mode=None)
Name = Annotated[str, typer.Argument(help="The key's name.")]


@app.command()
def create(
    name: Name,
    tool: Annotated[
        list[str] | None,
        typer.Option("--tool", "--tools", help="Allow this tool. Repeatable. Default: the three that read."),
    ] = None,
    budget: Annotated[int | None, typer.Option(min=1, help="How many calls it may make in all.")] = None,
    container: Location = "default",
    as_json: AsJson = False,
) -> None:
    """Make a key and print its secret, once."""
    from wire_server.serve import keys

    key, secret = keys.create(open_container(container).store, name, tool or [], budget)
    if as_json:
        print_json({**key.model_dump(exclude={"hash"}, exclude_none=True), "key": secret})
    else:
        say(f"The key {name} may use {', '.join(key.tools)}. Keep this secret; it cannot be shown again.", error=True)
        say(secret)


@app.command("list")
def list_keys(container: Location = "default", as_json: AsJson = False) -> None:
    """Show the keys, without their secrets."""
    from ingest.api.store import all_keys
    from wire_server.render.markdown import table

    keys = all_keys(open_container(container).store)
    if as_json:
        print_json([key.model_dump(exclude={"hash"}, exclude_none=True) for key in keys])
        return
    rows = [
        [key.name, key.tools, key.budget and f"{key.used} of {key.budget}", key.created, key.revoked] for key in keys
    ]
    say(
        table(["name", "tools", "calls", "created", "revoked"], rows)
        if keys
        else "No keys. Make one with: wire keys create NAME"
    )


@app.command()
def revoke(name: Name, container: Location = "default", as_json: AsJson = False) -> None:
    """Stop a key from working, on every server, at once."""
    from wire_server.serve import keys

    keys.revoke(open_container(container).store, name)
    if as_json:
        print_json({"revoked": name})
    else:
        say(f"The key {name} is revoked.")
