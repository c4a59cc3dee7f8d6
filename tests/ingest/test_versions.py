import json

from ingest.read.formats import READERS
from tests.ingest.outputs import RECORD, outputs, unversioned


def test_a_stage_whose_output_changes_has_a_new_version():
    now, recorded = outputs(), json.loads(RECORD.read_text())
    assert unversioned(now, recorded) == [], "raise their versions in ingest/runtime/versions.py; then: make versions"
    assert now == recorded, "run: make versions"
    assert {f"reader {reader.partition('.')[0]}" for reader in READERS.values()} <= now.keys(), "a reader has no sample"
