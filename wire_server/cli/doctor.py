"""`wire doctor`."""

from typing import Annotated

from typer import Exit, Option

from wire_server.cli.common import AsJson, Config, print_json, say


def doctor(
    container: Annotated[
        str | None,
        Option(
            "--container",
            "-c",
            envvar="WIRE_CONTAINER",
            metavar="NAME|PATH|URI",
            help="Only this container.  [default: every named one, and those that the clients use]",
        ),
    ] = None,
    config: Config = None,
    as_json: AsJson = False,
) -> None:
    """Check the installation, models, containers, folders, clients and disk. Exits with 1 if there is a fault."""
    from wire_server.setup import doctor as setup

    checks = setup.doctor(container, config)
    faults = sum(check.state == "fault" for check in checks)
    if as_json:
        print_json([check.model_dump(exclude_none=True) for check in checks])
    else:
        for check in checks:
            say(f"{'FAULT' if check.state == 'fault' else check.state:6}{check.area} {check.subject}: {check.finding}")
            if check.remedy:
                say(f"      {check.remedy}")
        say(f"\nFaults: {faults}." if faults else "\nNo fault found.")
    raise Exit(1 if faults else 0)
