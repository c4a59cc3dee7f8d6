"""The `wire` command. Commands import what they need when they run, so that --help is instant."""

import gc
import sys
from collections.abc import Callable

import typer

from ingest.api.runtime import BadRequestError, WireError
from wire_server.cli import (
    audit,
    conflicts,
    doctor,
    edges,
    eval,
    explore,
    export,
    ingest,
    install,
    keys,
    mark,
    models,
    navigate,
    remove,
    repair,
    restore,
    search,
    serve,
    status,
    ui,
)
from wire_server.version import __version__

app = typer.Typer(
    name="wire",
    help="Search a folder of documents from Claude, with outdated and disputed passages flagged.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
_COMMANDS: list[Callable[..., None]] = [
    ingest.ingest,
    serve.serve,
    search.search,
    navigate.navigate,
    explore.explore,
    audit.audit,
    audit.report,
    mark.mark,
    status.status,
    ui.ui,
    install.install,
    install.uninstall,
    doctor.doctor,
    remove.remove,
    repair.repair,
    export.export,
    models.models,
]
for command in _COMMANDS:
    app.command()(command)
app.command("import")(restore.restore)
app.add_typer(keys.app, name="keys")
app.add_typer(eval.app, name="eval")
app.add_typer(edges.app, name="edges")
app.add_typer(conflicts.app, name="conflicts")


def _version(asked: bool) -> None:
    if asked:
        print(f"wire {__version__}")
        raise typer.Exit


@app.callback()
def _options(version: bool = typer.Option(False, "--version", callback=_version, help="Print the version.")) -> None:
    pass


def main() -> None:
    gc.set_threshold(
        200_000, 20, 20
    )  # imports make millions of lasting objects; collecting among them cost a third of start-up
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app(prog_name="wire")
    except (WireError, OSError) as error:
        from wire_server.render.markdown import visible

        print(f"wire: {visible(str(error))}", file=sys.stderr)
        sys.exit(2 if isinstance(error, BadRequestError) else 1)
    finally:
        gc.freeze()  # nothing is worth collecting on the way out
