"""The retrieval tier: each question is searched for with 20 matches and with no options. It needs no language model."""

import time
from collections.abc import Sequence

from mcp import Client

from ingest.api.runtime import Progress, WireError
from wire_server.evaluation.client import data_of
from wire_server.evaluation.measures import DEPTH, default_scores, reply_scores, tokens
from wire_server.evaluation.runs import Scored
from wire_server.evaluation.sets import Question
from wire_server.tools.results import Lead, Match, SearchResult

LIMIT = 20
MOST_CALLS = 5


async def ask_all(
    client: Client, questions: Sequence[Question], unanswerable: Sequence[str], budget: int, progress: Progress
) -> list[Scored]:
    if questions:  # the first call waits for the model, which is start-up and not latency
        await data_of(client, "wire_search", {"query": questions[0].question})
    scored = []
    for done, question in enumerate(questions):
        progress("Asking", done, len(questions))
        scored.append(await _ask(client, question, budget))
    for text in unanswerable:
        scores = default_scores(None, await _with_no_options(client, text))
        scored.append(Scored(question=text, tier="unanswerable", scores=scores))
    return scored


async def _with_no_options(client: Client, query: str) -> SearchResult:
    return SearchResult.model_validate(await data_of(client, "wire_search", {"query": query}))


async def _ask(client: Client, question: Question, budget: int) -> Scored:
    """It pages on only while a cut reply has filled neither the budget nor the ten sources that nDCG ranks."""
    matches: list[Match] = []
    leads: list[Lead] = []
    calls, spent, began = 0, 0.0, time.perf_counter()
    while calls < MOST_CALLS:
        data = await data_of(
            client, "wire_search", {"query": question.question, "limit": LIMIT, "offset": len(matches)}
        )
        calls, spent, reply = calls + 1, spent + tokens(data), SearchResult.model_validate(data)
        if reply.keyword_only:
            raise WireError(f"The server answers by keyword only, so its scores would mislead. {reply.note}")
        matches += reply.matches
        leads += reply.leads or []
        enough = len({match.provenance.source for match in matches}) >= DEPTH if question.relevant else spent >= budget
        if enough or (reply.next_offset is None and len(reply.matches) < LIMIT):
            break
    costs = {"calls": calls, "tokens": spent, "latency_ms": 1000 * (time.perf_counter() - began)}
    scores = reply_scores(question, matches, budget, leads)
    scores |= default_scores(question, await _with_no_options(client, question.question))
    return Scored(question=question.question, tier=question.tier, scores=scores | costs)
