"""A tiny DeBERTa, and devices that hold the CPU to a GPU's rules."""

from types import SimpleNamespace

import onnx
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves
from transformers import DebertaV2Config, DebertaV2ForMaskedLM

from hayakoe_wyoming.backends.neural import NeuralVoice
from hayakoe_wyoming.backends.torch.device import Device
from hayakoe_wyoming.backends.torch.runtime import Buckets, TorchRuntime
from tests.models import VOCABULARY

UNPADDED = Buckets((), (), (), ())
_CONFIG = {
    "vocab_size": len(VOCABULARY),
    "hidden_size": 1024,
    "intermediate_size": 32,
    "num_attention_heads": 16,
    "conv_kernel_size": 3,
    "relative_attention": True,
    "position_buckets": 16,
    "position_biased_input": False,
    "pos_att_type": ["p2c", "c2p"],
    "share_att_key": True,
    "norm_rel_ebd": "layer_norm",
    "initializer_range": 0.04,
}


def write_deberta(root):
    """Every feature of the published one, with few weights."""
    torch.manual_seed(0)
    config = DebertaV2Config(**_CONFIG, num_hidden_layers=4, conv_groups=16, conv_act="gelu")
    model = DebertaV2ForMaskedLM(config).eval()
    model.save_pretrained(root / "pytorch/bert/fp32")
    return model


def write_lookalike_deberta(root):
    """As near to `models.write_bert` as layer norms allow: the mean of three embeddings."""
    config = DebertaV2Config(**_CONFIG, num_hidden_layers=3, conv_groups=1024, conv_act="linear")
    model = DebertaV2ForMaskedLM(config).requires_grad_(False)
    (table,) = onnx.load(root / "onnx/bert/q8/bert_q8.onnx").graph.initializer
    table, encoder = torch.tensor(onnx.numpy_helper.to_array(table)), model.deberta.encoder
    model.deberta.embeddings.word_embeddings.weight[:] = table
    encoder.layer[0].attention.output.dense.weight.zero_()
    encoder.layer[0].output.dense.weight.zero_()
    encoder.conv.conv.weight[:] = torch.tensor([1.0, 0.0, 1.0])
    encoder.conv.conv.bias.zero_()
    encoder.conv.LayerNorm.weight[:] = table.std() / 3**0.5
    model.save_pretrained(root / "pytorch/bert/fp32")


def on_torch(onnx_voice, device, buckets):
    """The same voice with the same BERT, which no DeBERTa can match exactly."""
    features = onnx_voice.runtime._bert.features
    bert = SimpleNamespace(announce=lambda text, may_batch: features(text), features=torch.tensor)
    return NeuralVoice(onnx_voice.voice, TorchRuntime(onnx_voice.voice, bert, device, buckets))


class SharedPool(Device):
    """Each replay ruins what the one before it returned."""

    def __init__(self):
        super().__init__(threads=1)
        self.captures, self.replays, self._outputs = 0, 0, []

    def capture(self, launch):
        def replay():
            self.replays += 1
            for output in self._outputs:
                output.fill_(torch.nan)
            self._outputs = launch()
            return self._outputs

        self.captures += 1
        return replay


class Meta(Device):
    """Its tensors have no values, so reading one fails, as it would in a capture."""

    name = "meta"

    def capture(self, launch):
        launch()
        with _NoHostTensors():
            launch()
        return launch


class _NoHostTensors(TorchDispatchMode):
    """A single number may come from the host, as it is passed with the kernel."""

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        result = operation(*args, **(kwargs or {}))
        on_host = [t for t in tree_leaves([args, kwargs]) if torch.is_tensor(t) and t.is_cpu]
        is_copy = "copy" in operation.name() and result.is_meta
        if on_host and (is_copy or any(tensor.dim() for tensor in on_host)):
            raise RuntimeError(f"{operation} takes a tensor from the host")
        return result
