"""The stock models' networks, written as ONNX graphs and filled with their makers' weights. None needs torch."""

from collections.abc import Callable

from ingest.models.networks.bert import bert
from ingest.models.networks.deberta import deberta
from ingest.models.networks.graph import Config, Graph
from ingest.models.networks.modernbert import modernbert

# By the `model_type` in a model's config.json. Each gives the name of its result.
NETWORKS: dict[str, Callable[[Graph, Config], str]] = {"bert": bert, "deberta-v2": deberta, "modernbert": modernbert}
