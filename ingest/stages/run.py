"""One run of the stages."""

from collections.abc import Callable
from dataclasses import dataclass, field

from ingest.models.cache import ModelName
from ingest.models.fetch import pinned, slowness
from ingest.runtime.engine import Engine, LocalEngine, Progress, unheard
from ingest.stages.report import IngestReport
from ingest.store.store import Store


@dataclass(frozen=True)
class Run:
    """What every stage needs."""

    store: Store
    engine: Engine = field(default_factory=LocalEngine)
    progress: Progress = unheard
    interrupted: Callable[[], bool] = lambda: False
    hinder: Callable[[str], None] = lambda cause: None  # told why work is left undone
    warnings: list[str] = field(default_factory=list)

    def waiting_for_ingest(self, holder: str) -> None:
        self.progress(f"Waiting for the ingest of {holder}", 0, 0)

    def announce(self, report: IngestReport, upgrade: str) -> None:
        report.upgrades.append(upgrade)
        self.progress(f"Bringing the container up to date: {upgrade}. Search goes on meanwhile", 0, 0)

    def fetch(self, model: ModelName) -> ModelName:
        """The model, ready to load and with its revision."""
        model = pinned(model, self.progress)
        if slow := slowness(model, progress=self.progress):
            self.warnings.append(slow)
        return model
