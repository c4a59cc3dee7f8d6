"""The base of every tool's arguments: forgiving about form, strict about meaning."""

import difflib
import json
import re
import types
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, Literal, Self, Union, get_args, get_origin

from pydantic import BaseModel, ConfigDict, PrivateAttr, ValidationError, model_validator
from pydantic.alias_generators import to_camel

from ingest.api.runtime import BadRequestError
from ingest.api.text import shorten

LONGEST_ECHO = 2000
DEEPEST = 100  # levels of a note's objects; JSON parsers give up at about 200


class Lenient(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, extra="forbid", coerce_numbers_to_str=True)
    synonyms: ClassVar[dict[str, str]] = {}

    @model_validator(mode="before")
    @classmethod
    def _loosen(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            return given
        fields = {_bare(name): field for name, field in cls.model_fields.items()}
        loosened: dict[str, Any] = {}
        for name, value in given.items():
            field = fields.get(cls.synonyms.get(_bare(name), _bare(name)))
            if field is None:
                loosened[name] = value
            elif value is not None:
                value = _as_meant(value, field.annotation)
                if loosened.setdefault(str(field.alias), value) != value:
                    raise ValueError(f"{field.alias} was given twice, with different values")
        return loosened


class Arguments(Lenient):
    caps: ClassVar[dict[str, int]] = {}
    _notes: list[str] = PrivateAttr(default_factory=list)

    @classmethod
    def parse(cls, given: Mapping[str, Any] | None) -> Self:
        try:
            json.dumps(given, ensure_ascii=False, default=str).encode()
            arguments = cls.model_validate(given or {})
        except UnicodeEncodeError:
            raise cls.refusal("An argument holds half of a surrogate pair. Send valid Unicode.") from None
        except RecursionError:
            raise cls.refusal(f"An argument is nested more than {DEEPEST} levels deep. Flatten it.") from None
        except ValidationError as error:
            raise cls.refusal(" ".join(cls._explain(problem) for problem in error.errors()[:5])) from None
        for name, most in cls.caps.items():
            if (getattr(arguments, name) or 0) > most:
                setattr(arguments, name, most)
                arguments._notes.append(f"{name} was lowered to {most}, its maximum.")
        return arguments

    @classmethod
    def refusal(cls, reason: str) -> BadRequestError:
        return BadRequestError(f"{reason} {cls.parameters()}")

    @classmethod
    def parameters(cls) -> str:
        names = (f"{field.alias}{' (required)' if field.is_required() else ''}" for field in cls.model_fields.values())
        return f"Parameters: {', '.join(names)}."

    @classmethod
    def _explain(cls, problem: Mapping[str, Any]) -> str:
        place = shorten(".".join(map(str, problem["loc"])), 80)
        described = {field.alias: field.description for field in cls.model_fields.values()}
        advice = described.get(problem["loc"][0], "") if problem["loc"] else ""
        if problem["type"] == "extra_forbidden":
            return f"Unknown argument {place}.{did_you_mean(place, map(str, described))}" + (
                f" {advice}" if advice else ""
            )
        message = "is required" if problem["type"] == "missing" else problem["msg"].removeprefix("Value error, ")
        return f"{place}: {message}. Send: {advice}" if place else f"{message}."

    @property
    def notes(self) -> list[str]:
        return list(self._notes)

    def continued(self, offset: int) -> str:
        exact = json.dumps(
            {**self.model_dump(by_alias=True, exclude_unset=True, mode="json"), "offset": offset}, ensure_ascii=False
        )
        return (
            f"Next page: {exact}"
            if len(exact) < LONGEST_ECHO
            else f'Next page: the same arguments, with "offset": {offset}'
        )

    def refuse_unused(self, mode: str, usable: Iterable[str]) -> None:
        """Dropping an argument would silently drop a filter."""
        unused = self.model_fields_set - {*usable, "mode", "response_format"}
        if names := sorted(to_camel(name) for name in unused if getattr(self, name) not in ([], "")):
            takes = ", ".join(map(to_camel, usable))
            raise self.refusal(
                f"Mode {mode} cannot use {', '.join(names)}: leave it out or change the mode. This mode takes {takes}."
            )


def did_you_mean(given: str, real: Iterable[str]) -> str:
    close = difflib.get_close_matches(given[:200], list(real), n=1)
    return f" Did you mean {close[0]}?" if close else ""


def _bare(name: str) -> str:
    return re.sub("[_-]", "", str(name)).lower()


def _as_meant(value: Any, annotation: Any) -> Any:
    kinds = get_args(annotation) if get_origin(annotation) in (Union, types.UnionType) else (annotation,)
    kind = next(kind for kind in kinds if kind is not type(None))
    structured = get_origin(kind) in (list, dict) or (isinstance(kind, type) and issubclass(kind, BaseModel))
    if structured and isinstance(value, str) and value.lstrip()[:1] in ("[", "{"):
        try:
            parsed = json.loads(value)
            value = parsed if not isinstance(parsed, list) or all(isinstance(i, str | dict) for i in parsed) else value
        except (ValueError, RecursionError):
            pass  # a name that starts with a bracket
    if get_origin(kind) is list:
        return [_as_meant(item, get_args(kind)[0]) for item in (value if isinstance(value, list | tuple) else [value])]
    if get_origin(kind) is Literal and isinstance(value, str):
        return value.strip().lower()
    return str(value) if kind is int and isinstance(value, bool) else value


def input_schema(model: type[BaseModel]) -> dict[str, Any]:
    """Flat and lean: no $ref, no titles, no unions with null, no bounds that the server is lenient about."""
    schema = model.model_json_schema()
    definitions = schema.pop("$defs", {})

    def flat(node: dict[str, Any]) -> dict[str, Any]:
        if "anyOf" in node:
            options = [option for option in node.pop("anyOf") if option.get("type") != "null"]
            node = {**(options[0] if len(options) == 1 else {"type": [o["type"] for o in options]}), **node}
        if "$ref" in node:
            node = {**definitions[node["$ref"].rpartition("/")[2]], **node}
        kept: dict[str, Any] = {key: node[key] for key in ("type", "enum", "description", "required") if key in node}
        if node.get("default") not in (None, [], 0):
            kept["default"] = node["default"]
        if "items" in node:
            kept["items"] = flat(node["items"])
        if "properties" in node:
            kept["properties"] = {name: flat(child) for name, child in node["properties"].items()}
        return kept

    return {
        **flat({key: value for key, value in schema.items() if key != "description"}),
        "additionalProperties": False,
    }
