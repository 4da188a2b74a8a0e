"""ONNX Runtime sessions over prepared graphs."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime as ort
from numpy.typing import NDArray

from hayakoe_wyoming.backends.onnx.tiling import RECIPE_PREFIX, row_numbers

_FATAL_ONLY = 4  # failures reach us as exceptions
MOST_THREADS = 8  # one sentence's matrices are too small to keep more busy


def session_options(threads: int) -> ort.SessionOptions:
    options = ort.SessionOptions()
    options.intra_op_num_threads = min(threads, MOST_THREADS)
    options.log_severity_level = _FATAL_ONLY
    return options


class Session:
    """Thread-safe. With `threads` 1 it runs wholly on the caller's thread."""

    def __init__(self, path: Path, threads: int, *, is_optimised: bool = False) -> None:
        self.name = path.stem
        _share_one_arena()
        options = session_options(threads)
        options.enable_mem_pattern = False  # it would keep a plan for every length ever seen
        options.add_session_config_entry("session.use_env_allocators", "1")
        options.add_session_config_entry("session.use_device_allocator_for_initializers", "1")
        options.add_session_config_entry("session.force_spinning_stop", "1")
        if is_optimised:
            options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
        self._session = ort.InferenceSession(path, options, ["CPUExecutionProvider"])
        self._inputs = [entry.name for entry in self._session.get_inputs()]

    def run(self, inputs: Mapping[str, NDArray[Any]], length: int) -> list[NDArray[np.float32]]:
        """`length` is the number of rows that the graph's convolutions see."""
        feed = {
            name: row_numbers(name, length) if name.startswith(RECIPE_PREFIX) else inputs[name]
            for name in self._inputs
        }
        outputs: list[NDArray[np.float32]] = self._session.run(None, feed)
        return outputs


@cache
def _share_one_arena() -> None:
    """The stages run in turn, so one pool of scratch memory serves them all."""
    ort.disable_telemetry_events()
    kind = ort.OrtAllocatorType.ORT_ARENA_ALLOCATOR
    ort.create_and_register_allocator(
        ort.OrtMemoryInfo("Cpu", kind, 0, ort.OrtMemType.DEFAULT), None
    )
