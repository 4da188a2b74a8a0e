"""Records what hayakoe 1.3.1 makes of the test models. Run it in hayakoe's own environment:

.venv/bin/python -c "import pathlib, tests.models as m; m.write_source(pathlib.Path('models'))"
UPSTREAM/bin/python tests/data/oracle/record.py models
"""

import json
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import onnxruntime
import torch
from hayakoe.models.boundary_pauses import durations_to_boundary_pauses as pauses_at
from hayakoe.models.boundary_pauses import find_boundary_punct_positions as boundaries
from hayakoe.models.hyper_parameters import HyperParameters
from hayakoe.models.models_jp_extra import SynthesizerTrn
from hayakoe.models.text_preprocess import prepare_phone_sequences
from hayakoe.nlp import bert_models
from safetensors.torch import load_file

LONG = (
    "今日は朝から雨ですが、" + "窓を開けて、電気を消して、音楽を止めて、" * 4 + "ゆっくり寝ますね。"
)
SENTENCES = [  # voice, text, style, speaker, speed
    ("test-voice", "あ", 0, 0, 1.0),
    ("test-voice", "電話ですよ！", 1, 0, 1.0),
    ("test-voice", LONG, 2, 0, 1.0),
    ("seeded", "あ", 0, 0, 1.0),
    ("seeded", "「雨」ですか？", 1, 1, 1.25),
    ("seeded", LONG, 0, 1, 1.0),
]
PAUSED = "洗濯が終わりました。窓を閉めますか？もうすぐ雨です！傘を持ってください。"
PAUSES = [(0, 1.0), (1, 1.0), (2, 1.0), (0, 0.7), (0, 1.5)]  # style, speed
KEPT_SAMPLES = 20_000  # evenly spaced, so every seam is among them


def load(folder):
    settings = HyperParameters.load_from_json(folder / "config.json")
    sizes = settings.model.model_dump()
    net = SynthesizerTrn(112, 1025, 32, n_speakers=settings.data.n_speakers, **sizes).eval()
    weights = load_file(next(folder.glob("*.safetensors")))
    if "dec.ups.0.weight" in weights:
        net.dec.remove_weight_norm()
    missing = net.load_state_dict(weights, strict=False).missing_keys
    assert all(name.startswith(("enc_q", "sdp.post", "sdp.flows.1.")) for name in missing), missing
    return settings, net, np.load(folder / "style_vectors.npy")


@torch.no_grad()
def infer(models, voice, text, style, speaker, speed):
    settings, net, styles = load(models / "pytorch/speakers" / voice)
    spelled, phones, tones, languages, shares = prepare_phone_sequences(text, settings)
    known = (models / "bert/tokenizer/vocab.txt").read_text().split("\n")
    ids = np.array([[1, *(known.index(c) if c in known else 3 for c in spelled), 2]])
    bert = onnxruntime.InferenceSession(models / "onnx/bert/q8/bert_q8.onnx")
    rows = bert.run(None, {"input_ids": ids, "attention_mask": np.ones_like(ids)})[0][0]
    features = np.repeat(rows, shares, axis=0).T
    inputs = (phones, len(phones), speaker, tones, languages, features, styles[style])
    audio, path, *_ = net.infer(
        *(torch.tensor(np.array([value])) for value in inputs),
        noise_scale=0, noise_scale_w=0, length_scale=1 / speed, sdp_ratio=0.2,
    )  # fmt: skip
    return settings, phones, tones, path.sum(2).ravel().numpy(), audio.ravel().numpy()


def main(models):
    bert_models.load_tokenizer = lambda: SimpleNamespace(tokenize=list)
    index, sounds = {"sentences": [], "paused_text": PAUSED, "pauses": []}, []
    for case in SENTENCES:
        _, phones, tones, frames, audio = infer(models, *case)
        stride = len(audio) // KEPT_SAMPLES | 1
        sounds.append(audio[::stride])
        index["sentences"].append([*case, phones, tones, frames.astype(int).tolist(), stride])
    for style, speed in PAUSES:
        settings, phones, _, frames, _ = infer(models, "test-voice", PAUSED, style, 0, speed)
        seconds = pauses_at(frames, phones, boundaries(phones), 4, settings)
        index["pauses"].append([style, speed, [round(value, 3) for value in seconds]])
    folder = Path(__file__).parent
    (folder / "index.json").write_text(json.dumps(index, ensure_ascii=False) + "\n")
    np.savez(folder / "sounds.npz", *sounds)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
