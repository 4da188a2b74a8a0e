"""The transformer that both the text encoder and the flow are made of."""

import numpy as np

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
    query, key, value = (layers[f"conv_{n}"].conv_weights(width, width, 1) for n in "qkv")
    weight, bias = (
        np.concatenate([q * head_width**-0.5, k, v])
        for q, k, v in zip(query, key, value, strict=True)
    )
    relative = [layers.tensor(f"emb_rel_{n}", 1, 2 * BAND_REACH + 1, head_width) for n in "kv"]
    attended = ops.attention(ops.conv(x, weight, bias), heads, np.concatenate(relative))
    return layers["conv_o"].conv(attended, width, width, 1)


def _feed_forward(layers: Layers[T], x: T, kernel: int) -> T:
    narrow, wide = layers.sizes.hidden_channels, layers.sizes.filter_channels
    x = layers.ops.apply("relu", layers["conv_1"].conv(x, narrow, wide, kernel))
    return layers["conv_2"].conv(x, wide, narrow, kernel)
