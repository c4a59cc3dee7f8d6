import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingest.relate.inferred.quantities import quantities
from ingest.text.dates import first_date
from tests.support import contents

FILES = {
    "a.md": "# Policy\n\nThe parking fee is $5 a day.",
    "b.md": "# Staff FAQ\n\nThe parking fee is $9 a day. See [the policy](a.md).",
}
ODD = {"odd.md": "# Zebra edition 2024\n\nThe zebra parking fee is $7 a day. See [the FAQ](b.md)."}
PHRASES = [
    "5 litre",
    "six minutes",
    "a fifth of an hour",
    "twice a fortnight",
    "nine visits per minute",
    "two million kilos",
    "at midnight",
    "3 april 2024",
    "august 4, 2021",
]


def test_turkish_capitals_are_read_like_any_others(folder):
    files = {
        "a.md": "# Tank\n\nDate: 3 APRİL 2024\n\nThe water tank holds 5 LİTRE.",
        "b.md": "# Tank guide\n\nThe water tank holds 10 LİTRE.",
    }
    report = folder.ingest(files, graph=True)
    assert (report.failed, report.warnings) == ([], [])
    assert folder.rows("Document")[0]["date"] == "2024-04-03"
    assert ("contradicts", "statement", "a.md", "b.md") in folder.edges()


@given(st.sampled_from(PHRASES), st.randoms(use_true_random=False))
def test_a_value_is_the_same_in_every_letter_that_matches_its_own(phrase, draw):
    others = {"i": "iIİı", "s": "sSſ", "k": "kK\u212a"}
    spelled = "".join(draw.choice(others.get(letter, letter)) for letter in phrase)
    assert quantities(spelled) == quantities(phrase) != []
    assert first_date(spelled) == first_date(phrase)


def fail_on_zebras(monkeypatch, rule):
    module, _, name = rule.rpartition(".")
    module = __import__(f"ingest.relate.{module}", fromlist=[name])
    real = getattr(module, name)

    def failing(*arguments, **options):
        if "zebra" in repr(arguments).lower():
            raise KeyError("stripes")
        return real(*arguments, **options)

    monkeypatch.setattr(module, name, failing)


@pytest.mark.parametrize(
    "rule",
    [
        "declared.registration.edition_of",
        "declared.stage.references_in",
        "inferred.stage.statement_text",
        "inferred.candidates.claim_of",
        "inferred.candidates.topics_of",
    ],
)
def test_a_rule_that_raises_costs_one_source_a_warning(folder, monkeypatch, rule):
    fail_on_zebras(monkeypatch, rule)
    [warning] = folder.ingest({**FILES, **ODD}, graph=True).warnings
    assert (warning.source, "KeyError: 'stripes'" in warning.reason) == ("docs/odd.md", True)
    assert [one.source for one in folder.container.status().warnings] == ["docs/odd.md"]
    assert folder.container.status().pending == {}
    assert {("contradicts", "a.md", "b.md"), ("elaborates", "a.md", "b.md")} <= {(e[0], *e[2:]) for e in folder.edges()}
    assert folder.found("zebra")[0] == "odd.md"
    assert folder.ingest({"odd.md": "Mended."}, graph=True).warnings == []


@pytest.mark.parametrize("rule", ["inferred.candidates.pair_of", "inferred.stage.compare"])
def test_a_rule_that_raises_on_a_pair_warns_of_the_source_that_brought_it(folder, monkeypatch, rule):
    before = folder.relate(FILES)
    fail_on_zebras(monkeypatch, rule)
    report = folder.ingest({"odd.md": "# Fees\n\nThe parking fee is $7 a day, zebras included."}, graph=True)
    assert [warning.source for warning in report.warnings] == ["docs/odd.md"]
    assert (folder.edges(), folder.container.status().pending) == (before, {})


def test_rows_that_the_store_cannot_take_fail_their_file_alone(folder, monkeypatch):
    from ingest.read import stage

    def prepare(job):
        prepared = real(job)
        if "odd" in job.name:
            prepared.chunks[0]["text"] += "\ud800"
        return prepared

    real = stage.prepare_apart
    monkeypatch.setattr(stage, "prepare_apart", prepare)
    report = folder.ingest({**FILES, **ODD, "z.md": "Last."})
    assert (report.added, [problem.source for problem in report.failed]) == (3, ["docs/odd.md"])
    assert [entry[1] for entry in contents(folder.container)[0][0]] == ["docs/a.md", "docs/b.md", "docs/z.md"]


def test_a_saved_note_is_never_answered_as_failed(folder, monkeypatch):
    folder.relate(FILES)
    monkeypatch.setattr("ingest.embed.stage.passage_text", lambda entry: 1 / 0)
    written = folder.container.write("The boiler leaks.")
    assert "It is saved" in written.note
    assert "ZeroDivisionError" in written.note
    assert written.entry_id in [match.id for match in folder.container.search("boiler").matches]
