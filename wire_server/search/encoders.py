"""The models that a query needs, loaded in the background so that nothing else waits for them."""

import threading
import time
from concurrent.futures import Future
from typing import TYPE_CHECKING

from ingest.api.runtime import ModelError, WireError, first_line
from ingest.api.store import ModelName, downloaded

if TYPE_CHECKING:
    from ingest.api.models import Model

RETRY_SECONDS = 60
CACHED_WAIT, DOWNLOAD_WAIT = 120, 3  # seconds that a served search waits


class Encoders:
    def __init__(self, patient: bool) -> None:
        """A `patient` caller, such as a script, waits for a download too."""
        self._patient = patient
        self._loading: dict[ModelName, tuple[Future[Model], float]] = {}
        self._lock = threading.Lock()

    def start(self, name: ModelName) -> tuple["Future[Model]", float]:
        """The loading model, and until when it is worth waiting for."""
        with self._lock:
            known = self._loading.get(name)
            if known is None or (
                known[0].done() and known[0].exception() and time.monotonic() > known[1] + RETRY_SECONDS
            ):
                known = self._loading[name] = (
                    Future(),
                    time.monotonic() + (CACHED_WAIT if downloaded(name) else DOWNLOAD_WAIT),
                )
                threading.Thread(target=_load, args=(name, known[0]), daemon=True).start()
            return known

    def get(self, name: ModelName) -> "Model":
        future, deadline = self.start(name)
        try:
            return future.result(None if self._patient else max(deadline - time.monotonic(), 0))
        except TimeoutError:
            raise ModelError(f"The model {name.name} is still being fetched; ask again in a minute.") from None


def _load(name: ModelName, future: "Future[Model]") -> None:
    try:
        from ingest.api.models import load

        future.set_result(load(name, bulk=False))
    except WireError as error:
        future.set_exception(error)
    except Exception as error:
        future.set_exception(ModelError(f"The model {name.name} could not be loaded: {first_line(error)}."))
