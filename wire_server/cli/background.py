"""The child process in which `wire serve PATH` ingests."""

import sys

from ingest.api.runtime import WireError, end_with_parent
from wire_server.cli.common import log_progress, open_container
from wire_server.cli.ingest import tell_changes
from wire_server.serve.background import REFUSED


def _ingest_for_ever(location: str, model: str, graph: str, *paths: str) -> None:
    tell = tell_changes(as_json=False, error=True)
    open_container(location).ingest(paths, model=model or None, graph=bool(graph), progress=log_progress(), watch=tell)


if __name__ == "__main__":
    end_with_parent()
    try:
        _ingest_for_ever(*sys.argv[1:])
    except WireError as error:
        print(f"wire: {error}", file=sys.stderr)
        sys.exit(REFUSED if error.code in ("bad_request", "not_found") else 1)
    except KeyboardInterrupt:
        sys.exit(REFUSED)
