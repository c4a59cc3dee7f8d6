"""The child process in which `wire serve PATH` ingests."""

import json
import os
import sys
import threading

from ingest.api.runtime import WireError, end_with_parent, limit
from ingest.api.store import IngestReport
from wire_server.cli.common import log_progress, open_container
from wire_server.cli.ingest import tell_changes
from wire_server.serve.background import REFUSED, RESTED


class _Rest:
    """Ends this process when it has worked and then been idle. The next one watches without the models or LanceDB."""

    def __init__(self) -> None:
        self._tell, self._log = tell_changes(as_json=False, error=True), log_progress()
        self._timer, self._has_worked = threading.Timer(0, lambda: None), False

    def progress(self, stage: str, done: int, total: int) -> None:
        self._timer.cancel()
        self._log(stage, done, total)

    def passed(self, outcome: IngestReport | WireError) -> None:
        self._tell(outcome)
        if isinstance(outcome, IngestReport):
            self._has_worked |= bool(outcome.added or outcome.updated or outcome.removed or outcome.embedded)
        if self._has_worked:
            self._timer.cancel()
            self._timer = threading.Timer(limit("WIRE_REST_SECONDS"), os._exit, [RESTED])
            self._timer.daemon = True
            self._timer.start()


def _ingest_for_ever(location: str, options: str, *paths: str) -> None:
    rest = _Rest()
    open_container(location).ingest(paths, progress=rest.progress, watch=rest.passed, **json.loads(options))


if __name__ == "__main__":
    end_with_parent()
    try:
        _ingest_for_ever(*sys.argv[1:])
    except WireError as error:
        print(f"wire: {error}", file=sys.stderr)
        sys.exit(REFUSED if error.code in ("bad_request", "not_found") else 1)
    except KeyboardInterrupt:
        sys.exit(REFUSED)
