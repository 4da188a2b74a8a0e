"""Records a voice's stages as ONNX graphs."""

import tempfile
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import numpy as np

from hayakoe_wyoming.backends.onnx.decoder import Decoder, step_path
from hayakoe_wyoming.backends.onnx.graph import Graph
from hayakoe_wyoming.backends.onnx.recorder import Recorder
from hayakoe_wyoming.backends.onnx.runtime import FLOW_GRAPH, TEXT_GRAPH
from hayakoe_wyoming.backends.onnx.toom_cook import POINT_LIMITS
from hayakoe_wyoming.backends.onnx.value import Value
from hayakoe_wyoming.network.decoder import decoder_step, decoder_steps
from hayakoe_wyoming.network.flow import FlowInputs, flow_stage
from hayakoe_wyoming.network.layers import Layers
from hayakoe_wyoming.network.text import BERT_WIDTH, STYLE_WIDTH, TextInputs, text_stage
from hayakoe_wyoming.voices.checkpoint import Checkpoint
from hayakoe_wyoming.voices.voice import Voice

_TEXT_POINTS = 4  # as exact as a direct sum, which matters where durations are rounded up
_FLOW_POINTS = 8
_LEAST_AGREEMENT_DB = 70
_PROBE_FRAMES = 48

Stage = Callable[[Recorder, Layers[Value], Value], Iterable[Value]]


def export_voice(voice: Voice, folder: Path) -> None:
    _record(voice, folder / TEXT_GRAPH, _text, _TEXT_POINTS)
    _record(voice, folder / FLOW_GRAPH, _flow, _FLOW_POINTS)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        exact = _export_decoder(voice, Path(scratch), 0)
    # How much large tiles magnify rounding depends on the weights, so each voice is checked.
    for points in POINT_LIMITS:
        error = np.square(_export_decoder(voice, folder, points) - exact).sum()
        if error <= np.square(exact).sum() * 10 ** (-_LEAST_AGREEMENT_DB / 10):
            break


def _export_decoder(voice: Voice, folder: Path, most_points: int) -> np.ndarray:
    """Returns what it makes of a fixed latent."""
    steps = decoder_steps(voice.architecture)
    for index, step in enumerate(steps):
        _record(voice, step_path(folder, index), partial(_step, index, step.width), most_points)
    latent = np.random.default_rng(0).standard_normal((_PROBE_FRAMES, steps[0].width), np.float32)
    decoder = Decoder(folder, steps, threads=1)
    return decoder.decode(decoder.begin(latent, 0, [_PROBE_FRAMES]), 0, _PROBE_FRAMES)


def _record(voice: Voice, path: Path, stage: Stage, most_points: int) -> None:
    graph = Graph(path)
    recorder = Recorder(graph, most_points)
    network = Layers(recorder, Checkpoint(voice.checkpoint), voice.architecture)
    outputs = stage(recorder, network, recorder.integer_input("speaker", is_broadcast=True))
    graph.save([output.as_rows().name for output in outputs])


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


def _step(
    index: int, width: int, recorder: Recorder, network: Layers[Value], speaker: Value
) -> Iterable[Value]:
    return [decoder_step(network, index, recorder.input("x", width), speaker)]
