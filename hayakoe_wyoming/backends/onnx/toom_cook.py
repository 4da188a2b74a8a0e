"""Toom-Cook (Winograd) convolution: the same sums from fewer multiplications.

A tile of `outputs + kernel - 1` rows is evaluated at that many points, multiplied point by point
with the kernel's values there, and turned back into `outputs` rows.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.polynomial.polynomial import polyfromroots

from hayakoe_wyoming.network.ops import Weights

# From the fastest to none. Each two more points cost a layer about 8 dB of float32 accuracy.
POINT_LIMITS = (20, 16, 12, 0)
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


def outputs_per_tile(width: int, kernel: int, most_points: int) -> int | None:
    """The quickest tile for a layer whose narrower side has `width` channels; None for none.

    Wide layers run on few rows, so reading their weights, which grow with the tile, is what
    costs. In narrow layers the transforms cost more than they save.
    """
    if width < 32 or (width < 64 and kernel < 7):
        return None
    outputs = 10 if width <= 128 else 4 if kernel <= 5 else 6
    outputs = min(outputs, most_points - kernel + 1)
    return outputs if outputs >= 2 else None
