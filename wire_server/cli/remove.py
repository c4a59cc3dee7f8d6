"""`wire remove`."""

from typing import Annotated

from typer import Argument, Option

from wire_server.cli.common import AsJson, Location, open_container, print_json, say


def remove(
    names: Annotated[
        list[str] | None, Argument(metavar="[NAME]...", help="Sources, folders of sources, or paths.")
    ] = None,
    purge: Annotated[
        bool, Option("--purge", help="Also erase all deleted text from disk, by rewriting the store.")
    ] = False,
    container: Location = "default",
    as_json: AsJson = False,
) -> None:
    """Take sources out of the container. Your files are not touched."""
    removed = open_container(container).remove(*names or [], purge=purge)
    if as_json:
        print_json({"removed": len(removed), "sources": removed, "purged": purge})
    else:
        say(f"Sources removed: {len(removed)}." + (" Deleted text was erased from disk." if purge else ""))
