import os
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from ingest.models.cache import SENTENCE_MODEL, cached, embedder_named, home_of
from ingest.models.download import download
from ingest.models.fetch import prepare, slowness
from ingest.models.load import load
from ingest.models.onnx import ConvertedRunner
from ingest.models.probes import probed
from ingest.models.stock import BUILT_WEIGHTS, STOCK
from tests.support import RawClient, environment, wire_json


@pytest.fixture
def offline(tmp_path):
    return {
        "WIRE_MODEL_CACHE": tmp_path / "models",
        "HF_HOME": tmp_path / "hub",
        "HF_HUB_CACHE": tmp_path / "hub",
        "HF_HUB_OFFLINE": 1,
    }


def test_the_model_sees_words_past_its_length_limit():
    model = load(SENTENCE_MODEL)
    filler = "The tide came in. " * 80
    plain, ending = model.embed([filler, filler + "Alpacas graze on mountain pastures. " * 8])
    query = model.embed_query("alpacas grazing")
    assert ending @ query > plain @ query + 0.1


def test_a_vector_does_not_depend_on_its_batch():
    model = load(SENTENCE_MODEL)
    assert np.array_equal(model.embed(["a cat", "a much longer text about dogs"])[0], model.embed(["a cat"])[0])


def test_without_model_or_network_search_goes_by_keyword_and_says_why(folder, offline):
    folder.write({"a.md": "The gate code is 1234."})
    report = wire_json("ingest", folder.path, "-c", folder.location, **offline)
    assert (report["added"], report["embedded"], "not available" in report["warnings"][0]["reason"]) == (1, 0, True)
    assert folder.container.search("gate").keyword_only
    notes = [folder.container.search(query).note for query in ("garden gate entry code", "bus timetable to the gate")]
    assert ["Nothing matched well" in note for note in notes] == [False, True]
    assert folder.ingest().embedded == 1
    with RawClient("serve", "-c", folder.location, env=environment(**offline)) as client:
        reply = client.call("wire_search", query="gate")
    assert (reply["keywordOnly"], len(reply["matches"]), "all-MiniLM-L6-v2" in reply["note"]) == (True, 1, True)


def test_a_truncated_and_half_downloaded_model_is_fetched_and_built_again(folder, tmp_path, monkeypatch):
    folder.ingest({"a.md": "Cats sleep a lot."})
    original, converted = download(SENTENCE_MODEL)[0], home_of(SENTENCE_MODEL)
    hub_copy = shutil.copytree(original.parent.parent, tmp_path / "hub" / original.parent.parent.name)
    (hub_copy / "snapshots" / original.name / "model.safetensors").write_bytes(b"cut")
    monkeypatch.setenv("WIRE_MODEL_CACHE", str(tmp_path / "models"))
    shutil.copytree(converted, home_of(SENTENCE_MODEL))
    (cached(SENTENCE_MODEL)[0] / BUILT_WEIGHTS).write_bytes(b"cut")
    assert cached(SENTENCE_MODEL) is None
    assert "keywordOnly" not in wire_json("search", "feline", "-c", folder.location, HF_HUB_CACHE=tmp_path / "hub")
    assert cached(SENTENCE_MODEL)[1].converted


def test_a_model_folder_run_by_sentence_transformers_agrees_with_the_converted_one(folder, tmp_path):
    """The path that a GPU takes, here on the CPU."""
    prepare(SENTENCE_MODEL)
    local = shutil.copytree(download(SENTENCE_MODEL)[0], tmp_path / "model")
    folder.write({"a.md": "Cats sleep a lot."})
    wire_json(
        "ingest",
        folder.path,
        "-c",
        folder.location,
        "--model",
        local,
        "--no-graph",
        WIRE_DEVICE="torch-cpu",
        WIRE_MODEL_CACHE=tmp_path / "models",
    )
    stored = folder.container.store.read(lambda snapshot: snapshot.vectors()[1])[0]
    assert 0.97 < stored @ load(SENTENCE_MODEL).embed(["Cats sleep a lot."])[0] < 0.99999


@pytest.mark.skipif(os.name != "posix", reason="limits the size of files")
def test_an_export_that_failed_for_want_of_room_is_named_and_tried_again(tmp_path, monkeypatch):
    local = shutil.copytree(download(SENTENCE_MODEL)[0], tmp_path / "model")
    monkeypatch.setenv("WIRE_MODEL_CACHE", str(tmp_path))
    fetch = f"""
from ingest.models.cache import ModelName
from ingest.stages.run import Run
(run := Run(None)).fetch(ModelName({str(local)!r}))
print(*run.warnings)
"""
    cramped = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (5_000_000,) * 2){fetch}"
    first, second = (subprocess.check_output([sys.executable, "-c", code], text=True) for code in (cramped, fetch))
    assert "runs slowly" in first
    assert "File too large" in first
    folder, card = cached(embedder_named(str(local)))
    assert (second.strip(), card.converted) == ("", True)

    # Earlier releases cached the stock models in this form.
    stock = replace(SENTENCE_MODEL, revision=STOCK[SENTENCE_MODEL.name].revision)
    earlier = shutil.copytree(folder, home_of(stock) / stock.revision)
    before = probed(ConvertedRunner(earlier, 256, 1), "embedder")
    assert prepare(stock)[0] == earlier
    monkeypatch.setattr("ingest.models.fetch._tried", set())
    assert (slowness(stock), BUILT_WEIGHTS in cached(stock)[1].checksums) == ("", True)
    assert (before * probed(ConvertedRunner(earlier, 256, 1), "embedder")).sum(axis=1).min() > 0.97
