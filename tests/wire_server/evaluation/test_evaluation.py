import json
import shlex
import sys

import pytest

from tests.scripted import endpoint
from tests.support import HANDBOOK, ROOT, wire, wire_json
from wire_server.evaluation.runs import Results, Scored, compare


def lines(*items):
    return "\n".join(map(json.dumps, items))


def test_the_demo_set_is_scored_by_tier_with_its_graph(handbook, tmp_path):
    run = wire_json("eval", HANDBOOK, "-c", handbook.store.files.uri, "--out", tmp_path / "roomy.json")
    assert {tier: scores["questions"] for tier, scores in run["tiers"].items()} == {
        "all": 48,
        "factual": 14,
        "conceptual": 10,
        "cross-document": 14,
        "current": 10,
    }
    assert run["tiers"]["all"]["evidence"] >= 0.85
    assert run["tiers"]["current"]["current_first"] >= 0.7
    assert (run["graph"]["supersedes"]["precision"], run["tiers"]["all"]["calls"]) == (1, 1)
    wire("eval", "run", HANDBOOK, "-c", handbook.store.files.uri, "--budget", 200, "--out", tmp_path / "tight.json")
    changes = wire_json("eval", "compare", tmp_path / "roomy.json", tmp_path / "tight.json")
    assert (changes["evidence"]["high"] < 0, changes["ndcg@10"]["change"]) == (True, 0)


def test_a_beir_set_gets_the_ndcg_worked_out_by_hand(folder):
    corpus = lines({"_id": "../cat", "title": "Cats", "text": "Cats purr."}, {"_id": 2, "text": "Trains run on rails."})
    queries = lines(
        {"_id": "q", "text": "Do cats purr?"},
        {"_id": "r", "text": "Do cats purr loudly?"},
        {"_id": "unjudged", "text": "x"},
    )
    folder.write(
        {
            "corpus.jsonl": corpus,
            "queries.jsonl": queries,
            "qrels/test.tsv": "query-id\tcorpus-id\tscore\nq\t../cat\t1\nr\t2\t1\n",
        }
    )
    run = wire_json("eval", folder.path, "--model", "fast", "--no-graph")
    assert [round(question["scores"]["ndcg@10"], 3) for question in run["questions"]] == [1, 0.631]


def test_the_default_reply_is_scored_on_ordinary_disputed_and_unanswerable_questions(folder):
    def asked(question, tier, *quotes):
        return {"question": question, "tier": tier, "evidence": [{"file": f, "quote": quote} for f, quote in quotes]}

    fee, other = ("a.md", "parking fee is [five](fees.md) pounds"), ("b.md", "Parking costs nine pounds")
    questions = lines(
        asked("What is the parking fee?", "disputed", fee, other),
        asked("Is parking free?", "factual", fee),
        asked("What does parking cost?", "factual", fee, ("b.md", "words that it never says")),
    )
    unanswerable = lines({"question": "How do volcanoes form?"}, {"question": "parking fee"})
    docs = {"docs/a.md": "The parking fee is five pounds.", "docs/b.md": "Parking costs nine pounds."}
    folder.write({**docs, "questions.jsonl": questions, "unanswerable.jsonl": unanswerable})
    scores = wire_json("eval", folder.path, "--model", "fast", "--no-graph")["tiers"]["all"]
    wanted = {"both_sides": 1, "answered": 0.5, "false_misses": 0, "misses_admitted": 0.5}
    assert {name: scores[name] for name in wanted} == wanted
    assert 400 < scores["characters"] < 1000


def test_a_bad_line_is_named(folder):
    folder.write({"questions.jsonl": '{"question": "a", "answer": "b"}\n{"evidence": []}'})
    assert "line 2: question" in wire("eval", folder.path, code=2).stderr


def test_noise_has_an_interval_around_zero():
    def run(values):
        return Results(
            settings={}, questions=[Scored(question=str(n), tier="all", scores={"m": v}) for n, v in enumerate(values)]
        )

    change = compare(run([0, 1] * 20), run([1, 0] * 19 + [1, 1]))["m"]
    assert change["low"] < 0 < change["change"] < change["high"]


def test_our_surface_passes_the_audit(handbook):
    assert wire_json("eval", "audit", "-c", handbook.store.files.uri, "--query", "vacation days")["faults"] == []


def test_a_bad_server_fails_every_check_of_the_audit():
    report = wire_json(
        "eval", "audit", "--command", shlex.join([sys.executable, str(ROOT / "tests" / "bad_server.py")]), code=1
    )
    assert {fault["check"] for fault in report["faults"]} == set(report["checks"])


@pytest.mark.parametrize(
    ("api", "surface", "call", "provenance"),
    [
        ("openai", "wire", ("wire_search", {}), True),
        ("anthropic", "single-tool", ("search", {"mode": "semantic"}), False),
    ],
)
def test_the_agent_loop_calls_tools_answers_and_is_judged(
    handbook, folder, monkeypatch, api, surface, call, provenance
):
    asked = ["referral bonus", "wrong", "unknown", "endless"]
    folder.write({"questions.jsonl": lines(*({"question": question, "answer": "$2,000"} for question in asked))})

    def script(body):
        question, *later = (message for message in body["messages"] if message["role"] != "system")
        if "tools" not in body:
            return "CORRECT" if "2,000" in json.loads(question["content"])["answer"] else "INCORRECT"
        if not later or question["content"] == "endless":
            return call[0], {**call[1], "query": question["content"]}
        return {"wrong": "Nine.", "unknown": "CANNOT ANSWER"}.get(question["content"], json.dumps(later[-1]))

    with endpoint(monkeypatch, api, script):
        run = wire_json(
            "eval", "agent", folder.path, "-c", handbook.store.files.uri, "--surface", surface, "--turns", 3
        )
    assert run["tiers"]["all"] == {
        "questions": 4,
        "correct": 0.25,
        "could_not_answer": 0.5,
        "calls": 1.5,
        "input_tokens": 225,
    }
    assert ("benefits-overview.md" in run["questions"][0]["answer"]) is provenance
