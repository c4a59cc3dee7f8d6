"""Options and output that the commands share."""

import json
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from ingest.api.runtime import Progress
    from wire_server.container import Container

Location = Annotated[
    str, typer.Option("--container", "-c", envvar="WIRE_CONTAINER", metavar="NAME|PATH|URI", help="Which container.")
]
LateLocation = Annotated[  # of a subcommand, whose group takes it too
    str | None, typer.Option("--container", "-c", metavar="NAME|PATH|URI", help="Which container.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON value.")]
Rerank = Annotated[bool, typer.Option("--rerank", help="Also score the best matches with a cross-encoder: slower.")]
CloudFiles = Annotated[
    bool | None,
    typer.Option(
        "--cloud-files/--no-cloud-files",
        envvar="WIRE_CLOUD_FILES",
        help="Download files that are only in OneDrive, iCloud or the like. Remembered.",
    ),
]
Config = Annotated[Path | None, typer.Option(help="The settings file, if not the client's usual one.")]
Only = Annotated[bool, typer.Option("--only", help="Take every other path out of the container.")]
LOG_SECONDS = 10
MOST_LISTED = 20


def open_container(location: str, **options: bool) -> "Container":
    from wire_server.container import Container

    return Container.open(location, **options)


def print_json(value: Any) -> None:
    print(json.dumps(value, ensure_ascii=False, indent=1), flush=True)


def say(text: str, error: bool = False) -> None:
    from wire_server.render.markdown import visible

    print(visible(text), file=sys.stderr if error else sys.stdout, flush=True)


def say_problems(label: str, problems: Sequence[Any], most: int | None = MOST_LISTED, error: bool = False) -> None:
    from wire_server.render.markdown import inline

    for problem in problems[:most]:
        say(f"  {label}: {inline(problem.source)}: {inline(problem.reason)}", error)
    if most and len(problems) > most:
        say(f"  … and {len(problems) - most} more; `wire status` lists them all", error)


@contextmanager
def progress_display() -> Iterator["Progress"]:
    """Bars on a terminal, and a line now and then anywhere else."""
    if not sys.stderr.isatty():
        yield log_progress()
        return
    from rich import progress
    from rich.console import Console

    text = progress.TextColumn("{task.description}", markup=False)
    columns = (text, progress.BarColumn(), progress.TaskProgressColumn(), progress.TimeRemainingColumn())
    with progress.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bars:

        def show(stage: str, done: int, total: int) -> None:
            if not bars.tasks or bars.tasks[0].description != stage:
                if not total:  # news, which the next bar would wipe before it is read
                    bars.console.print(f"{stage}…", markup=False, highlight=False)
                for task in bars.task_ids:
                    bars.remove_task(task)
                bars.add_task(stage, total=total or None)
            bars.update(bars.task_ids[0], completed=done)

        yield show


def log_progress() -> "Progress":
    current, began, logged = "", 0.0, 0.0

    def show(stage: str, done: int, total: int) -> None:
        nonlocal current, began, logged
        moment = time.monotonic()
        if stage != current:
            current, began, logged = stage, moment, moment
            if not total or stage.startswith("Downloading"):
                say(f"{stage}…", error=True)
        elif done and moment - logged > LOG_SECONDS:
            logged = moment
            say(f"{stage}: {done} of {total}, about {(moment - began) * (total - done) / done:.0f} s left", error=True)

    return show
