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
    """A lease ran out and went to another writer."""


class StoreError(WireError):
    code = "store_unavailable"


class ModelError(WireError):
    code = "model_unavailable"


class UnreadableError(WireError):
    """One file cannot be read. The ingest reports it and goes on."""


def first_line(error: BaseException) -> str:
    """A library's error, short enough to stand inside one of our messages."""
    return (str(error).strip() or type(error).__name__).splitlines()[0][:300]
