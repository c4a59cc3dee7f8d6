import shutil
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingest.store.files import MIRROR
from ingest.text.keywords import query_keywords
from tests.support import copy_of
from wire_server import Container

QUERIES = ["How often must I change my password?", "meal allowance", "holiday carry over"]
WORDS = query_keywords("password change days leave manager expense travel laptop zebra 90 VPN")


def replies(container):
    return [container.search(query).data() for query in QUERIES]


def test_a_small_container_is_searched_and_found_unchanged_without_lancedb(folder):
    folder.ingest({"a.md": "The gate code is 1234.", "b.csv": "gate,hour\nnorth,9\n"}, graph=True)
    program = """
import sys
from wire_server import Container
container = Container.open(sys.argv[1])
print(container.search("gate code").matches[0].content, container.ingest().unchanged, "lancedb" in sys.modules)
"""
    printed = subprocess.check_output([sys.executable, "-c", program, folder.location], text=True)
    assert printed.strip() == "The gate code is 1234. 2 False"


@pytest.mark.parametrize("harm", ["deleted", "cut", "flipped"])
def test_a_harmed_mirror_changes_no_reply_and_is_no_damage(handbook, tmp_path, harm):
    copy_of(handbook, tmp_path / "copy")
    files = list((tmp_path / "copy" / MIRROR).iterdir())
    for file in files:
        data = file.read_bytes()
        file.write_bytes(data[:100] if harm == "cut" else data.replace(b"password", b"passw0rd") + b"\0")
    if harm == "deleted":
        shutil.rmtree(tmp_path / "copy" / MIRROR)
    harmed = Container.open(tmp_path / "copy")
    assert len(files) > 4
    assert replies(harmed) == replies(handbook)
    assert harmed.status().damage is None


def test_the_mirror_keeps_no_text_that_an_ingest_replaced(folder):
    folder.ingest({"a.md": "The walrus naps."})
    folder.ingest({"a.md": "The otter swims."})
    held = b"".join(file.read_bytes() for file in (folder.location / MIRROR).iterdir())
    assert (b"otter" in held, b"walrus" in held) == (True, False)


@given(st.lists(st.sampled_from(WORDS), min_size=1, max_size=4, unique=True), st.booleans())
def test_keywords_score_in_memory_as_in_lancedb(handbook, words, filtered):
    def scores(snapshot):
        where = {"source": list(snapshot.sources)[::2]} if filtered else None
        return {row["id"]: row["score"] for row in snapshot.matching("chunks", words, 1000, where)}

    in_memory = handbook.store.read(scores)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("ingest.store.snapshot.IN_MEMORY", 0)
        assert in_memory == pytest.approx(handbook.store.read(scores), rel=0.05)
