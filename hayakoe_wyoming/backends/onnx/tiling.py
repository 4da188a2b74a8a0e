"""Where each moment's row lies in a tiled tensor, and the row numbers that re-tile one.

The row numbers depend on the length alone. NumPy makes them far faster than graph operators do,
so they are graph inputs, each named after its recipe.
"""

import json
from dataclasses import astuple, dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.int32]
RECIPE_PREFIX = "rows:"


@dataclass(frozen=True)
class Tiling:
    """A tensor of [outputs, tiles, channels]. A tile holds moments that are `dilation` apart.

    One spare tile at the end is all zeros, and every moment outside the signal is read from it.
    Tiling(1, 1) is the plain order of time with one spare row.
    """

    outputs: int = 1
    dilation: int = 1

    def tiles(self, length: int) -> int:
        return -(-length // (self.outputs * self.dilation)) * self.dilation + 1

    def moments(self, length: int, reach: int) -> Rows:
        """For each tile but the spare, the moments within `reach` taps of it."""
        tiles = np.arange(self.tiles(length) - 1, dtype=np.int32)
        group, phase = np.divmod(tiles, self.dilation)
        taps = np.arange(-reach, self.outputs + reach, dtype=np.int32)[:, None]
        moments: Rows = taps * self.dilation + (group * (self.outputs * self.dilation) + phase)
        return moments

    def rows(self, length: int) -> Rows:
        """The row of each moment, then the spare's."""
        grid = np.arange(self.outputs * self.tiles(length), dtype=np.int32)
        groups = grid.reshape(self.outputs, -1)[:, :-1].reshape(self.outputs, -1, self.dilation)
        return np.append(groups.transpose(1, 0, 2).ravel()[:length], grid[-1])


PLAIN = Tiling()


def recipe(source: Tiling | None, target: Tiling | None, reach: int = 0) -> str:
    """Name the row numbers that gather `target`'s tiles, with their margins, from `source`.

    With no target they give plain rows and no spare. With no source they are a flag for each
    of the target's tiles: 1 for the spare, else 0.
    """
    tilings = [tiling and astuple(tiling) for tiling in (source, target)]
    return RECIPE_PREFIX + json.dumps([*tilings, reach])


@lru_cache(maxsize=128)
def row_numbers(name: str, length: int) -> Rows:
    source, target, reach = json.loads(name.removeprefix(RECIPE_PREFIX))
    if source is None:
        flags = np.zeros(Tiling(*target).tiles(length), np.int32)
        flags[-1] = 1
        return flags
    rows = Tiling(*source).rows(length)
    if target is None:
        return rows[:-1]
    moments = Tiling(*target).moments(length, reach)
    numbers = np.full((len(moments), moments.shape[1] + 1), rows[-1])
    # Seen as unsigned, moments before the start lie past the end too.
    numbers[:, :-1] = rows.take(np.minimum(moments.view(np.uint32), length))
    return numbers
