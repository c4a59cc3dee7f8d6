"""Halves the time that importing LanceDB takes. Only the command line does this, since the process is then ours."""

import functools
from collections.abc import Callable
from typing import Any

import pydantic

_UNUSED_CLIENT = "lance_namespace_urllib3_client."


@functools.cache
def defer_unused_validators() -> None:
    """LanceDB imports a REST client that we never call, whose hundreds of methods each build a validator at once."""
    validate_call: Any = pydantic.validate_call

    def deferring(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
        if function is None or not function.__module__.startswith(_UNUSED_CLIENT):
            return validate_call(function, **options)
        return functools.wraps(function)(lambda *given, **named: validate_call(function, **options)(*given, **named))

    pydantic.validate_call = deferring
