"""The decoder stage, a HiFi-GAN: from the latent to sound."""

from functools import reduce
from operator import add

import numpy as np

from hayakoe_wyoming.network.layers import Layers
from hayakoe_wyoming.network.ops import T, Weights
from hayakoe_wyoming.voices.config import Architecture

_END_KERNEL = 7
_SLOPE = 0.1
_LAST_SLOPE = 0.01


def decoder_stage(network: Layers[T], latent: T, speaker: T) -> T:
    """Return samples, [frames * hop length, 1]."""
    layers, ops, sizes = network["dec"], network.ops, network.sizes
    width, blocks = sizes.upsample_initial_channel, _blocks(sizes)
    x = layers["conv_pre"].conv(latent, sizes.inter_channels, width, _END_KERNEL)
    x, scale = x + layers["cond"].pointwise_condition(speaker, width), 1.0
    for index in range(len(sizes.upsample_rates)):
        x = _upsample(layers["ups"][index], ops.leaky_relu(x, _SLOPE), index, scale)
        width //= 2
        outputs = (
            _residual_block(layers["resblocks"][number], x, width, kernel, dilations)
            for number, (kernel, dilations) in enumerate(blocks, index * len(blocks))
        )
        # Their mean: the division passes through the leaky ReLU into the next weights.
        x, scale = reduce(add, outputs), 1 / len(blocks)
    weight = layers["conv_post"].tensor("weight", 1, width, _END_KERNEL) * scale
    return ops.apply("tanh", ops.conv(ops.leaky_relu(x, _LAST_SLOPE), weight, np.zeros(1)))


def decoder_reach(sizes: Architecture) -> int:
    """The frames each way that a frame's sound depends on."""
    block_reach = max(
        sum((dilation + 1) * (kernel // 2) for dilation in dilations)
        for kernel, dilations in _blocks(sizes)
    )
    rows = _END_KERNEL // 2
    for kernel, rate in zip(
        sizes.upsample_kernel_sizes[::-1], sizes.upsample_rates[::-1], strict=True
    ):
        rows = -(-(rows + block_reach) // rate) + _upsample_reach(kernel, rate)
    return rows + _END_KERNEL // 2


def _blocks(sizes: Architecture) -> list[tuple[int, tuple[int, ...]]]:
    return list(zip(sizes.resblock_kernel_sizes, sizes.resblock_dilation_sizes, strict=True))


def _residual_block(
    layers: Layers[T], x: T, width: int, kernel: int, dilations: tuple[int, ...]
) -> T:
    leaky_relu = layers.ops.leaky_relu
    for index, dilation in enumerate(dilations):
        y = layers["convs1"][index].conv(leaky_relu(x, _SLOPE), width, width, kernel, dilation)
        x = layers["convs2"][index].conv(leaky_relu(y, _SLOPE), width, width, kernel) + x
    return x


def _upsample(layers: Layers[T], x: T, index: int, scale: float) -> T:
    sizes = layers.sizes
    rate, width = sizes.upsample_rates[index], sizes.upsample_initial_channel >> index
    weight = layers.tensor("weight", width, width // 2, sizes.upsample_kernel_sizes[index])
    bias = np.tile(layers.tensor("bias", width // 2), rate)
    return layers.ops.unfold(layers.ops.conv(x, _polyphase(weight * scale, rate), bias), rate)


def _polyphase(weight: Weights, rate: int) -> Weights:
    """A transposed convolution's weight as a plain one that gives `rate` rows side by side."""
    inputs, outputs, kernel = weight.shape
    reach = _upsample_reach(kernel, rate)
    padding = reach * rate - (kernel - rate) // 2
    padded = np.pad(weight, [(0, 0), (0, 0), (padding, padding)])
    taps = padded.reshape(inputs, outputs, 2 * reach + 1, rate)[:, :, ::-1]
    return taps.transpose(3, 1, 0, 2).reshape(rate * outputs, inputs, -1)


def _upsample_reach(kernel: int, rate: int) -> int:
    return -(-(kernel - rate) // (2 * rate))
