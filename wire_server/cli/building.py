"""Commands that change what a container holds."""

import sys
from collections.abc import Callable
from contextlib import nullcontext
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from ingest.runtime.errors import WireError
from wire_server.cli.common import (
    AsJson,
    Location,
    log_progress,
    open_container,
    print_json,
    progress_display,
    say,
    say_problems,
)

if TYPE_CHECKING:
    from ingest.report import IngestReport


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
    no_graph: Annotated[bool, Option("--no-graph", help="Leave relating for a later run.")] = False,
    description: Annotated[str | None, Option(help="What the container holds, in a sentence for the agent.")] = None,
    date_order: Annotated[str | None, Option(metavar="dmy|mdy", help="How to read a date like 01/02/2024.")] = None,
    decimal: Annotated[
        str | None, Option(metavar="point|comma", help="The decimal mark, for a number like 1.234.")
    ] = None,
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
            graph=not no_graph,
            description=description,
            date_order=date_order,
            decimal=decimal,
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
    counts = report.model_dump(include={"added", "updated", "unchanged", "removed"})
    counts |= {"skipped": len(report.skipped), "failed": len(report.failed)}
    say(
        f"Files: {', '.join(f'{number} {name}' for name, number in counts.items())}. Passages embedded: "
        f"{report.embedded}.",
        error,
    )
    for label, problems in {"failed": report.failed, "warning": report.warnings, "skipped": report.skipped}.items():
        say_problems(label, problems, error=error)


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


def export(
    file: Annotated[Path | None, Argument(help="Where to write it. None: standard output.")] = None,
    container: Location = "default",
    as_json: AsJson = False,
) -> None:
    """Save notes, verdicts, keys and settings: all that an ingest cannot make again."""
    text = open_container(container).export()
    if file is None or str(file) == "-":
        print(text)
        return
    if file.is_file() and file.stat().st_size and b'"wire_export"' not in file.read_bytes()[:100]:
        raise WireError(f"{file} exists and is no earlier export, so it was left alone. Choose another name.")
    draft = file.with_name(f"{file.name}.new")  # a full disk must not cost the last export
    draft.touch(0o600)
    draft.write_text(text + "\n", encoding="utf-8")
    draft.replace(file)
    if as_json:
        print_json({"file": str(file)})
    else:
        say(f"Exported to {file}.")


def restore(
    file: Annotated[Path, Argument(help="What `wire export` wrote; - for standard input.")],
    container: Location = "default",
    as_json: AsJson = False,
) -> None:
    """Add an export's notes, verdicts, keys and settings to the container."""
    added = open_container(container).restore(sys.stdin.buffer.read() if str(file) == "-" else file.read_bytes())
    if as_json:
        print_json(added)
    else:
        say(
            f"New: {', '.join(f'{number} {name}' for name, number in added.items())}. Run `wire ingest` to read "
            "the files."
        )


def models(
    names: Annotated[
        list[str] | None, Argument(metavar="[MODEL]...", help="As for ingest --model.  [default: default]")
    ] = None,
) -> None:
    """Fetch and convert models now, with those of the graph and --rerank, so that no network is needed later."""
    from ingest.models.cache import JUDGE_MODEL, RERANK_MODEL, SENTENCE_MODEL, embedder_named, pinned

    for model in dict.fromkeys([*map(embedder_named, names or ["default"]), SENTENCE_MODEL, JUDGE_MODEL, RERANK_MODEL]):
        say(f"{model.name} is ready, at revision {pinned(model).revision[:12]}.")
