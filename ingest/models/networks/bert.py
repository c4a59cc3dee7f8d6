"""BERT, as the MiniLM models have it."""

from ingest.models.networks.graph import FUSED, Config, Graph


def bert(graph: Graph, config: Config) -> str:
    """A cross-encoder's scores, or else the mean of the tokens' states."""
    classifies = graph.has("classifier.weight")
    base = "bert." if classifies else ""
    ids, types = graph.input("input_ids"), graph.input("token_type_ids")
    states = graph.words(ids, f"{base}embeddings.word_embeddings")
    for table, rows in (("token_type", types), ("position", graph.places(ids))):
        found = graph.add("Gather", graph.weight(f"{base}embeddings.{table}_embeddings.weight"), rows)
        states = graph.add("Add", states, found)
    states = graph.norm(states, f"{base}embeddings.LayerNorm", config["layer_norm_eps"])
    everywhere = graph.no_bias(graph.places(ids))
    for number in range(config["num_hidden_layers"]):
        layer = f"{base}encoder.layer.{number}"
        projected = graph.dense(states, *(f"{layer}.attention.self.{part}" for part in ("query", "key", "value")))
        query, key, value = graph.split(projected, 3)
        attended = graph.attend(query, key, value, config["num_attention_heads"], everywhere)
        states = after_attention(graph, config, layer, states, attended)
    if not classifies:
        return graph.add("ReduceMean", states, axes=[1], keepdims=0)
    pooled = graph.exact_dense(graph.add("Gather", states, 0, axis=1), "bert.pooler.dense")
    return graph.exact_dense(graph.add("Tanh", pooled), "classifier")


def after_attention(graph: Graph, config: Config, layer: str, states: str, attended: str) -> str:
    epsilon, norm = config["layer_norm_eps"], f"{layer}.output.LayerNorm"
    total = graph.add("Add", states, graph.dense(attended, f"{layer}.attention.output.dense"))
    states = graph.norm(total, f"{layer}.attention.output.LayerNorm", epsilon)
    result = graph.dense(graph.gelu(graph.dense(states, f"{layer}.intermediate.dense")), f"{layer}.output.dense")
    parts = (graph.weight(f"{norm}.weight"), graph.weight(f"{norm}.bias"))
    return graph.add("SkipLayerNormalization", result, states, *parts, epsilon=epsilon, domain=FUSED)
