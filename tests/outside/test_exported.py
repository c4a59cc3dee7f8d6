"""Our graphs of the English embedders, against what torch exports. Containers hold vectors from both."""

import numpy as np
import pytest

from ingest.models.cache import embedder_named
from ingest.models.download import download
from ingest.models.export import _export, _load
from ingest.models.fetch import pinned, prepare
from ingest.models.onnx import TOKENIZER, ConvertedRunner
from ingest.models.vectors import unit
from tests.support import HANDBOOK


@pytest.mark.parametrize("name", ["default", "fast"])
def test_an_embedder_gives_the_very_vectors_of_its_export(name, tmp_path):
    folder, card = prepare(model := pinned(embedder_named(name)))
    _export(_load(model, download(model)[0]), model.kind, tmp_path)
    (tmp_path / TOKENIZER).symlink_to(folder / TOKENIZER)
    texts = [file.read_text(encoding="utf-8")[:1500] for file in sorted(HANDBOOK.glob("docs/*/*.md"))]
    ours, exported = (unit(ConvertedRunner(one, card.max_tokens, 1).embed(texts)) for one in (folder, tmp_path))
    assert np.abs(ours - exported).max() < 1e-5
