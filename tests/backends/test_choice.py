import logging
import subprocess
import sys
from contextlib import contextmanager
from unittest.mock import create_autospec

import pytest
import torch

from hayakoe_wyoming.backends import choice
from hayakoe_wyoming.backends.torch.cuda import Gpu
from hayakoe_wyoming.errors import DeviceError, SettingsError


@pytest.fixture
def choose(tmp_path, monkeypatch, caplog):
    """On a host that has no GPU, whatever this one has."""
    caplog.set_level(logging.INFO, "hayakoe_wyoming")
    monkeypatch.setattr(torch.backends.cuda, "is_built", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 0)

    def choose(device="auto", runtime="auto", *, has_driver=False):
        monkeypatch.setattr(choice, "_has_nvidia_driver", lambda: has_driver)
        return choice.choose_backend(device, runtime, 1, tmp_path)

    return choose


@pytest.fixture
def cuda(choose, monkeypatch):
    """Two pretended cards, with PyTorch's real signatures."""
    cuda = create_autospec(torch.cuda)
    cuda.device_count.return_value = 2
    cuda.mem_get_info.return_value = 8 << 30, 8 << 30
    cuda.get_device_name.return_value = "Card"
    cuda.get_device_capability.return_value = 8, 6
    cuda.Stream = object
    cuda.CUDAGraph.side_effect = lambda kind=torch.cuda.CUDAGraph: create_autospec(
        kind, instance=True
    )
    cuda.current = None

    @contextmanager
    def stream(chosen):
        cuda.current = chosen
        try:
            yield
        finally:
            cuda.current = None

    cuda.stream = stream
    monkeypatch.setattr(torch, "cuda", cuda)
    monkeypatch.setattr(torch, "ones", lambda *shape, device: torch.zeros(shape))
    return cuda


@pytest.mark.parametrize(
    ("device", "runtime", "wanted"),
    [
        ("auto", "auto", "ONNX Runtime on the CPU"),
        ("cpu", "auto", "ONNX Runtime on the CPU"),
        ("auto", "torch", "PyTorch on the CPU"),
        ("cpu", "torch", "PyTorch on the CPU"),
    ],
)
def test_without_a_gpu(choose, caplog, device, runtime, wanted):
    assert choose(device, runtime).description.startswith(wanted)
    assert ("there is no NVIDIA driver" in caplog.text) == (device == "auto")


@pytest.mark.parametrize(
    ("device", "runtime", "wanted"),
    [
        ("auto", "auto", "PyTorch on cuda:0 (Card)"),
        ("cuda", "torch", "PyTorch on cuda:0 (Card)"),
        ("cuda:1", "auto", "PyTorch on cuda:1 (Card)"),
        ("auto", "onnx", "ONNX Runtime on the CPU"),
        ("cpu", "auto", "ONNX Runtime on the CPU"),
    ],
)
def test_with_a_gpu(choose, cuda, device, runtime, wanted):
    assert choose(device, runtime, has_driver=True).description.startswith(wanted)


def no_extra(cuda, patch):
    patch.setitem(sys.modules, "transformers", None)


def broken_extra(cuda, patch):
    patch.setitem(sys.modules, "hayakoe_wyoming.backends.torch.backend", None)


def cpu_build(cuda, patch):
    patch.setattr(torch.backends.cuda, "is_built", lambda: False)


def no_card(cuda, patch):
    cuda.device_count.return_value = 0


def full_card(cuda, patch):
    cuda.mem_get_info.return_value = 300 << 20, 8 << 30


def old_card(cuda, patch):
    cuda.set_device.side_effect = RuntimeError("CUDA error: no kernel image is available")


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (no_extra, "needs transformers. Install the cuda extra"),
        (broken_extra, "cannot be loaded"),
        (cpu_build, "has no CUDA"),
        (no_card, "There is no cuda:0: PyTorch finds 0 GPUs"),
        (full_card, "has 300 MB free"),
        (old_card, "no kernel image"),
    ],
)
def test_an_unusable_gpu_is_an_error_only_if_asked_for(
    choose, cuda, monkeypatch, caplog, fault, message
):
    fault(cuda, monkeypatch)
    assert choose(has_driver=True).runtime == "onnx"
    assert message in caplog.text
    with pytest.raises(DeviceError, match=message):
        choose("cuda", has_driver=True)


def test_impossible_choices(choose, cuda):
    with pytest.raises(DeviceError, match="There is no cuda:2: PyTorch finds 2 GPUs"):
        choose("cuda:2")
    with pytest.raises(SettingsError, match="only on the CPU"):
        choose("cuda", "onnx")


def test_a_host_without_the_driver_never_imports_torch(tmp_path):
    program = """
import pathlib, sys
from hayakoe_wyoming.backends import choice
choice._DRIVER = "libabsent.so.1"
print(choice.choose_backend("auto", "auto", 1, pathlib.Path()).runtime, "torch" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path) == b"onnx False\n"


@pytest.mark.parametrize(("capability", "bits"), [((6, 1), 32), ((7, 5), 16)])
def test_half_precision_needs_tensor_cores(cuda, capability, bits):
    cuda.get_device_capability.return_value = capability
    assert torch.finfo(Gpu(0, 1).fast_precision).bits == bits


def test_graphs_warm_up_on_a_side_stream_and_share_a_pool(cuda):
    first, second = graphs = [cuda.CUDAGraph(), cuda.CUDAGraph()]
    cuda.CUDAGraph.side_effect = graphs
    gpu, streams = Gpu(0, 1), []

    def launch():
        streams.append(cuda.current)
        return [len(streams)]

    replays = [gpu.capture(launch) for _ in graphs]
    assert [replay() for replay in replays] == [[2], [4]]
    assert None not in streams
    assert streams[0] is not streams[1]
    first.capture_begin.assert_called_once_with(None, capture_error_mode="thread_local")
    second.capture_begin.assert_called_once_with(first.pool(), capture_error_mode="thread_local")


def test_a_failed_capture_is_ended(cuda):
    graph, launches = cuda.CUDAGraph(), iter([[]])
    cuda.CUDAGraph.side_effect = [graph]
    with pytest.raises(StopIteration):
        Gpu(0, 1).capture(launches.__next__)
    graph.capture_end.assert_called_once()
    assert cuda.current is None
