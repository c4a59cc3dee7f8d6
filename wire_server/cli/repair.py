"""`wire repair`."""

from typer import Exit

from wire_server.cli.common import AsJson, Location, open_container, print_json, progress_display, say
from wire_server.cli.ingest import show_report


def repair(container: Location = "default", as_json: AsJson = False) -> None:
    """Bring a damaged container back, with its notes and verdicts. A whole one is left as it is."""
    opened = open_container(container)
    with progress_display() as progress:
        report = opened.repair(progress)
    if as_json:
        print_json(report.model_dump())
    elif not report.found:
        say("No damage was found, and nothing was changed. If results still look wrong: wire ingest --rebuild")
    else:
        for label, lines in {"Found": report.found, "Done": report.done, "LOST": report.lost}.items():
            for line in lines:
                say(f"{label}: {line}")
        if report.ingest:
            show_report(report.ingest.model_copy(update={"skipped": []}), as_json)
    raise Exit(3 if report.lost else 0)
