"""What one edit, one note and one verdict cost among 500 and 5,000 files: python -m tests.benchmarks.change [WORK]

The two containers take turns, so that a change in the machine's load meets both. WORK keeps them between runs.
"""

import random
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import fmean, median

from tests.benchmarks.common import WORDS, report, timed
from tests.support import Folder, wire

SIZES = (500, 5000)
TURNS, COMMAND_TURNS = 40, 5  # enough turns for upkeep to fall due several times


def page(number, fee):
    """Near-identical files are the graph's worst case: every one is close to every other. Each links to another."""
    draw = random.Random(number)
    other = max(number - draw.randint(1, 9), 0)
    return {
        f"{number % 50}/{number}.md": f"# Site {number}\n\nThe parking fee is ${fee} a day. Visitors must sign in at "
        f"gate {number % 7}. {' '.join(draw.sample(WORDS, 8)).capitalize()}. See [more](../{other % 50}/{other}.md)."
    }


def built(work, size):
    folder = Folder(work / str(size))
    if not folder.container.store.exists():
        for number in range(size):
            folder.write(page(number, number % 97 + 2))
    folder.ingest(graph=True)
    return folder


def main(work):
    folders, draw = {size: built(work, size) for size in SIZES}, random.Random()
    times = defaultdict(lambda: defaultdict(list))
    for turn in range(TURNS):
        number, fee = draw.randrange(min(SIZES)), draw.randrange(100, 10_000)
        for size, folder in folders.items():
            container = folder.container
            edge = draw.choice(container.edges()).id
            folder.write(page(number, fee))
            note = f"The lift in block {fee} is out of order."
            steps = {
                "verdict": (container.confirm, edge),
                "edit": (container.ingest, folder.path),
                "note": (container.write, note),
            }
            for name, (step, argument) in steps.items():
                container.search("parking fee")
                times[name][size].append(timed(lambda step=step, argument=argument: step(argument)))
                times[f"first search after the {name}"][size].append(timed(lambda c=container: c.search("visitors")))
            if turn < COMMAND_TURNS:
                folder.write(page(number, fee + 1))
                times["edit, as a command"][size].append(timed(lambda f=folder: wire("ingest", "-c", f.location)))
    for name, by_size in times.items():
        medians, means = ([round(1000 * of(by_size[size]), 1) for size in SIZES] for of in (median, fmean))
        ratios = {"ratio": round(medians[1] / medians[0], 2), "ratio_of_means": round(means[1] / means[0], 2)}
        report("change", step=name, median_ms=medians, mean_ms=means, **ratios)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else scratch))
