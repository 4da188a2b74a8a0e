"""The inverse of a monotonic rational-quadratic spline (Durkan et al., Neural Spline Flows)."""

import math

import numpy as np

from hayakoe_wyoming.network.ops import Ops, T

_BINS = 10
_BOUND = 5.0  # the identity outside ±_BOUND
_LEAST_SHARE = 1e-3
_LEAST_SLOPE = 1e-3
SPLINE_PARAMETERS = 3 * _BINS - 1  # widths, heights, and the slopes at the inner knots


def invert_spline(ops: Ops[T], y: T, parameters: T, logit_scale: float) -> T:
    """Solve spline(x) = y, for y of [time, 1] and a spline for each row."""
    lefts, widths = _bins(ops, ops.columns(parameters, 0, _BINS) * logit_scale)
    bottoms, heights = _bins(ops, ops.columns(parameters, _BINS, 2 * _BINS) * logit_scale)
    slopes = _knot_slopes(ops, ops.columns(parameters, 2 * _BINS, SPLINE_PARAMETERS))
    inside = ops.clip(y, -_BOUND, _BOUND)
    one_hot = ops.linear(ops.at_least(inside, bottoms), np.eye(_BINS) - np.eye(_BINS, k=1))

    def of_bin(values: T) -> T:
        return ops.linear(values * one_hot, np.ones((1, _BINS)))

    width, height, rise = of_bin(widths), of_bin(heights), inside - of_bin(bottoms)
    start_slope = of_bin(ops.columns(slopes, 0, _BINS))
    end_slope = of_bin(ops.columns(slopes, 1, _BINS + 1))
    mean_slope = height / width
    bend = rise * (start_slope + end_slope - mean_slope * 2.0)
    # The place in the bin is the root of a·t² + b·t - c, in the form that does not cancel.
    a = height * (mean_slope - start_slope) + bend
    b = height * start_slope - bend
    c = mean_slope * rise
    place = c * 2.0 / (b + ops.apply("sqrt", ops.clip(b * b + a * c * 4.0, 0.0, math.inf)))
    return of_bin(lefts) + place * width + (y - inside)


def _bins(ops: Ops[T], logits: T) -> tuple[T, T]:
    """Where each bin starts, and its size."""
    shares = ops.apply("softmax", logits) * (1 - _LEAST_SHARE * _BINS) + _LEAST_SHARE
    sizes = shares * (2 * _BOUND)
    return ops.linear(sizes, np.tri(_BINS, k=-1), np.full(_BINS, -_BOUND)), sizes


def _knot_slopes(ops: Ops[T], logits: T) -> T:
    """The two outer knots have slope 1, to meet the identity."""
    inner = ops.apply("softplus", logits) + _LEAST_SLOPE
    outer = np.zeros(_BINS + 1)
    outer[[0, -1]] = 1
    return ops.linear(inner, np.eye(_BINS + 1, _BINS - 1, k=-1), outer)
