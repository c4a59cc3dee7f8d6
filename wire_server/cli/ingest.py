"""`wire ingest`."""

from collections.abc import Callable
from contextlib import nullcontext
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from ingest.api.runtime import WireError
from wire_server.cli.common import (
    AsJson,
    CloudFiles,
    Location,
    Only,
    log_progress,
    open_container,
    print_json,
    progress_display,
    say,
    say_problems,
)

if TYPE_CHECKING:
    from ingest.api.store import IngestReport


def ingest(
    paths: Annotated[
        list[Path] | None,
        Argument(metavar="[PATH]...", help="Folders or files. None: all that it follows.", readable=False),
    ] = None,
    tag: Annotated[list[str] | None, Option(help="Tag every source under these paths. Repeatable; remembered.")] = None,
    exclude: Annotated[
        list[str] | None, Option(help="Leave out this .gitignore pattern. Repeatable; remembered.")
    ] = None,
    model: Annotated[str | None, Option(help="default, fast, multilingual, a hub name or a folder.")] = None,
    re_embed: Annotated[bool, Option("--re-embed", help="Embed everything again, as changing --model needs.")] = False,
    rebuild: Annotated[
        bool, Option("--rebuild", help="Make everything again from the files. Notes, verdicts and findings stay.")
    ] = False,
    no_graph: Annotated[bool, Option("--no-graph", help="Leave relating for a later run.")] = False,
    description: Annotated[str | None, Option(help="What the container holds, in a sentence for the agent.")] = None,
    date_order: Annotated[str | None, Option(metavar="dmy|mdy", help="How to read a date like 01/02/2024.")] = None,
    decimal: Annotated[
        str | None, Option(metavar="point|comma", help="The decimal mark, for a number like 1.234.")
    ] = None,
    encoding: Annotated[
        str | None, Option(metavar="NAME", help="The code page of text that is not Unicode, such as cp1250; or auto.")
    ] = None,
    cloud_files: CloudFiles = None,
    only: Only = False,
    watch: Annotated[bool, Option("--watch", help="Keep running, and follow changes.")] = False,
    judge: Annotated[
        bool, Option("--judge", help="Ask the language model in WIRE_LLM_URL about doubtful pairs.")
    ] = False,
    judge_budget: Annotated[int, Option(min=1, help="How many pairs it may be asked about in one pass.")] = 200,
    ray: Annotated[str | None, Option(metavar="ADDRESS", help="Work on this Ray cluster; local starts one.")] = None,
    container: Location = "default",
    as_json: AsJson = False,
) -> None:
    """Bring the container in line with these paths."""
    opened = open_container(container)
    with nullcontext(log_progress()) if watch else progress_display() as progress:
        report = opened.ingest(
            paths or [],
            tags=tag,
            exclude=exclude,
            model=model,
            re_embed=re_embed,
            rebuild=rebuild,
            graph=not no_graph,
            description=description,
            date_order=date_order,
            decimal=decimal,
            encoding=encoding,
            cloud_files=cloud_files,
            only=only,
            judge=judge_budget if judge else 0,
            ray=ray,
            progress=progress,
            watch=tell_changes(as_json) if watch else None,
        )
    show_report(report, as_json)
    raise Exit(3 if report.failed else 0)


def tell_changes(as_json: bool, error: bool = False) -> Callable[["IngestReport | WireError"], None]:
    """For a watcher: the first pass in full, and later ones without the files that are skipped every time."""
    passes = count()

    def tell(outcome: "IngestReport | WireError") -> None:
        if isinstance(outcome, WireError):
            say(f"wire: {outcome}", error=True)
        elif not next(passes):
            show_report(outcome, as_json, error)
        elif outcome.added or outcome.updated or outcome.removed or outcome.embedded or outcome.failed:
            show_report(outcome if as_json else outcome.model_copy(update={"skipped": []}), as_json, error)

    return tell


def show_report(report: "IngestReport", as_json: bool, error: bool = False) -> None:
    if as_json:
        print_json(report.model_dump())
        return
    from ingest.api.reading import IN_CLOUD

    counts = report.model_dump(include={"added", "updated", "unchanged", "removed"})
    counts |= {"skipped": len(report.skipped), "failed": len(report.failed)}
    if in_cloud := sum(remark.reason == IN_CLOUD for remark in report.skipped):
        counts["of the skipped only in the cloud"] = in_cloud
    say(
        f"Files: {', '.join(f'{number} {name}' for name, number in counts.items())}. Passages embedded: "
        f"{report.embedded}.",
        error,
    )
    for label, problems in {"failed": report.failed, "warning": report.warnings, "skipped": report.skipped}.items():
        say_problems(label, problems, error=error)
