"""Runs a function on inputs of any length, as one captured graph for each of a few lengths."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial

import numpy as np
import torch
from torch import Tensor

from hayakoe_wyoming.backends.torch.device import Device, Kernels, Replay, first_line

_LOGGER = logging.getLogger(__name__)

Row = tuple[torch.dtype, *tuple[int, ...]]  # the type and shape of one row of an input
INTEGER: Row = (torch.int64,)


def floats(*shape: int) -> Row:
    return (torch.float32, *shape)


class Stage:
    """`kernels` gets a mask of the real rows and then the inputs, all padded with zeros."""

    def __init__(
        self, device: Device, kernels: Kernels, rows: Sequence[Row], buckets: Sequence[int]
    ) -> None:
        self._device = device
        self._kernels = kernels
        self._rows = [floats(), *rows]
        self._buckets = sorted(buckets)
        self._buffers = device.run(partial(self._allocate, max(buckets, default=0)))
        self._replays: dict[int, Replay] = {}
        for size in reversed(self._buckets):  # the smaller ones then fit in the memory it left
            device.run(partial(self._capture, size))

    def __call__(self, length: int, *inputs: np.ndarray | Tensor) -> Sequence[Tensor]:
        """Only on the device's thread. The outputs are the caller's own, and still padded."""
        size = next((size for size in self._buckets if size >= length), None)
        buffers = self._allocate(length) if size is None else self._views(size)
        for buffer, values in zip(buffers, [np.ones(length, np.float32), *inputs], strict=True):
            buffer[: len(values)].copy_(torch.as_tensor(values), non_blocking=True)
            buffer[len(values) :].zero_()  # a NaN left by an earlier request would pass the masks
        if size is not None and self._device.uses_graphs:
            with self._or_without_graphs():
                return [output.clone() for output in self._replays[size]()]
        return self._kernels(*buffers)

    def _capture(self, size: int) -> None:
        if self._device.uses_graphs:
            with self._or_without_graphs():
                launch = partial(self._kernels, *self._views(size))
                self._replays[size] = self._device.capture(launch)

    def _allocate(self, size: int) -> list[Tensor]:
        return [
            torch.zeros(size, *shape, dtype=dtype, device=self._device.name)
            for dtype, *shape in self._rows
        ]

    def _views(self, size: int) -> list[Tensor]:
        return [buffer[:size] for buffer in self._buffers]

    @contextmanager
    def _or_without_graphs(self) -> Iterator[None]:
        """All stages give them up, since a failed capture can break the replay of earlier ones."""
        try:
            yield
        except torch.OutOfMemoryError:
            raise
        except Exception as error:
            self._device.uses_graphs = False
            _LOGGER.warning("Speech will be slower, as a CUDA graph failed: %s", first_line(error))
