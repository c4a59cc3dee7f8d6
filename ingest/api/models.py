"""Fetching and running models."""

from ingest.models.cache import embedder_named
from ingest.models.fetch import pinned, slowness
from ingest.models.llm import Endpoint, Message, ToolCard
from ingest.models.load import Model, load

__all__ = ["Endpoint", "Message", "Model", "ToolCard", "embedder_named", "load", "pinned", "slowness"]
