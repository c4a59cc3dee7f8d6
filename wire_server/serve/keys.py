"""Named keys for the HTTP server. Only their hashes are kept."""

import hashlib
import hmac
import re
import secrets
from collections.abc import Sequence

from ingest.api.runtime import BadRequestError, NotFoundError, WireError, now
from ingest.api.store import Key, Store, all_keys, editing_keys
from wire_server.serve.cards import READING, TOOLS


class BudgetSpentError(WireError):
    code = "budget_spent"


def _hash(secret: str) -> str:
    """A secret of 256 random bits needs no slow hash."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def key_for(keys: Sequence[Key], secret: str) -> Key | None:
    hashed = _hash(secret)
    return next((key for key in keys if hmac.compare_digest(key.hash, hashed) and not key.revoked), None)


def create(store: Store, name: str, tools: Sequence[str], budget: int | None) -> tuple[Key, str]:
    """The key and its secret, which cannot be shown again. Without `tools`, it gets those that only read."""
    if not re.fullmatch(r"\w[\w.@-]{0,63}", name):
        raise BadRequestError("A key's name has 1 to 64 letters, digits, dots, hyphens or @. Choose another.")
    named = [f"wire_{tool.strip().removeprefix('wire_')}" for listed in tools for tool in listed.split(",")]
    if unknown := [tool for tool in named if tool not in TOOLS]:
        raise BadRequestError(f"There is no tool {unknown[0]}. Tools: {', '.join(TOOLS)}.")
    secret = f"wire_{secrets.token_urlsafe(32)}"
    allowed = [tool.name for tool in TOOLS.values() if tool.name in (named or READING)]
    key = Key(name=name, hash=_hash(secret), tools=allowed, budget=budget, created=now())
    with editing_keys(store) as keys:
        if any(other.name == name and not other.revoked for other in keys):
            raise BadRequestError(f"There is already a key called {name}. Revoke it first, or choose another name.")
        keys.append(key)
    return key, secret


def revoke(store: Store, name: str) -> None:
    """A revoked key stays listed, so that revoking the last one does not open the server."""
    if not any(key.name == name for key in all_keys(store)):
        raise NotFoundError(f"There is no key called {name}. `wire keys list` shows them.")
    with editing_keys(store) as keys:
        for key in (key for key in keys if key.name == name):
            key.revoked = key.revoked or now()


def charge(store: Store, charged: Key) -> None:
    if charged.budget is None:
        return
    with editing_keys(store) as keys:
        for key in (key for key in keys if key.hash == charged.hash):
            if key.used >= charged.budget:
                raise BudgetSpentError(
                    f"The key {key.name} has spent its budget of {key.budget} calls. Ask for a new key."
                )
            key.used += 1
