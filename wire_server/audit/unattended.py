"""`wire audit`: one round after another, read by a language model."""

import math
from collections.abc import Callable

from ingest.api.runtime import BadAnswerError, ModelError, Progress
from wire_server.audit.auditor import Auditor
from wire_server.audit.focus import Wish
from wire_server.audit.readers import TASK, Reader, findings_in, question
from wire_server.tools.arguments import ReportArguments
from wire_server.tools.results import AuditResult, AuditRun

ATTEMPTS = 2
MOST_FAILURES = 3  # rounds in a row; then the fault is the reader's, and not a round's
CHARACTERS_PER_TOKEN = 3.5


def estimate(auditor: Auditor, wish: Wish, reader: Reader | None, most: int | None) -> str:
    left = auditor.next_round(wish).progress.rounds_left or 0
    if not left:
        return "There is nothing to read, so nothing is sent."
    rounds = min(left, most or left)
    characters = auditor.characters_left(wish) * rounds / left + rounds * len(TASK)
    tokens = characters / CHARACTERS_PER_TOKEN
    where = (
        f"Your documents' text is sent to {reader.place}."
        if reader
        else "No reader is set: give --command or WIRE_LLM_URL."
    )
    return (
        f"Rounds to read: {rounds}{f' of about {left}' if rounds < left else ', and a few more for any findings'}. "
        f"That is about {round(characters, -3):,.0f} characters, or {round(tokens, -2):,.0f} tokens. {where}"
    )


def run_rounds(
    auditor: Auditor, wish: Wish, reader: Reader, most: int | None, progress: Progress, tell: Callable[[str], None]
) -> AuditRun:
    """Each round is recorded as soon as it is read. One that fails stays open, and the next run starts with it."""
    tell(estimate(auditor, wish, reader, most))
    shown = auditor.next_round(wish)
    run, in_a_row = AuditRun(progress=shown.progress), 0
    while (
        shown.entries
        and in_a_row < MOST_FAILURES
        and (tried := run.rounds_read + run.rounds_failed) < (most or math.inf)
    ):
        total = run.rounds_read + (shown.progress.rounds_left or 1)
        progress("Auditing", tried, max(min(total, most or total), tried + 1))
        try:
            closed = _read(auditor, reader, shown, run)
        except ModelError as error:
            kept = f" The {run.rounds_read} rounds read are kept, and `wire audit` goes on from there."
            raise ModelError(f"{error}{kept * bool(run.rounds_read)}") from None
        run.rounds_read, run.rounds_failed = run.rounds_read + closed, run.rounds_failed + (not closed)
        in_a_row = 0 if closed else in_a_row + 1
        shown = auditor.next_round(wish, skip=run.rounds_failed)
    run.progress, run.done = shown.progress, not shown.progress.rounds_left
    return run


def _read(auditor: Auditor, reader: Reader, shown: AuditResult, run: AuditRun) -> bool:
    """Whether the round could be closed. A reader none of whose findings hold has not read it."""
    complaint, refusals, recorded, lost = "", "", [], 0
    for _ in range(ATTEMPTS):
        try:
            reported = findings_in(reader.ask(question(shown, complaint)))
        except BadAnswerError as error:
            complaint = str(error)
            continue
        if not reported.findings:
            run.warnings += [f"{shown.round}: findings refused, and not sent again: {lost}. {refusals}"] * bool(lost)
            complaint = ""
            break
        result = auditor.report(reported, reader.name)
        recorded += result.recorded
        lost = len(result.refused)
        complaint = refusals = " ".join(dict.fromkeys(refusal.reason for refusal in result.refused))[:1000]
        if not complaint:
            break
    run.recorded = list(dict.fromkeys([*run.recorded, *recorded]))
    if complaint and not recorded:
        run.warnings.append(f"{shown.round} stays open. {complaint}")
        return False
    if complaint:
        run.warnings.append(f"{shown.round}: findings refused: {lost}. {complaint}")
    auditor.report(ReportArguments.parse({"round": shown.round}), reader.name)
    return True
