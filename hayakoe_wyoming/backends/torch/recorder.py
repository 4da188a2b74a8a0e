"""The network's tensor operations, recorded once as a PyTorch function with its weights."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any, TypeAlias

import torch
from torch import Tensor, fx
from torch.nn import functional

from hayakoe_wyoming.backends.torch.device import Device, Kernels
from hayakoe_wyoming.network.ops import BAND_REACH, LAYER_NORM_EPSILON, Function, Weights

Value: TypeAlias = Any  # an fx.Proxy, which PyTorch's functions take though their types do not say

_FUNCTIONS: dict[Function, Callable[[Value], Value]] = {
    "relu": torch.relu,
    "gelu": functional.gelu,
    "tanh": torch.tanh,
    "exp": torch.exp,
    "sqrt": torch.sqrt,
    "softplus": functional.softplus,
    "softmax": partial(torch.softmax, dim=-1),
}


class Recorder:
    """The function takes a mask, 1 for each real row and 0 for padding, and then each `input`."""

    def __init__(self, device: Device, precision: torch.dtype) -> None:
        self._device = device
        self.precision = precision
        # Unlike fx.Tracer, this patches nothing that other threads are running.
        self._tracer = fx.proxy.GraphAppendingTracer(fx.Graph())
        self._weights: list[Tensor] = []
        self._inputs = 0
        self._weights_input = self.input()
        self._mask = self.input().to(precision).unsqueeze(1)

    def input(self) -> Value:
        self._inputs += 1
        return self._tracer.create_proxy("placeholder", f"input_{self._inputs}", (), {})

    def finish(self, outputs: Sequence[Value]) -> Kernels:
        self._tracer.graph.output([output.node for output in outputs])
        # The module is in a reference cycle. Kept outside it, the weights go when the voice does.
        return partial(fx.GraphModule({}, self._tracer.graph).forward, self._weights)

    def constant(self, value: Weights) -> Value:
        self._weights.append(self._device.upload(value, self.precision))
        return self._weights_input[len(self._weights) - 1]

    def rows(self, table: Value, indices: Value) -> Value:
        return table.index_select(0, indices)

    def columns(self, x: Value, start: int, stop: int) -> Value:
        return x[..., start:stop]

    def join_columns(self, left: Value, right: Value) -> Value:
        return torch.cat([left, right], -1)

    def unfold(self, x: Value, rate: int) -> Value:
        self._mask = self._mask.expand(-1, rate).reshape(-1, 1)
        return x.reshape(-1, x.size(1) // rate)

    def linear(self, x: Value, weight: Weights, bias: Weights | None = None) -> Value:
        offset = None if bias is None else self.constant(bias)
        return functional.linear(x, self.constant(weight), offset)

    def conv(self, x: Value, weight: Weights, bias: Weights, dilation: int = 1) -> Value:
        if weight.shape[2] == 1:
            return self.linear(x, weight[:, :, 0], bias)
        return self._conv(x, weight, bias, dilation, groups=1)

    def depthwise_conv(self, x: Value, weight: Weights, bias: Weights, dilation: int) -> Value:
        return self._conv(x, weight, bias, dilation, groups=len(weight))

    def _conv(self, x: Value, weight: Weights, bias: Weights, dilation: int, groups: int) -> Value:
        """Rows are a channels-last image of height 1, which tensor cores take as it lies."""
        image = (x * self._mask)[None, None].permute(0, 3, 1, 2)
        kernel = self.constant(weight.transpose(0, 2, 1)[:, None]).permute(0, 3, 1, 2)
        padding = 0, dilation * (weight.shape[2] // 2)
        y: Value = torch.conv2d(
            image, kernel, self.constant(bias), 1, padding, (1, dilation), groups
        )
        return y[0, :, 0].t()

    def layer_norm(self, x: Value, gain: Weights, bias: Weights) -> Value:
        operands = self.constant(gain), self.constant(bias)
        return torch.layer_norm(x, gain.shape, *operands, LAYER_NORM_EPSILON)

    def apply(self, function: Function, x: Value) -> Value:
        return _FUNCTIONS[function](x)

    def leaky_relu(self, x: Value, slope: float) -> Value:
        return functional.leaky_relu(x, slope)

    def clip(self, x: Value, low: float, high: float) -> Value:
        return x.clamp(low, high)

    def at_least(self, x: Value, bound: Value) -> Value:
        return x.ge(bound).to(self.precision)

    def attention(self, x: Value, heads: int, relative: Weights) -> Value:
        query, key, value = (x.unflatten(1, (3, heads, -1))[:, n].transpose(0, 1) for n in range(3))
        places, is_inside = self._band_places
        band = self.linear(query, relative[0]) * is_inside
        places = places.expand_as(band)
        scores = self._key_bias.baddbmm(query, key.transpose(1, 2))
        weights = scores.scatter_add_(2, places, band).softmax(2)
        nearby = self.linear(weights.gather(2, places) * is_inside, relative[1].T)
        return (weights.matmul(value) + nearby).transpose(0, 1).flatten(1)

    @cached_property
    def _key_bias(self) -> Value:
        """Keeps attention off the padding."""
        return (1 - self._mask.t()) * torch.finfo(self.precision).min

    @cached_property
    def _band_places(self) -> tuple[Value, Value]:
        """The key of each entry of a band, and whether it exists. All layers share them."""
        length, device = self._mask.size(0), self._mask.device
        keys: Value = torch.arange(-BAND_REACH, length + BAND_REACH, device=device)
        keys = keys.unfold(0, 2 * BAND_REACH + 1, 1)
        places = keys.clamp(0, length - 1)
        return places, places.eq(keys).to(self.precision)
