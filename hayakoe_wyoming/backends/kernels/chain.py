"""Runs layers one after another, each on just the rows that the later ones need."""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hayakoe_wyoming.backends.kernels.call import LINE, Call, Layout
from hayakoe_wyoming.backends.kernels.library import Library
from hayakoe_wyoming.backends.kernels.sharing import shares
from hayakoe_wyoming.backends.kernels.team import Team, aligned

Tensors = dict[str, NDArray[np.float32]]
_FLOAT_BYTES = 4


class Layer(NamedTuple):
    """It may read a tensor at another width than it was written: the floats are the same."""

    layout: Layout
    weights: int  # where they start, in bytes
    dilation: int
    x: str
    addends: Sequence[str]
    y: str


class _Rows(NamedTuple):
    made: range
    read: range


class Chain:
    """Thread-safe."""

    def __init__(
        self,
        layers: Sequence[Layer],
        outputs: Sequence[str],
        weights: NDArray[np.uint8],
        library: Library,
        team: Team,
    ) -> None:
        self._layers, self._outputs = layers, outputs
        self._weights, self._library, self._team = weights, library, team
        read = {name for layer in layers for name in (layer.x, *layer.addends)}
        self._inputs = read - {layer.y for layer in layers}
        self._slots = _slots(layers, outputs)

    def run(self, tensors: Mapping[str, NDArray[np.float32]], wanted: range | None) -> Tensors:
        """Of each output, it gives the rows `wanted`, or all."""
        given = {name: np.ascontiguousarray(tensors[name], np.float32) for name in self._inputs}
        plan = self._plan(given, wanted)
        results: Tensors = {}
        sizes = [0] * (max(self._slots.values(), default=-1) + 1)
        scratch = 0
        for layer, (made, read) in zip(self._layers, plan, strict=True):
            layout = layer.layout
            scratch = max(scratch, layout.scratch + layout.scratch_per_row * len(read))
            if (slot := self._slots.get(layer.y)) is None:
                results[layer.y] = aligned(len(made) * layout.outputs).reshape(len(made), -1)
            else:
                sizes[slot] = max(sizes[slot], len(made) * layout.outputs)
        sizes += [scratch] * self._team.threads
        *starts, total = accumulate((size + -size % LINE for size in sizes), initial=0)
        with self._team.memory(total) as memory:
            addresses = [memory + start * _FLOAT_BYTES for start in starts]
            places = {name: addresses[slot] for name, slot in self._slots.items()}
            places |= {name: array.ctypes.data for name, array in (given | results).items()}
            calls = self._calls(plan, places)
            self._team.run(self._library, calls, addresses[-self._team.threads :])
        return results

    def _plan(self, given: Tensors, wanted: range | None) -> list[_Rows]:
        floats = {name: array.size for name, array in given.items()}
        for layer in self._layers:
            floats[layer.y] = floats[layer.x] // layer.layout.inputs * layer.layout.outputs
            if any(floats[name] != floats[layer.y] for name in layer.addends):
                raise ValueError(f"{layer.y} adds tensors of different sizes")
        plan, needed = [], dict[str, tuple[int, int]]()  # the first float, and the stop

        def need(name: str, rows: range, width: int) -> None:
            start, stop = needed.get(name, (floats[name], 0))
            needed[name] = min(start, rows.start * width), max(stop, rows.stop * width)

        for layer in reversed(self._layers):
            layout = layer.layout
            read = every = range(floats[layer.x] // layout.inputs)
            if layer.y in self._outputs:
                need(
                    layer.y, every[wanted.start : wanted.stop] if wanted else every, layout.outputs
                )
            made = every
            if layout.reach is not None:
                start, stop = needed[layer.y]
                made = range(start // layout.outputs, -(-stop // layout.outputs))
                reach = layout.reach * layer.dilation
                read = every[max(made.start - reach, 0) : made.stop + reach]
            need(layer.x, read, layout.inputs)
            for name in layer.addends:
                need(name, made, layout.outputs)
            plan.append(_Rows(made, read))
        return plan[::-1]

    def _calls(self, plan: Sequence[_Rows], places: Mapping[str, int]) -> list[Call[int]]:
        origins = dict(places)  # where each tensor's first row would lie, had it been made
        calls, weights = [], self._weights.ctypes.data
        for layer, (made, read) in zip(self._layers, plan, strict=True):
            layout, skipped = layer.layout, made.start * layer.layout.outputs * _FLOAT_BYTES
            origins[layer.y] -= skipped
            cut = shares(layout, len(made), layer.dilation, self._team.threads)
            first_addend, second_addend, *_ = *(origins[n] + skipped for n in layer.addends), 0, 0
            call = Call(
                self._library.address(layout.name),
                weights + layer.weights,
                origins[layer.x] + read.start * layout.inputs * _FLOAT_BYTES,
                places[layer.y],
                cut.items,
                cut.tiles,
                cut.tiles_per_item,
                cut.panels_per_item,
                layer.dilation,
                made.start - read.start,
                len(read),
                len(made),
                len(layer.addends),
                first_addend,
                second_addend,
            )
            calls.append(call)
        return calls


def _slots(layers: Sequence[Layer], outputs: Sequence[str]) -> dict[str, int]:
    """A tensor takes the place of one that is read no more, which is likely still in the cache."""
    last_reader = {name: layer for layer in layers for name in (layer.x, *layer.addends)}
    slots: dict[str, int] = {}
    free = list(reversed(range(len(layers))))
    for layer in layers:
        if layer.y not in outputs:
            slots[layer.y] = free.pop()
        read = dict.fromkeys([layer.x, *layer.addends])
        free += [slots[name] for name in read if name in slots and last_reader[name] is layer]
    return slots
