import json
import shutil
from dataclasses import replace

import pytest
import safetensors.torch
import torch

from hayakoe_wyoming.backends.torch.bert import Bert
from hayakoe_wyoming.backends.torch.device import Device
from hayakoe_wyoming.backends.vocabulary import Vocabulary
from hayakoe_wyoming.errors import ModelError
from hayakoe_wyoming.voices.library import Library
from tests import models
from tests.sound import agreement_db
from tests.torch_models import Meta, SharedPool, write_deberta

TEXTS = ["あ", "今日は雨です.", "知らない字もある,ながいながいぶんしょうです." * 3]


@pytest.fixture(scope="module")
def deberta(tmp_path_factory):
    """Its files, and what the whole model makes of a text."""
    root = tmp_path_factory.mktemp("deberta")
    models.write_bert(root)
    model = write_deberta(root)
    files = Library(root / "data", str(root)).bert("torch")

    def third_last(text):
        ids = torch.tensor(Vocabulary(files.vocabulary).encode(text))[None]
        with torch.no_grad():
            return model(ids, output_hidden_states=True).hidden_states[-3][0]

    yield files, third_last
    shutil.rmtree(root)


def agreement(got, wanted):
    return agreement_db(got.float().numpy(), wanted.numpy())


@pytest.mark.parametrize("buckets", [(), (32, 64), (128,)])
def test_features_are_the_whole_models_third_last_layer(deberta, buckets):
    files, third_last = deberta
    bert = Bert(files, SharedPool(), buckets)
    for text in TEXTS:
        assert agreement(bert.features(bert.announce(text, may_batch=True)), third_last(text)) > 100


def test_half_precision(deberta):
    files, third_last = deberta
    device = Device(threads=1)
    device.fast_precision = torch.float16
    bert = Bert(files, device, [32])
    features = bert.features(bert.announce(TEXTS[1], may_batch=True))
    assert features.dtype == torch.float16
    assert agreement(features, third_last(TEXTS[1])) > 40


@pytest.mark.parametrize(
    ("texts", "may_batch", "passes"), [(TEXTS, True, 1), (TEXTS * 2, True, 2), (TEXTS, False, 3)]
)
def test_waiting_sentences_share_a_pass_and_keep_their_features(deberta, texts, may_batch, passes):
    files, third_last = deberta
    device = SharedPool()
    bert = Bert(files, device, [32, 128])
    readings = [bert.announce(text, may_batch=may_batch) for text in texts]
    for text, reading in reversed(list(zip(texts, readings, strict=True))):
        assert agreement(bert.features(reading), third_last(text)) > 100
    assert device.replays == passes


def test_it_does_not_need_the_host_while_it_is_captured(deberta):
    device = Meta(threads=1)
    device.fast_precision = torch.float16
    Bert(deberta[0], device, [32, 48])
    assert device.uses_graphs


def drop_a_tensor(folder):
    tensors = safetensors.torch.load((folder / "model.safetensors").read_bytes())
    del tensors["deberta.encoder.layer.1.output.dense.bias"]
    safetensors.torch.save_file(tensors, folder / "model.safetensors")


def widen(folder):
    config = json.loads((folder / "config.json").read_bytes())
    (folder / "config.json").write_text(json.dumps({**config, "intermediate_size": 33}))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (drop_a_tensor, "has no tensor deberta.encoder.layer.1"),
        (widen, "has shape"),
        (lambda folder: torch.save({}, folder / "model.safetensors"), "is a pickle"),
        (lambda folder: (folder / "config.json").write_text("{"), "is not DeBERTa's config"),
    ],
)
def test_damaged_files_are_refused(deberta, tmp_path, damage, message):
    folder = shutil.copytree(deberta[0].model, tmp_path / "bert")
    damage(folder)
    with pytest.raises(ModelError, match=message):
        Bert(replace(deberta[0], model=folder), Device(threads=1), ())
    shutil.rmtree(folder)
