"""`wire edges`: the report of conflicts and outdated passages, and verdicts on it."""

from enum import StrEnum
from itertools import groupby
from typing import TYPE_CHECKING, Annotated

import typer

from wire_server.cli.common import AsJson, LateLocation, Location, open_container, print_json, say

if TYPE_CHECKING:
    from wire_server.tools.results import Relationship

app = typer.Typer(rich_markup_mode=None)
EdgeId = Annotated[str, typer.Argument(metavar="ID", help="An edge's id, as `wire edges` shows it.")]

_SECTIONS = {
    "supersedes": ("Outdated", "now", "was"),
    "contradicts": ("Conflicts", "one", "other"),
    "corroborates": ("Agreements", "one", "other"),
    "elaborates": ("Elaborations", "detail", "mention"),
}


class Format(StrEnum):
    CSV = "csv"
    GRAPHML = "graphml"


class Verdict(StrEnum):
    CONFIRMED = "confirmed"
    REJECTED = "rejected"
    UNSURE = "unsure"


@app.callback(invoke_without_command=True)
def edges(
    context: typer.Context,
    kind: Annotated[list[str] | None, typer.Option("--type", help="Only edges of this type. Repeatable.")] = None,
    verdict: Annotated[Verdict | None, typer.Option(help="Only these; unsure findings wait for yours.")] = None,
    form: Annotated[Format | None, typer.Option("--format", help="For spreadsheets, or for graph tools.")] = None,
    container: Location = "default",
    as_json: AsJson = False,
) -> None:
    """Report conflicts and outdated passages; give your verdict on an edge."""
    context.obj = container
    if context.invoked_subcommand:
        return
    opened = open_container(container)
    found = opened.edges(kind, verdict)
    if form and as_json:
        raise typer.BadParameter("give --format or --json, not both")
    if form:
        from wire_server.navigate.export import as_csv, as_graphml

        print((as_csv if form is Format.CSV else as_graphml)(found), end="")
    elif as_json:
        print_json([edge.data() for edge in found])
    else:
        from wire_server.render.markdown import audit_line

        say(f"{report(found, in_full=bool(kind or verdict))}\n\n{audit_line(opened.audit_state())}")


def report(found: list["Relationship"], in_full: bool) -> str:
    from wire_server.render.markdown import inline

    parts = []
    for kind, grouped in groupby(found, lambda edge: edge.type):
        title, *sides = _SECTIONS[kind]
        group = list(grouped)
        if not in_full and kind in ("corroborates", "elaborates"):
            parts.append(f"{title}: {len(group)}. To list them: wire edges --type {kind}")
            continue
        parts.append(f"{title}: {len(group)}")
        for edge in group:
            ends = zip(sides, (edge.start, edge.to), strict=True)
            lines = [
                f"    {side:8}{inline(end.source)}{f' (changed {end.changed_at})' if end.changed_at else ''}\n"
                f"            “{inline(end.quote)}”"
                for side, end in ends
            ]
            lines += [f"    {'reason':8}{inline(edge.reason)}"] if edge.reason else []
            lines += [f"    {'by':8}{inline(edge.reporter)}"] if edge.reporter else []
            parts.append(
                "\n".join(
                    [f"  {edge.id}  {edge.type}, {edge.scope}, {edge.basis}, confidence {edge.confidence}", *lines]
                )
            )
    return (
        "\n\n".join([*parts, "To give a verdict: wire edges confirm ID, reject ID, or resolve ID --keep SOURCE"])
        if found
        else "No edges."
    )


def _done(edge_id: str, verdict: str, as_json: bool) -> None:
    if as_json:
        print_json({"id": edge_id, "verdict": verdict})
    else:
        say(f"{edge_id} is {verdict}.")


@app.command()
def confirm(context: typer.Context, edge_id: EdgeId, container: LateLocation = None, as_json: AsJson = False) -> None:
    """Vouch for an edge, or bring back a rejected one."""
    open_container(container or context.obj).confirm(edge_id)
    _done(edge_id, "confirmed", as_json)


@app.command()
def reject(context: typer.Context, edge_id: EdgeId, container: LateLocation = None, as_json: AsJson = False) -> None:
    """Remove an edge for as long as its two statements stay the same."""
    opened = open_container(container or context.obj)
    retired = 0 if as_json else opened.conflicts(limit=0).lines_to_edit
    opened.reject(edge_id)
    _done(edge_id, "rejected", as_json)
    if retired and (freed := retired - opened.conflicts(limit=0).lines_to_edit) > 0:
        say(f"It was part of a settled fact. Lines that are no longer to edit: {freed}. See `wire conflicts`.")


@app.command()
def resolve(
    context: typer.Context,
    edge_id: EdgeId,
    keep: Annotated[str, typer.Option(metavar="SOURCE", help="The side that holds: its source, or its entry's id.")],
    container: LateLocation = None,
    as_json: AsJson = False,
) -> None:
    """Settle a conflict: one side now supersedes the other statement."""
    open_container(container or context.obj).resolve(edge_id, keep)
    _done(edge_id, "resolved", as_json)


@app.command()
def clear(context: typer.Context, edge_id: EdgeId, container: LateLocation = None, as_json: AsJson = False) -> None:
    """Take back a confirm, reject or resolve."""
    open_container(container or context.obj).clear(edge_id)
    _done(edge_id, "cleared", as_json)
