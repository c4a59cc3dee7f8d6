"""The HTTP server's keys as a container keeps them, so that every server of it knows them."""

from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import BaseModel, TypeAdapter, ValidationError

from ingest.runtime.errors import StoreError
from ingest.store.files import Stored
from ingest.store.store import Store

FILE = "keys.json"
WAIT = 30  # seconds


class Key(BaseModel):
    name: str
    hash: str
    tools: list[str]
    budget: int | None = None  # calls, in all
    used: int = 0  # counted only where there is a budget
    created: str
    revoked: str | None = None


_KEYS = TypeAdapter(list[Key])


def _parse(stored: Stored | None) -> list[Key]:
    try:
        return _KEYS.validate_json(stored.data) if stored else []
    except ValidationError:
        raise StoreError(
            f"The container's {FILE} is damaged. Restore it from a backup, or delete it and create the keys again."
        ) from None


def all_keys(store: Store) -> list[Key]:
    """Read each time, so that a revoked key stops at once."""
    with store.explained():
        return _parse(store.files.read(FILE))


@contextmanager
def editing_keys(store: Store) -> Iterator[list[Key]]:
    store.claim()
    with store.explained(), store.files.lock("keys", WAIT):
        stored = store.files.read(FILE)
        keys = _parse(stored)
        yield keys
        store.files.write(FILE, _KEYS.dump_json(keys, indent=1), stored)
