"""Whether a followed path can be read, without reading it."""

import os
from collections.abc import Callable

from ingest.discover.walk import discover, unreadable
from ingest.store.manifest import Root
from ingest.store.rows import Problem


def access_problems(root: Root, container: str, version_for: Callable[[str], str]) -> list[Problem]:
    """A walk notices a folder that cannot be listed. A file has to be opened, unless that would download it."""
    listing = discover(root.model_copy(update={"cloud_files": False}), container, version_for)
    problems = [problem for problem in listing.problems if problem.kind == "failed"]
    for file in listing.files:
        try:
            os.close(os.open(file.path, os.O_RDONLY))
        except FileNotFoundError:
            continue
        except OSError as error:
            problems.append(Problem(file.name, root.prefix, "failed", unreadable(error)))
    return problems
