"""Reading speed: python -m tests.benchmarks.reading FOLDER

It times bytes to chunks and records, in one process and with imports done. To compare with another checkout, run this
file by its path with that checkout on PYTHONPATH.
"""

import io
import json
import sys
from collections import Counter
from pathlib import Path
from random import Random
from time import perf_counter

from reportlab import platypus
from reportlab.lib.styles import getSampleStyleSheet

from ingest.read.formats import READERS, ending_of
from ingest.read.prepare import Job, prepare
from ingest.runtime.errors import UnreadableError

TURNS = 5
WORDS = "the of and kiln glaze apprentice shelves weekly records before cleaning studio carefully stacks clay".split()


def milliseconds(name, data):
    times = []
    for _ in range(TURNS):
        start = perf_counter()
        prepare(Job(name, data))
        times.append(perf_counter() - start)
    return round(1000 * min(times), 1)


def long_pdf(pages):
    """Each page has prose, a table and a running footer."""
    random, style, story = Random(1), getSampleStyleSheet()["BodyText"], []
    for _ in range(pages):
        story += [platypus.Paragraph(f"{' '.join(random.choices(WORDS, k=90)).capitalize()}.", style) for _ in range(4)]
        rows = [[*random.choices(WORDS, k=3), random.randint(1, 999)] for _ in range(12)]
        story += [platypus.Table(rows, style=[("GRID", (0, 0), (-1, -1), 0.5, "black")]), platypus.PageBreak()]
    document = platypus.SimpleDocTemplate(data := io.BytesIO())
    document.build(story, onLaterPages=lambda canvas, own: canvas.drawString(60, 30, f"Page {own.page}"))
    return data.getvalue()


if __name__ == "__main__":
    by_ending = Counter()
    for path in sorted(path for path in Path(sys.argv[1]).rglob("*") if ending_of(path.name) in READERS):
        try:
            is_scanned = any("OCR" in warning for warning in prepare(Job(path.name, path.read_bytes())).warnings)
        except UnreadableError:
            continue
        by_ending["scanned" if is_scanned else ending_of(path.name)] += milliseconds(path.name, path.read_bytes())
    print(json.dumps({ending: round(time, 1) for ending, time in sorted(by_ending.items())}))
    print(json.dumps({f"{pages} pages": milliseconds("a.pdf", long_pdf(pages)) for pages in (30, 300)}))
