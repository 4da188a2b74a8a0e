"""The tensor operations that a runtime supplies. Activations are [time, channels]."""

from typing import Any, Literal, Protocol, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

Weights = NDArray[np.floating[Any]]
Function = Literal["relu", "gelu", "tanh", "exp", "sqrt", "softplus", "softmax"]

BAND_REACH = 4  # relative attention sees this many positions each way
LAYER_NORM_EPSILON = 1e-5


class Tensor(Protocol):
    """Arithmetic broadcasts as in NumPy."""

    def __add__(self, other: Self | float, /) -> Self: ...
    def __sub__(self, other: Self | float, /) -> Self: ...
    def __mul__(self, other: Self | float, /) -> Self: ...
    def __truediv__(self, other: Self | float, /) -> Self: ...


T = TypeVar("T", bound=Tensor)


class Ops(Protocol[T]):
    """Only the convolutions and `attention` mix rows.

    A runtime that pads the time axis therefore masks in those alone.
    """

    def constant(self, value: Weights) -> T: ...

    def rows(self, table: T, indices: T) -> T: ...

    def columns(self, x: T, start: int, stop: int) -> T: ...

    def join_columns(self, left: T, right: T) -> T: ...

    def unfold(self, x: T, rate: int) -> T:
        """[time, rate * channels] to [time * rate, channels]."""

    def linear(self, x: T, weight: Weights, bias: Weights | None = None) -> T:
        """`weight` is [out, in]."""

    def conv(self, x: T, weight: Weights, bias: Weights, dilation: int = 1) -> T:
        """`weight` is [out, in, odd kernel]. Zero padding keeps the length."""

    def depthwise_conv(self, x: T, weight: Weights, bias: Weights, dilation: int) -> T:
        """`weight` is [channels, 1, odd kernel]."""

    def layer_norm(self, x: T, gain: Weights, bias: Weights) -> T: ...

    def apply(self, function: Function, x: T) -> T:
        """Softmax is over the last axis; GELU is the exact one."""

    def leaky_relu(self, x: T, slope: float) -> T: ...

    def clip(self, x: T, low: float, high: float) -> T: ...

    def at_least(self, x: T, bound: T) -> T:
        """1 where x >= bound, else 0."""

    def attention(self, x: T, heads: int, relative: Weights) -> T:
        """A row of `x` is the scaled queries of all heads, then their keys, then their values.

        `relative` is [2, 2 * BAND_REACH + 1, head width]: what is added to the keys and to the
        values, from BAND_REACH rows before each query to as many after it.
        """
