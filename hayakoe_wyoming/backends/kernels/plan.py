"""Works out a chain's calls for inputs of given sizes: which rows to make, and where."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hayakoe_wyoming.backends.kernels.call import LINE, Call, Layout
from hayakoe_wyoming.backends.kernels.sharing import shares

_FLOAT_BYTES = 4
_TENSOR_COLUMNS = [Call._fields.index(name) for name in ("x", "y", "first_addend", "second_addend")]


class Layer(NamedTuple):
    """It may read a tensor at another width than it was written: the floats are the same."""

    layout: Layout
    weights: int  # where they start: in the file, and once loaded, in memory
    dilation: int
    x: str
    addends: Sequence[str]
    y: str
    kernel: int = 0  # its address, once loaded


@dataclass(frozen=True)
class Plan:
    """Its addresses count from the start of the working memory, or of an input or output."""

    calls: NDArray[np.int64]
    bases: NDArray[np.int64]  # for each tensor of each call, which of those starts
    shapes: Sequence[tuple[int, int]]  # of the outputs
    scratch: Sequence[int]  # each thread's address
    floats: int  # of working memory

    def table(self, starts: Sequence[int]) -> NDArray[np.int64]:
        table = self.calls.copy()
        table[:, _TENSOR_COLUMNS] += np.array(starts)[self.bases]
        return table


class _Rows(NamedTuple):
    made: range
    read: range


def make_plan(
    layers: Sequence[Layer],
    inputs: Sequence[str],
    outputs: Sequence[str],
    threads: int,
    input_floats: Sequence[int],
    wanted: range | None,
) -> Plan:
    rows = _rows(layers, dict(zip(inputs, input_floats, strict=True)), outputs, wanted)
    shapes = {layer.y: (len(rows[layer.y].made), layer.layout.outputs) for layer in layers}
    slots = _slots(layers, outputs)
    sizes = [0] * len(set(slots.values()))
    for name, slot in slots.items():
        sizes[slot] = max(sizes[slot], shapes[name][0] * shapes[name][1])
    scratch = max(n.layout.scratch + n.layout.scratch_per_row * len(rows[n.y].read) for n in layers)
    sizes += [scratch] * threads
    *starts, end = accumulate(((n + -n % LINE) * _FLOAT_BYTES for n in sizes), initial=0)
    bases = {name: index for index, name in enumerate([*inputs, *outputs], 1)}
    origins = dict.fromkeys(bases, 0) | {name: starts[slot] for name, slot in slots.items()}
    calls, call_bases = [], []
    for layer in layers:
        calls.append(_call(layer, rows[layer.y], origins, threads))
        names = layer.x, layer.y, *layer.addends, "", ""
        call_bases.append([bases.get(name, 0) for name in names[: len(_TENSOR_COLUMNS)]])
    results = [shapes[name] for name in outputs]
    return Plan(
        np.array(calls), np.array(call_bases), results, starts[-threads:], end // _FLOAT_BYTES
    )


def _rows(
    layers: Sequence[Layer], inputs: Mapping[str, int], outputs: Sequence[str], wanted: range | None
) -> dict[str, _Rows]:
    """Each layer makes just the rows that the later ones need."""
    floats = dict(inputs)
    for layer in layers:
        floats[layer.y] = floats[layer.x] // layer.layout.inputs * layer.layout.outputs
        if any(floats[name] != floats[layer.y] for name in layer.addends):
            raise ValueError(f"{layer.y} adds tensors of different sizes")
    rows, needed = {}, dict[str, tuple[int, int]]()  # the first float, and the stop

    def need(name: str, part: range, width: int) -> None:
        start, stop = needed.get(name, (floats[name], 0))
        needed[name] = min(start, part.start * width), max(stop, part.stop * width)

    for layer in reversed(layers):
        layout = layer.layout
        made = read = every = range(floats[layer.x] // layout.inputs)
        if layer.y in outputs:
            need(layer.y, every[wanted.start : wanted.stop] if wanted else every, layout.outputs)
        if layout.reach is not None:
            start, stop = needed[layer.y]
            made = range(start // layout.outputs, -(-stop // layout.outputs))
            reach = layout.reach * layer.dilation
            read = every[max(made.start - reach, 0) : made.stop + reach]
        need(layer.x, read, layout.inputs)
        for name in layer.addends:
            need(name, made, layout.outputs)
        rows[layer.y] = _Rows(made, read)
    return rows


def _call(layer: Layer, rows: _Rows, origins: dict[str, int], threads: int) -> Call[int]:
    """Moves the origin of its y back to where the first row would lie, had it been made."""
    layout, (made, read) = layer.layout, rows
    y, skipped = origins[layer.y], made.start * layout.outputs * _FLOAT_BYTES
    origins[layer.y] -= skipped
    first_addend, second_addend, *_ = *(origins[name] + skipped for name in layer.addends), 0, 0
    cut = shares(layout, len(made), layer.dilation, threads)
    return Call(
        kernel=layer.kernel,
        weights=layer.weights,
        x=origins[layer.x] + read.start * layout.inputs * _FLOAT_BYTES,
        y=y,
        items=cut.items,
        tiles=cut.tiles,
        tiles_per_item=cut.tiles_per_item,
        panels_per_item=cut.panels_per_item,
        dilation=layer.dilation,
        x_lead=made.start - read.start,
        x_rows=len(read),
        y_rows=len(made),
        addends=len(layer.addends),
        first_addend=first_addend,
        second_addend=second_addend,
    )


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
