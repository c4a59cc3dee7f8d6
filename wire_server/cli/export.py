"""`wire export`."""

import json
import os
from pathlib import Path
from typing import Annotated

from typer import Argument

from ingest.api.runtime import WireError, patiently
from wire_server.cli.common import AsJson, Location, open_container, print_json, say


def export(
    file: Annotated[Path | None, Argument(help="Where to write it. None: standard output.")] = None,
    container: Location = "default",
    as_json: AsJson = False,
) -> None:
    """Save notes, verdicts, marks, the audit, keys and settings: all that an ingest cannot make again."""
    text = open_container(container).export()
    lost = json.loads(text).get("lost", [])
    for loss in lost:
        say(f"wire: the container is damaged, so this export is incomplete. {loss}", error=True)
    if file is None or str(file) == "-":
        print(text)
        return
    if file.is_file() and file.stat().st_size and b'"wire_export"' not in file.read_bytes()[:100]:
        raise WireError(f"{file} exists and is no earlier export, so it was left alone. Choose another name.")
    if lost and file.exists():
        raise WireError(f"{file} may hold what this export lacks, so it was left alone. Choose another name.")
    draft = file.with_name(f"{file.name}.new")  # a full disk must not cost the last export
    draft.touch(0o600)
    with draft.open("w", encoding="utf-8") as written:
        print(text, file=written, flush=True)
        os.fsync(written.fileno())
    patiently(lambda: draft.replace(file))
    if as_json:
        print_json({"file": str(file)})
    else:
        say(f"Exported to {file}.")
