"""Jupyter notebooks: prose, code, and the text of outputs."""

import json
import re
from typing import Any

from ingest.read.formats.encoding import decode
from ingest.read.formats.markdown import converted_blocks, without_comments
from ingest.text.document import Block, Document

LONGEST_OUTPUT = 5000  # characters; a training log is not what a notebook says


def read(data: bytes) -> Document:
    document = Document()
    notebook = json.loads(decode(data, document.warnings), strict=False)
    cells = notebook["cells"] if "cells" in notebook else notebook["worksheets"][0]["cells"]
    for number, cell in enumerate(cells, 1):
        place, source = {"cell": number}, _joined(cell.get("source", cell.get("input")))
        if cell.get("cell_type") == "markdown":
            document.blocks += converted_blocks(without_comments(source), place)
        elif source.strip():
            document.blocks.append(Block(f"```\n{source.rstrip()}\n```", "code", place=place))
        for output in cell.get("outputs", []):
            text = _joined(output.get("text") or output.get("data", {}).get("text/plain") or output.get("evalue"))
            text = re.sub(r"\x1b\[[\d;]*m", "", text).strip()
            cut = f"\n[{len(text) - LONGEST_OUTPUT} more characters of output]" if len(text) > LONGEST_OUTPUT else ""
            document.blocks += [Block(f"Output:\n{text[:LONGEST_OUTPUT]}{cut}", "code", place=place)] if text else []
    return document


def _joined(lines: Any) -> str:
    return "".join(lines or "")
