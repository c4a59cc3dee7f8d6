"""What dates from git cost: python -m tests.benchmarks.history WORK [FILES COMMITS]"""

import random
import shutil
import sys
from pathlib import Path
from unittest.mock import patch

from ingest import pipeline
from tests.benchmarks.common import WORDS, report, timed
from tests.repositories import commit, git
from tests.support import Folder

PARAGRAPHS = 3


def build(folder, files, commits):
    """Pages are added one by one, and each further commit edits a paragraph in one to three of them."""
    draw, pages, stream = random.Random(1), {}, []

    def paragraph():
        return " ".join(" ".join(draw.choices(WORDS, k=12)).capitalize() + "." for _ in range(3))

    for number in range(commits):
        if len(pages) < files and (not pages or draw.random() < (files - len(pages)) / (commits - number)):
            names = [f"team{len(pages) % 40}/page{len(pages)}.md"]
            pages[names[0]] = [paragraph() for _ in range(PARAGRAPHS)]
        else:
            names = draw.sample(list(pages), min(draw.randint(1, 3), len(pages)))
            for name in names:
                pages[name][draw.randrange(PARAGRAPHS)] = paragraph()
        stream.append(
            f"commit refs/heads/main\ncommitter Test <test@example.org> {1_300_000_000 + 86_400 * number} +0000\ndata 0"
        )
        for name in names:
            text = "\n\n".join(f"## Part {n}\n\n{one}" for n, one in enumerate(pages[name]))
            stream.append(f"M 644 inline {name}\ndata {len(text.encode())}\n{text}")
    git(folder.path, "init", "--initial-branch=main")
    git(folder.path, "fast-import", input="\n".join([*stream, ""]).encode())
    git(folder.path, "gc")
    git(folder.path, "reset", "--hard")


def main(work, files=2000, commits=5000):
    shutil.rmtree(work / "history", ignore_errors=True)
    folder, dating, real = Folder(work / "history"), [], pipeline.date_pending
    build(folder, files, commits)
    with patch.object(pipeline, "date_pending", lambda *given: dating.append(timed(lambda: real(*given)))):
        seconds = timed(folder.ingest)  # with the quickest model and no graph, against which dates weigh the most
        dated = sum("changedAt" in row for row in folder.rows("Document"))
        report("history", dated=dated, ingest_s=seconds, dates_s=dating[0], added=dating[0] / (seconds - dating[0]))
        commit(folder, "2025-01-01", {"team0/page0.md": "Changed."})
        for step in ("one commit", "no change"):
            report("history", step=step, ingest_s=timed(folder.ingest), dates_s=dating[-1])


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
