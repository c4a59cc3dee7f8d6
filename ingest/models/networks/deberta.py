"""DeBERTa v3, as the graph's judge has it."""

import numpy as np

from ingest.models.networks.bert import after_attention
from ingest.models.networks.graph import Config, Graph


def deberta(graph: Graph, config: Config) -> str:
    """A cross-encoder's scores. Attention also weighs each query and each key against the distance between them."""
    ids, epsilon, heads = graph.input("input_ids"), config["layer_norm_eps"], config["num_attention_heads"]
    size, longest = config["hidden_size"] // heads, config["max_position_embeddings"]
    scale = (3 * size) ** -0.5
    states = graph.words(ids, "deberta.embeddings.word_embeddings")
    states = graph.norm(states, "deberta.embeddings.LayerNorm", epsilon)

    # Only the rows for distances that occur in this text are worked on.
    rows = graph.add("Gather", _buckets(config), graph.add("Add", graph.distances(graph.places(ids)), longest))
    lowest, highest = (graph.add(end, graph.add("Reshape", rows, [-1])) for end in ("ReduceMin", "ReduceMax"))
    table = graph.weight("deberta.encoder.rel_embeddings.weight")[None]
    spans = graph.add("Slice", table, lowest, graph.add("Add", highest, 1), [1])
    spans = graph.norm(spans, "deberta.encoder.LayerNorm", epsilon)
    by_query = graph.add("Add", graph.add("Sub", rows, lowest), np.zeros((1, heads, 1, 1), np.int64))
    by_key = graph.add("Transpose", by_query, perm=[0, 1, 3, 2])

    def against(tokens: str, distances: str, wanted: str) -> str:
        left, right = (
            graph.add("Transpose", graph.add("Reshape", value, [1, -1, heads, size]), perm=order)
            for value, order in ((tokens, [0, 2, 1, 3]), (distances, [0, 2, 3, 1]))
        )
        return graph.add("GatherElements", graph.add("MatMul", left, right), wanted, axis=3)

    for number in range(config["num_hidden_layers"]):
        layer = f"deberta.encoder.layer.{number}"
        names = [f"{layer}.attention.self.{part}_proj" for part in ("query", "key", "value")]
        query, key, value = graph.split(graph.dense(states, *names), 3)
        span_queries, span_keys = graph.split(graph.dense(spans, *names[:2]), 2)
        of_keys = graph.add("Transpose", against(key, span_queries, by_key), perm=[0, 1, 3, 2])
        bias = graph.add("Mul", graph.add("Add", against(query, span_keys, by_query), of_keys), scale)
        attended = graph.attend(query, key, value, heads, bias, scale=scale)
        states = after_attention(graph, config, layer, states, attended)
    pooled = graph.exact_dense(graph.add("Gather", states, 0, axis=1), "pooler.dense")
    return graph.exact_dense(graph.gelu(pooled), "classifier")


def _buckets(config: Config) -> np.ndarray:
    """The table's row for each distance, from the most negative. Far ones share rows, on a logarithmic scale."""
    longest, count = config["max_position_embeddings"], config["position_buckets"]
    distances, exact = np.arange(-longest, longest), count // 2
    far = np.log(np.maximum(np.abs(distances), exact) / exact) / np.log((longest - 1) / exact)
    buckets = np.clip(distances, -exact, exact) + np.sign(distances) * np.ceil(far * (exact - 1))
    return np.asarray(np.clip(buckets + count, 0, 2 * count - 1), np.int64)
