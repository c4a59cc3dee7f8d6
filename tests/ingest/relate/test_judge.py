import threading

import pytest

from ingest.runtime.errors import BadRequestError
from ingest.store.rows import DOUBT
from ingest.store.verdicts import verdicts_of
from tests.scripted import endpoint
from tests.support import copy_of


@pytest.fixture
def container(handbook, tmp_path):
    return copy_of(handbook, tmp_path / "copy")


def doubts(container):
    return len(container.store.read(lambda snapshot: {edge.key for edge in snapshot.edges({"finder": [DOUBT]})}))


def confirmed(container):
    return [edge for edge in container.edges() if edge.basis == "confirmed"]


@pytest.mark.parametrize("api", ["openai", "anthropic"])
def test_the_judge_sees_each_doubtful_pair_once_within_its_budget(container, monkeypatch, api):
    before = container.edges()
    with endpoint(
        monkeypatch, api, lambda body: "CONFLICT" if "vacation" in body["messages"][-1]["content"] else "compatible."
    ) as asked:
        container.ingest()
        assert asked == []
        assert "budget of 1" in container.ingest(judge=1).warnings[0].reason
        assert container.ingest(judge=99).warnings == container.ingest(judge=99).warnings == []
    assert 1 < len(asked) == doubts(container)
    assert not any("referral bonus" in str(body) for body in asked)  # the local judge was sure of that one
    assert confirmed(container)
    assert [edge for edge in container.edges() if edge.basis != "confirmed"] == before


def test_a_busy_judge_is_asked_again(container, monkeypatch):
    answers = iter([429, 503, "CONFLICT"])
    with endpoint(monkeypatch, "openai", lambda body: next(answers)):
        container.ingest(judge=1)
    assert list(container.store.read(verdicts_of).values()) == ["confirmed"]


@pytest.mark.parametrize(
    ("answer", "words"),
    [(401, "status 401"), (500, "status 500"), (200, "its API"), ("Hm.", "neither"), (None, "timed out")],
)
def test_a_failing_judge_never_fails_the_ingest(container, monkeypatch, answer, words):
    monkeypatch.setenv("WIRE_LLM_SECONDS", "1" if answer is None else "60")
    over = threading.Event()
    with endpoint(monkeypatch, "openai", lambda body: answer or (over.wait() and 500)):
        report = container.ingest(judge=1)
        over.set()
    assert (report.failed, words in report.warnings[0].reason, confirmed(container)) == ([], True, [])


def test_the_judge_needs_configuring(container, monkeypatch):
    monkeypatch.delenv("WIRE_LLM_URL", raising=False)
    with pytest.raises(BadRequestError, match="WIRE_LLM_URL"):
        container.ingest(judge=1)
