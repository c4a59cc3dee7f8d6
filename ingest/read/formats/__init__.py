"""A file's bytes to a Document. A new format is one module and one line in the table."""

import importlib
from collections.abc import Callable

from ingest.runtime.versions import text_version
from ingest.text.document import Document

READERS = {
    ending: reader
    for reader, endings in {
        "markdown.read": ".md .markdown .mdx .mdown",
        "plain.read": ".txt .text .log readme license licence changelog notice",
        "plain.read_rst": ".rst .rest",
        "pdf.read": ".pdf",
        "light_markup.read_asciidoc": ".adoc .asciidoc",
        "light_markup.read_org": ".org",
        "mediawiki.read": ".mediawiki .wiki",
        "word.read": ".docx .docm .dotx .odt",
        "word.read_old": ".doc .rtf",
        "slides.read": ".pptx .pptm .ppsx .ppt .pps .odp",
        "spreadsheet.read": ".xlsx .xlsm .xls .ods",
        "delimited.read": ".csv .tsv .tab",
        "html.read": ".html .htm .xhtml",
        "web_archive.read": ".mht .mhtml",
        "epub.read": ".epub",
        "structured.read_json": ".json",
        "structured.read_json_lines": ".jsonl .ndjson",
        "structured.read_yaml": ".yaml .yml",
        "xml.read": ".xml .rss .atom",
        "mail.read": ".eml",
        "mail.read_mailbox": ".mbox",
        "outlook.read": ".msg",
        "notebook.read": ".ipynb",
        "transcript.read": ".vtt .srt",
        "code.read": (
            ".py .pyi .js .jsx .mjs .cjs .ts .tsx .go .rs .java .kt .scala .swift .c .h .cc .cpp .hpp .cs .rb .php .pl "
            ".lua .r .sh .bash .ps1 .sql .proto .tf .css .toml .ini .cfg dockerfile makefile"
        ),
    }.items()
    for ending in endings.split()
}
NOTE_FORMAT = ".md"
DUMPS = {".log", ".sql", ".json", ".xml"}  # what programs write; its vectors are slow to make, and tell little


def ending_of(name: str) -> str:
    name = name.rpartition("/")[2].lower()
    return name[max(name.rfind("."), 0) :]


def is_dump(name: str) -> bool:
    return ending_of(name) in DUMPS


def version_for(name: str) -> str:
    """Of the code that turns such a file into entries. Empty where there is no reader."""
    reader = READERS.get(ending_of(name))
    return text_version(reader.partition(".")[0]) if reader else ""


def reader_for(name: str) -> Callable[[bytes], Document]:
    """Imported on first use: a folder of Markdown should not wait for a PDF library."""
    module, function = READERS[ending_of(name)].split(".")
    reader: Callable[[bytes], Document] = getattr(importlib.import_module(f"ingest.read.formats.{module}"), function)
    return reader
