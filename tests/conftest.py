from unittest.mock import patch

import pytest
from filelock import FileLock
from hypothesis import HealthCheck, settings

from ingest.read.sandbox import dismiss_workers
from tests.browser import browser, page  # noqa: F401  # fixtures
from tests.support import HANDBOOK, Folder
from wire_server import Container

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def kept_readers(request):
    """Starting a reader's process is much of a small ingest. Only a test that changes settings needs a fresh one."""
    if "monkeypatch" in request.fixturenames:
        dismiss_workers()
        yield
    else:
        with patch("ingest.read.stage.dismiss_workers"):
            yield


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)


@pytest.fixture(scope="session")
def handbook(tmp_path_factory):
    """The demo corpus with the default model and the graph, built once for all workers. Do not change it."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if base.name.startswith("popen-") else base
    with FileLock(shared / "handbook.lock"):
        container = Container.open(shared / "handbook")
        container.ingest(HANDBOOK / "docs")
    return container
