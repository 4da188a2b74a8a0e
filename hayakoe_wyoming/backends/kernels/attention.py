"""Attention with a band of relative positions. An item is one head of a few queries.

The queries lie across the lanes, so that a softmax over the keys is plain vector arithmetic.
"""

import math
from collections.abc import Iterator

from hayakoe_wyoming.backends.kernels.call import Item, Layout
from hayakoe_wyoming.backends.kernels.code import Floats, Integer, Variable, Vector
from hayakoe_wyoming.backends.kernels.cpu import Cpu
from hayakoe_wyoming.backends.kernels.product import Sums
from hayakoe_wyoming.network.ops import BAND_REACH

_BAND = 2 * BAND_REACH + 1
_VECTORS = 2
_SPARE_ROWS = 8  # a block of sums is stored whole, past the last row too
_LEAST_EXPONENT = -80  # of 2; lower ones lead to denormals, which are slow
_ROUNDER = 1.5 * 2**23 + 127  # leaves the nearest integer, as an exponent, in the lowest bits
_TAYLOR_TERMS = 8


class Attention:
    """Its weights are the relative keys and then the relative values."""

    def __init__(self, heads: int, head_width: int, cpu: Cpu) -> None:
        self._cpu = cpu
        width, queries = heads * head_width, _VECTORS * cpu.lanes
        scratch = (head_width + _BAND + 3 * _SPARE_ROWS + 1) * queries
        name = f"attention_{heads}_{head_width}"
        self.layout = Layout(name, 3 * width, width, None, queries, 1, heads, 1, scratch, queries)

    def write(self, item: Item) -> None:
        _Writer(item, self.layout, self._cpu).write()


class _Writer:
    def __init__(self, item: Item, layout: Layout, cpu: Cpu) -> None:
        self._code, self._layout, self._lanes = item.code, layout, cpu.lanes
        self._rows = _SPARE_ROWS if cpu.registers > 16 else 6
        self._width = layout.outputs // layout.panels
        self._length, self._first = item.call.x_rows, item.first_tile * layout.tile
        self._x = item.call.x.floats() + item.first_panel * self._width
        self._y = item.call.y.floats() + item.first_panel * self._width
        self._relative = item.call.weights.floats()
        # Each of these has a column for each query.
        self._scales = item.scratch
        self._channels = self._scales + layout.tile
        self._band = self._channels + (self._width + _SPARE_ROWS) * layout.tile
        self._scores = self._band + (_BAND + _SPARE_ROWS) * layout.tile

    def write(self) -> None:
        code, layout = self._code, self._layout
        self._gather_queries()
        self._score(self._x + layout.outputs, layout.inputs, self._length, self._scores)
        self._score(self._relative, self._width, code.integer(_BAND), self._band)
        for entry, key, query in self._band_entries():
            with code.when(key.is_index(self._length)):
                score = self._scores + (key * layout.tile + query)
                score.store(score.load(1) + entry.load(1))
        self._exponentiate()
        for entry, key, query in self._band_entries():
            entry.store(code.vector(0, 1))
            with code.when(key.is_index(self._length)):
                entry.store((self._scores + (key * layout.tile + query)).load(1))
        self._mix()
        self._scatter_results()

    def _gather_queries(self) -> None:
        code, layout = self._code, self._layout
        for query in code.range(0, layout.tile):
            row = self._x + (self._first + query).at_most(self._length - 1) * layout.inputs
            for channel in code.range(0, self._width):
                (self._channels + (channel * layout.tile + query)).store((row + channel).load(1))

    def _score(self, keys: Floats, stride: int, count: Integer, target: Floats) -> None:
        code, queries = self._code, self._layout.tile
        for first in code.range(0, count, self._rows):
            rows = [keys + (first + n).at_most(count - 1) * stride for n in range(self._rows)]
            sums = Sums(code, self._rows, _VECTORS, self._lanes)
            for channel in code.range(0, self._width):
                column = [row + channel for row in rows]
                sums.add_outer_product(column, self._channels + channel * queries)
            sums.store(target + first * queries)

    def _band_entries(self) -> Iterator[tuple[Floats, Integer, Integer]]:
        for offset in self._code.range(0, _BAND):
            for query in self._code.range(0, self._layout.tile):
                entry = self._band + (offset * self._layout.tile + query)
                yield entry, self._first + query + offset - BAND_REACH, query

    def _exponentiate(self) -> None:
        """The softmax, but for its division, which waits until there are fewer rows."""
        code, lanes, queries = self._code, self._lanes, self._layout.tile
        for query in code.range(0, queries, lanes):
            highest = Variable((self._scores + query).load(lanes))
            for key in code.range(1, self._length):
                score = (self._scores + (key * queries + query)).load(lanes)
                highest.set(score.at_least(highest.get()))
            total = Variable(code.vector(0, lanes))
            for key in code.range(0, self._length):
                place = self._scores + (key * queries + query)
                place.store(weight := _exp(place.load(lanes) - highest.get()))
                total.set(total.get() + weight)
            (self._scales + query).store(total.get().reciprocal())

    def _mix(self) -> None:
        code, layout = self._code, self._layout
        sources = (
            (self._x + 2 * layout.outputs, layout.inputs, self._length, self._scores),
            (self._relative + _BAND * self._width, self._width, _BAND, self._band),
        )
        for first in code.range(0, self._width, self._rows):
            channels = [(first + n).at_most(self._width - 1) for n in range(self._rows)]
            sums = Sums(code, self._rows, _VECTORS, self._lanes)
            for values, stride, count, weights in sources:
                for key in code.range(0, count):
                    column = [values + key * stride + channel for channel in channels]
                    sums.add_outer_product(column, weights + key * layout.tile)
            sums.store(self._channels + first * layout.tile)

    def _scatter_results(self) -> None:
        code, layout = self._code, self._layout
        for query in code.range(0, (self._length - self._first).at_most(layout.tile)):
            row = self._y + (self._first + query) * layout.outputs
            scale = (self._scales + query).load(1)
            for channel in code.range(0, self._width):
                result = (self._channels + (channel * layout.tile + query)).load(1)
                (row + channel).store(result * scale)


def _exp(x: Vector) -> Vector:
    """For x up to 0: a whole power of 2, times a series for the fraction."""
    exponent = (x * math.log2(math.e)).at_least(_LEAST_EXPONENT)
    rounded = exponent + _ROUNDER
    fraction = exponent - (rounded - _ROUNDER)
    factors = [math.log(2) ** n / math.factorial(n) for n in range(_TAYLOR_TERMS)]
    series, *rest = (x.code.vector(factor, x.lanes) for factor in reversed(factors))
    for factor in rest:
        series = factor.plus_product(series, fraction)
    return series * rounded.bits_shifted_left(23)
