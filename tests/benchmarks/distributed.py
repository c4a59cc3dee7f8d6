"""Ray against a plain ingest, and S3 against local disk, all on loopback: python -m tests.benchmarks.distributed SET"""

import os
import sys
import tempfile
from pathlib import Path

import boto3

from tests.benchmarks.common import docs_of, median_ms, report, timed
from tests.outside.services import RAY_SETTINGS, Seaweed, ray_cluster
from tests.support import RawClient, contents, wire
from wire_server import Container
from wire_server.evaluation.sets import load_set


def main(folder, work):
    docs, questions = docs_of(folder, work), [question.question for question in load_set(folder, work).questions][:100]
    plain = timed(lambda: wire("ingest", docs, "-c", work / "plain"))
    with ray_cluster() as (address, _):
        on_ray = timed(lambda: wire("ingest", docs, "--ray", address, "-c", work / "ray", **RAY_SETTINGS))
    same = contents(Container.open(work / "plain")) == contents(Container.open(work / "ray"))
    report("ray", plain_s=plain, ray_s=on_ray, same=same)

    (work / "seaweed").mkdir()
    store = Seaweed(work / "seaweed")
    os.environ.update(store.settings)
    try:
        store.start()
        bucket = boto3.resource("s3").Bucket("wire")
        for file in filter(Path.is_file, (work / "plain").rglob("*")):
            bucket.put_object(Key=f"copy/{file.relative_to(work / 'plain')}", Body=file.read_bytes())
        for place, location in {"disk": work / "plain", "s3": "s3://wire/copy"}.items():
            with RawClient("serve", "-c", location) as client:
                client.text("warm up")
                report("store", place=place, search_p50_ms=median_ms(client.text, questions))
    finally:
        store.stop()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(scratch))
