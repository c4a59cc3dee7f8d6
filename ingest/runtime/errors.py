"""Errors whose message is meant for the user: each names the cause and the remedy."""


class WireError(Exception):
    code = "failed"


class BadRequestError(WireError, ValueError):
    code = "bad_request"


class NotFoundError(WireError, LookupError):
    code = "not_found"


class BusyError(WireError):
    code = "busy"


class LostLockError(BusyError):
    """A lease ran out and went to another writer, or the container was deleted under its lock."""


class StoreError(WireError):
    code = "store_unavailable"


class DamagedError(StoreError):
    """A part of the container is unreadable, and `wire repair` is the remedy."""

    def __init__(self, uri: str, finding: str) -> None:
        super().__init__(
            f"The container at {uri} is damaged: {finding}. Nothing was changed. "
            "Run `wire repair` on it, which keeps its notes and verdicts."
        )
        self.finding = finding


class ModelError(WireError):
    code = "model_unavailable"


class BadAnswerError(ModelError):
    """A language model was reached, but this one answer cannot be used."""


class UnreadableError(WireError):
    """One file cannot be read. The ingest reports it and goes on."""


def first_line(error: BaseException) -> str:
    """A library's error, short enough to stand inside one of our messages."""
    return (str(error).strip() or type(error).__name__).splitlines()[0][:300]


def described(error: BaseException) -> str:
    """An error that nobody foresaw: its text alone, such as a missing key, often says nothing."""
    return f"{type(error).__name__}: {first_line(error)}".encode(errors="backslashreplace").decode()
