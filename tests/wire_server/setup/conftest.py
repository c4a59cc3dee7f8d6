import pytest

from ingest.models.cache import model_cache


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """A user with no containers and no clients' settings, but with the models."""
    monkeypatch.setenv("WIRE_MODEL_CACHE", str(model_cache()))
    for name in ("XDG_DATA_HOME", "XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR", "WIRE_CONTAINER"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    return tmp_path


@pytest.fixture
def projects(home):
    """Two folders of the same name."""
    for name, text in {"north": "The gate code is alpha.", "süd ost": "The gate code is beta."}.items():
        (home / name / "docs").mkdir(parents=True)
        (home / name / "docs" / "gate.md").write_text(text)
    return home / "north" / "docs", home / "süd ost" / "docs"
