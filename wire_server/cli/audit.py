"""`wire audit` and `wire report`."""

import json
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from ingest.api.runtime import BadRequestError
from wire_server.cli.common import AsJson, Location, open_container, print_json, progress_display, say
from wire_server.cli.tool_call import Sources, answer

REPORT_FORM = 'A report is a JSON object, such as {"round": "round-k3f9x2ab", "findings": []}.'


def audit(
    source: Sources = None,
    query: Annotated[str | None, Option(help="Only passages on this topic.")] = None,
    rounds: Annotated[int | None, Option(min=1, metavar="N", help="Stop after this many rounds.")] = None,
    size: Annotated[
        int | None, Option(metavar="CHARACTERS", help="Of a round's passages: 4000 to 400000.  [default: 22700]")
    ] = None,
    command: Annotated[
        str | None,
        Option(metavar="CMD", help="A program that reads a prompt and prints the findings. None: WIRE_LLM_URL."),
    ] = None,
    only_estimate: Annotated[
        bool, Option("--estimate", help="Say what would be sent where, and send nothing.")
    ] = False,
    show: Annotated[bool, Option("--show", help="Print the next round, as wire_audit does, and send nothing.")] = False,
    skip: Annotated[int | None, Option(help="With --show: the round this many places later.")] = None,
    container: Location = "default",
    as_json: AsJson = False,
) -> None:
    """Have a language model read related passages side by side, and record the conflicts that it finds."""
    from wire_server.audit.texts import DONE, DONE_IN_SCOPE
    from wire_server.render.markdown import inline, progress_line

    if show:
        if rounds or size or command is not None or only_estimate:
            raise BadRequestError("--show asks no model. Leave out --rounds, --size, --command and --estimate.")
        answer("audit", container, as_json, {"source": source, "query": query, "skip": skip})
        return
    if skip is not None:
        raise BadRequestError("--skip is for --show. Add that, or leave it out.")
    opened = open_container(container)
    if only_estimate:
        said = opened.estimate_audit(source=source, query=query, rounds=rounds, size=size, command=command)
        if as_json:
            print_json({"estimate": said})
        else:
            say(said)
        return
    with progress_display() as progress:
        run = opened.run_audit(
            source=source,
            query=query,
            rounds=rounds,
            size=size,
            command=command,
            progress=progress,
            tell=lambda text: say(text, error=True),
        )
    for warning in run.warnings:
        say(f"wire: {inline(warning)}", error=True)
    if as_json:
        print_json(run.data())
    else:
        done = DONE_IN_SCOPE if source or query else DONE
        ending = done if run.done else "It is not finished: `wire audit` goes on from here."
        say(f"Rounds read now: {run.rounds_read}. {progress_line(run.progress)} {ending}")
        if run.progress.findings or run.progress.unsure:
            say("To see the findings: wire conflicts, or wire ui")
    raise Exit(1 if run.rounds_failed else 0)


def report(
    file: Annotated[Path, Argument(help="wire_report's arguments as JSON; - for standard input.")],
    container: Location = "default",
    as_json: AsJson = False,
) -> None:
    """Record findings, and close the round that `wire audit --show` printed."""
    try:
        given = json.loads(sys.stdin.buffer.read() if str(file) == "-" else file.read_bytes())
    except (ValueError, RecursionError) as error:
        raise BadRequestError(f"It is not valid JSON: {error}. {REPORT_FORM}") from None
    if not isinstance(given, dict):
        raise BadRequestError(REPORT_FORM)
    answer("report", container, as_json, given)
