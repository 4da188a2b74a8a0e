"""The transformer that both the text encoder and the flow are made of."""

from hayakoe_wyoming.network.layers import Layers
from hayakoe_wyoming.network.ops import BAND_REACH, T

_CONDITIONED_LAYER = 2


def transformer(layers: Layers[T], x: T, speaker: T, depth: int, kernel: int) -> T:
    width = layers.sizes.hidden_channels
    for index in range(depth):
        if index == _CONDITIONED_LAYER:
            projection = layers["spk_emb_linear"].linear_weights(layers.sizes.gin_channels, width)
            x = x + layers.condition(speaker, *projection)
        attended = _attention(layers["attn_layers"][index], x)
        x = layers["norm_layers_1"][index].norm(x + attended, width)
        mixed = _feed_forward(layers["ffn_layers"][index], x, kernel)
        x = layers["norm_layers_2"][index].norm(x + mixed, width)
    return x


def _attention(layers: Layers[T], x: T) -> T:
    ops, width, heads = layers.ops, layers.sizes.hidden_channels, layers.sizes.n_heads
    head_width = width // heads

    def project(name: str, scale: float = 1.0) -> T:
        weight, bias = layers[name].pointwise_weights(width, width)
        return ops.split_heads(ops.linear(x, weight * scale, bias * scale), heads)

    relative_keys, relative_values = (
        layers.tensor(name, 1, 2 * BAND_REACH + 1, head_width)[0]
        for name in ("emb_rel_k", "emb_rel_v")
    )
    query = project("conv_q", head_width**-0.5)
    weights = ops.attention_weights(query, project("conv_k"), ops.linear(query, relative_keys))
    values = ops.matmul(weights, project("conv_v"))
    values = values + ops.linear(ops.band(weights), relative_values.T)
    return layers["conv_o"].pointwise(ops.merge_heads(values, heads), width, width)


def _feed_forward(layers: Layers[T], x: T, kernel: int) -> T:
    narrow, wide = layers.sizes.hidden_channels, layers.sizes.filter_channels
    x = layers.ops.apply("relu", layers["conv_1"].conv(x, narrow, wide, kernel))
    return layers["conv_2"].conv(x, wide, narrow, kernel)
