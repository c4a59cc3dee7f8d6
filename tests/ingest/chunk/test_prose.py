import json
import random
import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingest.chunk.prose import chunk
from ingest.read.formats import reader_for
from ingest.runtime.ids import entry_ids
from ingest.store.rows import Entry

WORD = st.one_of(
    st.text("abcdefgh", min_size=1, max_size=12),
    st.sampled_from(["résumé", "你好。", "3.5", "Dr.", "**bold**", "a|b", "`x`"]),
)
LINE = st.lists(WORD, min_size=1, max_size=12).map(" ".join)
PARAGRAPH = st.tuples(
    st.lists(LINE, min_size=1, max_size=8), st.sampled_from([". ", " ", "\n", ".\n- "]), st.integers(1, 15)
)
BLOCK = st.one_of(
    PARAGRAPH.map(lambda drawn: drawn[1].join(drawn[0] * drawn[2])),
    st.tuples(st.integers(1, 4), LINE).map(lambda drawn: f"{'#' * drawn[0]} {drawn[1]}"),
    LINE.map(lambda line: f"{line}\n======"),
    st.lists(LINE, min_size=1, max_size=40).map(lambda items: "\nBring these:\n\n- " + "\n- ".join(items * 2)),
    st.lists(LINE, min_size=1, max_size=40).map(lambda lines: "```\n" + "\n".join(lines) + "\n```"),
    st.lists(LINE, min_size=1, max_size=40).map(
        lambda rows: "| HEAD | ER |\n|---|---|\n" + "\n".join(f"| {row} | x |" for row in rows)
    ),
    LINE.map(lambda line: f"> {line}\n\n[ref]: {line}\n\n<div>{line}</div>\n\n    {line}"),
)
TEXT = st.tuples(st.lists(BLOCK, min_size=1, max_size=8), st.sampled_from(["\n", "\n\n", "\n\n\n\n"])).map(
    lambda d: d[1].join(d[0])
)
NAME = st.sampled_from(["a.md", "a.txt", "a.rst", "a.py"])


def chunks_of(text, name="a.md"):
    return chunk(reader_for(name)(text.encode()).blocks)


def entry_of(piece):
    names = dict.fromkeys(("id", "source", "key", "summary", "context"), "")
    return Entry.from_row({**names, "index": 0, "text": piece.text, "headings": [], "place": json.dumps(piece.place)})


def words(text):
    return re.findall(r"\w+", text)


@given(TEXT, NAME)
def test_chunking_keeps_every_word(text, name):
    assert not Counter(words(text)) - Counter(word for piece in chunks_of(text, name) for word in words(piece.text))


@given(TEXT, NAME, st.sampled_from(["\n", "\r\n"]))
def test_each_locator_points_at_its_text(text, name, line_end):
    lines = text.split("\n")
    for piece in chunks_of(text.replace("\n", line_end), name):
        first, last = map(int, piece.place["lines"].split("-"))
        cited = "".join("".join(lines[first - 1 : last]).split())
        entry = entry_of(piece)
        own = piece.text[entry.own_start :].split("\n")
        for line in re.finditer(r"[^\n]+", piece.text[entry.own_start :]):
            assert line[0].strip() in lines[entry.line_at(entry.own_start + line.start()) - 1]
        assert "".join("".join(own).split()) in cited
        assert own[0].strip() in lines[first - 1]
        assert own[-1].strip() in lines[last - 1]
        assert len(piece.text) < 2500


def test_every_piece_of_a_long_table_carries_the_header():
    rows = [f"| part {n} | {n * 3} euros |" for n in range(300)]
    pieces = chunks_of("# Prices\n\n| Item | Price |\n|---|---|\n" + "\n".join(rows))
    assert len(pieces) > 4
    assert all("| Item | Price |\n|---|---|\n" in piece.text for piece in pieces)
    assert [line for piece in pieces for line in piece.text.split("\n") if "euros" in line] == rows


def prose(draw, least, most):
    return " ".join(f"word{draw.randrange(999)}" for _ in range(draw.randrange(least, most))).capitalize() + "."


@pytest.mark.parametrize("form", ["**{}?**\n\n{}\n\n", "Q: {}?\nA: {}\n", "{}?\n\n- {}\n\n", "- {}?\n  - {}\n"])
@pytest.mark.parametrize("name", ["a.md", "a.txt"])
def test_a_question_stays_with_its_answer(form, name):
    draw = random.Random(2)
    pairs = [(prose(draw, 5, 12)[:-1], prose(draw, 10, 70)) for _ in range(60)]
    pieces = chunks_of("".join(form.format(*pair) for pair in pairs), name)
    assert len(pieces) > 10
    assert [pair for pair in pairs if not any(pair[0] in p.text and pair[1] in p.text for p in pieces)] == []


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_every_item_of_a_list_stands_under_its_lead_in(gap):
    draw = random.Random(3)
    lists = {f"For task {n}, bring:": [prose(draw, 4, 14) for _ in range(draw.randrange(2, 60))] for n in range(20)}
    parts = (
        gap.join([f"{prose(draw, 20, 90)}\n\n{lead}", *(f"- {i}" for i in items)]) for lead, items in lists.items()
    )
    pieces = chunks_of("\n\n".join(parts))
    for lead, items in lists.items():
        assert [item for item in items if not any(lead in p.text and item in p.text for p in pieces)] == []


def test_a_comment_is_left_out_unless_it_is_code_and_the_lines_after_it_hold():
    text = "# Rota <!-- omit -->\n\n<!-- Ask\n\nagain -->\nWe open<!-- not --> at nine.\n\nType `<!-- this -->` in."
    [piece] = chunks_of(text)
    assert piece.text == "# Rota\n\nWe open at nine.\n\nType `<!-- this -->` in."
    assert piece.headings == ["Rota"]
    assert entry_of(piece).line_at(piece.text.index("nine")) == 6


def test_an_edit_at_the_top_of_a_long_section_leaves_the_later_chunks_alone():
    draw = random.Random(1)
    paragraphs = [
        " ".join(f"word{draw.randrange(999)}" for _ in range(draw.randrange(10, 60))) + "." for _ in range(100)
    ]
    before = {piece.text for piece in chunks_of("\n\n".join(paragraphs))}
    after = {piece.text for piece in chunks_of("\n\n".join([paragraphs[0] + " More words." * 20, *paragraphs[1:]]))}
    assert len(before) > 20
    assert len(before - after) <= 2


def test_heading_paths_follow_the_levels():
    pieces = chunks_of("# A\n\none\n\n## B\n\ntwo\n\n```\n# no heading\n```\n\n### C\n\nthree\n\n## D\n\nfour")
    assert [piece.headings for piece in pieces] == [["A"], ["A", "B"], ["A", "B", "C"], ["A", "D"]]


def test_blobs_are_named_and_the_lines_after_them_hold():
    blob = "iVBORw0KGgoAAAANSUhEUgAA1" * 3
    minified = "function(a,b){return(a=[b,1]);};" * 100
    pieces = chunks_of(
        f"![x](data:image/png;base64,{blob * 40})\n\n{blob}\n{blob}\n{blob}\n{blob}\n\n{minified}\n\n# After\n\nend"
    )
    assert re.findall(r"\[([a-z/\d A-Z]+), ", pieces[0].text) == ["image/png data URI", "base64 data", "minified code"]
    assert "iVBOR" not in pieces[0].text
    assert pieces[-1].place == {"lines": "10-12"}


def test_repeats_of_a_passage_get_their_own_ids():
    ids = list(entry_ids("docs/Time off.md", ["same", "other", "same"]))
    assert len(set(ids)) == 3
    assert all(re.fullmatch(r"time-off~[a-z2-7]{12}", entry_id) for entry_id in ids)
    assert list(entry_ids("docs/Time off.md", ["new", "other"]))[1] == ids[1]


@pytest.mark.parametrize(
    ("text", "is_seen"),
    [
        ("<div>\n<!-- old\n\nsecret\n\n-->\n</div>", False),
        ("See below <!-- old:\n\nsecret\n\n--> there.", False),
        ("Text.\n\n[//]: # (secret)", False),
        ("A stray ` mark.\n\n<!-- secret -->\n\nAnother ` mark.", False),
        ("Type \\<!-- secret --> there.", True),
        ("- Type:\n\n      <!-- secret -->", True),
        ("~~~\n<!-- secret -->\n~~~", True),
    ],
)
def test_only_what_a_page_hides_is_a_comment(text, is_seen):
    assert any("secret" in piece.text for piece in chunks_of(text)) is is_seen
