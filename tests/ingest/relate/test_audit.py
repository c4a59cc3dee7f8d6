"""Properties of the audit's pieces, quotes and planner."""

import json

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from ingest.read.prepare import Job, prepare
from ingest.relate.audit.board import Board
from ingest.relate.audit.leads import LEAD
from ingest.relate.audit.pieces import GAP, Passage, size_of
from ingest.relate.audit.quotes import quoted_lines
from ingest.relate.audit.rounds import Planner
from ingest.store.rows import Entry
from ingest.store.schema import ENTRY_COLUMNS
from ingest.text.wording import words_alone
from wire_server.render.markdown import quoted

WORDS = st.sampled_from(
    [
        *"leave days Jira 25 £4.50 naïve 休暇 it's x_y C++ \\ & <b>".split(),
        "**must**",
        "`a b`",
        '"so"',
        "[form](http://x.test/a_b)",
    ]
)
SENTENCES = st.lists(WORDS, min_size=1, max_size=30).map(lambda words: f"Rule for all staff {' '.join(words)}.")
BLOCKS = st.builds(
    lambda form, lines: form[0] + form[1].join(lines) + form[2],
    st.sampled_from(
        [
            ("", " ", ""),
            ("Do this:\n\n- ", "\n- ", ""),
            ("1. ", "\n   1. ", ""),
            ("> ", "\n> ", ""),
            ("```\n", "\n", "\n```"),
            ("| a |\n| - |\n| ", " |\n| ", " |"),
        ]
    ),
    st.lists(SENTENCES, min_size=1, max_size=6),
)
DOCUMENTS = st.lists(BLOCKS, min_size=1, max_size=4).map("\n\n".join)


def entries_in(text):
    rows = prepare(Job("a.md", text.encode())).chunks
    return [Entry.from_row({name: row[name] for name in ENTRY_COLUMNS["chunks"]}) for row in rows]


@given(DOCUMENTS)
def test_whatever_a_round_shows_can_be_quoted(text):
    for entry in entries_in(text):
        passage = Passage(entry)
        for piece in passage.pieces:
            assert quoted_lines(entry, passage.content([piece.mark]))
        assert all(quoted_lines(entry, line.upper().replace('"', "“")) for line in passage.lines)
        assert not quoted_lines(entry, f"{passage.lines[0]} never")


@given(DOCUMENTS, st.randoms())
def test_pieces_together_take_no_more_room_than_was_reckoned(text, random):
    for passage in map(Passage, entries_in(text)):
        marks = [piece.mark for piece in passage.pieces if random.random() < 0.6]
        reckoned, content = sum(size_of(passage.content([mark])) + GAP for mark in marks), passage.content(marks)
        assert max(len(json.dumps(content, ensure_ascii=False)), len(quoted(content))) <= reckoned + 2


@given(DOCUMENTS)
def test_the_pieces_hold_every_word_but_the_link_targets(text):
    shown = " ".join(p.content([piece.mark for piece in p.pieces]) for p in map(Passage, entries_in(text)))
    assert (
        set(words_alone(text.replace("(http://x.test/a_b)", ""))) <= set(words_alone(shown)) <= set(words_alone(text))
    )
    assert "http" not in shown or "```" in text


def test_a_table_s_rule_and_a_table_of_contents_are_left_out_and_a_header_is_never_alone():
    row = f"| Hotel | {'Up to £90 a night. ' * 20}|"
    [entry] = entries_in(
        f"- [Costs](#costs)\n\nSee [costs](#costs).\n\n| What | Limit |\n| ---- | :{'-' * 200} |\n{row}"
    )
    passage = Passage(entry)
    assert [passage.content([piece.mark]) for piece in passage.pieces] == [f"See costs.\n\n| What | Limit |\n{row}"]


def test_a_quote_stands_for_its_whole_sentences_unless_it_is_too_short_to_tell():
    [entry] = entries_in("Staff get 25 days. Interns get 10 days.\nNobody gets 2.5 weeks.")
    assert quoted_lines(entry, "get 10 days") == ["Interns get 10 days."]
    assert quoted_lines(entry, "Staff get … gets 2.5") == ["Staff get 25 days.", "Nobody gets 2.5 weeks."]
    assert [quoted_lines(entry, quote) for quote in ("days", "get 5 days", "gets 2 5 weeks", "…")] == [[]] * 4


@given(st.integers(0, 2**32), st.integers(0, 40), st.integers(500, 3000))
def test_every_audit_ends_having_shown_each_piece_and_each_lead_and_nothing_without_a_reason(seed, count, size):
    random, marks = np.random.default_rng(seed), np.arange(count) * 7
    pairs = random.integers(0, max(count, 1), (2, 4 * count))
    pairs = pairs[:, pairs[0] != pairs[1]]
    weights = random.exponential(3, pairs.shape[1]).astype(np.float32)
    board = Board(
        ids=["a"] * count,
        sources=["a"] * count,
        frames=np.full(count, 100),
        marks=marks,
        originals=marks,
        entries=np.sort(random.integers(0, max(count, 1), count)),
        sizes=random.integers(20, 400, count),
        owed=np.ones(count, bool),
        pairs=pairs,
        weights=weights,
    )
    leads = np.array([(marks[0], marks[-1], 5.0)] if count > 1 else [], LEAD)
    planner, rounds = Planner(board, [], leads), []
    while pieces := set(planner.next_round(size).tolist()):
        assert len(rounds) < 10 * count
        assert board.size_of(np.array(list(pieces))) <= size or len(pieces) <= 2
        met = [{one, other} for one, other in [*pairs.T.tolist(), (0, count - 1)] if {one, other} <= pieces]
        first_met = set().union(*(pair for pair in met if not any(pair <= earlier for earlier in rounds)))
        assert pieces & set().union(*rounds) <= first_met
        rounds.append(pieces)
        planner.show(np.array(list(pieces)))
    assert set().union(*rounds) == set(range(count))
    assert count < 2 or any({0, count - 1} <= pieces for pieces in rounds)
