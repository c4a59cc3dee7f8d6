"""A small file of each format, made here so that each test can say what is in it."""

import io
import json
import re
import zipfile
from datetime import datetime
from email.message import EmailMessage

import docx
import openpyxl
import pptx
import pypdfium2
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from tests.outlook_files import outlook_message
from tests.support import ROOT

CONVERTED = ROOT / "fixtures" / "formats"


def converted(name):
    """A file that LibreOffice saved: see office_samples.py."""
    return (CONVERTED / name).read_bytes()


def saved(document):
    buffer = io.BytesIO()
    document.save(buffer)
    return buffer.getvalue()


def rezipped(data, part, pattern, new):
    """An Office file with a replacement made in one of its parts."""
    with (
        zipfile.ZipFile(io.BytesIO(data)) as old,
        zipfile.ZipFile(changed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive,
    ):
        for name in old.namelist():
            archive.writestr(name, re.sub(pattern, new, old.read(name)) if name == part else old.read(name))
    return changed.getvalue()


def pdf(*pages, scanned=(), password=None):
    """Each page is a list of lines. `scanned` pages hold only a picture of theirs."""
    buffer = io.BytesIO()
    canvas = Canvas(buffer, encrypt=password, invariant=True)
    for number, lines in enumerate(pages, 1):
        if number in scanned:
            canvas.drawImage(ImageReader(pypdfium2.PdfDocument(pdf(lines))[0].render(scale=2).to_pil()), 0, 0, 595, 842)
        for at, line in enumerate([] if number in scanned else lines):
            canvas.setFont(*(("Helvetica-Bold", 24) if line.startswith("# ") else ("Helvetica", 12)))
            canvas.drawString(72, 760 - 40 * at, line.removeprefix("# "))
        canvas.showPage()
    canvas.save()
    return buffer.getvalue()


def word(title, *paragraphs):
    document = docx.Document()
    document.add_heading(title, 1)
    for paragraph in paragraphs:
        document.add_heading(paragraph[3:], 2) if paragraph.startswith("## ") else document.add_paragraph(paragraph)
    return saved(document)


def slides(*contents):
    deck = pptx.Presentation()
    for title, body, notes in contents:
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = title, body
        slide.notes_slide.notes_text_frame.text = notes
    return saved(deck)


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "Hidden" else "visible"
        for row in rows:
            sheet.append(row)
    return rezipped(saved(book), "docProps/core.xml", rb"\d{4}-\d\d-\d\dT[\d:]+", b"2025-03-04T10:00:00")  # not "now"


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def mail(**attachments):
    message = EmailMessage()
    message["Subject"], message["From"], message["Date"] = (
        "Café hours",
        "desk@example.com",
        "Tue, 04 Mar 2025 10:00:00 +0000",
    )
    message.set_content("See the attachment.")
    for name, content in attachments.items():
        message.add_attachment(content, "application", "octet-stream", filename=name.replace("_", "."))
    return message.as_bytes()


PHRASE = "The walrus naps at noon"
PAGE = f"<title>Zoo</title><nav>Menu</nav><h1>Zoo</h1><h2>Pool</h2><p>{PHRASE}.</p><footer>Cookies</footer>"
EPUB = {
    "META-INF/container.xml": '<container><rootfiles><rootfile full-path="book/all.opf"/></rootfiles></container>',
    "book/all.opf": (
        '<package><metadata><title>Zoo</title></metadata><manifest><item id="a" '
        'href="one.xhtml"/></manifest><spine><itemref idref="a"/></spine></package>'
    ),
    "book/one.xhtml": PAGE,
}
CELLS = [
    {"cell_type": "markdown", "source": ["# Zoo\n", "Hi"]},
    {"cell_type": "markdown", "source": "## Pool"},
    {"cell_type": "code", "source": f"# {PHRASE}"},
]
POOL = {"sectionHeader": "Zoo > Pool"}

# Each file holds PHRASE, at this provenance.
SAMPLES = {
    "a.PDF": (pdf(["# Zoo", "Welcome to all of our visitors."], [f"{PHRASE}."]), {"page": 2}),
    "a.docx": (word("Zoo", "Welcome.", "## Pool", f"{PHRASE}."), POOL),
    "a.pptx": (slides(("Zoo", "Welcome", ""), ("Pool", "Deep", PHRASE)), {"slide": 2, "sectionHeader": "Pool"}),
    "a.xlsx": (
        workbook(Animals=[["Daily plan"], [], ["name", "habit"], ["Otter", "Swims"], ["Walrus", PHRASE]]),
        {"sheet": "Animals", "row": 5},
    ),
    "a.doc": (converted("zoo.doc"), POOL),
    "a.odt": (converted("zoo.odt"), POOL),
    "a.rtf": (rb"{\rtf1\ansi {\b Zoo}\par Hi.\par {\b Pool}\par %s.\par}" % PHRASE.encode(), POOL),
    "a.ppt": (converted("deck.ppt"), {"slide": 3, "sectionHeader": "Pool"}),
    "a.odp": (converted("deck.odp"), {"slide": 3, "sectionHeader": "Pool"}),
    "a.mht": (f"MIME-Version: 1.0\nContent-Type: text/html\n\n{PAGE}".encode(), POOL),
    "a.adoc": (f"= Zoo\n:toc:\n\nHi.\n\n== Pool\n// aside\n{PHRASE}.\n".encode(), {**POOL, "lines": "6-8"}),
    "a.org": (f"#+TITLE: Z\n* Zoo\nHi.\n** Pool :wet:\n{PHRASE}.\n".encode(), {**POOL, "lines": "4-5"}),
    "a.mediawiki": (f"= Zoo =\nHi.<!-- a\nb -->\n== Pool ==\n{PHRASE}.\n".encode(), {**POOL, "lines": "4-5"}),
    "a.mbox": (
        b"From a\nSubject: Otter\n\nSwims.\n\nFrom b\n" + mail(plan_txt=PHRASE.encode()),
        {"message": 2, "attachment": "plan.txt", "changedAt": "2025-03-04"},
    ),
    "a.msg": (outlook_message("Pool", f"{PHRASE}."), {"sectionHeader": "Pool", "documentDate": "2025-03-04"}),
    "a.html": (PAGE.encode(), POOL),
    "a.epub": (zipped(EPUB), POOL),
    "a.rst": (f"===\nZoo\n===\n\nHi.\n\nPool\n----\n\n{PHRASE}.\n".encode(), {**POOL, "lines": "7-10"}),
    "a.csv": (f"name,habit\nOtter,Swims\nWalrus,{PHRASE}\n".encode(), {"row": 3}),
    "a.tsv": (f"name\thabit\nWalrus\t{PHRASE}\n".encode("utf-16"), {"row": 2}),
    "a.json": (
        json.dumps({"animals": [{"about": {"habit": "Swims"}}, {"about": {"habit": PHRASE}}]}).encode(),
        {"row": 2, "sectionHeader": "animals"},
    ),
    "a.jsonl": (f'{{"habit": "Swims"}}\n\n{{"habit": "{PHRASE}"}}\n'.encode(), {"row": 3}),
    "a.yaml": (f"# pool\nwalrus:\n  habit: {PHRASE}\n".encode(), {"lines": "1-3"}),
    "a.xml": (
        (
            f'<zoo><animal id="1"><habit>Swims</habit></animal><animal id="2"><habit>{PHRASE}</habit></animal></zoo>'
        ).encode(),
        {"row": 2},
    ),
    "a.rss": (
        (
            "<rss><channel><title>Zoo</title><item><title>Pool</title><pubDate>Tue, 04 Mar 2025 10:00:00 "
            f"GMT</pubDate><description>&lt;p&gt;{PHRASE}&lt;/p&gt;</description></item></channel></rss>"
        ).encode(),
        {"sectionHeader": "Pool", "documentDate": "2025-03-04"},
    ),
    "a.eml": (mail(plan_docx=word("Plan", PHRASE)), {"attachment": "plan.docx", "documentDate": "2025-03-04"}),
    "a.ipynb": (json.dumps({"cells": CELLS}).encode(), {**POOL, "cell": 2}),
    "a.vtt": (
        (
            f"WEBVTT\n\n01:02.000 --> 01:04.000\n<v Keeper>{PHRASE}\n\nNOTE aside\n\n01:05.000 --> 01:06.000\nyes\n"
        ).encode(),
        {"time": "00:01:02"},
    ),
    "a.srt": (
        (
            f"1\r\n01:00:02,000 --> 01:00:04,000\r\nKeeper: {PHRASE}\r\n\r\n2\r\n01:00:05,000 --> 01:00:06,000\r\n7\r\n"
        ).encode(),
        {"time": "01:00:02"},
    ),
    "a.py": (
        f'import os\n\n\n@cached\ndef nap():\n    """{PHRASE}."""\n\n\ndef swim():\n    pass\n'.encode(),
        {"sectionHeader": "nap", "lines": "4-6"},
    ),
    "a.go": (
        f"package zoo\n\n// {PHRASE}\nfunc (w *Walrus) Nap() {{\n}}\n".encode(),
        {"sectionHeader": "Nap", "lines": "3-5"},
    ),
}


def word_file(paragraphs, title=None, day=None, header=None, footer=None):
    """A paragraph that opens with `# ` is a heading."""
    word = docx.Document()
    if title:
        word.add_heading(title, 0)
    for text in paragraphs:
        word.add_paragraph(text.removeprefix("# "), "Heading 1" if text.startswith("# ") else None)
    for margin, text in ((word.sections[0].header, header), (word.sections[0].footer, footer)):
        if text:
            margin.paragraphs[0].text = text
    if day:
        word.core_properties.modified = datetime.fromisoformat(day)
    return saved(word)


def pdf_file(lines, day="2000-01-01", watermark=None):
    page = Canvas(data := io.BytesIO(), invariant=True)
    page.setDateFormatter(lambda *_: f"D:{day.replace('-', '')}120000Z")
    for number, line in enumerate(lines):
        page.setFont("Helvetica", 11 if number else 18)
        page.drawString(70, 760 - 26 * number, line)
    if watermark:
        page.rotate(45)
        page.setFont("Helvetica", 60)
        page.drawString(300, 50, watermark)
    page.save()
    return data.getvalue()
