"""`wire status`."""

from typer import Exit

from wire_server.cli.common import AsJson, Location, open_container, print_json, say, say_problems


def status(container: Location = "default", as_json: AsJson = False) -> None:
    """Show counts, pending work, damage, and every file that was skipped or failed."""
    from wire_server.render.markdown import audit_line, inline

    state = open_container(container).status()
    if as_json:
        print_json(state.data())
        raise Exit(1 if state.damage else 0)
    lines = {
        "Container": f"{state.container} (format {state.format_version})",
        "Description": state.description,
        "Model": state.model,
        "Follows": list(state.paths.values()) or "nothing yet; run: wire ingest FOLDER",
        "Holds": f"{state.sources} sources, {state.chunks} chunks, {state.records} records",
        "Edges": state.relationship_types or "none",
        "Audit": state.audit and audit_line(state.audit),
        "Pending": state.pending or "nothing",
        "Ingest": state.activity,
        "Cloud": state.only_in_cloud and f"{state.only_in_cloud} files are only there; --cloud-files downloads them",
        "Upgrades": state.upgrades and f"the next ingest will be {', '.join(state.upgrades)}",
    }
    if state.damage and not state.paths and not state.sources:  # without a manifest, the figures would be false
        lines = {"Container": state.container}
    say("\n".join(f"{name + ':':13}{inline(value)}" for name, value in lines.items() if value))
    for label, problems in {"failed": state.failed, "warning": state.warnings, "skipped": state.skipped}.items():
        say_problems(label, problems, most=None)
    if state.damage:
        say("\n".join([*(f"{'Damaged:':13}{finding}" for finding in state.damage), f"{'Remedy:':13}{state.remedy}"]))
        raise Exit(1)
