"""A leaky ReLU, a Toom-Cook convolution, its bias and residual sums, in one pass over memory."""

from hayakoe_wyoming.backends.kernels.blocking import Blocking
from hayakoe_wyoming.backends.kernels.call import LINE, Item, Layout
from hayakoe_wyoming.backends.kernels.code import Floats, Integer, Variable, either
from hayakoe_wyoming.backends.kernels.product import Sums


class Convolution:
    """A `slope` of 1 is no activation."""

    def __init__(self, sizes: Blocking, slope: float) -> None:
        self._sizes, self._slope = sizes, slope
        strides = sizes.input_stride + sizes.weight_stride + sizes.most_panels * sizes.sum_stride
        self.layout = Layout(
            f"conv_{sizes.inputs}_{sizes.outputs}_{sizes.kernel}_{sizes.tile}_{slope}",
            sizes.inputs,
            sizes.outputs,
            sizes.kernel // 2,
            sizes.tile,
            sizes.most_tiles,
            sizes.panels,
            sizes.most_panels,
            sizes.points * strides + sizes.panel,
        )

    def write(self, item: Item) -> None:
        _Writer(item, self._sizes, self._slope).write()


class _Writer:
    def __init__(self, item: Item, sizes: Blocking, slope: float) -> None:
        self._item, self._code, self._call = item, item.code, item.call
        self._sizes, self._slope = sizes, slope
        self._tiles = item.tiles + item.tiles % 2  # products take them at least in pairs
        self._inputs = item.scratch
        self._weights = self._inputs + sizes.points * sizes.input_stride
        self._sums = self._weights + sizes.points * sizes.weight_stride
        self._discard = self._sums + sizes.points * sizes.sum_stride * sizes.most_panels

    def write(self) -> None:
        code, sizes = self._code, self._sizes
        for chunk in code.range(0, sizes.inputs // sizes.chunk):
            for tile in code.range(0, self._tiles):
                self._evaluate_input(chunk, tile)
            for panel in code.range(0, self._item.panels):
                self._multiply(chunk, panel)
        for tile in code.range(0, self._item.tiles):
            for panel in code.range(0, self._item.panels):
                self._interpolate(tile, panel)

    def _rows(self, tile: Integer, reach: int) -> list[Integer]:
        """A tile's rows are `dilation` apart, and that many tiles are interleaved."""
        tile, dilation, size = tile + self._item.first_tile, self._call.dilation, self._sizes.tile
        first = tile // dilation * dilation * size + tile % dilation
        return [first + dilation * step for step in range(-reach, size + reach)]

    def _evaluate_input(self, chunk: Integer, tile: Integer) -> None:
        code, sizes, call = self._code, self._sizes, self._call
        x, zeros = call.x.floats() + chunk * sizes.chunk, code.zeros(sizes.chunk)
        rows = [row + call.x_lead for row in self._rows(tile, sizes.kernel // 2)]
        sources = [either(row.is_index(call.x_rows), x + row * sizes.inputs, zeros) for row in rows]
        for channel in code.range(0, sizes.chunk, sizes.input_lanes):
            values = [(source + channel).load(sizes.input_lanes) for source in sources]
            if self._slope != 1:
                values = [value.at_least(value * self._slope) for value in values]
            target = self._inputs + (tile * sizes.chunk + channel)
            sizes.transforms.evaluate(sizes.transforms.tile, values, target, sizes.input_stride)

    def _evaluate_weights(self, block: Floats) -> Floats:
        sizes, lanes = self._sizes, self._sizes.lanes
        for place in self._code.range(0, sizes.chunk * sizes.panel, lanes):
            first = block + place * sizes.kernel
            taps = [(first + tap * lanes).load(lanes) for tap in range(sizes.kernel)]
            target = self._weights + place
            sizes.transforms.evaluate(sizes.transforms.kernel, taps, target, sizes.weight_stride)
        return self._weights

    def _multiply(self, chunk: Integer, panel: Integer) -> None:
        """At each point, adds this chunk's share of `inputs @ weights` to the panel's sums."""
        code, sizes, item = self._code, self._sizes, self._item
        first = (
            self._call.weights.floats() + (chunk * sizes.panels + item.first_panel) * sizes.block
        )
        block = first + panel * sizes.block
        weights = self._evaluate_weights(block) if sizes.stores_taps else block
        # The next block is fetched from memory bit by bit, while this one is used.
        is_last = panel + 2 > item.panels
        ahead = Variable(either(is_last, first + sizes.panels * sizes.block, block + sizes.block))
        steps = (self._tiles + (sizes.rows - 1)) // sizes.rows * (sizes.points * sizes.chunk)
        pace = ((steps + (sizes.block - 1)) // steps).at_most(LINE)
        spans = self._spans()
        for point in code.range(0, sizes.points):
            right = weights + point * sizes.weight_stride
            for start, stop, rows in spans:
                for tile in code.range(start, stop, rows):
                    left = self._inputs + (point * sizes.input_stride + tile * sizes.chunk)
                    sums = Sums(code, rows, sizes.vectors, sizes.lanes)
                    with code.when(chunk > 0):
                        sums.load(self._sum(panel, point, tile))
                    for channel in code.range(0, sizes.chunk):
                        ahead.get().prefetch()
                        ahead.set(ahead.get() + pace)
                        column = [left + (channel + row * sizes.chunk) for row in range(rows)]
                        sums.add_outer_product(column, right + channel * sizes.panel)
                    sums.store(self._sum(panel, point, tile))

    def _spans(self) -> list[tuple[Integer, Integer, int]]:
        """The tiles to take so many at a time. Too few at once leave the multipliers waiting."""
        spans, start = [], self._code.integer(0)
        for rows in dict.fromkeys([self._sizes.rows, 4, 2]):
            stop = start + (self._tiles - start) // rows * rows
            spans.append((start, stop, rows))
            start = stop
        return spans

    def _sum(self, panel: Integer, point: Integer | int, tile: Integer) -> Floats:
        sizes = self._sizes
        return self._sums + ((panel * sizes.points + point) * sizes.sum_stride + tile * sizes.panel)

    def _interpolate(self, tile: Integer, panel: Integer) -> None:
        code, sizes, call, lanes = self._code, self._sizes, self._call, self._sizes.lanes
        column, rows = (panel + self._item.first_panel) * sizes.panel, self._rows(tile, 0)
        places = [row.at_most(call.y_rows - 1) * sizes.outputs + column for row in rows]
        targets = [
            either(row < call.y_rows, call.y.floats() + place, self._discard)
            for row, place in zip(rows, places, strict=True)
        ]
        for channel in code.range(0, sizes.panel, lanes):
            sums = [(self._sum(panel, n, tile) + channel).load(lanes) for n in range(sizes.points)]
            bias = (call.weights.floats() + (column + channel + sizes.bias_offset)).load(lanes)
            results = [Variable(y + bias) for y in sizes.transforms.interpolated(sums)]
            for index, addend in enumerate((call.first_addend, call.second_addend)):
                with code.when(call.addends > index):
                    for result, place in zip(results, places, strict=True):
                        result.set(result.get() + (addend.floats() + place + channel).load(lanes))
            for result, target in zip(results, targets, strict=True):
                (target + channel).store(result.get())
