"""Model folders in HayaKoe's layout, made from seeds and the small trained test voice."""

import json
import math
import tempfile
import zlib
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
import safetensors.numpy
from onnx import TensorProto, helper, numpy_helper

from hayakoe_wyoming.backends.onnx import export
from hayakoe_wyoming.voices.config import parse_config
from tests.voices import samples

BERT_PATH, VOCABULARY_PATH = "onnx/bert/q8/bert_q8.onnx", "bert/tokenizer/vocab.txt"
KANA = "".join(map(chr, [*range(0x3041, 0x3097), *range(0x30A1, 0x30FD)]))
VOCABULARY = ["[PAD]", "[CLS]", "[SEP]", "[UNK]", "\u2028", *".,!?'-今日雨気温電話", *KANA]

# The published decoder, with a slimmer text encoder and flow.
SEEDED_CONFIG = {
    "version": "2.7.0-JP-Extra",
    "model": {"hidden_channels": 132, "filter_channels": 136, "n_layers": 3, "gin_channels": 32},
    "data": {
        "n_speakers": 2,
        "spk2id": {"first": 0, "second": 1},
        "style2id": {"Neutral": 0, "Happy": 1},
    },
}


def _random(name):
    return np.random.RandomState(zlib.crc32(name.encode()))  # its stream never changes


def write_bert(root):
    """Each character's features depend on it and on its neighbours."""
    table = _random("bert").normal(size=(len(VOCABULARY), 1024)).astype(np.float32)
    nodes = [
        helper.make_node("Gather", ["table", "input_ids"], ["rows"]),
        helper.make_node("Transpose", ["rows"], ["columns"], perm=[0, 2, 1]),
        helper.make_node("AveragePool", ["columns"], ["mixed"], kernel_shape=[3], pads=[1, 1]),
        helper.make_node("Transpose", ["mixed"], ["hidden_states"], perm=[0, 2, 1]),
    ]
    inputs = [
        helper.make_tensor_value_info(name, TensorProto.INT64, ["batch", "tokens"])
        for name in ("input_ids", "attention_mask")
    ]
    outputs = [helper.make_tensor_value_info("hidden_states", TensorProto.FLOAT, None)]
    weights = [numpy_helper.from_array(table * 0.5, "table")]
    graph = helper.make_graph(nodes, "bert", inputs, outputs, weights)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    files = {
        BERT_PATH: model.SerializeToString(),
        VOCABULARY_PATH: "\n".join(VOCABULARY).encode(),
    }
    return samples.write(root, files)


def write_seeded_voice(folder, config=SEEDED_CONFIG):
    """Makes noise, but unlike the test voice it is moved by every weight and input."""
    content = json.dumps(config).encode()
    parsed = parse_config(content, "config")
    tensors = {}

    def invent(name, shape):
        shape = [size or parsed.architecture.n_speakers for size in shape]
        return tensors.setdefault(name, _invented(name, shape).astype(np.float32))

    # The network names every tensor that it needs as it is recorded.
    voice = SimpleNamespace(checkpoint=None, architecture=parsed.architecture)
    checkpoint = patch.object(export, "Checkpoint", lambda _: SimpleNamespace(tensor=invent))
    with tempfile.TemporaryDirectory() as scratch, checkpoint:
        export.export_voice(voice, Path(scratch))
    files = {"config.json": content, "seeded.safetensors": safetensors.numpy.save(tensors)}
    samples.write(folder, files)
    styles = _random("styles").normal(0, 0.5, (len(parsed.styles), 256))
    np.save(folder / "style_vectors.npy", styles.astype(np.float32))


def _invented(name, shape):
    values = _random(name).normal(size=shape)
    if name == "dp.proj.bias":
        return np.full(shape, 1.6)  # about three frames a token, as in real voices
    if len(shape) == 1 or name.startswith("sdp.flows.0"):
        return values * 0.05 + name.endswith("gamma")
    gains = {"dp.proj": 0.3, "enc_p": 0.5, "dec.resblocks": 0.7}
    gain = next((gain for prefix, gain in gains.items() if name.startswith(prefix)), 1.0)
    return values * gain / math.sqrt(math.prod(shape[1:]))


def write_source(root):
    write_bert(root)
    write_seeded_voice(root / "pytorch/speakers/seeded")
    return samples.write(root, samples.voice_files("pytorch/speakers/test-voice"))


def repo_files(source):
    """The source's BERT and `test-voice`, to publish on a hub."""
    files = samples.voice_files("pytorch/speakers/test-voice")
    return files | {path: (source / path).read_bytes() for path in (BERT_PATH, VOCABULARY_PATH)}
