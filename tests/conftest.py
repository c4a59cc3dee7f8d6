import pytest
from filelock import FileLock
from hypothesis import HealthCheck, settings

from tests.support import HANDBOOK, Folder
from wire_server import Container

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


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
