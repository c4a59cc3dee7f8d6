"""`wire import`, whose own name Python keeps for itself."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument

from wire_server.cli.common import (
    AsJson,
    Location,
    open_container,
    print_json,
    say,
)


def restore(
    file: Annotated[Path, Argument(help="What `wire export` wrote; - for standard input.")],
    container: Location = "default",
    as_json: AsJson = False,
) -> None:
    """Add an export's notes, verdicts, marks, audit, keys and settings to the container."""
    added = open_container(container).restore(sys.stdin.buffer.read() if str(file) == "-" else file.read_bytes())
    if as_json:
        print_json(added)
    else:
        say(
            f"New: {', '.join(f'{number} {name}' for name, number in added.items())}. Run `wire ingest` to read "
            "the files."
        )
