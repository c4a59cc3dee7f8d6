"""Our graphs of the stock models, against sentence-transformers' own results."""

import numpy as np
import pytest

from ingest.models.cache import JUDGE_MODEL, RERANK_MODEL, embedder_named
from ingest.models.download import download
from ingest.models.fetch import pinned, prepare
from ingest.models.onnx import ConvertedRunner
from ingest.models.probes import PROBES, probed, unrelated_cosine
from ingest.models.torch import OriginalRunner, load_original
from ingest.models.vectors import unit

TEXTS = [*PROBES, "", "Café «ﬁnal» ERR_CONN_42 — 休暇 🙂\n\n\t| a | b |"]
# Of the long pairs, the deciding words lie beyond the distances that DeBERTa counts exactly.
PAIRS = [
    ("Leave needs five days of notice.", "Leave needs ten days of notice."),
    ("The office opens at nine.", "The office is open in the morning."),
    (f"The gate is red. {PROBES[-1]}", "The gate is blue."),
    (f"The gate is red. {PROBES[-1]}", "What colour is the gate?"),
    (PROBES[0], PROBES[1]),
]


def both_runners(model):
    model = pinned(model)
    folder, card = prepare(model)
    original = load_original(download(model)[0], model.kind, "cpu")
    assert card.max_tokens == original.max_seq_length
    return ConvertedRunner(folder, card.max_tokens, 1), OriginalRunner(original), card


@pytest.mark.parametrize("name", ["default", "fast"])
def test_an_embedder_gives_the_vectors_of_its_original(name):
    ours, original, card = both_runners(embedder_named(name))
    assert (unit(ours.embed(TEXTS)) * unit(original.embed(TEXTS))).sum(axis=1).min() > 0.97
    assert card.unrelated == pytest.approx(unrelated_cosine(probed(original, "embedder")), abs=0.001)


@pytest.mark.parametrize("model", [JUDGE_MODEL, RERANK_MODEL], ids=["judge", "reranker"])
def test_a_cross_encoder_gives_the_scores_of_its_original(model):
    ours, original, _ = both_runners(model)
    errors = np.abs(ours.score(PAIRS) - original.score(PAIRS))
    assert errors.mean() < 0.3
    assert errors.max() < 1.0
