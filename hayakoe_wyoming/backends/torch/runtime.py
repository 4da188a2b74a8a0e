"""A voice's three stages on a device, where their tensors stay until they are sound."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from hayakoe_wyoming.audio.pcm import Samples
from hayakoe_wyoming.backends.agreement import agrees, probe_latent
from hayakoe_wyoming.backends.neural import Cut, Floats, FlowRequest, TextRequest
from hayakoe_wyoming.backends.torch.bert import Bert
from hayakoe_wyoming.backends.torch.device import Device, Kernels
from hayakoe_wyoming.backends.torch.recorder import Recorder, Value
from hayakoe_wyoming.backends.torch.stage import INTEGER, Stage, floats
from hayakoe_wyoming.network.decoder import decoder_reach, decoder_stage
from hayakoe_wyoming.network.flow import FlowInputs, flow_stage
from hayakoe_wyoming.network.layers import Layers
from hayakoe_wyoming.network.text import BERT_WIDTH, TextInputs, text_stage
from hayakoe_wyoming.voices.checkpoint import Checkpoint
from hayakoe_wyoming.voices.voice import STYLE_WIDTH, Voice

_LOGGER = logging.getLogger(__name__)
_FRAMES_AFTER_ONSET = 16
_MOST_WINDOW_FRAMES = 352  # with its margins, the largest bucket
_LEAST_AGREEMENT_DB = 43


@dataclass(frozen=True)
class Buckets:
    """The lengths that get a graph. A longer input runs unpadded, kernel by kernel."""

    characters: Sequence[int] = (32, 64, 128, 256, 512)
    tokens: Sequence[int] = (64, 128, 256, 512, 768)
    frames: Sequence[int] = (128, 256, 384, 512, 768, 1024, 1536, 2048, 3072)
    window_frames: Sequence[int] = (64, 128, 256, 384)


class TorchRuntime:
    threads = 1  # of the workers; the device has its own

    def __init__(self, voice: Voice, bert: Bert, device: Device, buckets: Buckets) -> None:
        self._bert = bert
        self._device = device
        self._hop = voice.architecture.hop_length
        self._reach = decoder_reach(voice.architecture)
        width = voice.architecture.inter_channels
        self._text = Stage(
            device,
            partial(_without_tf32, _record(voice, device, _text)),
            [*[INTEGER] * 4, floats(BERT_WIDTH), floats(STYLE_WIDTH), floats(2), floats(1)],
            buckets.tokens,
        )
        self._flow = Stage(
            device,
            _record(voice, device, _flow),
            [INTEGER, floats(2 * width), INTEGER, floats(width)],
            buckets.frames,
        )
        self._decoder = Stage(
            device, _fast_decoder(voice, device), [INTEGER, floats(width)], buckets.window_frames
        )

    def text(self, request: TextRequest) -> tuple[Floats, Tensor]:
        tokens, length = request.tokens, len(request.tokens.symbols)
        reading = self._bert.announce(tokens.text, may_batch=not request.is_seeded)

        def work() -> tuple[Floats, Tensor]:
            rows = torch.as_tensor(tokens.bert_rows).to(self._device.name)
            frames, prior = self._text(
                length,
                np.array([request.speaker]),
                tokens.symbols,
                tokens.tones,
                tokens.languages,
                self._bert.features(reading).index_select(0, rows),
                request.style,
                request.noise,
                np.array([[request.sdp_ratio]], np.float32),
            )
            return frames[:length].numpy(force=True), prior[:length]

        return self._device.run(work)

    def flow(self, prior: Tensor, request: FlowRequest) -> Tensor:
        """Each token has a frame, so the prior fits in any bucket that the frames do."""
        frames = len(request.noise)
        inputs = np.array([request.speaker]), prior, request.token_of_frame, request.noise
        return self._device.run(lambda: self._flow(frames, *inputs)[0][:frames])

    def decode(self, latent: Tensor, speaker: int, start: int, stop: int) -> Samples:
        def work() -> Samples:
            offset = max(start - self._reach, 0)
            stretch = latent[offset : stop + self._reach]
            (sound,) = self._decoder(len(stretch), np.array([speaker]), stretch)
            wanted = sound[(start - offset) * self._hop : (stop - offset) * self._hop, 0]
            return wanted.numpy(force=True)

        return self._device.run(work)

    def cuts(self, frames: int, onset: int) -> Sequence[Cut]:
        """A window takes milliseconds, so only the first is small."""
        first = min(onset + _FRAMES_AFTER_ONSET, _MOST_WINDOW_FRAMES)
        cuts = [0, *range(first, frames, _MOST_WINDOW_FRAMES), frames]
        return [Cut(stop - start, stop - start + 2 * self._reach) for start, stop in pairwise(cuts)]


def _record(
    voice: Voice,
    device: Device,
    stage: Callable[[Recorder, Layers[Value], Value], Sequence[Value]],
    precision: torch.dtype = torch.float32,
) -> Kernels:
    recorder = Recorder(device, precision)
    network = Layers(recorder, Checkpoint(voice.checkpoint), voice.architecture)
    return recorder.finish(stage(recorder, network, recorder.input()[:1]))


def _text(recorder: Recorder, network: Layers[Value], speaker: Value) -> Sequence[Value]:
    symbols, tones, languages, bert, style, noise, ratio = (recorder.input() for _ in range(7))
    inputs = TextInputs(symbols, tones, languages, bert, style[:1], speaker, noise, ratio[:1])
    return text_stage(network, inputs)


def _flow(recorder: Recorder, network: Layers[Value], speaker: Value) -> Sequence[Value]:
    prior, token_of_frame, noise = (recorder.input() for _ in range(3))
    return [flow_stage(network, FlowInputs(prior, token_of_frame, noise, speaker))]


def _decoder(recorder: Recorder, network: Layers[Value], speaker: Value) -> Sequence[Value]:
    return [decoder_stage(network, recorder.input().to(recorder.precision), speaker).float()]


def _without_tf32(kernels: Kernels, *inputs: Tensor) -> Sequence[Tensor]:
    """Durations are rounded up, so cuDNN's default of ten bits would move them by whole frames."""
    with torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
        return kernels(*inputs)


def _fast_decoder(voice: Voice, device: Device) -> Kernels:
    """What half precision costs depends on the weights and the card, so each voice is checked."""
    exact = _record(voice, device, _decoder)
    if device.fast_precision == torch.float32:
        return exact
    fast = _record(voice, device, _decoder, device.fast_precision)
    latent = probe_latent(voice.architecture)

    def probe(kernels: Kernels) -> Samples:
        stage = Stage(device, kernels, [INTEGER, floats(latent.shape[1])], ())
        return device.run(lambda: stage(len(latent), np.array([0]), latent)[0].numpy(force=True))

    if agrees(probe(fast), probe(exact), _LEAST_AGREEMENT_DB):
        return fast
    _LOGGER.info("Decoding %s in full precision, as half would change its sound", voice.name)
    return exact
