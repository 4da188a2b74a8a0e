"""Records a voice's stages as programs for this host."""

import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

from hayakoe_wyoming.backends.agreement import agrees, probe_latent
from hayakoe_wyoming.backends.kernels.cpu import host_cpu
from hayakoe_wyoming.backends.kernels.team import Team
from hayakoe_wyoming.backends.onnx.graph import Graph
from hayakoe_wyoming.backends.onnx.program import Program
from hayakoe_wyoming.backends.onnx.recorder import Recorder
from hayakoe_wyoming.backends.onnx.runtime import DECODER, FLOW, TEXT
from hayakoe_wyoming.backends.onnx.value import Value
from hayakoe_wyoming.network.decoder import decoder_stage
from hayakoe_wyoming.network.flow import FlowInputs, flow_stage
from hayakoe_wyoming.network.layers import Layers
from hayakoe_wyoming.network.text import BERT_WIDTH, TextInputs, text_stage
from hayakoe_wyoming.voices.checkpoint import Checkpoint
from hayakoe_wyoming.voices.voice import STYLE_WIDTH, Voice

# Each two more points cost a layer about 8 dB of float32's accuracy.
_TEXT_POINTS = 4  # as exact as a direct sum, which matters where durations are rounded up
_FLOW_POINTS = 12
_DECODER_POINTS = (20, 16, 12, 0)
_LEAST_AGREEMENT_DB = 70

Stage = Callable[[Recorder, Layers[Value], Value], Iterable[Value]]


def export_voice(voice: Voice, folder: Path) -> None:
    _record(voice, folder / TEXT, _text, _TEXT_POINTS)
    _record(voice, folder / FLOW, _flow, _FLOW_POINTS)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        exact = _export_decoder(voice, Path(scratch), 0)
    # How much large tiles magnify rounding depends on the weights, so each voice is checked.
    for points in _DECODER_POINTS:
        if agrees(_export_decoder(voice, folder, points), exact, _LEAST_AGREEMENT_DB):
            break


def _export_decoder(voice: Voice, folder: Path, most_points: int) -> np.ndarray:
    """Returns what it makes of a fixed latent."""
    _record(voice, folder / DECODER, _decoder, most_points)
    inputs = {"latent": probe_latent(voice.architecture), "speaker": np.array([0])}
    return Program(folder / DECODER, Team(1)).run(inputs)[0]


def _record(voice: Voice, stem: Path, stage: Stage, most_points: int) -> None:
    graph = Graph(stem, host_cpu())
    recorder = Recorder(graph, most_points)
    network = Layers(recorder, Checkpoint(voice.checkpoint), voice.architecture)
    outputs = stage(recorder, network, recorder.integer_input("speaker", is_broadcast=True))
    graph.save([output.name for output in outputs])


def _text(recorder: Recorder, network: Layers[Value], speaker: Value) -> Iterable[Value]:
    inputs = TextInputs(
        symbols=recorder.integer_input("symbols"),
        tones=recorder.integer_input("tones"),
        languages=recorder.integer_input("languages"),
        bert=recorder.input("bert", BERT_WIDTH),
        style=recorder.input("style", STYLE_WIDTH, is_broadcast=True),
        speaker=speaker,
        duration_noise=recorder.input("duration_noise", 2),
        sdp_ratio=recorder.input("sdp_ratio", 1, is_broadcast=True),
    )
    return text_stage(network, inputs)


def _flow(recorder: Recorder, network: Layers[Value], speaker: Value) -> Iterable[Value]:
    width = network.sizes.inter_channels
    inputs = FlowInputs(
        prior=recorder.input("prior", 2 * width),
        token_of_frame=recorder.integer_input("token_of_frame"),
        noise=recorder.input("noise", width),
        speaker=speaker,
    )
    return [flow_stage(network, inputs)]


def _decoder(recorder: Recorder, network: Layers[Value], speaker: Value) -> Iterable[Value]:
    latent = recorder.input("latent", network.sizes.inter_channels)
    return [decoder_stage(network, latent, speaker)]
