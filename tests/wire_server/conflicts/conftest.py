import pytest

from tests.wire_server.audit.reading import copied
from tests.wire_server.conflicts.office import audited


@pytest.fixture(scope="session")
def first_audited(tmp_path_factory):
    return audited(tmp_path_factory.mktemp("audited"))


@pytest.fixture
def office(first_audited, tmp_path):
    folder = copied(first_audited, tmp_path)
    folder.ingest()
    return folder
