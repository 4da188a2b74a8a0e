"""The network's tensor operations, recorded as ONNX nodes."""

from dataclasses import replace

import numpy as np
from onnx import TensorProto

from hayakoe_wyoming.backends.onnx.graph import Graph
from hayakoe_wyoming.backends.onnx.tiling import Tiling, recipe
from hayakoe_wyoming.backends.onnx.toom_cook import outputs_per_tile, transforms
from hayakoe_wyoming.backends.onnx.value import Value
from hayakoe_wyoming.network.ops import BAND_REACH, LAYER_NORM_EPSILON, Function, Weights

_LARGE_MATRIX = 192 * 192


class Recorder:
    """`most_points` bounds the Toom-Cook tiles; with 0 every convolution is direct."""

    def __init__(self, graph: Graph, most_points: int) -> None:
        self._graph = graph
        self._most_points = most_points
        self._band: tuple[str, str] | None = None

    def input(self, name: str, width: int, *, is_broadcast: bool = False) -> Value:
        self._graph.input(name, np.float32, 1 if is_broadcast else None, width)
        return Value(self._graph, name, width, is_broadcast=is_broadcast)

    def integer_input(self, name: str, *, is_broadcast: bool = False) -> Value:
        self._graph.input(name, np.int64, 1 if is_broadcast else None)
        return Value(self._graph, name, 1, is_broadcast=is_broadcast)

    def constant(self, value: Weights) -> Value:
        return Value(self._graph, self._graph.floats(value), value.shape[-1], is_broadcast=True)

    def rows(self, table: Value, indices: Value) -> Value:
        rows = table.as_rows().then("Gather", indices.name)
        return replace(rows, is_broadcast=indices.is_broadcast)

    def columns(self, x: Value, start: int, stop: int) -> Value:
        bounds = map(self._graph.integers, (start, stop, -1))
        return replace(x.as_rows().then("Slice", *bounds), width=stop - start)

    def join_columns(self, left: Value, right: Value) -> Value:
        joined = left.as_rows().then("Concat", right.as_rows().name, axis=-1)
        return replace(joined, width=left.width + right.width)

    def unfold(self, x: Value, rate: int) -> Value:
        return replace(x.as_rows().reshaped(-1, x.width // rate), width=x.width // rate)

    def linear(self, x: Value, weight: Weights, bias: Weights | None = None) -> Value:
        y = replace(x.as_rows().then("MatMul", self._graph.floats(weight.T)), width=len(weight))
        return y if bias is None else y + self.constant(bias)

    def conv(self, x: Value, weight: Weights, bias: Weights, dilation: int = 1) -> Value:
        outputs, inputs, kernel = weight.shape
        if kernel == 1:
            return self.linear(x, weight[:, :, 0], bias)
        if size := outputs_per_tile(inputs, outputs, kernel, self._most_points):
            return self._tiled_conv(x, weight, bias, Tiling(size, dilation))
        return self._direct_conv(x, weight, bias, dilation, groups=1)

    def depthwise_conv(self, x: Value, weight: Weights, bias: Weights, dilation: int) -> Value:
        return self._direct_conv(x, weight, bias, dilation, groups=len(weight))

    def _direct_conv(
        self, x: Value, weight: Weights, bias: Weights, dilation: int, groups: int
    ) -> Value:
        y = x.laid_out("image").then(
            "Conv",
            self._graph.floats(weight[:, :, None]),
            self._graph.floats(bias),
            dilations=[1, dilation],
            pads=[0, dilation * (weight.shape[2] // 2)] * 2,
            group=groups,
        )
        return replace(y, width=len(weight))

    def _tiled_conv(self, x: Value, weight: Weights, bias: Weights, tiling: Tiling) -> Value:
        graph, (outputs, _, kernel) = self._graph, weight.shape
        transform = transforms(kernel, tiling.outputs)
        points = len(transform.tile)
        tiles = x.gathered(tiling, kernel // 2).reshaped(points, -1)
        y = replace(tiles, name=graph.node("MatMul", graph.floats(transform.tile), tiles.name))
        y = self._point_products(y, np.tensordot(transform.kernel, weight.T, 1))
        # The spare tile gets no bias, so it stays zero and pads the next convolution.
        is_spare = graph.input(recipe(None, tiling), np.int32)
        biases = self.constant(np.stack([bias, np.zeros_like(bias)])).then("Gather", is_spare)
        operands = y.reshaped(points, -1).name, biases.reshaped(-1).name
        result = graph.node("Gemm", graph.floats(transform.output), *operands)
        return Value(graph, result, outputs, tiling)

    def _point_products(self, x: Value, kernels: Weights) -> Value:
        """Each point's rows times that point's matrix; `kernels` is [points, in, out]."""
        graph, (points, inputs, outputs) = self._graph, kernels.shape
        if inputs * outputs < _LARGE_MATRIX:
            return x.reshaped(points, -1, inputs).then("MatMul", graph.floats(kernels))
        # A batched product repacks its weights at every run. Single ones are packed once.
        parts = graph.split(x.reshaped(-1, inputs).name, points)
        products = map(graph.node, ["MatMul"] * points, parts, map(graph.floats, kernels))
        return replace(x, name=graph.node("Concat", *products, axis=0))

    def layer_norm(self, x: Value, gain: Weights, bias: Weights) -> Value:
        operands = map(self._graph.floats, (gain, bias))
        return x.as_rows().then("LayerNormalization", *operands, epsilon=LAYER_NORM_EPSILON)

    def apply(self, function: Function, x: Value) -> Value:
        return (x if function == "relu" else x.as_rows()).then(function.capitalize())

    def leaky_relu(self, x: Value, slope: float) -> Value:
        return x.then("LeakyRelu", alpha=slope)

    def clip(self, x: Value, low: float, high: float) -> Value:
        return x.as_rows().then("Clip", self._graph.floats(low), self._graph.floats(high))

    def at_least(self, x: Value, bound: Value) -> Value:
        flags = x.as_rows().then("GreaterOrEqual", bound.as_rows().name)
        return replace(flags.then("Cast", to=TensorProto.FLOAT), width=bound.width)

    def split_heads(self, x: Value, heads: int) -> Value:
        split = x.as_rows().reshaped(0, heads, x.width // heads).then("Transpose", perm=[1, 0, 2])
        return replace(split, width=x.width // heads)

    def merge_heads(self, x: Value, heads: int) -> Value:
        merged = x.then("Transpose", perm=[1, 0, 2]).reshaped(0, heads * x.width)
        return replace(merged, width=heads * x.width)

    def attention_weights(self, query: Value, key: Value, band: Value) -> Value:
        places, is_inside = self._band_places(band)
        scores = query.then("MatMul", key.then("Transpose", perm=[0, 2, 1]).name)
        addend = band.then("Mul", is_inside).name
        scores = scores.then("ScatterElements", places, addend, axis=-1, reduction="add")
        return scores.then("Softmax")

    def band(self, weights: Value) -> Value:
        assert self._band is not None
        places, is_inside = self._band
        return weights.then("GatherElements", places, axis=-1).then("Mul", is_inside)

    def matmul(self, left: Value, right: Value) -> Value:
        return replace(left.then("MatMul", right.name), width=right.width)

    def _band_places(self, band: Value) -> tuple[str, str]:
        """The key of each entry of a band, and whether it exists. All layers share them."""
        if self._band is None:
            node, integers = self._graph.node, self._graph.integers
            shape = node("Shape", band.name)
            length = node("Gather", shape, integers(1))
            bounds = (node("Squeeze", bound) for bound in (integers(0), length, integers(1)))
            queries = node("Unsqueeze", node("Range", *bounds), integers(1))
            keys = node("Add", queries, integers(*range(-BAND_REACH, BAND_REACH + 1)))
            keys = node("Expand", keys, shape)
            places = node("Min", node("Max", keys, integers(0)), node("Sub", length, integers(1)))
            self._band = places, node("Cast", node("Equal", places, keys), to=TensorProto.FLOAT)
        return self._band
