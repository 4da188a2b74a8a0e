"""ONNX Runtime sessions over prepared graphs."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime as ort
from numpy.typing import NDArray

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
        _share_one_arena()
        options = session_options(threads)
        options.enable_mem_pattern = False  # it would keep a plan for every length ever seen
        options.add_session_config_entry("session.use_env_allocators", "1")
        options.add_session_config_entry("session.use_device_allocator_for_initializers", "1")
        # A run cannot be given fewer threads, and spinning ones would take other jobs' cores.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        if is_optimised:
            options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
        self._session = ort.InferenceSession(path, options, ["CPUExecutionProvider"])
        self._inputs = [entry.name for entry in self._session.get_inputs()]
        self._outputs = [entry.name for entry in self._session.get_outputs()]

    def run(self, tensors: Mapping[str, NDArray[Any]]) -> dict[str, NDArray[np.float32]]:
        results = self._session.run(None, {name: tensors[name] for name in self._inputs})
        return dict(zip(self._outputs, results, strict=True))


@cache
def _share_one_arena() -> None:
    """The stages run in turn, so one pool of scratch memory serves them all."""
    ort.disable_telemetry_events()
    kind = ort.OrtAllocatorType.ORT_ARENA_ALLOCATOR
    ort.create_and_register_allocator(
        ort.OrtMemoryInfo("Cpu", kind, 0, ort.OrtMemType.DEFAULT), None
    )
