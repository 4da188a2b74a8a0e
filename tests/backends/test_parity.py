"""Our arithmetic against hayakoe's recorded output."""

import numpy as np
import pytest
import torch

from hayakoe_wyoming.backends.base import Delivery
from hayakoe_wyoming.backends.neural import FlowRequest
from hayakoe_wyoming.backends.onnx.runtime import OnnxRuntime
from hayakoe_wyoming.backends.torch.runtime import Buckets
from hayakoe_wyoming.network.tokens import tokenise
from hayakoe_wyoming.text.frontend import FrontEnd
from tests import oracle
from tests.sound import STEADY, agreement_db
from tests.torch_models import SharedPool, on_torch


@pytest.fixture(scope="module", params=["onnx", "torch"])
def voices(request, onnx_voices):
    if request.param == "onnx":
        return onnx_voices
    return {name: on_torch(voice, SharedPool(), Buckets()) for name, voice in onnx_voices.items()}


@pytest.mark.parametrize("case", oracle.SENTENCES, ids=lambda c: f"{c.voice}-{len(c.text)}")
def test_phones_durations_and_waveform(voices, case):
    (utterance,) = FrontEnd().analyse([case.text])
    tokens = tokenise(utterance.words, add_blank=True)
    assert (tokens.symbols.tolist(), tokens.tones.tolist()) == (case.symbols, case.tones)

    delivery = Delivery(case.style, case.speaker, speed=case.speed, **STEADY)
    rendering = voices[case.voice].render(utterance, delivery)
    starts = np.cumsum([0, *case.frames]) * 512
    assert [span.start for span in rendering.phones] == starts[3:-3:2].tolist()

    sound = np.concatenate([window.decode() for window in rendering.windows])
    assert len(sound) == starts[-1]
    assert agreement_db(sound[:: case.stride], case.sound) > 60


@pytest.mark.parametrize("name", ["seeded", "test-voice"])
def test_any_window_equals_that_part_of_the_whole(voices, name):
    runtime, width = voices[name].runtime, voices[name].voice.architecture.inter_channels
    random = np.random.default_rng(0)
    prior = random.standard_normal((70, 2 * width), np.float32) * 0.3
    prior = prior if isinstance(runtime, OnnxRuntime) else torch.as_tensor(prior)
    noise = random.standard_normal((70, width), np.float32)
    latent = runtime.flow(prior, FlowRequest(np.arange(70), noise, 0))
    whole = runtime.decode(latent, 0, 0, 70)
    for start, stop in [(69, 70), (0, 1), (1, 2), (5, 30), (33, 34), (40, 69)]:
        window = runtime.decode(latent, 0, start, stop)
        assert agreement_db(window, whole[start * 512 : stop * 512]) > 60
