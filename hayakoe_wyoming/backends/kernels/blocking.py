"""The blocks that fit a convolution to a CPU's registers and caches."""

import math

import numpy as np
from numpy.typing import NDArray

from hayakoe_wyoming.backends.kernels.call import LINE
from hayakoe_wyoming.backends.kernels.cpu import Cpu
from hayakoe_wyoming.backends.kernels.toom_cook import transforms
from hayakoe_wyoming.network.ops import Weights

_MOST_TILE = 10  # larger ones cost more in transforms than they save in products
_MOST_CHUNK = 64
_MOST_ROWS = 12
_WIDE = 128 * 128 * 16  # weights a tap, times lanes: short vectors transform them slowly
_NARROW_TILES = 24
_WIDE_TILES = 48
_MOST_SUMS = 128_000  # half of a second-level cache


class Blocking:
    """The input channels are taken in chunks, and the output channels in panels."""

    def __init__(self, shape: tuple[int, ...], most_points: int, cpu: Cpu) -> None:
        self.outputs, self.inputs, self.kernel = shape
        fitting = min(most_points - self.kernel + 1, _MOST_TILE)
        self.tile = fitting if fitting > 1 and self.kernel > 1 else 1
        self.points = self.tile + self.kernel - 1
        self.transforms = transforms(self.kernel, self.tile)
        # Reading a wide layer's weights is what costs, so they are stored as taps, not as points.
        is_wide = self.inputs * self.outputs * cpu.lanes >= _WIDE
        self.stores_taps = is_wide and self.tile > 1

        self.input_lanes = lanes = math.gcd(self.inputs, cpu.lanes)
        self.chunk = max(n for n in range(lanes, _MOST_CHUNK + 1, lanes) if self.inputs % n == 0)
        self.lanes = math.gcd(self.outputs, cpu.lanes)
        # Three comes first, as it cuts the flow's 192 channels into an even number of panels.
        choices = (3, 4, 2, 1) if cpu.registers > 16 else (2, 1)
        self.vectors = next(n for n in choices if self.outputs // self.lanes % n == 0)
        self.panel = self.vectors * self.lanes
        self.panels = self.outputs // self.panel
        # The tiles whose sums are in registers at once: an even number.
        self.rows = min((cpu.registers - self.vectors - 2) // self.vectors // 2 * 2, _MOST_ROWS)
        self.most_tiles = _WIDE_TILES if is_wide else _NARROW_TILES

        self.input_stride = _stride(self.most_tiles * self.chunk)
        self.weight_stride = _stride(self.chunk * self.panel)
        self.sum_stride = _stride(self.most_tiles * self.panel)
        self.most_panels = min(max(_MOST_SUMS // (self.points * self.sum_stride), 1), self.panels)
        taps = self.kernel * self.chunk * self.panel
        self.block = taps if self.stores_taps else self.points * self.weight_stride
        self.bias_offset = self.inputs // self.chunk * self.panels * self.block

    def packed(self, weight: Weights, bias: Weights) -> NDArray[np.float32]:
        """A block for each chunk and panel, in the order in which they are read; then the bias."""
        split = weight.reshape(self.panels, self.vectors, self.lanes, -1, self.chunk, self.kernel)
        blocks = split.transpose(3, 0, 4, 1, 5, 2)  # chunk, panel, input, vector, tap, lane
        if not self.stores_taps:
            points = np.einsum("nk,cpivkl->cpnivl", self.transforms.kernel, blocks)
            rows = points.reshape(-1, self.chunk * self.panel)
            blocks = np.pad(rows, [(0, 0), (0, self.weight_stride - rows.shape[1])])
        return np.concatenate([blocks.ravel(), bias], dtype=np.float32)


def _stride(floats: int) -> int:
    """From one point to the next. The extra line spreads them over the cache's sets."""
    return (-(-floats // LINE) + 1) * LINE
