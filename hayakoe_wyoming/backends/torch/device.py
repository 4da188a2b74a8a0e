"""Where tensors live, and the one thread that computes there."""

import re
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor

from hayakoe_wyoming.errors import DeviceError

Result = TypeVar("Result")
Kernels = Callable[..., Sequence[Tensor]]  # must neither read from the device nor write to it
Replay = Callable[[], Sequence[Tensor]]

_OUT_OF_MEMORY = re.compile("out of memory|ALLOC(ATION)?_FAILED|can't allocate memory")


class Device:
    """The CPU, on which all runs as on a GPU but for `capture`."""

    name = "cpu"
    fast_precision = torch.float32
    workers = 1

    def __init__(self, threads: int) -> None:
        self.description = "PyTorch on the CPU"
        self.uses_graphs = True
        # Graphs share memory, so they must take turns. A queue is fair where a lock is not,
        # which lets one voice speak between the captures of another.
        self._thread = ThreadPoolExecutor(1, "torch", torch.set_num_threads, (threads,))

    def run(self, work: Callable[[], Result]) -> Result:
        with self.explaining_failures():
            return self._thread.submit(work).result()

    def upload(self, values: np.ndarray, precision: torch.dtype) -> Tensor:
        copy = torch.from_numpy(np.array(values, np.float32, order="C"))
        with self.explaining_failures():
            return copy.to(precision).to(self.name)

    def capture(self, launch: Replay) -> Replay:
        """What a replay returns is valid only until the next replay of any graph."""
        return launch

    @contextmanager
    def explaining_failures(self) -> Iterator[None]:
        try:
            yield
        except RuntimeError as error:
            if _OUT_OF_MEMORY.search(str(error)):
                raise DeviceError(
                    f"Device {self.name} is out of memory. Free some, or lower --max-loaded-voices."
                ) from error
            raise DeviceError(f"PyTorch failed on {self.name}: {first_line(error)}") from error


def first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]
