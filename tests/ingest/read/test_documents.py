"""Word processors' files, pages and light markup, as their own programs show them."""

import re

import docx
import pytest
from docx.oxml import parse_xml
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.read.prepare import Job, prepare
from tests.ingest.read.support import paragraphs_of
from tests.office_samples import W, numbered_word, terms, tracked
from tests.samples import PHRASE, converted, rezipped, saved, slides

TERMS = [
    "Kiln hire terms",
    "Article 1 Booking",
    "Ring the desk first.",
    "1.1 Book a week ahead.",
    "1.2 Bring these:",
    "- (a) clay;\n- (b) glaze\n  - (i) lead-free",
    "The café is closed.",
    "1.3 Cancel by phone.",
    "Article 2 Payment",
    "2.1 The fee is twelve pounds.",
    "2.2 Heat is 10^6 J. ~~Guests fire free.~~ ~~Bring a friend.~~",
    "| Kiln | Price Day | Price Night |\n| --- | --- | --- |\n| Large | 10 | 12 |\n| Large | 11 | 13 |",
    "Issued 3 March 2024",
]


@pytest.mark.parametrize("name", ["terms.docx", "terms.doc", "terms.odt", "terms.rtf"])
def test_a_contract_reads_as_word_shows_it_in_every_format(name):
    data = terms() if name.endswith("docx") else converted(name)
    saves_boxes = not name.endswith("rtf")  # LibreOffice left it out
    assert [text.lstrip("# ") for text in paragraphs_of(name, data)] == [
        t for t in TERMS if saves_boxes or "Ring" not in t
    ]
    metadata = prepare(Job(name, data)).metadata
    assert (metadata.title, metadata.date) == ("Kiln hire terms", "2024-03-03")


@pytest.mark.parametrize("held", ["terms.odt", "terms.rtf", "terms.doc"])
@pytest.mark.parametrize("name", ["a.doc", "a.docx", "a.rtf"])
def test_a_document_under_another_ending_is_read_by_what_it_holds(name, held):
    assert paragraphs_of(name, converted(held)) == paragraphs_of(held, converted(held))


def test_a_search_cites_the_clause_by_its_number_and_never_shows_a_struck_sentence_bare(folder):
    folder.ingest({"terms.docx": terms(), "other.md": "# Friends\n\nA friend may bring a dog."}, graph=True)
    best = folder.container.search("What is the fee?").matches[0]
    assert ("2.1 The fee" in best.content, best.provenance.section_header) == (
        True,
        "Kiln hire terms > Article 2 Payment",
    )
    leads = folder.container.search("friend may bring a dog", limit=1).leads
    assert ["~~Bring a friend.~~" in lead.text for lead in leads if "Bring a friend" in lead.text] == [True]


def test_a_verdict_outlasts_a_change_of_its_clause_number_and_a_lead_shows_the_number(folder):
    def contract(*clauses):
        document, clause = numbered_word([("decimal", "%1."), ("decimal", "%1.%2")])
        for text in clauses:
            clause(text, 1)
        return saved(document)

    rule, rival = "Staff passwords expire every 90 days.", "Staff passwords expire every 30 days."
    folder.ingest({"a.docx": contract(rule), "b.md": f"# Passwords\n\n{rival}"}, graph=True)
    (edge,) = folder.container.edges()
    folder.container.reject(edge.id)
    assert folder.relate({"a.docx": contract("Lock your screen.", rule)}) == []
    assert f"1.2 {rule}" in folder.container.search(rival, limit=1, source="docs/a.docx").matches[0].content
    assert [lead.text.splitlines()[-1] for lead in folder.container.search(rival, limit=1).leads] == [f"1.2 {rule}"]


def test_deleted_clauses_and_rows_are_gone_and_take_no_number():
    document, clause = numbered_word([("upperRoman", "%1.")])
    clause("First.", 0)
    tracked(deleted := clause("", 0), "del", "Deleted.")
    deleted._p.pPr.append(parse_xml(f'<w:rPr {W}><w:del w:id="5" w:author="a"/></w:rPr>'))
    document.add_comment(clause("Second.", 0).runs[0], "Is it?", author="Editor")
    table = document.add_table(3, 2)
    for row, text in zip(table.rows, ["Room", "Gone", "Hall"], strict=True):
        row.cells[1].text = text
    clause("", 0, into=table.cell(2, 0))
    table.rows[1]._tr.get_or_add_trPr().append(parse_xml(f'<w:del {W} w:id="9" w:author="a"/>'))
    assert paragraphs_of("a.docx", saved(document)) == [
        "- I. First.\n- II. Second.",
        "|  | Room |\n| --- | --- |\n| III. | Hall |",
        "**Comment (Editor):** Is it?",
    ]


@given(st.lists(st.tuples(st.integers(0, 2), st.booleans()), min_size=1, max_size=8))
@settings(max_examples=25)
def test_clauses_count_a_skipped_level_whether_they_or_their_styles_are_numbered(clauses):
    document, clause = numbered_word([("decimal", "%1."), ("decimal", "%1.%2."), ("decimal", "%1.%2.%3.")])
    for level in range(3):
        numbered = f'<w:numPr {W}><w:ilvl w:val="{level}"/><w:numId w:val="90"/></w:numPr>'
        document.styles[f"Heading {level + 1}"].element.get_or_add_pPr().append(parse_xml(numbered))
    counts, wanted = [], []
    for level, by_style in clauses:
        if by_style:
            document.add_heading("Clause.", level + 1)
        else:
            clause("Clause.", level)
        counts = [*(*counts, 1, 1)[:level], counts[level] + 1 if level < len(counts) else 1]
        wanted.append("".join(f"{count}." for count in counts))
    assert re.findall(r"([\d.]+) Clause", "\n".join(paragraphs_of("a.docx", saved(document)))) == wanted


def test_a_text_box_that_word_stores_twice_stands_once_in_its_own_paragraph():
    document, inner = docx.Document(), "<w:txbxContent><w:p><w:r><w:t>Keep dry.</w:t></w:r></w:p></w:txbxContent>"
    spaces = {
        "mc": "http://schemas.openxmlformats.org/markup-compatibility/2006",
        "wps": "http://schemas.microsoft.com/office/word/2010/wordprocessingShape",
        "wp": "http://schemas.openxmlformats.org/drawingml/2006/wordprocessingDrawing",
        "a": "http://schemas.openxmlformats.org/drawingml/2006/main",
        "v": "urn:schemas-microsoft-com:vml",
    }
    run = (
        f"<w:r {W} {' '.join(f'xmlns:{key}={value!r}' for key, value in spaces.items())}><mc:AlternateContent>"
        f"<mc:Choice Requires='wps'><w:drawing><wp:anchor><a:graphic><a:graphicData><wps:wsp><wps:txbx>{inner}"
        "</wps:txbx></wps:wsp></a:graphicData></a:graphic></wp:anchor></w:drawing></mc:Choice>"
        f"<mc:Fallback><w:pict><v:shape><v:textbox>{inner}</v:textbox></v:shape></w:pict></mc:Fallback>"
        "</mc:AlternateContent></w:r>"
    )
    document.add_heading("Storage", 1)._p.insert(1, parse_xml(run))
    assert paragraphs_of("a.docx", saved(document)) == ["# Storage", "Keep dry."]


def body_of(xml):
    document = docx.Document()
    for part in parse_xml(f"<w:body {W}>{xml}</w:body>"):
        document.element.body.sectPr.addprevious(part)
    return saved(document)


def run_of(text, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def field_of(data):
    marks = (
        f'<w:r><w:fldChar w:fldCharType="{kind}">{inner}</w:fldChar></w:r>'
        for kind, inner in (("begin", f"<w:ffData>{data}</w:ffData>"), ("end", ""))
    )
    return "".join(marks)


def row_of(*texts):
    return f"<w:tr>{''.join(f'<w:tc><w:p>{run_of(text)}</w:p></w:tc>' for text in texts)}</w:tr>"


CHOICES = '<w:ddList><w:result w:val="1"/><w:listEntry w:val="Low"/><w:listEntry w:val="High"/></w:ddList>'
UNDERLINED = '<w:u w:val="single"/>'


@pytest.mark.parametrize(
    ("xml", "text"),
    [
        (f'<w:p>{run_of("Take 5 ")}<w:r><w:sym w:font="Symbol" w:char="F06D"/><w:t>g.</w:t></w:r></w:p>', "Take 5 µg."),
        ("<w:p><w:r><w:t>Day</w:t><w:noBreakHyphen/><w:t>long.</w:t></w:r></w:p>", "Day-long."),
        (
            f"<w:p>{field_of('<w:checkBox><w:checked/></w:checkBox>')}{run_of(' Risk: ')}{field_of(CHOICES)}</w:p>",
            "[x] Risk: High",
        ),
        (f"<w:p>{run_of('Hi.')}</w:p><w:p>{run_of('The stage', UNDERLINED)}</w:p>", "## The stage"),
        (
            f"<w:tbl>{row_of('a', 'b')}<w:sdt><w:sdtContent>{row_of('c', 'd')}</w:sdtContent></w:sdt></w:tbl>",
            "| a | b |\n| --- | --- |\n| c | d |",
        ),
    ],
)
def test_word_loses_nothing_that_is_not_stored_as_plain_text(xml, text):
    assert paragraphs_of("a.docx", body_of(xml))[-1] == text


def test_a_number_keeps_its_leading_zero():
    document, clause = numbered_word([("decimal", "Article %1"), ("decimalZero", "Section %1.%2")])
    clause("Terms.", 0)
    clause("Pay on time.", 1)
    assert paragraphs_of("a.docx", saved(document))[-1] == "Section 1.01 Pay on time."


def test_two_lists_of_one_definition_count_on():
    document, clause = numbered_word([("decimal", "%1.")])
    second = parse_xml(f'<w:num {W} w:numId="91"><w:abstractNumId w:val="90"/></w:num>')
    document.part.numbering_part.element.append(second)
    clause("One.", 0)
    clause("Two.", 0)._p.pPr.numPr.numId.val = 91
    assert paragraphs_of("a.docx", saved(document)) == ["1. One.\n2. Two."]


def test_rich_text_as_wordpad_and_word_write_it():
    data = (
        rb"{\rtf1\ansi\ansicpg1250 {\header Draft \'b3\par}Area: 4 m\super 2\nosupersub  at \deleted 9\deleted0 8."
        rb"{\v  unseen}{\shp{\*\shpinst{\shptxt A {\b boxed} note.\par}}{\shprslt A boxed note.}}\par}"
    )
    assert paragraphs_of("a.rtf", data) == ["Draft ł", "Area: 4 m^2 at 8.", "A **boxed** note."]


@pytest.mark.parametrize("name", ["deck.pptx", "deck.ppt", "deck.odp"])
def test_a_deck_has_its_slides_and_notes_in_every_format(name):
    deck = slides(("Zoo", "Welcome", ""), ("", "No title", ""), ("Pool", "Deep", PHRASE))
    texts = [text.removeprefix("- ") for text in paragraphs_of(name, deck if name.endswith("x") else converted(name))]
    assert texts == ["# Zoo", "Welcome", "# Slide 2", "No title", "# Pool", "Deep", f"Notes: {PHRASE}"]


def test_a_slide_marks_struck_words():
    deck = rezipped(
        slides(("Zoo", "Free", "")), "ppt/slides/slide1.xml", b"<a:t>Free", b'<a:rPr strike="sngStrike"/><a:t>Free'
    )
    assert paragraphs_of("a.pptx", deck) == ["# Zoo", "- ~~Free~~"]


@pytest.mark.parametrize(
    "data",
    [
        "Subject: Exported From Confluence\r\nMIME-Version: 1.0\r\nContent-Type: multipart/related; boundary=b\r\n\r\n"
        "--b\r\nContent-Type: text/html; charset=UTF-8\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n"
        "<h1>Shed</h1><p>The caf=C3=A9 is loc=\r\nked.</p>\r\n--b\r\nContent-Type: image/png\r\n\r\nxx\r\n--b--\r\n",
        "\ufeff<html xmlns:w='urn:schemas-microsoft-com:office:word'><h1>Shed</h1><p>The café is locked.<o:p></o:p>",
    ],
)
def test_a_page_that_was_exported_as_doc_is_read_as_a_page(data):
    assert paragraphs_of("a.doc", data) == ["# Shed", "The café is locked."]


@pytest.mark.parametrize(
    ("page", "texts"),
    [
        ("<p>At <s>nine</s> eight, <strike>free</strike>.", ["At ~~nine~~ eight, ~~free~~."]),
        ("<del><p>One. <b>Two</b> more.<ul><li>Three</ul></del>", ["~~One.~~ ~~Two more.~~", "- ~~Three~~"]),
        ("<p style='TEXT-DECORATION: underline line-through'>Old.", ["~~Old.~~"]),
        ("<style>/* x */ b, p .c{text-decoration-line:line-through}</style><p><i class=c>Old</i> new", ["~~Old~~ new"]),
        ("<style>a:hover{text-decoration:line-through} %{text-decoration:line-through}</style><a>New", ["New"]),
        ("<p>10<sup>6</sup> m<sup>-2</sup>, the 3<sup>rd</sup>, CO<sub>2</sub>", ["10^6 m^-2, the 3rd, CO2"]),
        ("<style>.u{vertical-align:super}</style><p>£40<span class=u>1</span> 11<sub>2</sub>", ["£40^1 11_2"]),
        (
            "<ul><!-- a --><li>b<!-- c --></ul><pre>d<!-- e --></pre><h2>f<!-- g --></h2>",
            ["- b", "```\nd\n```", "## f"],
        ),
        (
            "<ul class=inline-task-list><li class=checked>a<li>b</ul><ol reversed><li>c<li>d",
            ["- [x] a\n- [ ] b", "2. c\n1. d"],
        ),
        ("<ol start=4><li>a<ol type=a><li>b</ol><li value=9>c</ol>", ["4. a\n  - a. b\n9. c"]),
        (
            "<table><tfoot><tr><td colspan=3>End<thead><tr><th rowspan=2>City<th colspan=2>Cap<tr><th>Low<th>High"
            "<tbody><tr><td rowspan=0>Oslo<td>1<td><s>2</s><tr><td colspan=2>none<!-- x --></table>",
            [
                "| City | Cap Low | Cap High |\n| --- | --- | --- |\n| Oslo | 1 | ~~2~~ |\n"
                "| Oslo | none | none |\n| End |  |  |"
            ],
        ),
    ],
)
def test_a_page_reads_as_a_browser_shows_it(page, texts):
    assert paragraphs_of("a.html", page) == texts


TABLE = "| City | Cap |\n| --- | --- |\n| Oslo | 260 |\n| Oslo | 190 |"
MARKUP = {
    "a.adoc": (
        "= Caps\n:revdate: 2024-05-01\n:firm: Acme\n\n////\nunseen\n////\n{firm} pays [.line-through]#ten# 10^2^.\n\n"
        '[cols="1,1"]\n|===\n|City\n|Cap\n\n.2+|Oslo |260\n|190\n|===\n\n[source]\n----\n== code\n\n// kept\n----\n',
        ["= Caps", "Acme pays ~~ten~~ 10^2.", TABLE, "----\n== code\n\n// kept\n----"],
    ),
    "a.org": (
        "#+TITLE: Caps\n#+DATE: <2024-05-01 Wed>\n* Pay\n:PROPERTIES:\n:ID: 7\n:COST: 40\n:END:\n"
        "# unseen\nPays +ten+ 1+1+1.\n"
        "* COMMENT Old\nunseen\n** unseen\n* Code\n#+begin_src sh\n# kept\n#+end_src\n",
        ["* Pay", "COST: 40", "Pays ~~ten~~ 1+1+1.", "* Code", "#+begin_src sh\n# kept\n#+end_src"],
    ),
    "a.mediawiki": (
        "= Caps =\nDate: 2024-05-01\n\n'''Pays''' <s>ten</s> 10<sup>2</sup>&nbsp;<ref>Rule 4</ref><!-- unseen -->\n"
        '# [[Travel|trips]]\n{| class="wikitable"\n|+ Hotels\n! City !! Cap\n|-\n'
        '| rowspan="2" | Oslo || 260\n|-\n| 190\n|}\n',
        ["= Caps =", "Date: 2024-05-01", "**Pays** ~~ten~~ 10^2\xa0 (Rule 4)\n- [[Travel|trips]]", "Hotels", TABLE],
    ),
}


@pytest.mark.parametrize("name", MARKUP)
@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_light_markup_loses_its_comments_and_keeps_its_tables_and_code(name, encoding, line_end):
    data = MARKUP[name][0].replace("\n", line_end).encode(encoding)
    assert paragraphs_of(name, data) == MARKUP[name][1]
    metadata = prepare(Job(name, data)).metadata
    assert (metadata.title, metadata.date) == ("Caps", "2024-05-01")
