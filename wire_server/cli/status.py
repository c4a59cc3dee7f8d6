"""`wire status`."""

from wire_server.cli.common import AsJson, Location, open_container, print_json, say, say_problems


def status(container: Location = "default", as_json: AsJson = False) -> None:
    """Show counts, pending work, and every file that was skipped or failed."""
    from wire_server.render.markdown import inline

    state = open_container(container).status()
    if as_json:
        print_json(state.data())
        return
    lines = {
        "Container": f"{state.container} (format {state.format_version})",
        "Description": state.description,
        "Model": state.model,
        "Follows": list(state.paths.values()) or "nothing yet; run: wire ingest FOLDER",
        "Holds": f"{state.sources} sources, {state.chunks} chunks, {state.records} records",
        "Edges": state.relationship_types or "none",
        "Pending": state.pending or "nothing",
    }
    say("\n".join(f"{name + ':':13}{inline(value)}" for name, value in lines.items() if value))
    for label, problems in {"failed": state.failed, "warning": state.warnings, "skipped": state.skipped}.items():
        say_problems(label, problems, most=None)
