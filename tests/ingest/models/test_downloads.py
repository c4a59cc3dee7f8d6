"""The first start, with empty caches and no torch."""

import socket
import threading
import time

import pytest

from ingest.models.cache import SENTENCE_MODEL
from tests.hub import empty_caches, hub, without_torch
from tests.support import PATIENCE, RawClient, environment, eventually, wire, wire_json


def test_the_first_search_goes_by_keyword_and_tells_of_the_download(folder, tmp_path):
    released = threading.Event()

    def in_two_parts(write, weights):
        for start in range(0, 45_000_000, 15_000_000):
            write(weights[start : start + 15_000_000])
            time.sleep(0.6)  # so that the download has a pace
        released.wait(PATIENCE)
        write(weights[45_000_000:])

    folder.write({"pets.md": "Cats sleep a lot.", "gate.md": "The gate code is 1234."})
    with hub(in_two_parts) as address:
        settings = environment(**empty_caches(tmp_path, address), **without_torch(tmp_path))
        options = ("-c", folder.location, "--model", "fast", "--no-graph")
        with RawClient("serve", folder.path, *options, env=settings) as client:

            def ask(query):
                return client.call("wire_search", query=query)

            try:
                early = eventually(lambda: "left" in (reply := ask("gate code"))["note"] and reply)
            finally:
                released.set()
            late = eventually(lambda: "keywordOnly" not in (reply := ask("feline")) and reply)
    assert (early["keywordOnly"], early["matches"][0]["provenance"]["source"]) == (True, "docs/gate.md")
    assert f"Downloading {SENTENCE_MODEL.name} (91 MB, once)" in early["note"]
    assert "% done, about " in early["note"]
    assert late["matches"][0]["provenance"]["source"] == "docs/pets.md"
    assert sum(file.stat().st_size for file in tmp_path.glob("[mh][ou]*/**/*")) < 70_000_000  # the download is not kept


def failure_with(tmp_path, address, **settings):
    message = wire("models", "fast", code=1, **{**empty_caches(tmp_path, address), **settings}).stderr
    assert [file.name for file in (tmp_path / "models").rglob("*") if file.is_file()] in ([], [".lock"])
    return message


def test_a_download_with_wrong_bytes_is_thrown_away(tmp_path):
    with hub(lambda write, weights: write(weights[:-4] + b"oops")) as address:
        assert "its download was broken (its files do not have the expected checksum)" in failure_with(
            tmp_path, address
        )


def test_a_hub_that_refuses_is_named(tmp_path):
    with hub(status=403) as address:
        assert "refused it with status 403" in failure_with(tmp_path, address)


def test_a_proxy_that_refuses_is_named_without_its_password(tmp_path):
    with hub(status=407) as address:
        proxy = address.replace("//", "//me:sesame@")
        message = failure_with(tmp_path, address.replace("http", "https"), https_proxy=proxy, no_proxy="", NO_PROXY="")
    assert f"the proxy {address.removeprefix('http://')} gave no way" in message
    assert "HTTPS_PROXY" in message
    assert "sesame" not in message


def test_offline_a_server_says_what_holds_it_up(folder, tmp_path):
    folder.write({"gate.md": "The gate code is 1234."})
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        settings = environment(**empty_caches(tmp_path, f"http://127.0.0.1:{deaf.getsockname()[1]}"))
        with RawClient("serve", folder.path, "-c", folder.location, env=settings) as client:
            reply = eventually(lambda: "held up" in (one := client.call("wire_search", query="gate"))["note"] and one)
    assert "cannot be reached" in reply["note"]
    assert "Go online" in reply["note"]
    assert len(reply["matches"]) == 1
    assert "cannot be reached" in wire_json("status", "-c", folder.location)["activity"]


@pytest.mark.parametrize("asked", [{"model": "someone/other"}, {"WIRE_DEVICE": "cuda"}], ids=["model", "device"])
def test_without_torch_what_needs_it_names_the_extra(folder, tmp_path, asked):
    folder.write({"gate.md": "The gate code is 1234."})
    command = ("ingest", folder.path, "-c", folder.location, "--model", asked.get("model", "fast"))
    done = wire(*command, code=int("model" in asked), **asked, **without_torch(tmp_path))
    assert "Install it as light[models]" in done.stdout + done.stderr


def test_without_boto3_a_bucket_names_the_extra(tmp_path):
    assert "light[s3]" in wire("status", "-c", "s3://bucket/name", code=2, **without_torch(tmp_path)).stderr
