"""A PDF as a person reads it."""

import io
import itertools
import re
import textwrap
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reportlab import platypus
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.pdfgen.canvas import Canvas

from ingest.read.formats import pdf
from ingest.read.pages.reading import Page, read_pages
from ingest.read.pages.rows import Piece, Rule, pieces_of
from tests.ingest.read.support import paragraphs_of

STYLES = getSampleStyleSheet()
WORDS = (
    "the of and kiln glaze apprentice shelves weekly records before cleaning studio carefully stacks every clay".split()
)


def sentences(random, count):
    return [f"{' '.join(random.choices(WORDS, k=random.randint(9, 20))).capitalize()} no{n}." for n in range(count)]


def drawn(*pages):
    """Each page is a function that draws it."""
    canvas = Canvas(data := io.BytesIO(), invariant=True)
    for draw in pages:
        canvas.setFont("Helvetica", 10)
        draw(canvas)
        canvas.showPage()
    canvas.save()
    return data.getvalue()


def placed(*texts):
    return lambda canvas: [canvas.drawString(*text) for text in texts]


def flowed(story, columns=1, footer="Internal use only. Page {}"):
    def margins(canvas, document):
        canvas.setFont("Helvetica", 8)
        canvas.drawString(60, 810, "Tarn Pottery")
        canvas.drawRightString(540, 30, footer.format(document.page))

    frames = [platypus.Frame(50 + at * 500 / columns, 400, 500 / columns - 6, 380) for at in range(columns)]
    template = platypus.PageTemplate(frames=frames, onPage=margins)
    platypus.BaseDocTemplate(data := io.BytesIO(), pageTemplates=[template], invariant=True).build(story)
    return data.getvalue()


def paragraph(text, **style):
    return platypus.Paragraph(text, STYLES["BodyText"].clone("own", **style))


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.integers(1, 3), st.sampled_from([0, 4]), st.sampled_from(["Page {} of 9", "- {} -"]))
def test_sentences_stay_whole_and_in_order_across_columns_pages_and_footers(seed, columns, alignment, footer):
    said = sentences(Random(seed), 90)
    story = [paragraph(" ".join(said[at : at + 6]), alignment=alignment) for at in range(0, len(said), 6)]
    blocks = pdf.read(flowed(story, columns, footer)).blocks
    assert blocks[-1].place["page"] > 1
    assert [block.text for block in blocks].count("Tarn Pottery") == 1
    texts = [block.text for block in blocks if block.text != "Tarn Pottery"]
    assert [found for text in texts for found in re.split(r"(?<=\.)\s", text)] == said


@pytest.mark.parametrize("columns", [2, 3])
@pytest.mark.parametrize("count", [2, 6])
def test_short_columns_that_are_drawn_line_by_line_are_read_one_after_the_other(columns, count):
    texts = [" ".join(sentences(Random(at), count)) for at in range(columns)]
    lines = [
        (50 + at * 510 / columns, 750 - 13 * n, line)
        for at, text in enumerate(texts)
        for n, line in enumerate(textwrap.wrap(text, 90 // columns))
    ]
    closing = (
        "Both of these stories are told at greater length in the parish book, which the library keeps at its desk."
    )
    page = placed(*sorted(lines, key=lambda line: -line[1]), (50, min(y for _, y, _ in lines) - 30, closing))
    assert paragraphs_of("a.pdf", drawn(page)) == [*texts, closing]


def test_a_running_header_is_kept_once_and_what_only_looks_like_one_is_kept_everywhere():
    def page(n):
        rows = [(x, 800 - 16 * at, text) for at in range(3) for x, text in ((60, f"Lot {n * 3 + at}"), (300, "12.50"))]
        return placed(*rows, (60, 30, "Version 3"), (280, 30, f"Chapter {'ABCD'[n]}"), (500, 30, str(n + 1)))

    text = "\n".join(paragraphs_of("a.pdf", drawn(*map(page, range(4)))))
    assert re.findall(r"Lot (\d+) \| 12.50", text) == [str(n) for n in range(12)]
    assert text.count("Version 3") == 1


RULES = {
    "grid": [("GRID", (0, 0), (-1, -1), 0.5, "black")],
    "lines": [("LINEBELOW", (0, 0), (-1, -1), 0.5, "black")],
    "none": [],
}


@pytest.mark.parametrize("rules", RULES)
@pytest.mark.parametrize("align", ["TOP", "MIDDLE", "BOTTOM"])
@pytest.mark.parametrize("repeats_header", [0, 1])
def test_a_table_over_several_pages_has_whole_rows_under_its_header(rules, align, repeats_header):
    notes = sentences(Random(1), 40)
    rows = [
        ["Variety", "Notes", "Price"],
        *([f"Apple {n}", notes[n] if n % 3 else "Sweet", f"{n}.50"] for n in range(40)),
    ]
    cells = [[name, paragraph(note), price] for name, note, price in rows]
    style = [*RULES[rules], ("VALIGN", (0, 0), (-1, -1), align), ("ALIGN", (2, 0), (2, -1), "RIGHT")]
    table = platypus.Table(cells, [90, 220, 60], style=style, repeatRows=repeats_header)
    blocks = pdf.read(
        flowed([paragraph("Prices are for a crate."), table, paragraph("Orders close on Friday.")])
    ).blocks
    tables = [[line[2:-2].split(" | ") for line in block.text.split("\n")] for block in blocks if block.kind == "table"]
    assert [own[0] for own in tables] == [rows[0]] * blocks[-1].place["page"]
    assert [row for own in tables for row in own[2:]] == rows[1:]
    assert (blocks[0].text, blocks[-1].text) == ("Prices are for a crate.", "Orders close on Friday.")


@pytest.mark.parametrize("rules", RULES)
def test_a_row_that_the_page_cuts_in_two_is_whole(rules):
    long = " ".join(sentences(Random(2), 14))
    cells = [["Role", "Duty"], ["Clerk", "Files"], ["Warden", paragraph(long)], ["Porter", "Locks up"]]
    table = platypus.Table(
        cells,
        [90, 160],
        style=[*RULES[rules], ("VALIGN", (0, 0), (-1, -1), "TOP")],
        repeatRows=1,
        splitInRow=1,
        splitByRow=0,
    )
    assert [text for text in paragraphs_of("a.pdf", flowed([table])) if text.startswith("|")] == [
        f"| Role | Duty |\n| --- | --- |\n| Clerk | Files |\n| Warden | {long} |",
        "| Role | Duty |\n| --- | --- |\n| Porter | Locks up |",
    ]


def test_a_ruled_table_has_its_merged_cells():
    cells = [["City", "Cap", ""], ["", "Low", "High"], ["Oslo", "190", "260"], ["", "95", "130"]]
    spans = [
        ("SPAN", (0, 0), (0, 1)),
        ("SPAN", (1, 0), (2, 0)),
        ("SPAN", (0, 2), (0, 3)),
        ("VALIGN", (0, 0), (-1, -1), "MIDDLE"),
    ]
    assert (
        "| City | Cap Low | Cap High |\n| --- | --- | --- |\n| Oslo | 190 | 260 |\n| Oslo | 95 | 130 |"
        in paragraphs_of("a.pdf", flowed([platypus.Table(cells, style=RULES["grid"] + spans)]))
    )


ENTERED = {"Plot name": "Hazel Corner", "Town": "Ely", "Deposit paid": "40.00"}


def beside(canvas, at, label, value):
    canvas.drawString(60, 730 - 30 * at, label)
    canvas.acroForm.textfield(value, name=f"f{at}", x=180, y=724 - 30 * at, width=200, height=20)


def above(canvas, at, label, value):
    canvas.drawString(60 + 170 * at, 730, f"{label}:")
    canvas.acroForm.textfield(value, name=f"f{at}", x=60 + 170 * at, y=705, width=150, height=20)


def printed(canvas, at, label, value):
    canvas.drawString(60 + 250 * (at % 2), 730 - 30 * (at // 2), f"{label}: {'_' * 24}")
    canvas.drawString(140 + 250 * (at % 2), 732 - 30 * (at // 2), value)


def typed_on(canvas, at, label, value):
    canvas.drawString(60, 730 - 30 * at, f"{label}:")
    canvas.freeTextAnnotation(value, "/Helv 10 Tf", Rect=(180, 724 - 30 * at, 380, 744 - 30 * at))


@pytest.mark.parametrize("way", [beside, above, printed, typed_on])
def test_a_filled_form_has_each_value_beside_its_label(way):
    data = drawn(lambda canvas: [way(canvas, at, *pair) for at, pair in enumerate(ENTERED.items())])
    assert "\n".join(paragraphs_of("a.pdf", data)).split("\n") == [
        f"{label}: {value}" for label, value in ENTERED.items()
    ]


def test_a_form_says_which_boxes_are_ticked():
    def page(canvas):
        canvas.drawString(60, 700, "Water:")
        for x, label in ((140, "Yes"), (220, "No")):
            canvas.acroForm.checkbox(checked=label == "No", name=label, x=x, y=697, size=12)
            canvas.drawString(x + 18, 700, label)

    assert paragraphs_of("a.pdf", drawn(page)) == ["Water: [ ] Yes [x] No"]


def test_lists_clauses_hyphens_and_struck_words_come_out_as_they_read():
    lines = [
        (60, 760, "The hirer keeps the hall clean and returns every key – without delay – to the care-"),
        (60, 748, "taker, who lives next door."),
        *((60, 724, "2.1"), (90, 724, "Bring these:"), (90, 712, "• cups"), (90, 700, "• plates")),
        *((60, 676, "2.2"), (90, 676, "Leave by ten.")),
    ]
    assert paragraphs_of("a.pdf", drawn(placed(*lines))) == [
        "The hirer keeps the hall clean and returns every key – without delay – to the caretaker, who lives next door.",
        "2.1 Bring these:",
        "- cups\n- plates",
        "2.2 Leave by ten.",
    ]
    data = flowed([paragraph("It is <strike>free of charge</strike> 10<super>6</super> now, in H<sub>2</sub>O.")])
    assert "It is ~~free of charge~~ 10^6 now, in H2O." in paragraphs_of("a.pdf", data)


@pytest.mark.parametrize(("text", "size"), [("Schedule {}", 16), ("Invoice 104{}", 10)])
def test_a_heading_whose_number_keeps_step_with_the_pages_is_no_page_number(text, size):
    def page(number):
        return lambda canvas: (
            canvas.drawString(60, 700, f"The {WORDS[number]} clause follows here, and it is as long as any other."),
            canvas.setFontSize(size),
            canvas.drawString(60, 790, text.format(number)),
        )

    found = paragraphs_of("a.pdf", drawn(*map(page, (1, 2, 3))))
    assert [line.lstrip("# ") for line in found[::2]] == [text.format(number) for number in (1, 2, 3)]


def test_a_statement_keeps_money_in_apart_from_money_out_under_its_repeated_header():
    def page(day):
        rows = [
            ("Day", "Paid out", "Paid in", "Balance"),
            (f"{day} May", "7.50", "", "92.50"),
            ("9 May", "", f"{day}.00", "1.00"),
        ]
        return placed(*((60 + 90 * x, 760 - 16 * y, text) for y, row in enumerate(rows) for x, text in enumerate(row)))

    header = "| Day | Paid out | Paid in | Balance |\n| --- | --- | --- | --- |"
    assert paragraphs_of("a.pdf", drawn(page(1), page(2))) == [
        f"{header}\n| {day} May | 7.50 |  | 92.50 |\n| 9 May |  | {day}.00 | 1.00 |" for day in (1, 2)
    ]


def test_a_dot_in_a_table_is_a_cell_and_no_bullet():
    rows = [("Plan", "Mail", "Price"), ("Basic", "•", "4"), ("Plus", "•", "22")]
    page = placed(*((60 + 38 * x, 700 - 14 * y, text) for y, row in enumerate(rows) for x, text in enumerate(row)))
    assert paragraphs_of("a.pdf", drawn(page))[0].endswith("| Basic | • | 4 |\n| Plus | • | 22 |")


def test_two_parties_keep_their_own_particulars():
    rows = [("Seller", "Buyer"), ("Name: Acme", "Name: Birch"), ("City: Leeds", "City: Bonn")]
    page = placed(*((60 + 250 * x, 700 - 14 * y, text) for y, row in enumerate(rows) for x, text in enumerate(row)))
    assert paragraphs_of("a.pdf", drawn(page))[0].endswith("| Name: Acme | Name: Birch |\n| City: Leeds | City: Bonn |")


def test_small_labels_belong_to_the_values_under_them():
    def page(canvas):
        for at, (label, value) in enumerate([*ENTERED.items(), ("Shed", "None")]):
            for size, drop, text in ((7, 0, label), (11, 13, value)):
                canvas.setFontSize(size)
                canvas.drawString(60 + 200 * (at % 2), 700 - 36 * (at // 2) - drop, text)

    lines = "\n".join(paragraphs_of("a.pdf", drawn(page))).split("\n")
    assert lines == [*(f"{label}: {value}" for label, value in ENTERED.items()), "Shed: None"]


def test_a_sidebar_is_read_apart_from_the_text_beside_it():
    texts = [" ".join(sentences(Random(at), 2)) for at in range(3)]
    lines = [line for text in texts for line in (*textwrap.wrap(text, 60), "")]
    side = [(60, 700 - 13 * at, f"Skill {letter}") for at, letter in enumerate("ABCDEFGHIJK")]
    page = placed(*side, *((200, 700 - 13 * at, line) for at, line in enumerate(lines)))
    assert paragraphs_of("a.pdf", drawn(page))[-3:] == texts


def test_a_table_with_sides_on_only_some_rows_is_one_table():
    cells = [["Plan", "Use"], ["Basic", "Teams"], ["Plus", "Offices"], ["Top", "Firms"]]
    style = [("GRID", (0, row), (-1, row), 0.5, "black") for row in (1, 3)]
    assert "| Plan | Use |\n| --- | --- |\n| Basic | Teams |\n| Plus | Offices |\n| Top | Firms |" in paragraphs_of(
        "a.pdf", flowed([platypus.Table(cells, style=style)])
    )


@settings(max_examples=300)
@given(st.integers(0, 10**9))
def test_no_layout_loses_a_word(seed):
    random, pages, count = Random(seed), {}, itertools.count()
    for number in range(1, random.randint(2, 4)):
        runs = []
        for y in range(700, 700 - 12 * random.randint(0, 20), -12):
            for x in random.sample([50, 180, 310, 440], random.randint(0, 4)):
                text = (
                    f"{random.choice(['', 'The ', 'and the long ', '• ', '1. '])}w{next(count)}z{random.choice('.:  ')}"
                )
                runs.append(Piece(text, x, x + random.choice([40, 110, 200]), y, random.choice([10, 10, 10, 8, 14])))
        level = [Rule(40, random.choice([300, 560]), y - 3) for y in random.sample(range(460, 712, 12), 6)]
        upright = [Rule(random.choice([400, 600]), 720, x) for x in random.sample([45, 175, 305, 435, 565], 3)]
        pages[number] = Page(pieces_of(runs, upright), 842, level)
    blocks, margins = read_pages(pages)
    assert set(re.findall(r"w(\d+)z", f"{blocks} {margins}")) == set(map(str, range(next(count))))
