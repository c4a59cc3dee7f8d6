import importlib.util
import os
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

from ingest.models.stock import BUILT_WEIGHTS
from tests.outside.services import RAY_SETTINGS, ray_cluster
from tests.support import HANDBOOK, WIRE, contents, descendants, environment, eventually, wire_json
from wire_server import Container

pytestmark = pytest.mark.skipif(not importlib.util.find_spec("ray"), reason="needs the ray extra")


def embedding_worker(nodes):
    """One that is at work and has loaded a model."""
    for pid in (pid for node in nodes for pid in descendants(node.pid)):
        with suppress(OSError):
            if (
                Path(f"/proc/{pid}/cmdline").read_text().startswith("ray::Map")
                and BUILT_WEIGHTS in Path(f"/proc/{pid}/maps").read_text()
            ):
                return pid
    return None


def test_two_nodes_give_the_same_container_even_when_a_worker_is_killed(handbook, tmp_path):
    with ray_cluster() as (address, nodes):
        command = [*WIRE, "ingest", HANDBOOK / "docs", "--ray", address, "-c", tmp_path / "on-ray"]
        driver = subprocess.Popen(command, env=environment(**RAY_SETTINGS))
        try:
            os.kill(eventually(lambda: embedding_worker(nodes)), signal.SIGKILL)
            assert driver.wait(600) == 0
        finally:
            driver.kill()
    assert contents(Container.open(tmp_path / "on-ray")) == contents(handbook)


def test_local_starts_a_cluster_and_one_bad_file_fails_alone(folder):
    folder.write({"a.md": "Text.", "b.csv": "x,y\n1,2", "c.pdf": "bad"})
    report = wire_json(
        "ingest",
        folder.path,
        "--ray",
        "local",
        "--model",
        "fast",
        "-c",
        folder.location,
        code=3,
        **RAY_SETTINGS,
    )
    assert (report["added"], report["embedded"], len(report["failed"])) == (2, 2, 1)
