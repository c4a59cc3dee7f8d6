"""The agent tier: a language model answers each question with the tools, and a second call judges the answer."""

import json
import re
from collections.abc import Sequence

import anyio

from ingest.api.models import Endpoint, Message
from ingest.api.runtime import BadAnswerError, BadRequestError, ModelError, Progress
from wire_server.evaluation.runs import Scored
from wire_server.evaluation.sets import Question
from wire_server.evaluation.surfaces import Surface

GAVE_UP = "CANNOT ANSWER"
TASK = (
    "Answer the user's question from the knowledge base, using the tools. Be brief. If it does not say, reply "
    f"{GAVE_UP}."
)
GRADING = (
    "You grade an answer against reference facts. It is correct if it gives those facts, and presents no outdated "
    "statement as current. Reply with one word: CORRECT or INCORRECT."
)


async def ask_all(
    surface: Surface,
    questions: Sequence[Question],
    agent: Endpoint,
    judge: Endpoint,
    most_turns: int,
    progress: Progress,
) -> list[Scored]:
    gradable = [question for question in questions if question.answer or question.evidence]
    if not gradable:
        raise BadRequestError("No question of this set has an answer or evidence to grade by. Add one of them to each.")
    scored = []
    for done, question in enumerate(gradable):
        progress("Asking", done, len(gradable))
        answer, costs = await _answer(surface, question.question, agent, most_turns)
        gave_up = not answer.strip() or GAVE_UP in answer.upper()
        correct = not gave_up and await _is_correct(judge, question, answer)
        scores = {"correct": float(correct), "could_not_answer": float(gave_up), **costs}
        scored.append(Scored(question=question.question, tier=question.tier, scores=scores, answer=answer))
    return scored


async def _answer(surface: Surface, question: str, agent: Endpoint, most_turns: int) -> tuple[str, dict[str, float]]:
    """An empty answer if the turns ran out, or the model refused or was cut off."""
    messages: list[Message] = [{"role": "user", "content": question}]
    costs = {"calls": 0.0, "input_tokens": 0.0}
    for _ in range(most_turns):
        try:
            turn = await anyio.to_thread.run_sync(agent.ask, f"{TASK}\n{surface.instructions}", messages, surface.cards)
        except BadAnswerError:
            break
        costs["calls"] += len(turn.calls)
        costs["input_tokens"] += turn.input_tokens
        if not turn.calls:
            return turn.text, costs
        results = [
            (
                call,
                await surface.call(call.name, call.arguments)
                if isinstance(call.arguments, dict)
                else "Error: send the arguments as a JSON object.",
            )
            for call in turn.calls
        ]
        messages += [turn.message, *agent.tool_results(results)]
    return "", costs


async def _is_correct(judge: Endpoint, question: Question, answer: str) -> bool:
    case = {
        "question": question.question,
        "reference": question.answer or [place.quote for place in question.evidence],
        "outdated": [place.quote for place in question.stale],
        "answer": answer,
    }
    turn = await anyio.to_thread.run_sync(
        judge.ask, GRADING, [{"role": "user", "content": json.dumps(case, ensure_ascii=False)}]
    )
    if not (grade := re.match(r"\W*(IN)?CORRECT\b", turn.text.rpartition("</think>")[2].upper())):
        raise ModelError(f"The judge {judge.model} said neither CORRECT nor INCORRECT. Choose another --judge-model.")
    return not grade[1]
