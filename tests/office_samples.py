"""Office files with all that is easily misread. To save them again in other formats: python -m tests.office_samples

That needs LibreOffice, so the results are kept in fixtures/formats.
"""

import datetime
import subprocess
import tempfile
from pathlib import Path

import docx
import openpyxl
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from openpyxl.styles import Font

from tests.samples import CONVERTED, PHRASE, saved, slides, word

W = nsdecls("w")


def numbered_word(levels, heading_style=""):
    """A document, and a function that adds a numbered paragraph. Each level is its kind and its pattern."""
    document = docx.Document()
    style = f'<w:pStyle w:val="{heading_style}"/>' * bool(heading_style)
    defined = "".join(
        f'<w:lvl w:ilvl="{at}"><w:start w:val="1"/><w:numFmt w:val="{kind}"/>{style * (not at)}'
        f'<w:lvlText w:val="{pattern}"/></w:lvl>'
        for at, (kind, pattern) in enumerate(levels)
    )
    numbering = document.part.numbering_part.element
    numbering.insert(0, parse_xml(f'<w:abstractNum {W} w:abstractNumId="90">{defined}</w:abstractNum>'))
    numbering.append(parse_xml(f'<w:num {W} w:numId="90"><w:abstractNumId w:val="90"/></w:num>'))

    def number(owner, level):
        given = parse_xml(f'<w:numPr {W}><w:ilvl w:val="{level}"/><w:numId w:val="90"/></w:numPr>')
        owner.get_or_add_pPr()._insert_numPr(given)

    def clause(text, level, into=document):
        number((paragraph := into.add_paragraph(text))._p, level)
        return paragraph

    if heading_style:
        number(document.styles["Heading 1"].element, 0)
    return document, clause


def tracked(paragraph, kind, text):
    tag = "delText" if kind == "del" else "t"
    paragraph._p.append(
        parse_xml(f'<w:{kind} {W} w:id="1" w:author="a"><w:r><w:{tag}>{text}</w:{tag}></w:r></w:{kind}>')
    )


def terms():
    levels = [("decimal", "Article %1"), ("decimal", "%1.%2"), ("lowerLetter", "(%3)"), ("lowerRoman", "(%4)")]
    document, clause = numbered_word(levels, "Heading1")
    document.sections[0].footer.paragraphs[0].text = "Issued 3 March 2024"
    document.add_heading("Kiln hire terms", 0)
    box = '<v:shape style="width:99pt;height:50pt"><v:textbox><w:txbxContent><w:p><w:r><w:t>Ring the desk first.'
    box += "</w:t></w:r></w:p></w:txbxContent></v:textbox></v:shape>"
    anchor = parse_xml(f'<w:r {W} xmlns:v="urn:schemas-microsoft-com:vml"><w:pict>{box}</w:pict></w:r>')
    document.add_heading("Booking", 1)._p.append(anchor)
    for text, level in [("Book a week ahead.", 1), ("Bring these:", 1), ("clay;", 2), ("glaze", 2), ("lead-free", 3)]:
        clause(text, level)
    document.add_paragraph("The café is closed.")
    clause("Cancel by phone.", 1)
    document.add_heading("Payment", 1)
    tracked(fee := clause("The fee is ", 1), "del", "ten")
    tracked(fee, "ins", "twelve")
    fee.add_run(" pounds.")
    heat = clause("Heat is 10", 1)
    heat.add_run("6").font.superscript = True
    heat.add_run(" J. ")
    heat.add_run("Guests fire free. Bring a friend.").font.strike = True
    heat.add_run(" Hidden words.").font.hidden = True
    table = document.add_table(4, 3)
    for row, texts in zip(table.rows, ["Kiln,Price,", ",Day,Night", "Large,10,12", ",11,13"], strict=True):
        for cell, text in zip(row.cells, texts.split(","), strict=True):
            cell.text = text
    for first, last in [((0, 0), (1, 0)), ((0, 1), (0, 2)), ((2, 0), (3, 0))]:
        table.cell(*first).merge(table.cell(*last))
    return saved(document)


def rates():
    sheet = (book := openpyxl.Workbook()).active
    sheet.title = "Rates"
    born = datetime.date(1955, 12, 25)
    for row in [
        ["Rates of the season"],
        [],
        [None, "Site", "Code", "Terms", None, "Opened"],
        [None, None, None, "Rate", "Price"],
        [None, "North", 42, 0.075, 1234.5, born],
        [None, None, 7, 0.2, 30.25, born],
        [None, "Old yard", 913, 0.05, 8, born],
        [None, "Razem", None, None, 1272.75],
    ]:
        sheet.append(row)
    for row in range(5, 9):
        for column, code in zip("CDEF", ["00000", "0.0%", '"£"#,##0.00', "dd/mm/yy"], strict=True):
            sheet[f"{column}{row}"].number_format = code
    for cells in ["A1:F1", "B3:B4", "C3:C4", "D3:E3", "F3:F4", "B5:B6"]:
        sheet.merge_cells(cells)
    sheet["B7"].font = Font(strike=True)
    return saved(book)


if __name__ == "__main__":
    originals = {
        "terms.docx": (terms(), ["doc", "odt", "rtf"]),
        "zoo.docx": (word("Zoo", "Welcome.", "## Pool", f"{PHRASE}."), ["doc", "odt"]),
        "rates.xlsx": (rates(), ["xls", "ods"]),
        "deck.pptx": (slides(("Zoo", "Welcome", ""), ("", "No title", ""), ("Pool", "Deep", PHRASE)), ["ppt", "odp"]),
    }
    with tempfile.TemporaryDirectory() as scratch:
        for name, (data, endings) in originals.items():
            (original := Path(scratch, name)).write_bytes(data)
            for ending in endings:
                subprocess.run(
                    ["soffice", "--headless", "--convert-to", ending, "--outdir", CONVERTED, original], check=True
                )
