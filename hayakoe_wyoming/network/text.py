"""The text stage: from tokens to how long each lasts and how it should sound."""

from dataclasses import dataclass
from typing import Generic

from hayakoe_wyoming.network.durations import log_durations
from hayakoe_wyoming.network.layers import Layers
from hayakoe_wyoming.network.ops import T
from hayakoe_wyoming.network.tokens import LANGUAGES, TONES
from hayakoe_wyoming.network.transformer import transformer
from hayakoe_wyoming.voices.voice import STYLE_WIDTH, SYMBOLS

BERT_WIDTH = 1024


@dataclass(frozen=True)
class TextInputs(Generic[T]):
    symbols: T  # [tokens], integers
    tones: T  # [tokens], integers
    languages: T  # [tokens], integers
    bert: T  # [tokens, BERT_WIDTH]
    style: T  # [1, STYLE_WIDTH]
    speaker: T  # [1], an integer
    duration_noise: T  # [tokens, 2], already scaled
    sdp_ratio: T  # [1, 1]


def text_stage(network: Layers[T], inputs: TextInputs[T]) -> tuple[T, T]:
    """Return unrounded frames [tokens, 1] and the prior [tokens, mean + log spread]."""
    sizes, encoder = network.sizes, network["enc_p"]
    x = _embed(encoder, inputs)
    x = transformer(encoder["encoder"], x, inputs.speaker, sizes.n_layers, sizes.kernel_size)
    logs = log_durations(network, x, inputs.speaker, inputs.duration_noise, inputs.sdp_ratio)
    prior = encoder["proj"].pointwise(x, sizes.hidden_channels, 2 * sizes.inter_channels)
    return network.ops.apply("exp", logs), prior


def _embed(layers: Layers[T], inputs: TextInputs[T]) -> T:
    ops, width = layers.ops, layers.sizes.hidden_channels
    x = layers["bert_proj"].pointwise(inputs.bert, BERT_WIDTH, width)
    x = x + ops.linear(inputs.style, *layers["style_proj"].linear_weights(STYLE_WIDTH, width))
    for name, count, indices in (
        ("emb", SYMBOLS, inputs.symbols),
        ("tone_emb", TONES, inputs.tones),
        ("language_emb", LANGUAGES, inputs.languages),
    ):
        x = x + ops.rows(ops.constant(layers[name].tensor("weight", count, width)), indices)
    return x * float(width**0.5)
