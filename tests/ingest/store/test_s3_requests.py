"""What is sent to S3, seen by a stand-in on loopback. tests/outside has the tests against a real store."""

from http.server import BaseHTTPRequestHandler

import pytest

from ingest.runtime.errors import BusyError
from ingest.store.s3 import S3Files
from tests.hub import serving


@pytest.fixture(autouse=True)
def account(monkeypatch, tmp_path):
    for name in ("REGION", "DEFAULT_REGION", "PROFILE", "ENDPOINT_URL"):
        monkeypatch.delenv(f"AWS_{name}", raising=False)
    given = {
        "ACCESS_KEY_ID": "a",
        "SECRET_ACCESS_KEY": "b",
        "EC2_METADATA_DISABLED": "true",
        "CONFIG_FILE": tmp_path / "x",
    }
    for name, value in given.items():
        monkeypatch.setenv(f"AWS_{name}", str(value))


def bucket(statuses, seen):
    class Bucket(BaseHTTPRequestHandler):
        def answer(self, status, code):
            body = f"<Error><Code>{code}</Code></Error>".encode() if status > 200 else b""
            self.send_response(status)
            self.send_header("ETag", '"1"')
            self.send_header("Content-Length", len(body))
            self.end_headers()
            self.wfile.write(body)

        def do_PUT(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            seen.append(self.headers["Authorization"])
            status = statuses.pop(0)
            self.answer(status, "ConditionalRequestConflict" if status == 409 else "PreconditionFailed")

        def do_GET(self):
            self.answer(404, "NoSuchKey")

    return serving(Bucket)


def test_a_write_is_signed_for_aws_region_and_tried_again_after_a_409(monkeypatch):
    monkeypatch.setenv("AWS_REGION", "eu-west-1")
    with bucket([409, 409, 200, 412], seen := []) as address:
        monkeypatch.setenv("AWS_ENDPOINT_URL", address)
        files = S3Files("s3://bucket/name")
        assert files.write("file", b"ours", None).tag == '"1"'
        with pytest.raises(BusyError):
            files.write("file", b"too late", None)
    assert ["/eu-west-1/s3/" in signature for signature in seen] == [True] * 4
    assert files.lance_options()["region"] == "eu-west-1"


def test_without_a_region_lancedb_is_left_to_find_the_buckets():
    assert "region" not in S3Files("s3://bucket/name").lance_options()
