"""The PyTorch runtime against ONNX Runtime, and all of the GPU's path that a CPU can run."""

import gc
import itertools
import logging
import weakref
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from hayakoe_wyoming.backends.base import Delivery
from hayakoe_wyoming.backends.torch.device import Device
from hayakoe_wyoming.backends.torch.runtime import Buckets, TorchRuntime
from hayakoe_wyoming.backends.torch.stage import Stage, floats
from hayakoe_wyoming.errors import DeviceError
from hayakoe_wyoming.text.frontend import FrontEnd
from tests.sound import agreement_db
from tests.torch_models import UNPADDED, Meta, SharedPool, on_torch

TEXTS = ["あ", "今日は雨です。", "気温は、あしたから下がるでしょうか？"]
SEEDED = Delivery(style=1, speed=1.1, sdp_ratio=0.6, seed=7)


def render(voice, text, delivery=SEEDED):
    (utterance,) = FrontEnd().analyse([text])
    return voice.render(utterance, delivery)


def sound_of(rendering):
    return np.concatenate([window.decode() for window in rendering.windows])


def assert_same(got, wanted, least_db=60):
    assert got.phones == wanted.phones
    assert agreement_db(sound_of(got), sound_of(wanted)) > least_db


@pytest.mark.parametrize("buckets", [Buckets(), UNPADDED], ids=["padded", "unpadded"])
@pytest.mark.parametrize(("name", "speaker"), [("seeded", 1), ("test-voice", 0)])
def test_a_seed_gives_the_same_speech_on_both_runtimes(onnx_voices, name, speaker, buckets):
    voice, delivery = (
        on_torch(onnx_voices[name], SharedPool(), buckets),
        replace(SEEDED, speaker=speaker),
    )
    for text in TEXTS[: 2 if name == "seeded" else None]:
        assert_same(render(voice, text, delivery), render(onnx_voices[name], text, delivery))
    pair = [FrontEnd().analyse([text])[0] for text in TEXTS[1:]]
    assert voice.pause(*pair, delivery) == onnx_voices[name].pause(*pair, delivery)


def test_interleaved_requests_keep_their_own_tensors(onnx_voices):
    voice = on_torch(onnx_voices["test-voice"], SharedPool(), Buckets())
    with ThreadPoolExecutor(3) as threads:
        renderings = list(threads.map(lambda text: render(voice, text), TEXTS * 2))
    for text, rendering in zip(TEXTS * 2, renderings, strict=True):
        assert_same(rendering, render(onnx_voices["test-voice"], text))


def test_speech_of_any_usual_length_replays_and_captures_nothing(onnx_voices):
    device = SharedPool()
    voice = on_torch(onnx_voices["test-voice"], device, Buckets())
    captures = device.captures
    for text in ["あ", "雨が降って、" * 10]:
        device.replays = 0
        rendering = render(voice, text)
        assert_same(rendering, render(onnx_voices["test-voice"], text))
        assert (device.captures, device.replays) == (captures, 2 + len(rendering.windows))
    assert len(rendering.windows) > 2


@pytest.mark.parametrize("frames", [1, 16, 17, 368, 369, 5000])
@pytest.mark.parametrize("onset", [0, 30, 700])
def test_windows_cover_the_sentence(frames, onset):
    sizes = [cut.frames for cut in TorchRuntime.cuts(SimpleNamespace(_reach=16), frames, onset)]
    assert sum(sizes) == frames
    assert 0 < min(sizes) <= max(sizes) <= max(Buckets().window_frames) - 2 * 16


def test_no_stage_needs_the_host_while_it_is_captured(onnx_voices):
    device = Meta(threads=1)
    on_torch(onnx_voices["seeded"], device, Buckets((), (64,), (128,), (64,)))
    assert device.uses_graphs


@pytest.mark.parametrize(
    "kernels",
    [
        lambda mask: [mask[: int(mask.sum())]],
        lambda mask: [mask[mask > 0]],
        lambda mask: [mask + torch.ones(4).to(mask.device)],
        lambda mask: [mask + torch.tensor(1).type_as(mask)],
    ],
)
def test_that_check_catches_what_a_capture_forbids(kernels):
    device = Meta(threads=1)
    Stage(device, kernels, [], [4])
    assert not device.uses_graphs


def test_a_stage_pads_with_zeros_up_to_its_largest_bucket():
    stage = Stage(SharedPool(), lambda mask, x: [mask + x], [floats()], [2, 4])
    stage(4, np.full(4, np.nan, np.float32))
    results = [stage(length, np.ones(length, np.float32))[0] for length in (3, 2, 1, 5)]
    assert [result.tolist() for result in results] == [[2, 2, 2, 0], [2, 2], [2, 0], [2] * 5]


@pytest.mark.parametrize("failing", ["capture", "replay"])
def test_a_failed_graph_costs_only_speed(onnx_voices, failing, caplog):
    calls = itertools.count()

    def fail():
        raise RuntimeError("CUDA error: operation not permitted\nand pages of advice")

    class Failing(Device):
        def capture(self, launch):
            return fail() if failing == "capture" and next(calls) == 2 else fail

    voice = on_torch(onnx_voices["test-voice"], Failing(threads=1), Buckets())
    assert_same(render(voice, TEXTS[1]), render(onnx_voices["test-voice"], TEXTS[1]))
    assert [r.message for r in caplog.records if r.levelno >= logging.WARNING] == [
        "Speech will be slower, as a CUDA graph failed: CUDA error: operation not permitted"
    ]


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (torch.OutOfMemoryError("CUDA out of memory. Tried to allocate"), "is out of memory"),
        (RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling"), "is out of memory"),
        (RuntimeError("CUDA error: launch failure\nadvice"), "on cpu: CUDA error: launch failure$"),
    ],
)
def test_a_device_failure_fails_one_request(make_engine, torch_source, monkeypatch, error, message):
    engine = make_engine(backend="torch", source=str(torch_source))
    before = engine.synthesize(TEXTS[1], seed=1)

    def fail(*_, **__):
        raise error

    with monkeypatch.context() as patch:
        patch.setattr(torch.Tensor, "clone", fail)
        patch.setattr(torch.Tensor, "baddbmm", fail)
        with pytest.raises(DeviceError, match=message):
            engine.synthesize(TEXTS[1])
    assert np.array_equal(engine.synthesize(TEXTS[1], seed=1).samples, before.samples)
    assert engine.status().is_working


def test_running_out_of_memory_keeps_the_graphs():
    def kernels(mask):
        raise torch.OutOfMemoryError("CUDA out of memory")

    device = Device(threads=1)
    stage = Stage(device, kernels, [], [4])
    with pytest.raises(DeviceError, match="out of memory"):
        device.run(lambda: stage(3))
    assert device.uses_graphs


@pytest.mark.parametrize(("precision", "is_kept"), [(torch.float16, True), (torch.bfloat16, False)])
def test_low_precision_decodes_only_a_voice_that_bears_it(onnx_voices, precision, is_kept):
    device = Device(threads=1)
    device.fast_precision = precision
    got = render(on_torch(onnx_voices["test-voice"], device, Buckets()), TEXTS[0])
    wanted = render(onnx_voices["test-voice"], TEXTS[0])
    assert_same(got, wanted, least_db=40)
    assert (agreement_db(sound_of(got), sound_of(wanted)) < 80) == is_kept


def test_tf32_is_off_for_the_durations_alone(onnx_voices, monkeypatch):
    voice, seen = on_torch(onnx_voices["test-voice"], Device(threads=1), Buckets()), []
    baddbmm = torch.Tensor.baddbmm

    def watched(*operands):
        seen.append(torch.backends.cudnn.allow_tf32)
        return baddbmm(*operands)

    monkeypatch.setattr(torch.Tensor, "baddbmm", watched)
    render(voice, TEXTS[0])
    assert seen == [False] * voice.voice.architecture.n_layers + [True] * 24


def test_an_unloaded_voice_frees_its_weights_at_once(onnx_voices):
    weights = []

    class Watched(Device):
        def upload(self, values, precision):
            weights.append(weakref.ref(tensor := super().upload(values, precision)))
            return tensor

    device = Watched(threads=1)
    gc.disable()
    try:
        sound_of(render(on_torch(onnx_voices["test-voice"], device, Buckets()), TEXTS[0]))
        device.run(list)  # the thread lets go of its last work
        assert weights
        assert not any(weight() is not None for weight in weights)
    finally:
        gc.enable()
