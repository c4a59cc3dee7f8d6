"""Puts off building validators until they are used. Only the command line does this, since the process is then ours."""

import functools
from collections.abc import Callable
from typing import Any

import pydantic

_UNUSED_CLIENT = "lance_namespace_urllib3_client."


@functools.cache
def defer_unused_validators() -> None:
    """Importing LanceDB and the MCP SDK is mostly that, for a REST client and protocol messages that we never meet."""
    pydantic.BaseModel.model_config["defer_build"] = True
    validate_call: Any = pydantic.validate_call

    def deferring(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
        if function is None or not function.__module__.startswith(_UNUSED_CLIENT):
            return validate_call(function, **options)
        return functools.wraps(function)(lambda *given, **named: validate_call(function, **options)(*given, **named))

    pydantic.validate_call = deferring
