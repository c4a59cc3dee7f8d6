"""ModernBERT, as the default model has it."""

import numpy as np

from ingest.models.networks.graph import FUSED, Config, Graph


def modernbert(graph: Graph, config: Config) -> str:
    """The first token's state."""
    ids, epsilon, layers = graph.input("input_ids"), config["norm_eps"], config["num_hidden_layers"]
    places = graph.places(ids)
    turns = {reach: _turns(graph, config, places, config[f"{reach}_rope_theta"]) for reach in ("global", "local")}
    too_far = graph.add("Greater", graph.add("Abs", graph.distances(places)), config["local_attention"] // 2)
    window = graph.add("Unsqueeze", graph.add("Where", too_far, -1e4, 0.0), [0, 1])
    everywhere = graph.no_bias(places)
    states = graph.norm(graph.words(ids, "embeddings.tok_embeddings"), "embeddings.norm", epsilon)
    for number in range(layers):
        layer, is_local = f"layers.{number}", bool(number % config["global_attn_every_n_layers"])
        normed = graph.norm(states, f"{layer}.attn_norm", epsilon) if number else states
        query, key, value = graph.split(graph.dense(normed, f"{layer}.attn.Wqkv"), 3)
        turn = turns["local" if is_local else "global"]
        query, key = (_turned(graph, one, turn) for one in (query, key))
        attended = graph.attend(query, key, value, config["num_attention_heads"], window if is_local else everywhere)
        states = graph.add("Add", states, graph.dense(attended, f"{layer}.attn.Wo"))
        normed, inner = graph.norm(states, f"{layer}.mlp_norm", epsilon), config["intermediate_size"]
        signal, gate = (graph.dense(normed, f"{layer}.mlp.Wi", rows=slice(at, at + inner)) for at in (0, inner))
        states = graph.add("Add", states, graph.dense(graph.add("Mul", graph.gelu(signal), gate), f"{layer}.mlp.Wo"))
    return graph.add("Gather", graph.norm(states, "final_norm", epsilon), 0, axis=1)


def _turns(graph: Graph, config: Config, places: str, base: float) -> list[tuple[str, str]]:
    """The cosines and sines by which each place turns a head's pairs of numbers."""
    size = config["hidden_size"] // config["num_attention_heads"]
    column = graph.add("CastLike", graph.add("Unsqueeze", places, [1]), 0.0)
    angles = graph.add("Mul", column, 1 / (float(base) ** (np.arange(0, size, 2) / size)).astype(np.float32))
    nothing = graph.add("Mul", angles, 0.0)
    return [(graph.add("Cos", angles), nothing), (nothing, graph.add("Sin", angles))]


def _turned(graph: Graph, value: str, turn: list[tuple[str, str]]) -> str:
    """By the cosines and by the sines apart, since one step would round otherwise than the original does."""
    return graph.add("Add", *(graph.add("RotaryEmbedding", value, [0], *part, domain=FUSED) for part in turn))
