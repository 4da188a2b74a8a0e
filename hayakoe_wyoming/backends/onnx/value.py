"""A tensor of [time, channels] in a graph that is being recorded."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from hayakoe_wyoming.backends.kernels.call import MOST_ADDENDS
from hayakoe_wyoming.backends.kernels.plan import Layer
from hayakoe_wyoming.backends.onnx.graph import Graph


class Source(NamedTuple):
    """A tensor that has the same floats once it has been through a leaky ReLU of this slope."""

    name: str
    slope: float


@dataclass(frozen=True)
class Value:
    """It remembers enough of its making for a convolution to absorb the steps around it."""

    graph: Graph
    name: str
    width: int
    is_broadcast: bool = False  # one row, or one number, for every moment
    source: Source | None = None
    convolution: Layer | None = None  # if that is what made it

    def then(self, operator: str, *inputs: str, **attributes: Any) -> "Value":
        name = self.graph.node(operator, self.name, *inputs, **attributes)
        return Value(self.graph, name, self.width, self.is_broadcast)

    def reshaped(self, *shape: int) -> "Value":
        return self.then("Reshape", self.graph.integers(*shape))

    @property
    def origin(self) -> Source:
        return self.source or Source(self.name, 1.0)

    @property
    def plain_name(self) -> str:
        """A tensor with the same floats, at whatever width."""
        return self.origin.name if self.origin.slope == 1 else self.name

    def __add__(self, other: "Value | float") -> "Value":
        if isinstance(other, Value) and self._is_like(other):
            open_sums = [
                (self.graph.position(layer), layer, addend.plain_name)
                for layer, addend in ((self.convolution, other), (other.convolution, self))
                if layer and len(layer.addends) < MOST_ADDENDS
            ]
            if open_sums:  # the earlier one may have been read already, and would be made twice
                layer = self.graph.with_addend(*max(open_sums)[1:])
                return Value(self.graph, layer.y, self.width, convolution=layer)
        return self._arithmetic("Add", other)

    def __sub__(self, other: "Value | float") -> "Value":
        return self._arithmetic("Sub", other)

    def __mul__(self, other: "Value | float") -> "Value":
        return self._arithmetic("Mul", other)

    def __truediv__(self, other: "Value | float") -> "Value":
        return self._arithmetic("Div", other)

    def _is_like(self, other: "Value") -> bool:
        return (self.width, self.is_broadcast) == (other.width, other.is_broadcast)

    def _arithmetic(self, operator: str, other: "Value | float") -> "Value":
        if not isinstance(other, Value):
            return self.then(operator, self.graph.floats(other))
        is_broadcast = self.is_broadcast and other.is_broadcast
        width = max(self.width, other.width)
        return replace(self.then(operator, other.name), width=width, is_broadcast=is_broadcast)
