"""An NVIDIA GPU, and the capture of CUDA graphs on it."""

import torch

from hayakoe_wyoming.backends.torch.device import Device, Replay
from hayakoe_wyoming.errors import DeviceError

_MEGABYTE = 1 << 20
_LEAST_FREE_BYTES = 1536 * _MEGABYTE  # BERT and one voice, with room to work
_TENSOR_CORES = (7, 0)  # half precision is slow on older cards


class Gpu(Device):
    workers = 4  # so that the next work is queued, and sentences can meet in BERT

    def __init__(self, index: int, threads: int) -> None:
        super().__init__(threads)
        self.name = f"cuda:{index}"
        if not torch.backends.cuda.is_built():  # type: ignore[no-untyped-call]
            raise DeviceError(f"PyTorch {torch.__version__} has no CUDA. Install a CUDA build.")
        if index >= (count := torch.cuda.device_count()):
            raise DeviceError(
                f"There is no {self.name}: PyTorch finds {count} GPU{'s' * (count != 1)}. "
                "Check nvidia-smi, and give a container --gpus all."
            )
        self.run(self._open)

    def _open(self) -> None:
        torch.cuda.set_device(self.name)
        if (free := torch.cuda.mem_get_info()[0]) < _LEAST_FREE_BYTES:
            raise DeviceError(
                f"{self.name} has {free // _MEGABYTE} MB free, and a voice needs about "
                f"{_LEAST_FREE_BYTES // _MEGABYTE} MB. Free some, or use --device cpu."
            )
        # A build without kernels for this card, or with a broken cuDNN, fails only when it is used.
        probe = torch.ones(1, 8, 8, 8, device=self.name)
        torch.conv2d(probe @ probe, probe).cpu()
        self.description = f"PyTorch on {self.name} ({torch.cuda.get_device_name()})"
        if torch.cuda.get_device_capability() >= _TENSOR_CORES:
            self.fast_precision = torch.float16
        self._warm_up_stream = torch.cuda.Stream()  # type: ignore[no-untyped-call]
        self._capture_stream = torch.cuda.Stream()  # type: ignore[no-untyped-call]
        self._pool_owner: torch.cuda.CUDAGraph | None = None  # a pool ends with its last graph

    def capture(self, launch: Replay) -> Replay:
        # cuDNN and cuBLAS set themselves up on first use, which a capture would not survive.
        torch.cuda.synchronize()
        with torch.cuda.stream(self._warm_up_stream):
            launch()
        torch.cuda.synchronize()
        torch.cuda.empty_cache()
        graph = torch.cuda.CUDAGraph()
        pool = self._pool_owner.pool() if self._pool_owner else None
        # Not torch.cuda.graph, which leaves the thread on its stream when a capture fails.
        with torch.cuda.stream(self._capture_stream):
            graph.capture_begin(pool, capture_error_mode="thread_local")
            try:
                outputs = launch()
            finally:
                graph.capture_end()
        self._pool_owner = self._pool_owner or graph

        def replay() -> list[torch.Tensor]:
            graph.replay()
            return list(outputs)

        replay()  # the first one uploads the graph
        return replay
