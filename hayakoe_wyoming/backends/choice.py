"""Picks the runtime and the device."""

from pathlib import Path

from hayakoe_wyoming.backends.base import Backend
from hayakoe_wyoming.backends.onnx.backend import OnnxBackend
from hayakoe_wyoming.errors import DeviceError


def choose_backend(device: str, runtime: str, threads: int, prepared: Path) -> Backend:
    if device.startswith("cuda") or runtime == "torch":
        raise DeviceError("This release has no CUDA backend. Use --device cpu.")
    return OnnxBackend(prepared, threads)
