"""Child processes, and the cores there are for them."""

import contextlib
import os
import subprocess
import sys
import threading
import time
from typing import Any

from ingest.runtime import system

POLITE = 5  # beside a busy process, a thread then gets a quarter of the core
BELOW_NORMAL, NO_WINDOW = 0x4000, 0x8000000  # Windows' priority class, and its flag against a console for each child


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def give_way() -> None:
    """Lower this thread's priority, or outside Linux the process's. At the lowest, a busy machine would starve it."""
    if system.NAME == system.WINDOWS:
        import psutil

        with contextlib.suppress(psutil.Error):
            psutil.Process().nice(BELOW_NORMAL)
        return
    with contextlib.suppress(OSError):
        os.setpriority(os.PRIO_PROCESS, 0, max(os.getpriority(os.PRIO_PROCESS, 0), POLITE))


def spawn(module: str, *arguments: str, **options: Any) -> "subprocess.Popen[bytes]":
    """Run one of our modules. -P keeps an `ingest.py` in the user's working directory from being imported as ours."""
    environment = {**os.environ, "WIRE_PARENT": str(os.getpid()), "PYTHONIOENCODING": "utf-8:backslashreplace"}
    options.setdefault("stdin", subprocess.DEVNULL)
    if system.NAME == system.WINDOWS:
        options["creationflags"] = NO_WINDOW
    return subprocess.Popen([sys.executable, "-P", "-m", module, *arguments], env=environment, **options)


def end_with_parent() -> None:
    """In a spawned child: leave when the parent has gone, even if it was killed and could not say so."""
    parent = int(os.environ.get("WIRE_PARENT", 0))

    def watch() -> None:
        if system.NAME == system.WINDOWS:  # there the parent's id never changes, and is a launcher's in a venv
            import psutil

            with contextlib.suppress(psutil.NoSuchProcess):
                psutil.Process(parent).wait()
        else:
            while os.getppid() == parent:
                time.sleep(0.3)
        os._exit(1)

    if parent:
        threading.Thread(target=watch, daemon=True).start()
