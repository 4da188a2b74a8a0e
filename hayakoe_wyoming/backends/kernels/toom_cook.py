"""Toom-Cook (Winograd) convolution: the same sums from fewer multiplications.

A tile of `outputs + kernel - 1` rows is evaluated at that many points, multiplied point by point
with the kernel's values there, and turned back into `outputs` rows.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.polynomial.polynomial import polyfromroots

from hayakoe_wyoming.backends.kernels.code import Floats, Vector
from hayakoe_wyoming.network.ops import Weights

_ROUNDING = 1e-12  # all that is left of a factor that is zero in theory
_POINT_SPREAD = 0.72  # found by search; 1 would space the points evenly in angle


@dataclass(frozen=True)
class Transforms:
    tile: Weights  # [points, points]
    kernel: Weights  # [points, kernel]
    output: Weights  # [outputs, points]
    pairs: int  # the points start with this many p, and then their -p

    def evaluate(
        self, matrix: Weights, values: Sequence[Vector], target: Floats, stride: int
    ) -> None:
        """Stores `matrix @ values`. The rows of p and -p share their even and odd terms."""
        for point in range(self.pairs):
            even, odd = (_combination(matrix[point, n::2], values[n::2]) for n in (0, 1))
            (target + point * stride).store(even + odd)
            (target + (point + self.pairs) * stride).store(even - odd)
        for point in range(2 * self.pairs, len(matrix)):
            (target + point * stride).store(_combination(matrix[point], values))

    def interpolated(self, values: Sequence[Vector]) -> list[Vector]:
        """`output @ values`. Even rows need only the sums at p and -p; odd ones, differences."""
        pairs = [(values[point], values[point + self.pairs]) for point in range(self.pairs)]
        folded = [a + b for a, b in pairs], [a - b for a, b in pairs]
        factors = np.delete(self.output, range(self.pairs, 2 * self.pairs), axis=1)
        single = values[2 * self.pairs :]
        return [_combination(row, [*folded[n % 2], *single]) for n, row in enumerate(factors)]


@cache
def transforms(kernel: int, outputs: int) -> Transforms:
    """One output is the direct sum. For more, the points are ± pairs, 0 and infinity."""
    if outputs == 1:
        return Transforms(np.eye(kernel), np.eye(kernel), np.ones((1, kernel)), pairs=0)
    count = outputs + kernel - 1
    positive = np.tan(np.arange(1, count // 2) * np.pi / count) ** _POINT_SPREAD
    points = np.concatenate([positive, -positive, [0]])

    def powers(terms: int) -> Weights:
        return np.vstack([np.vander(points, terms, increasing=True), np.eye(terms)[-1]])

    # Lagrange's polynomials, as inverting so large a Vandermonde matrix would lose all accuracy.
    others = [np.delete(points, index) for index in range(len(points))]
    finite = [
        np.append(polyfromroots(roots) / np.prod(point - roots), 0)
        for point, roots in zip(points, others, strict=True)
    ]
    tile = np.vstack([*finite, polyfromroots(points)])
    return Transforms(tile, powers(kernel), powers(outputs).T, len(positive))


def _combination(factors: Weights, values: Sequence[Vector]) -> Vector:
    terms = zip(factors, values, strict=True)
    (factor, first), *rest = (term for term in terms if abs(term[0]) > _ROUNDING)
    total = first * float(factor)
    for factor, value in rest:
        total = total.plus_product(value, factor)
    return total
