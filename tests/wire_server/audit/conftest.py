import pytest

from tests.support import Folder
from tests.wire_server.audit.reading import FILES, copied


@pytest.fixture(scope="session")
def first_office(tmp_path_factory):
    folder = Folder(tmp_path_factory.mktemp("office"))
    folder.ingest(FILES)
    return folder


@pytest.fixture
def office(first_office, tmp_path):
    """With no graph, so that every edge is a finding's."""
    return copied(first_office, tmp_path)
