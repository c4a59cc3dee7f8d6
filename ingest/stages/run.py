"""One run of the stages."""

from collections.abc import Callable
from dataclasses import dataclass, field

from ingest.models.cache import ModelName, downloaded, pinned
from ingest.runtime.engine import Engine, LocalEngine, Progress
from ingest.store.store import Store


@dataclass(frozen=True)
class Run:
    """What every stage needs."""

    store: Store
    engine: Engine = field(default_factory=LocalEngine)
    progress: Progress = lambda stage, done, total: None
    interrupted: Callable[[], bool] = lambda: False
    warnings: list[str] = field(default_factory=list)

    def fetch(self, model: ModelName) -> ModelName:
        """The model, ready to load and with its revision."""
        if not downloaded(model):
            self.progress(f"Fetching and converting {model.name} (once)", 0, 0)
        return pinned(model)
