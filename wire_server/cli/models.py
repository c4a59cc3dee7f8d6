"""`wire models`."""

from typing import Annotated

from typer import Argument

from wire_server.cli.common import progress_display, say


def models(
    names: Annotated[
        list[str] | None, Argument(metavar="[MODEL]...", help="As for ingest --model.  [default: default]")
    ] = None,
) -> None:
    """Fetch and convert models now, with those of the graph and --rerank, so that no network is needed later."""
    from ingest.api.models import embedder_named, pinned, slowness
    from ingest.api.store import JUDGE_MODEL, RERANK_MODEL, SENTENCE_MODEL

    for model in dict.fromkeys([*map(embedder_named, names or ["default"]), SENTENCE_MODEL, JUDGE_MODEL, RERANK_MODEL]):
        with progress_display() as progress:
            ready = pinned(model, progress)
            slow = slowness(ready, insist=True, progress=progress)
        say(slow or f"{model.name} is ready, at revision {ready.revision[:12]}.")
