"""Picks the runtime and the device."""

import ctypes
import logging
from importlib.util import find_spec
from pathlib import Path

from hayakoe_wyoming.backends.base import Backend
from hayakoe_wyoming.backends.onnx.backend import OnnxBackend
from hayakoe_wyoming.errors import DeviceError, SettingsError

_LOGGER = logging.getLogger(__name__)
_DRIVER = "libcuda.so.1"  # also what WSL and a container with --gpus are given
_INSTALL = 'Install the cuda extra: pip install ".[cuda]" in the project\'s folder.'


def choose_backend(device: str, runtime: str, threads: int, prepared: Path) -> Backend:
    if device.startswith("cuda"):
        if runtime == "onnx":
            raise SettingsError("The onnx backend runs only on the CPU. Use --backend torch.")
        return _torch_backend(threads, gpu=int(device.partition(":")[2] or 0))
    if device == "auto" and runtime != "onnx":
        if _has_nvidia_driver():
            try:
                return _torch_backend(threads, gpu=0)
            except DeviceError as error:
                _LOGGER.warning("Using the CPU, though there is an NVIDIA driver. %s", error)
        else:
            _LOGGER.info("Using the CPU, as there is no NVIDIA driver")
    if runtime == "torch":
        return _torch_backend(threads, gpu=None)
    return OnnxBackend(prepared, threads)


def _has_nvidia_driver() -> bool:
    """Asking PyTorch would cost every other host seconds."""
    try:
        ctypes.CDLL(_DRIVER)
    except OSError:
        return False
    return True


def _torch_backend(threads: int, gpu: int | None) -> Backend:
    for library in ("torch", "transformers"):
        if not find_spec(library):
            raise DeviceError(f"The torch backend needs {library}. {_INSTALL}")
    try:
        from hayakoe_wyoming.backends.torch.cuda import Gpu
        from hayakoe_wyoming.backends.torch.device import Device

        device = Device(threads) if gpu is None else Gpu(gpu, threads)
        # Only now, as transformers takes seconds more.
        from hayakoe_wyoming.backends.torch.backend import TorchBackend
    except (ImportError, OSError) as error:
        cause = " ".join(str(error).split())
        raise DeviceError(f"The torch backend cannot be loaded: {cause}. {_INSTALL}") from error
    return TorchBackend(device)
