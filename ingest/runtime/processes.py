"""Child processes, and the cores there are for them."""

import contextlib
import os
import subprocess
import sys
import threading
import time
from typing import Any

POLITE = 5  # beside a busy process, a thread then gets a quarter of the core


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def give_way() -> None:
    """Lower this thread's priority, where threads have their own. At the lowest, a busy machine would starve it."""
    if sys.platform == "linux":
        with contextlib.suppress(OSError):
            os.nice(POLITE)


def spawn(module: str, *arguments: str, **options: Any) -> "subprocess.Popen[bytes]":
    """Run one of our modules. -P keeps an `ingest.py` in the user's working directory from being imported as ours."""
    environment = {**os.environ, "WIRE_PARENT": str(os.getpid())}
    options.setdefault("stdin", subprocess.DEVNULL)
    return subprocess.Popen([sys.executable, "-P", "-m", module, *arguments], env=environment, **options)


def end_with_parent() -> None:
    """In a spawned child: leave when the parent has gone, even if it was killed and could not say so."""
    parent = int(os.environ.get("WIRE_PARENT", 0))

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.3)
        os._exit(1)

    if parent and os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()
