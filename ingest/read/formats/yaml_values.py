"""YAML to plain values that JSON can hold."""

import re
from typing import Any

import yaml

from ingest.runtime.errors import UnreadableError
from ingest.text.blobs import without_blobs

MOST_VALUES = 5_000_000  # aliases can make a few lines stand for billions
DEEPEST = 100
_TYPED = re.compile(r"(?P<whole>-?(?:0|[1-9]\d{0,17}))|(?P<real>-?\d{1,18}\.\d*[1-9]|-?\d{1,18}\.0)")
_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}


def load_yaml(text: str, most: int = MOST_VALUES) -> list[Any]:
    """Each document of a stream. Tags are ignored, and `no`, `010` and `1.10` stay as their author wrote them."""
    left = min(most, max(100_000, 10 * len(text)))

    def value(node: yaml.Node, depth: int) -> Any:
        nonlocal left
        left -= 1
        if left < 0 or depth > DEEPEST:
            raise UnreadableError(f"its YAML nests deeper than {DEEPEST} levels, or its aliases multiply without end")
        if isinstance(node, yaml.SequenceNode):
            return [value(item, depth + 1) for item in node.value]
        if isinstance(node, yaml.MappingNode):
            pairs = {str(value(key, depth + 1)): value(item, depth + 1) for key, item in node.value}
            merged = pairs.pop("<<") if isinstance(pairs.get("<<"), dict) else {}
            return {**merged, **pairs}
        return _scalar(node.value, quoted=bool(getattr(node, "style", None)))

    try:
        return [value(node, 0) for node in yaml.compose_all(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))]
    except yaml.YAMLError as error:
        raise UnreadableError(f"it is not valid YAML ({' '.join(str(error).split())[:160]})") from None


def _scalar(text: str, quoted: bool) -> Any:
    if not quoted and text.lower() in _WORDS:
        return _WORDS[text.lower()]
    if not quoted and (number := _TYPED.fullmatch(text)):
        return int(text) if number["whole"] else float(text)
    return without_blobs(text)
