"""`wire install` and `wire uninstall`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ingest.api.runtime import command_line
from wire_server.cli.common import AsJson, CloudFiles, Config, print_json, say
from wire_server.setup.clients import Client

WhichClient = Annotated[Client, Argument(help="Which client.")]
NEXT = {
    Client.CODE: "Restart the client.",
    Client.DESKTOP: "Now start Claude Desktop. If it is running, it may undo this: quit Desktop first, from its menu "
    "or the tray, and run this command again.",
}


def install(
    client: WhichClient,
    paths: Annotated[
        list[Path] | None,
        Argument(metavar="[PATH]...", help="Folders for the server to ingest and watch.", readable=False),
    ] = None,
    name: Annotated[
        str | None, Option(help="The server's name in the client.  [default: wire, or else after the folder]")
    ] = None,
    allow_write: Annotated[bool, Option("--allow-write", help="Let the agent write notes.")] = False,
    no_audit: Annotated[bool, Option("--no-audit", help="Leave out wire_audit and wire_report.")] = False,
    cloud_files: CloudFiles = None,
    config: Config = None,
    only_print: Annotated[bool, Option("--print", help="Print the entry and change nothing.")] = False,
    container: Annotated[
        str | None,
        Option(
            "--container",
            "-c",
            envvar="WIRE_CONTAINER",
            metavar="NAME|PATH|URI",
            help="Which container.  [default: default, unless other folders have it]",
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Register the server with Claude Desktop or Claude Code. Other folders get a server and container of their own."""
    from wire_server.setup import install as setup

    done = setup.install(
        client,
        *paths or [],
        name=name,
        container=container,
        allow_write=allow_write,
        audit=not no_audit,
        cloud_files=cloud_files,
        config=config,
        write=not only_print,
    )
    if only_print or as_json:
        print_json({"mcpServers": {done.name: done.server}} if only_print else done.model_dump())
        return
    say(f"{'Registered' if done.changed else 'Already registered:'} {done.name} in {done.config}.")
    if done.replaced:
        earlier = [done.replaced.get("command") or done.replaced.get("url"), *(done.replaced.get("args") or [])]
        say(f"It replaces the entry of that name, which ran: {command_line(*map(str, earlier))}")
    if done.backup:
        say(f"The earlier file is kept as {done.backup}.")
    say(f"To see how far it has come: {command_line('wire', 'status', '-c', done.container)}")
    if done.also_holds:
        say(f"Its container also answers from {', '.join(done.also_holds)}. `wire remove` takes a folder out.")
    say(NEXT[client] if done.changed else "Nothing was changed.")


def uninstall(
    client: WhichClient,
    paths: Annotated[
        list[Path] | None, Argument(metavar="[PATH]...", help="The entry's folder, if there are several entries.")
    ] = None,
    name: Annotated[str | None, Option(help="Or its name.")] = None,
    every: Annotated[bool, Option("--all", help="Take out all of Wire Server's entries.")] = False,
    config: Config = None,
    as_json: AsJson = False,
) -> None:
    """Take the server out of a client's settings, and say where its data is. No data is deleted."""
    from wire_server.setup import install as setup

    done = setup.uninstall(client, *paths or [], name=name, every=every, config=config)
    if as_json:
        print_json(done.model_dump())
        return
    say(f"Took {', '.join(done.containers)} out of {done.config}.")
    if done.backup:
        say(f"The earlier file is kept as {done.backup}.")
    say("Your documents are untouched. Delete these folders too, unless another server or client uses them:")
    for container in dict.fromkeys(done.containers.values()):
        say(f"  {container} (a copy of the documents' text, with the notes, verdicts and findings)")
    say(f"  {done.models} (the models)")
    say(NEXT[client])
