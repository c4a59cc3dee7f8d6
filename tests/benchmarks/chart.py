"""Draws docs/evidence.svg from the output of `quality --peer`: python -m tests.benchmarks.chart < figures.jsonl"""

import json
import sys

from matplotlib import rcParams
from matplotlib.figure import Figure

from tests.support import ROOT

if __name__ == "__main__":
    rows = [row for row in map(json.loads, sys.stdin) if "evidence" in row and not row.get("without")]
    sets = [row["set"] for row in rows if row["system"] != "wire"]
    rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "wire", "font.family": "sans-serif"})
    figure = Figure((6.4, 2.6), layout="constrained")
    axes = figure.subplots()
    for shift, (system, colour) in zip(
        (-0.19, 0.19), {"wire": "#2759c9", "mcp-local-rag": "#9ca6b8"}.items(), strict=True
    ):
        scores = {row["set"]: row["evidence"] for row in rows if row["system"] == system}
        axes.barh(
            [at + shift for at in range(len(sets))], [scores[name] for name in sets], 0.36, color=colour, label=system
        )
    axes.set(
        yticks=range(len(sets)),
        yticklabels=sets,
        xlim=(0, 1),
        xlabel="Share of the labelled evidence within 2,000 tokens",
    )
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=2, frameon=False)
    figure.savefig(ROOT / "docs" / "evidence.svg", metadata={"Date": None})
