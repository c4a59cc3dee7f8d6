"""A run's scores, question by question; their means; and the difference between two runs."""

from collections import defaultdict
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from pydantic import BaseModel, ValidationError, computed_field

from ingest.api.runtime import BadRequestError

RESAMPLES = 5000


class Scored(BaseModel):
    question: str
    tier: str
    scores: dict[str, float]
    answer: str | None = None


class Results(BaseModel):
    settings: dict[str, Any]
    questions: list[Scored]
    graph: dict[str, dict[str, float]] | None = None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def tiers(self) -> dict[str, dict[str, float]]:
        grouped: dict[str, list[Scored]] = defaultdict(list)
        for scored in self.questions:
            for tier in dict.fromkeys(("all", scored.tier)):
                grouped[tier].append(scored)
        return {tier: {"questions": len(group), **_means(group)} for tier, group in grouped.items()}


def _means(group: list[Scored]) -> dict[str, float]:
    names = dict.fromkeys(name for scored in group for name in scored.scores)
    return {name: round(fmean(s.scores[name] for s in group if name in s.scores), 4) for name in names}


def load_results(path: Path) -> Results:
    try:
        return Results.model_validate_json(path.read_bytes())
    except ValidationError:
        raise BadRequestError(f"{path} is no saved run. Make one with: wire eval run SET --out FILE") from None


def compare(before: Results, after: Results) -> dict[str, dict[str, float]]:
    """Each measure's change and its 95% interval, by a seeded bootstrap over the questions that both runs asked."""
    earlier = {scored.question: scored.scores for scored in before.questions}
    pairs: dict[str, list[tuple[float, float]]] = defaultdict(list)
    for scored in after.questions:
        for name in (name for name in scored.scores if name in earlier.get(scored.question, {})):
            pairs[name].append((earlier[scored.question][name], scored.scores[name]))
    if not pairs:
        raise BadRequestError("The two runs share no question and measure. Compare runs of one set.")
    changes = {}
    for name, values in pairs.items():
        old, new = np.array(values).T
        generator = np.random.default_rng(0)
        low, high = np.quantile(
            [generator.choice(new - old, len(old)).mean() for _ in range(RESAMPLES)], [0.025, 0.975]
        )
        figures = {"before": old.mean(), "after": new.mean(), "change": (new - old).mean(), "low": low, "high": high}
        changes[name] = {"questions": len(old), **{key: round(float(value), 4) for key, value in figures.items()}}
    return changes
