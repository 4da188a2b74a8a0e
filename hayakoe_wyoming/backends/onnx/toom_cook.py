"""Toom-Cook (Winograd) convolution: the same sums from fewer multiplications.

A tile of `outputs + kernel - 1` rows is evaluated at that many points, multiplied point by point
with the kernel's values there, and turned back into `outputs` rows.
"""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.polynomial.polynomial import polyfromroots

from hayakoe_wyoming.network.ops import Weights

# From the fastest to none. Each two more points cost a layer about 8 dB of float32 accuracy.
POINT_LIMITS = (20, 16, 12, 0)
_TILE_SIZES = ((128 * 128, 10), (256 * 256, 8), (512 * 512, 4), (math.inf, 2))  # by weights a tap
_POINT_SPREAD = 0.72  # found by search; 1 would space the points evenly in angle


@dataclass(frozen=True)
class Transforms:
    tile: Weights  # [points, points]
    kernel: Weights  # [points, kernel]
    output: Weights  # [outputs, points]


@cache
def transforms(kernel: int, outputs: int) -> Transforms:
    """`outputs + kernel - 1` must be even: the points are 0, infinity and ± pairs."""
    count = outputs + kernel - 1
    positive = np.tan(np.arange(1, count // 2) * np.pi / count) ** _POINT_SPREAD
    points = np.concatenate([[0], positive, -positive])

    def powers(terms: int) -> Weights:
        return np.vstack([np.vander(points, terms, increasing=True), np.eye(terms)[-1]])

    # Lagrange's polynomials, as inverting so large a Vandermonde matrix would lose all accuracy.
    others = [np.delete(points, index) for index in range(len(points))]
    finite = [
        np.append(polyfromroots(roots) / np.prod(point - roots), 0)
        for point, roots in zip(points, others, strict=True)
    ]
    tile = np.vstack([*finite, polyfromroots(points)])
    return Transforms(tile, powers(kernel), powers(outputs).T)


def outputs_per_tile(inputs: int, outputs: int, kernel: int, most_points: int) -> int | None:
    """The quickest tile for a layer of these channels; None if a direct sum is quicker.

    Wide layers run on few rows, so reading their weights, which grow with the tile, is what
    costs. In narrow layers the transforms cost more than they save.
    """
    width = min(inputs, outputs)
    if width < 32 or (width < 64 and kernel < 7):
        return None
    size = next(size for limit, size in _TILE_SIZES if inputs * outputs <= limit)
    size = min(size, most_points - kernel + 1)
    return size if size >= 2 else None
