"""A tensor in a graph that is being recorded, in whichever layout its last layer left it."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from hayakoe_wyoming.backends.onnx.graph import Graph
from hayakoe_wyoming.backends.onnx.tiling import PLAIN, Tiling, recipe

# "rows" is [time, channels]; "image" is [1, channels, 1, time], which gets ONNX Runtime's blocked
# convolution kernels; a Tiling is kept as [outputs, tiles * channels].
Layout = Literal["rows", "image"] | Tiling


@dataclass(frozen=True)
class Value:
    """Layouts change only when a layer needs it, so a chain of convolutions moves no data."""

    graph: Graph
    name: str
    width: int
    layout: Layout = "rows"
    is_broadcast: bool = False  # one row, or one number, for every moment

    def then(self, operator: str, *inputs: str, **attributes: Any) -> "Value":
        return replace(self, name=self.graph.node(operator, self.name, *inputs, **attributes))

    def reshaped(self, *shape: int) -> "Value":
        return self.then("Reshape", self.graph.integers(*shape))

    def as_rows(self) -> "Value":
        if isinstance(self.layout, Tiling):
            return replace(self.gathered(None), layout="rows")
        if self.layout == "image":
            channels_last = self.then("Transpose", perm=[0, 2, 3, 1])
            return replace(channels_last.reshaped(-1, self.width), layout="rows")
        return self

    def laid_out(self, layout: Layout) -> "Value":
        if layout == self.layout:
            return self
        if isinstance(layout, Tiling):
            return replace(self.gathered(layout).reshaped(layout.outputs, -1), layout=layout)
        if layout == "image":
            channels_last = self.as_rows().reshaped(1, 1, -1, self.width)
            return replace(channels_last.then("Transpose", perm=[0, 3, 1, 2]), layout=layout)
        return self.as_rows()

    def gathered(self, target: Tiling | None, reach: int = 0) -> "Value":
        if isinstance(self.layout, Tiling):
            rows, source = self.reshaped(-1, self.width), self.layout
        else:
            rows, source = self.as_rows().then("Pad", self.graph.integers(0, 0, 1, 0)), PLAIN
        return rows.then("Gather", self.graph.input(recipe(source, target, reach), np.int32))

    def __add__(self, other: "Value | float") -> "Value":
        if isinstance(other, Value) and self.layout != "rows" and not other.is_broadcast:
            return self.then("Add", other.laid_out(self.layout).name)
        return self._arithmetic("Add", other)

    def __sub__(self, other: "Value | float") -> "Value":
        return self._arithmetic("Sub", other)

    def __mul__(self, other: "Value | float") -> "Value":
        return self._arithmetic("Mul", other)

    def __truediv__(self, other: "Value | float") -> "Value":
        return self._arithmetic("Div", other)

    def _arithmetic(self, operator: str, other: "Value | float") -> "Value":
        if not isinstance(other, Value):
            return self.as_rows().then(operator, self.graph.floats(other))
        result = self.as_rows().then(operator, other.as_rows().name)
        is_broadcast = self.is_broadcast and other.is_broadcast
        return replace(result, width=max(self.width, other.width), is_broadcast=is_broadcast)
