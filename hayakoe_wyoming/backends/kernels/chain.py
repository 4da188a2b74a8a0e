"""Compiled layers that run one after another, in one call from Python."""

from collections.abc import Mapping, Sequence
from functools import lru_cache, partial

import numpy as np
from numpy.typing import NDArray

from hayakoe_wyoming.backends.host import granted_cores
from hayakoe_wyoming.backends.kernels.library import Library
from hayakoe_wyoming.backends.kernels.plan import Layer, make_plan
from hayakoe_wyoming.backends.kernels.team import Team, aligned

Tensors = Mapping[str, NDArray[np.float32]]
_KEPT_PLANS = 32  # most windows have one of a few sizes


class Chain:
    """Thread-safe."""

    def __init__(
        self,
        layers: Sequence[Layer],
        outputs: Sequence[str],
        weights: NDArray[np.float32],
        library: Library,
        team: Team,
    ) -> None:
        self._outputs, self._weights, self._library, self._team = outputs, weights, library, team
        read = {name for layer in layers for name in (layer.x, *layer.addends)}
        self._inputs = sorted(read - {layer.y for layer in layers})
        loaded = [
            layer._replace(
                weights=weights.ctypes.data + layer.weights,
                kernel=library.address(layer.layout.name),
            )
            for layer in layers
        ]
        plan = partial(make_plan, loaded, self._inputs, outputs)
        self._plan = lru_cache(_KEPT_PLANS)(plan)

    def run(self, tensors: Tensors, wanted: range | None) -> Tensors:
        """Of each output, it gives the rows `wanted`, or all."""
        given = [np.ascontiguousarray(tensors[name], np.float32) for name in self._inputs]
        threads = min(self._team.threads, granted_cores.get())
        plan = self._plan(threads, tuple(array.size for array in given), wanted)
        results = [aligned(rows * width).reshape(rows, width) for rows, width in plan.shapes]
        with self._team.memory(plan.floats) as memory:
            table = plan.table([memory, *(array.ctypes.data for array in given + results)])
            self._team.run(self._library, table, [memory + start for start in plan.scratch])
        return dict(zip(self._outputs, results, strict=True))
