"""The flow stage: from the prior of each token to a latent for each frame."""

from dataclasses import dataclass
from typing import Generic

from hayakoe_wyoming.network.layers import Layers
from hayakoe_wyoming.network.ops import T
from hayakoe_wyoming.network.transformer import transformer

_COUPLINGS = 4
_DEPTH = 6
_KERNEL = 5


@dataclass(frozen=True)
class FlowInputs(Generic[T]):
    prior: T  # [tokens, 2 * latent width], from the text stage
    token_of_frame: T  # [frames], integers
    noise: T  # [frames, latent width], already scaled
    speaker: T  # [1], an integer


def flow_stage(network: Layers[T], inputs: FlowInputs[T]) -> T:
    """Return the latent, [frames, latent width]."""
    ops, width = network.ops, network.sizes.inter_channels
    prior = ops.rows(inputs.prior, inputs.token_of_frame)
    spread = ops.apply("exp", ops.columns(prior, width, 2 * width))
    z = ops.columns(prior, 0, width) + inputs.noise * spread
    low, high = ops.columns(z, 0, width // 2), ops.columns(z, width // 2, width)
    # The channels are reversed before each coupling. Reversing its weights instead is free.
    for index in reversed(range(_COUPLINGS)):
        coupling = network["flow"]["flows"][2 * index]
        if index % 2:
            low = low - _shift(coupling, high, inputs.speaker, channel_order=-1)
        else:
            high = high - _shift(coupling, low, inputs.speaker, channel_order=1)
    return ops.join_columns(low, high)


def _shift(layers: Layers[T], x: T, speaker: T, channel_order: int) -> T:
    half, hidden = layers.sizes.inter_channels // 2, layers.sizes.hidden_channels
    weight, bias = layers["pre"].pointwise_weights(half, hidden)
    x = layers.ops.linear(x, weight[:, ::channel_order], bias)
    x = transformer(layers["enc"], x, speaker, _DEPTH, _KERNEL)
    weight, bias = layers["post"].pointwise_weights(hidden, half)
    return layers.ops.linear(x, weight[::channel_order], bias[::channel_order])
