"""Named keys for the HTTP server. Only their hashes are kept, in the container, so every server of it knows them."""

import hashlib
import hmac
import re
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from pydantic import BaseModel, TypeAdapter, ValidationError

from ingest.runtime.errors import BadRequestError, NotFoundError, StoreError, WireError
from ingest.runtime.ids import now
from ingest.store.files import Stored
from ingest.store.store import Store
from wire_server.serve.cards import TOOLS

FILE = "keys.json"
WAIT = 30  # seconds


class BudgetSpentError(WireError):
    code = "budget_spent"


class Key(BaseModel):
    name: str
    hash: str
    tools: list[str]
    budget: int | None = None  # calls, in all
    used: int = 0  # counted only where there is a budget
    created: str
    revoked: str | None = None


_KEYS = TypeAdapter(list[Key])


def _hash(secret: str) -> str:
    """A secret of 256 random bits needs no slow hash."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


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


def key_for(keys: Sequence[Key], secret: str) -> Key | None:
    hashed = _hash(secret)
    return next((key for key in keys if hmac.compare_digest(key.hash, hashed) and not key.revoked), None)


@contextmanager
def editing(store: Store) -> Iterator[list[Key]]:
    store.claim()
    with store.explained(), store.files.lock("keys", WAIT):
        stored = store.files.read(FILE)
        keys = _parse(stored)
        yield keys
        store.files.write(FILE, _KEYS.dump_json(keys, indent=1), stored)


def create(store: Store, name: str, tools: Sequence[str], budget: int | None) -> tuple[Key, str]:
    """The key and its secret, which cannot be shown again. Without `tools`, it gets those that only read."""
    if not re.fullmatch(r"\w[\w.@-]{0,63}", name):
        raise BadRequestError("A key's name has 1 to 64 letters, digits, dots, hyphens or @. Choose another.")
    named = [f"wire_{tool.strip().removeprefix('wire_')}" for listed in tools for tool in listed.split(",")]
    if unknown := [tool for tool in named if tool not in TOOLS]:
        raise BadRequestError(f"There is no tool {unknown[0]}. Tools: {', '.join(TOOLS)}.")
    secret = f"wire_{secrets.token_urlsafe(32)}"
    allowed = [tool.name for tool in TOOLS.values() if (tool.name in named if named else not tool.writes)]
    key = Key(name=name, hash=_hash(secret), tools=allowed, budget=budget, created=now())
    with editing(store) as keys:
        if any(other.name == name and not other.revoked for other in keys):
            raise BadRequestError(f"There is already a key called {name}. Revoke it first, or choose another name.")
        keys.append(key)
    return key, secret


def revoke(store: Store, name: str) -> None:
    """A revoked key stays listed, so that revoking the last one does not open the server."""
    if not any(key.name == name for key in all_keys(store)):
        raise NotFoundError(f"There is no key called {name}. `wire keys list` shows them.")
    with editing(store) as keys:
        for key in (key for key in keys if key.name == name):
            key.revoked = key.revoked or now()


def charge(store: Store, charged: Key) -> None:
    if charged.budget is None:
        return
    with editing(store) as keys:
        for key in (key for key in keys if key.hash == charged.hash):
            if key.used >= charged.budget:
                raise BudgetSpentError(
                    f"The key {key.name} has spent its budget of {key.budget} calls. Ask for a new key."
                )
            key.used += 1
