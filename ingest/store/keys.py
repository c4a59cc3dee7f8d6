"""The HTTP server's keys as a container keeps them, so that every server of it knows them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from pydantic import BaseModel, TypeAdapter, ValidationError

from ingest.runtime.errors import DamagedError
from ingest.runtime.ids import now
from ingest.store.files import Stored, copy_of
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


def _parse(stored: Stored | None) -> list[Key] | None:
    try:
        return _KEYS.validate_json(stored.data) if stored else None
    except ValidationError:
        return None


def all_keys(store: Store) -> list[Key]:
    """Read each time, so that a revoked key stops at once. A lost file must not open the server to everyone."""
    stored = store.files.read(FILE)
    if stored is None and store.files.read(copy_of(FILE)) is None:
        return []
    if (keys := _parse(stored or store.files.read(FILE))) is None:
        raise DamagedError(store.files.uri, f"its {FILE} is {'unreadable' if stored else 'missing'}")
    return keys


def rescued_keys(store: Store) -> list[Key] | None:
    """From either copy. None if there were keys, and they are lost."""
    copies = [store.files.read(name) for name in (FILE, copy_of(FILE))]
    return next((keys for keys in map(_parse, copies) if keys is not None), None if any(copies) else [])


@contextmanager
def editing_keys(store: Store, read: Callable[[Store], list[Key]] = all_keys) -> Iterator[list[Key]]:
    store.claim()
    with store.files.lock("keys", WAIT):
        stored, copy = store.files.read(FILE), store.files.read(copy_of(FILE))
        keys = read(store)
        yield keys
        # In this order, a crash between the two never looks like a lost file.
        store.files.write(FILE, _KEYS.dump_json(keys, indent=1), stored)
        store.files.write(copy_of(FILE), _KEYS.dump_json(keys, indent=1), copy)


def copy_keys(store: Store) -> None:
    """Format 1 kept them once."""
    if store.files.read(copy_of(FILE)) is None and _parse(store.files.read(FILE)):
        with editing_keys(store):
            pass


def copy_is_damaged(store: Store) -> bool:
    copy = store.files.read(copy_of(FILE))
    return copy is not None and _parse(copy) is None


def mend_keys(store: Store) -> bool:
    """Whether the keys were saved. If not, a revoked one takes their place, so that the server stays closed."""
    saved = rescued_keys(store)
    stand_in = Key(name="lost", hash="", tools=[], created=now(), revoked=now())
    with editing_keys(store, lambda store: rescued_keys(store) or [stand_in] * (saved is None)):
        return saved is not None
