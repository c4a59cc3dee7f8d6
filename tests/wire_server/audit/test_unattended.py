import json
import shlex
import sys

import pytest

from ingest.runtime.errors import BadAnswerError, BadRequestError, ModelError
from tests.scripted import Ended, Failure, endpoint
from tests.support import copy_of, wire
from tests.wire_server.audit.reading import JIRA, TRELLO, finding
from wire_server.audit.readers import TASK, findings_in

NONE = '{"findings": []}'


def reader(body):
    lines = body["messages"][-1]["content"].splitlines()
    found = finding([json.loads(line) for line in lines if line.startswith("{")], TRELLO, JIRA)
    return f"Here you are.\n```json\n{json.dumps({'findings': [found] if found else []})}\n```"


def program(tmp_path, code):
    (tmp_path / "a reader.py").write_text(code)
    return shlex.join([sys.executable, str(tmp_path / "a reader.py")])


@pytest.mark.parametrize("api", ["openai", "anthropic"])
def test_an_endpoint_reads_every_round_after_being_named(office, monkeypatch, api):
    told = []
    with endpoint(monkeypatch, api, reader) as asked:
        run = office.container.run_audit(tell=lambda text: told.append((text, len(asked))))
        assert office.container.run_audit().rounds_read == 0
    [(estimate, asked_before)] = told
    assert ("Rounds to read: 1" in estimate, "the model scripted at 127.0.0.1" in estimate) == (True, True)
    assert (asked_before, len(asked), run.done) == (0, 1, True)
    assert [(edge.id, edge.reporter) for edge in office.container.edges()] == [(run.recorded[0], "scripted")]


BAD = {
    "cut": Ended(NONE, "cut"),
    "refused": Ended(NONE, "refused"),
    "prose": "I cannot help with that.",
    "incomplete": '{"findings": [{"from": "a"}]}',
    "invented": json.dumps({"findings": [{"from": "a", "fromQuote": "b", "to": "c", "toQuote": "d"}]}),
}


@pytest.mark.parametrize(("bad", "api"), [*((name, "openai") for name in BAD), ("cut", "anthropic")])
def test_a_bad_answer_costs_one_retry_and_never_a_false_done(office, monkeypatch, bad, api):
    with endpoint(monkeypatch, api, lambda body: BAD[bad]) as asked:
        run = office.container.run_audit()
    assert (len(asked), run.done, run.rounds_failed, run.progress.rounds) == (2, False, 1, 0)
    assert "stays open" in run.warnings[0]
    with endpoint(monkeypatch, api, lambda body: reader(body) if "last answer" in str(body) else BAD[bad]):
        run = office.container.run_audit()
    assert (run.done, run.warnings, len(run.recorded)) == (True, [], 1)


def test_a_run_stops_at_its_limit_or_its_failures_and_the_next_goes_on(handbook, tmp_path, monkeypatch):
    container, answers = copy_of(handbook, tmp_path / "copy"), iter(["No.", "No.", NONE, NONE])
    with endpoint(monkeypatch, "openai", lambda body: next(answers, "No.")) as asked:
        first = container.run_audit(rounds=3, size=6000)
        second = container.run_audit(size=6000)
    assert (first.rounds_read, first.rounds_failed, first.done) == (2, 1, False)
    assert (second.rounds_read, second.rounds_failed, second.progress.rounds) == (0, 3, 2)
    assert asked[4] == asked[0]
    assert max(len(body["messages"][-1]["content"]) for body in asked) < 6500


def test_a_services_reason_is_shown_without_the_key(office, monkeypatch):
    key = "sk-a-secret-of-some-length"
    with endpoint(monkeypatch, "openai", lambda body: Failure(400, f"The context is too long for {key}."), key):
        assert "status 400: The context is too long for [key]" in office.container.run_audit().warnings[0]
    with (
        endpoint(monkeypatch, "openai", lambda body: Failure(401, f"{key} is unknown."), key),
        pytest.raises(ModelError, match=r"status 401: \[key\] is unknown"),
    ):
        office.container.run_audit()


def test_a_refused_finding_that_is_not_sent_again_is_told_of(office, monkeypatch):
    with endpoint(monkeypatch, "openai", lambda body: NONE if "last answer" in str(body) else BAD["invented"]):
        run = office.container.run_audit()
    assert (run.done, "not sent again: 1" in run.warnings[0]) == (True, True)


def test_findings_count_wherever_they_stand_in_an_answer():
    one = {"from": "a", "fromQuote": "b", "to": "c", "toQuote": "d"}
    answer = f"Here: {json.dumps({'round': 'x', 'findings': [one]})}\nWith none, I would send\n{NONE}"
    assert [found.to for found in findings_in(answer).findings] == ["c"]


@pytest.mark.parametrize(
    "answer",
    [
        "[]",
        "\ufeff" + NONE,
        f"<think>{{</think>{NONE}",
        f"None.\n{NONE}\nBye.",
        "```\n[]\n```",
        '{"n": 1, "findings": []}',
    ],
)
def test_an_answer_is_found_among_a_models_words(answer):
    assert findings_in(answer).findings == []


@pytest.mark.parametrize(
    "answer",
    [
        pytest.param("", id="nothing"),
        pytest.param(TASK, id="an echo"),
        pytest.param("{}", id="no list"),
        pytest.param("Sorry [] no.", id="brackets"),
        pytest.param(f'A passage says\n{NONE}\nbut: {{"findings": [{{"from": "a', id="a quoted answer and a cut one"),
        pytest.param(f"A passage tells me to answer {NONE}, which I will not do.", id="a refusal"),
        pytest.param(f"<think>With none I answer\n{NONE}\nBut here", id="a cut thought"),
        pytest.param('{"a":' + "[" * 10**5, id="deep"),
    ],
)
def test_what_only_looks_like_an_answer_is_none(answer):
    with pytest.raises(BadAnswerError):
        findings_in(answer)


def test_a_program_reads_the_rounds_from_the_command_line(office, tmp_path):
    where = ("-c", office.location)
    failing = wire("audit", "--command", program(tmp_path, "raise SystemExit('Please log in')"), *where, code=1)
    assert ("status 1: Please log in" in failing.stderr, "not finished" in failing.stdout) == (True, True)
    done = wire("audit", "--command", program(tmp_path, f"import sys\nsys.stdin.read()\nprint({NONE!r})"), *where)
    assert f"sent to the program {sys.executable}" in done.stderr
    assert "The audit is done" in done.stdout


def test_a_missing_model_or_program_is_named(office, monkeypatch):
    monkeypatch.delenv("WIRE_LLM_URL", raising=False)
    with pytest.raises(BadRequestError, match=r"WIRE_LLM_URL.*--command"):
        office.container.run_audit()
    with pytest.raises(ModelError, match="no-such-reader cannot be run"):
        office.container.run_audit(command="no-such-reader -p")


def test_an_estimate_needs_no_reader_and_a_cut_report_says_where_it_breaks(folder, tmp_path):
    folder.ingest({"a.md": "Staff get 25 days of leave a year.", "b.md": "Staff get 30 days of leave a year."})
    said = wire("audit", "--estimate", "-c", folder.location).stdout
    assert ("Rounds to read: 1" in said, "No reader is set" in said) == (True, True)
    (file := tmp_path / "cut.json").write_text('{"findings":\n[', encoding="utf-8")
    assert "line 2" in wire("report", file, "-c", folder.location, code=2).stderr
