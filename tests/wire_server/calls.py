"""A tool's call, as a server makes it."""

import json

import jsonschema

from wire_server.serve.transports.protocol import card
from wire_server.serve.transports.service import Caller, Service


def call(container, tool, **arguments):
    """The data and the text, after the checks that hold for every reply."""
    used, result = Service(container, audit=True).call(Caller("test"), f"wire_{tool}", arguments)
    data, text = result.data(), used.render(result)
    jsonschema.validate(data, card(used).output_schema)
    assert max(len(json.dumps(data, ensure_ascii=False)), len(text)) <= 24_000
    return data, text
