"""Reading in child processes, so that a file that hangs or crashes its parser fails alone."""

import contextlib
import os
import pickle
import queue
import sys
import threading
from typing import TYPE_CHECKING

from ingest.runtime.errors import UnreadableError, WireError, first_line
from ingest.runtime.processes import end_with_parent, spawn
from ingest.runtime.settings import limit

if TYPE_CHECKING:
    from ingest.read.prepare import Job, Prepared


class _Worker:
    def __init__(self) -> None:
        self.process = spawn("ingest.read.sandbox", stdin=-1, stdout=-1)

    def ask(self, job: "Job") -> "Prepared | UnreadableError":
        assert self.process.stdin and self.process.stdout
        seconds = limit("WIRE_MAX_READ_SECONDS")
        overdue = threading.Timer(seconds, self.process.kill)
        overdue.daemon = True
        overdue.start()
        try:
            pickle.dump(job, self.process.stdin)
            self.process.stdin.flush()
            answer: Prepared | UnreadableError = pickle.load(self.process.stdout)
            return answer
        except (EOFError, OSError, pickle.UnpicklingError):
            self.close()
            if overdue.finished.wait(0.1):
                return UnreadableError(f"reading it took over {seconds} s; split it, or raise WIRE_MAX_READ_SECONDS")
            return UnreadableError(
                f"its parser crashed (code {self.process.returncode}); it may be damaged, so save it again"
            )
        finally:
            overdue.cancel()

    def close(self) -> None:
        self.process.kill()
        with contextlib.suppress(OSError, ValueError):
            self.process.communicate()
        self.process.wait()


_idle: "queue.SimpleQueue[_Worker]" = queue.SimpleQueue()


def prepare_apart(job: "Job") -> "Prepared | UnreadableError":
    try:
        worker = _idle.get_nowait()
    except queue.Empty:
        worker = _Worker()
    answer = worker.ask(job)
    if worker.process.returncode is None:
        _idle.put(worker)
    return answer


def dismiss_workers() -> None:
    with contextlib.suppress(queue.Empty):
        while True:
            _idle.get_nowait().close()


def _work() -> None:
    answers = os.fdopen(os.dup(1), "wb")
    silence = os.open(os.devnull, os.O_WRONLY)  # parsers print, and panic, as they please
    os.dup2(silence, 1)
    from ingest.read.prepare import prepare

    os.dup2(silence, 2)
    if sys.platform == "linux":
        import resource

        with contextlib.suppress(ValueError):  # a lower limit is already set
            resource.setrlimit(resource.RLIMIT_DATA, (limit("WIRE_MAX_READ_MEMORY_MB") << 20,) * 2)
    jobs = os.fdopen(0, "rb")
    while jobs.peek(1):
        job = pickle.load(jobs)
        answer: Prepared | UnreadableError
        try:
            answer = prepare(job)
        except WireError as error:
            answer = UnreadableError(str(error))
        except MemoryError:
            answer = UnreadableError("reading it needs too much memory; split it, or raise WIRE_MAX_READ_MEMORY_MB")
        except RecursionError:
            answer = UnreadableError("it is nested too deeply; flatten it")
        except BaseException as error:  # a panic in a Rust parser is no Exception
            answer = UnreadableError(f"it is damaged, or not what its ending says ({first_line(error)}); save it again")
        pickle.dump(answer, answers)
        answers.flush()


if __name__ == "__main__":
    end_with_parent()
    _work()
