"""Layer normalisation, so that a transformer never leaves its chain of kernels."""

import math
from collections.abc import Callable

from hayakoe_wyoming.backends.kernels.call import Item, Layout
from hayakoe_wyoming.backends.kernels.code import Floats, Variable, Vector
from hayakoe_wyoming.backends.kernels.cpu import Cpu
from hayakoe_wyoming.network.ops import LAYER_NORM_EPSILON

_MOST_ROWS = 128


class Norm:
    """Its weights are the gain and then the bias."""

    def __init__(self, width: int, cpu: Cpu) -> None:
        self._width, self._lanes = width, math.gcd(width, cpu.lanes)
        self.layout = Layout(f"norm_{width}", width, width, 0, 1, _MOST_ROWS)

    def write(self, item: Item) -> None:
        call = item.call
        for row in item.code.range(item.first_tile, item.first_tile + item.tiles):
            x = call.x.floats() + (row + call.x_lead) * self._width
            self._normalise(x, call.weights.floats(), call.y.floats() + row * self._width)

    def _normalise(self, x: Floats, weights: Floats, y: Floats) -> None:
        lanes = self._lanes
        mean = self._mean(x, lambda value: value)
        variance = self._mean(x, lambda value: (value - mean) * (value - mean))
        scale = (variance + LAYER_NORM_EPSILON).sqrt().reciprocal()
        for channel in x.code.range(0, self._width, lanes):
            gain, bias = ((weights + (channel + start)).load(lanes) for start in (0, self._width))
            (y + channel).store(bias.plus_product(((x + channel).load(lanes) - mean) * scale, gain))

    def _mean(self, x: Floats, term: Callable[[Vector], Vector]) -> Vector:
        """In every lane."""
        sums = Variable(x.code.vector(0, self._lanes))
        for channel in x.code.range(0, self._width, self._lanes):
            sums.set(sums.get() + term((x + channel).load(self._lanes)))
        total = sums.get()
        for bit in range(self._lanes.bit_length() - 1):
            total += total.shuffled([lane ^ (1 << bit) for lane in range(self._lanes)])
        return total * (1 / self._width)
