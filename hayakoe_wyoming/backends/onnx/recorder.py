"""The network's tensor operations, recorded as compiled layers where heavy, else as ONNX nodes."""

from dataclasses import replace

import numpy as np
from onnx import TensorProto

from hayakoe_wyoming.backends.kernels.attention import Attention
from hayakoe_wyoming.backends.kernels.blocking import Blocking
from hayakoe_wyoming.backends.kernels.convolution import Convolution
from hayakoe_wyoming.backends.kernels.norm import Norm
from hayakoe_wyoming.backends.onnx.graph import Graph
from hayakoe_wyoming.backends.onnx.value import Source, Value
from hayakoe_wyoming.network.ops import LAYER_NORM_EPSILON, Function, Weights


class Recorder:
    """`most_points` bounds the Toom-Cook tiles; with 0 every convolution is direct."""

    def __init__(self, graph: Graph, most_points: int) -> None:
        self._graph = graph
        self._most_points = most_points

    def input(self, name: str, width: int, *, is_broadcast: bool = False) -> Value:
        self._graph.input(name, np.float32, 1 if is_broadcast else None, width)
        return Value(self._graph, name, width, is_broadcast)

    def integer_input(self, name: str, *, is_broadcast: bool = False) -> Value:
        self._graph.input(name, np.int64, 1 if is_broadcast else None)
        return Value(self._graph, name, 1, is_broadcast)

    def constant(self, value: Weights) -> Value:
        return Value(self._graph, self._graph.floats(value), value.shape[-1], is_broadcast=True)

    def rows(self, table: Value, indices: Value) -> Value:
        return replace(table.then("Gather", indices.name), is_broadcast=indices.is_broadcast)

    def columns(self, x: Value, start: int, stop: int) -> Value:
        bounds = map(self._graph.integers, (start, stop, -1))
        return replace(x.then("Slice", *bounds), width=stop - start)

    def join_columns(self, left: Value, right: Value) -> Value:
        return replace(left.then("Concat", right.name, axis=-1), width=left.width + right.width)

    def unfold(self, x: Value, rate: int) -> Value:
        return replace(x.reshaped(-1, x.width // rate), width=x.width // rate, source=x.origin)

    def linear(self, x: Value, weight: Weights, bias: Weights | None = None) -> Value:
        y = replace(x.then("MatMul", self._graph.floats(weight.T)), width=len(weight))
        return y if bias is None else y + self.constant(bias)

    def conv(self, x: Value, weight: Weights, bias: Weights, dilation: int = 1) -> Value:
        sizes = Blocking(weight.shape, self._most_points, self._graph.cpu)
        kernel = Convolution(sizes, x.origin.slope)
        layer = self._graph.layer(kernel, sizes.packed(weight, bias), x.origin.name, dilation)
        return Value(self._graph, layer.y, len(weight), convolution=layer)

    def depthwise_conv(self, x: Value, weight: Weights, bias: Weights, dilation: int) -> Value:
        image = x.reshaped(1, 1, -1, x.width).then("Transpose", perm=[0, 3, 1, 2])
        y = image.then(
            "Conv",
            self._graph.floats(weight[:, :, None]),
            self._graph.floats(bias),
            dilations=[1, dilation],
            pads=[0, dilation * (weight.shape[2] // 2)] * 2,
            group=x.width,
        )
        return y.then("Transpose", perm=[0, 2, 3, 1]).reshaped(-1, x.width)

    def attention(self, x: Value, heads: int, relative: Weights) -> Value:
        kernel = Attention(heads, x.width // 3 // heads, self._graph.cpu)
        return Value(self._graph, self._graph.layer(kernel, relative, x.plain_name).y, x.width // 3)

    def layer_norm(self, x: Value, gain: Weights, bias: Weights) -> Value:
        """On the side that has x, as each change of side costs a call from Python."""
        if x.convolution:
            layer = self._graph.layer(Norm(x.width, self._graph.cpu), [gain, bias], x.name)
            return Value(self._graph, layer.y, x.width)
        operands = map(self._graph.floats, (gain, bias))
        return x.then("LayerNormalization", *operands, epsilon=LAYER_NORM_EPSILON)

    def apply(self, function: Function, x: Value) -> Value:
        return self.leaky_relu(x, 0.0) if function == "relu" else x.then(function.capitalize())

    def leaky_relu(self, x: Value, slope: float) -> Value:
        return replace(x.then("LeakyRelu", alpha=slope), source=Source(x.plain_name, slope))

    def clip(self, x: Value, low: float, high: float) -> Value:
        return x.then("Clip", self._graph.floats(low), self._graph.floats(high))

    def at_least(self, x: Value, bound: Value) -> Value:
        flags = x.then("GreaterOrEqual", bound.name)
        return replace(flags.then("Cast", to=TensorProto.FLOAT), width=bound.width)
