"""`wire eval`."""

import shlex
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option
from typer.core import TyperGroup

from ingest.api.runtime import BadRequestError, NotFoundError
from wire_server.cli.common import AsJson, Location, Rerank, log_progress, open_container, print_json, say, say_problems

if TYPE_CHECKING:
    from wire_server.container import Container
    from wire_server.evaluation.runs import Results
    from wire_server.evaluation.sets import LabelledSet


class _RunByDefault(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        named = not args or args[0] in (*self.commands, "-h", "--help")
        return super().parse_args(ctx, args if named else ["run", *args])


class SurfaceName(StrEnum):
    WIRE = "wire"
    SINGLE_TOOL = "single-tool"


app = typer.Typer(
    cls=_RunByDefault,
    help="Measure retrieval, the graph and the tools on a labelled set.",
    no_args_is_help=True,
    rich_markup_mode=None,
)
SetFolder = Annotated[
    Path, Argument(metavar="SET", help="A folder with questions.jsonl and docs/, or in BEIR's layout.")
]
Existing = Annotated[
    str | None, Option("--container", "-c", help="Ask this container as it is, instead of ingesting the set's docs.")
]
Work = Annotated[Path | None, Option(help="Keep the set's index here between runs.")]
Out = Annotated[Path | None, Option(help="Save the run here, for `wire eval compare`.")]
Every = Annotated[int, Option(min=1, help="Ask only every Nth question.")]


@contextmanager
def _prepared(
    folder: Path, location: str | None, work: Path | None, split: str = "test", **ingesting: Any
) -> Iterator[tuple["LabelledSet", "Container"]]:
    from wire_server.evaluation.sets import load_set

    if location and (ingesting.get("model") or ingesting.get("graph") is False):
        raise BadRequestError(
            "--container is asked as it is, so --model and --no-graph cannot apply. Leave one or the other out."
        )
    with tempfile.TemporaryDirectory(prefix="wire-eval-") as temporary:
        scratch = (work or Path(temporary)).resolve()
        labelled = load_set(folder, scratch, split)
        model = Path(ingesting.get("model") or "default").name
        variant = f"{folder.resolve().name}-{model}-{'graph' if ingesting.get('graph', True) else 'flat'}"
        container = open_container(location or str(scratch / variant))
        if labelled.docs and not location:
            say_problems(
                "failed", container.ingest(labelled.docs, progress=log_progress(), **ingesting).failed, error=True
            )
        elif not container.store.exists():
            raise NotFoundError(
                "There is nothing to ask: the set has no docs/, or the container does not exist. Check --container."
            )
        yield labelled, container


def _tabulate(corner: str, rows: dict[str, dict[str, float]]) -> str:
    from wire_server.render.markdown import table

    names = list(dict.fromkeys(name for row in rows.values() for name in row))
    return table(
        [corner, *names],
        [
            [
                label,
                *(None if name not in row else f"{round(row[name], 3 if row[name] < 10 else 0):g}" for name in names),
            ]
            for label, row in rows.items()
        ],
    )


def _show(results: "Results", out: Path | None, as_json: bool) -> None:
    if as_json:
        print_json(results.model_dump(exclude_none=True))
    else:
        say(
            "\n\n".join(
                _tabulate(*part) for part in (("tier", results.tiers), ("edge type", results.graph or {})) if part[1]
            )
        )
    if out:
        out.write_text(results.model_dump_json(indent=1, exclude_none=True), encoding="utf-8")


@app.command()
def run(
    folder: SetFolder,
    budget: Annotated[int, Option(min=1, help="Tokens of reply within which evidence counts.")] = 2000,
    every: Every = 1,
    split: Annotated[str, Option(help="Which of a BEIR set's qrels.")] = "test",
    model: Annotated[str | None, Option(help="As for ingest.")] = None,
    no_graph: Annotated[bool, Option("--no-graph", help="Ingest without relating.")] = False,
    rerank: Rerank = False,
    container: Existing = None,
    work: Work = None,
    out: Out = None,
    as_json: AsJson = False,
) -> None:
    """Ask each question as one search, and score the replies and the graph. `wire eval SET` does the same."""
    from wire_server.evaluation.client import serve_command, with_server
    from wire_server.evaluation.measures import graph_scores
    from wire_server.evaluation.retrieval import ask_all
    from wire_server.evaluation.runs import Results

    with _prepared(folder, container, work, split, model=model, graph=not no_graph) as (labelled, opened):
        command = serve_command(opened.store.files.uri, rerank)
        scored = with_server(
            command,
            lambda client: ask_all(
                client, labelled.questions[::every], labelled.unanswerable[::every], budget, log_progress()
            ),
        )
        settings = {
            "set": folder.resolve().name,
            "budget": budget,
            "model": opened.status().model,
            "graph": not no_graph,
            "rerank": rerank,
        }
        graph = graph_scores(opened.edges(), labelled.labels) if labelled.labels and not no_graph else None
    _show(Results(settings=settings, questions=scored, graph=graph), out, as_json)


@app.command()
def agent(
    folder: SetFolder,
    surface: Annotated[
        SurfaceName, Option(help="single-tool: one search tool with five modes and no provenance.")
    ] = SurfaceName.WIRE,
    judge_model: Annotated[
        str | None, Option(help="The model that grades, on the same endpoint. Default: the agent's.")
    ] = None,
    turns: Annotated[int, Option(min=1, help="How many times the model may speak for one question.")] = 10,
    every: Every = 1,
    container: Existing = None,
    work: Work = None,
    out: Out = None,
    as_json: AsJson = False,
) -> None:
    """Let the language model in WIRE_LLM_URL answer each question with the tools, and grade it."""
    from ingest.api.models import Endpoint
    from wire_server.evaluation.agent import ask_all
    from wire_server.evaluation.client import serve_command, with_server
    from wire_server.evaluation.runs import Results, Scored
    from wire_server.evaluation.surfaces import SURFACES

    endpoint = Endpoint.from_environment()
    judge = replace(endpoint, model=judge_model or endpoint.model)
    with _prepared(folder, container, work) as (labelled, opened):

        async def ask(client: Any) -> list[Scored]:
            return await ask_all(
                await SURFACES[surface](client), labelled.questions[::every], endpoint, judge, turns, log_progress()
            )

        scored = with_server(serve_command(opened.store.files.uri), ask)
    settings = {"set": folder.resolve().name, "surface": surface, "agent": endpoint.model, "judge": judge.model}
    _show(Results(settings=settings, questions=scored), out, as_json)


@app.command()
def compare(
    before: Annotated[Path, Argument(help="A run saved with --out.")],
    after: Annotated[Path, Argument(help="Another, of the same set.")],
    as_json: AsJson = False,
) -> None:
    """The change in each measure between two runs, with its 95% confidence interval."""
    from wire_server.evaluation import runs

    changes = runs.compare(runs.load_results(before), runs.load_results(after))
    if as_json:
        print_json(changes)
    else:
        say(_tabulate("measure", changes) + "\n\nA change is beyond chance where low and high have the same sign.")


@app.command()
def audit(
    query: Annotated[str, Option(help="Something to search for.")] = "overview",
    command: Annotated[
        str | None, Option(help="Audit the stdio server that this command starts, instead of ours.")
    ] = None,
    container: Location = "default",
    as_json: AsJson = False,
) -> None:
    """Check the tools' cards, budgets, pages and refusals. Needs no language model; exits with 1 on a fault."""
    from wire_server.evaluation.client import serve_command, with_server
    from wire_server.evaluation.server_checks import CHECKS
    from wire_server.evaluation.server_checks import audit as faults_of

    started = shlex.split(command) if command else serve_command(open_container(container).store.files.uri)
    faults = with_server(started, lambda client: faults_of(client, query))
    if as_json:
        print_json({"passed": not faults, "checks": CHECKS, "faults": [fault._asdict() for fault in faults]})
    else:
        for check in CHECKS:
            found = [f"\n        {fault.tool}: {fault.detail}" for fault in faults if fault.check == check]
            say(f"{'FAIL' if found else 'ok':6}{check}{''.join(found)}")
    raise typer.Exit(1 if faults else 0)
