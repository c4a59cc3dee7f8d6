"""`wire conflicts`: the fix list, its reports, settling a fact, and the check for CI."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ingest.api.runtime import BadRequestError
from wire_server.cli.common import AsJson, LateLocation, Location, open_container, print_json, say

if TYPE_CHECKING:
    from wire_server.tools.fix_list import Conflict, ConflictPlace, FixList

app = typer.Typer(rich_markup_mode=None)
FactId = Annotated[str, typer.Argument(metavar="FACT", help="A fact's id, as `wire conflicts` shows it.")]
ENDINGS = {".md": "markdown", ".csv": "csv", ".html": "html", ".htm": "html"}


class Format(StrEnum):
    MARKDOWN = "markdown"
    CSV = "csv"
    HTML = "html"


@app.callback(invoke_without_command=True)
def conflicts(
    context: typer.Context,
    form: Annotated[Format | None, typer.Option("--format", help="A report to send on.")] = None,
    output: Annotated[Path | None, typer.Option(help="Write the report here. Its ending implies the format.")] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Only so many facts, from the top.")] = None,
    container: Location = "default",
    as_json: AsJson = False,
) -> None:
    """List the facts on which the documents disagree, and the lines still to edit."""
    context.obj = container
    if context.invoked_subcommand:
        return
    chosen = form or (ENDINGS.get(output.suffix.lower()) if output else None)
    if output and not chosen:
        raise typer.BadParameter("give --format too, or end the name in .md, .csv or .html")
    if chosen and (as_json or limit):
        raise typer.BadParameter("a report has the whole list in its own format; leave out --json and --limit")
    opened = open_container(container)
    if chosen and output:
        from wire_server.conflicts.reports import is_report

        if not output.parent.is_dir():
            raise BadRequestError(f"There is no folder {output.parent}. Make it, or choose another --output.")
        if output.is_file() and not is_report(output.read_bytes()):
            raise BadRequestError(
                f"{output} exists and is no earlier report, so it was left alone. Choose another name."
            )
        # Excel reads a CSV file as UTF-8 only if it starts with the mark.
        output.write_text(opened.conflict_report(chosen), encoding="utf-8-sig" if chosen == "csv" else "utf-8")
        say(f"Wrote {output}.")
    elif chosen:
        print(opened.conflict_report(chosen), end="")
    elif as_json:
        print_json(opened.conflicts(limit=limit).data())
    else:
        say(_list(opened.conflicts(limit=limit)))


def _list(listed: "FixList") -> str:
    from wire_server.conflicts.reports import summary
    from wire_server.render.markdown import audit_line

    closing = [summary(listed), audit_line(listed.audit), listed.note]
    if listed.open:
        closing.append("To settle one: wire conflicts settle FACT --keep SOURCE")
    elif listed.audit.rounds_left != 0:
        closing.append("To find conflicts, ask Claude to “audit my documents”, or run wire audit.")
    return "\n\n".join([*map(_item, listed.conflicts), "\n".join(filter(None, closing))])


def _item(conflict: "Conflict") -> str:
    from wire_server.conflicts.reports import heading, particulars, state_of, version_name
    from wire_server.render.markdown import inline

    lines = [state_of(conflict), f"  {inline(heading(conflict))}"]
    for number, version in enumerate(conflict.versions, 1):
        lines.append(f"  {version_name(number, version)}")
        for place in version.places:
            lines += [
                f"    {inline(' · '.join([place.source, *particulars(place)]))}",
                f"      “{inline(place.quote)}”",
            ]
    return "\n".join([*lines, *[f"  Findings: {', '.join(conflict.edges)}"] * bool(conflict.edges)])


def _located(place: "ConflictPlace") -> str:
    """As a compiler names a line, so that editors and CI logs link to it."""
    from wire_server.render.markdown import inline

    here = Path.cwd()
    inside = place.path and Path(place.path).is_relative_to(here)
    file = Path(place.path or "").relative_to(here).as_posix() if inside else place.source
    position = f":{place.line}" if place.line else f" ({place.position})" if place.position else ""
    return inline(f"{file}{position}: “{place.quote}”")


@app.command()
def settle(
    context: typer.Context,
    fact: FactId,
    keep: Annotated[
        list[str],
        typer.Option(
            metavar="SOURCE",
            help="Where the right version stands: a source, SOURCE:LINE, an entry's id or the version's number. "
            "Repeatable, for versions that say the same.",
        ),
    ],
    no_copies: Annotated[bool, typer.Option("--no-copies", help="Leave the places listed as copies alone.")] = False,
    container: LateLocation = None,
    as_json: AsJson = False,
) -> None:
    """Say which version holds. The others are retired in all their places."""
    settled = open_container(container or context.obj).settle(fact, keep, copies=not no_copies)
    if as_json:
        print_json(settled.data())
        return
    to_edit = [f"  {_located(place)}" for place in settled.places if place.to_edit]
    if settled.state == "settled":
        say("\n".join([f"{settled.id} is settled, and search follows. Lines to edit: {len(to_edit)}", *to_edit]))
    else:
        say(f"{settled.id} is only partly settled. `wire conflicts` shows what is left open.")
    say(f"To take it back: wire conflicts reopen {settled.id}")


@app.command()
def reopen(context: typer.Context, fact: FactId, container: LateLocation = None, as_json: AsJson = False) -> None:
    """Take a settling back."""
    reopened = open_container(container or context.obj).reopen(fact)
    if as_json:
        print_json(reopened and reopened.data())
    else:
        say(
            f"{reopened.id} is {reopened.state}."
            if reopened
            else f"{fact} is no longer settled, and no conflict is left of it."
        )


@app.command()
def check(
    context: typer.Context,
    baseline: Annotated[
        Path | None, typer.Option(help="The conflicts that are known. Default: .wire-baseline.json, if it is there.")
    ] = None,
    update: Annotated[bool, typer.Option("--update", help="Write the open conflicts to the baseline.")] = False,
    container: LateLocation = None,
    as_json: AsJson = False,
) -> None:
    """Fail if a conflict is open that the baseline lacks, and name its files and lines."""
    from wire_server.conflicts.reports import heading
    from wire_server.render.markdown import inline

    result = open_container(container or context.obj).check_conflicts(baseline, update=update)
    if as_json:
        print_json(result.data())
        raise typer.Exit(bool(result.new))
    for conflict in result.new:
        has_spread = not all(place.is_new for place in conflict.places)
        places = [_located(place) + " (new)" * bool(has_spread and place.is_new) for place in conflict.places]
        say("\n".join([f"New conflict {conflict.id}: {inline(heading(conflict))}", *places, ""]))
    say(f"New conflicts: {len(result.new)}. Open, but as in the baseline{', now written' * update}: {result.known}.")
    if result.lines_to_edit:
        say(f"Lines of settled facts that are still to edit: {result.lines_to_edit}. `wire conflicts` lists them.")
    say(result.audit.summary)
    if result.new:
        say("Mend them, or accept them with: wire conflicts check --update")
        raise typer.Exit(1)
