"""Loads voices on PyTorch, capturing their graphs as it does."""

from hayakoe_wyoming.backends.base import Synthesizer
from hayakoe_wyoming.backends.neural import NeuralVoice
from hayakoe_wyoming.backends.torch.bert import Bert
from hayakoe_wyoming.backends.torch.device import Device
from hayakoe_wyoming.backends.torch.runtime import Buckets, TorchRuntime
from hayakoe_wyoming.voices.bert import BertFiles, Runtime
from hayakoe_wyoming.voices.voice import Voice


class TorchBackend:
    runtime: Runtime = "torch"

    def __init__(self, device: Device, buckets: Buckets | None = None) -> None:
        self.workers = device.workers
        self.description = device.description
        self._device = device
        self._buckets = buckets or Buckets()
        self._bert: tuple[str, Bert] | None = None

    def load(self, voice: Voice, bert: BertFiles) -> Synthesizer:
        if self._bert is None or self._bert[0] != bert.fingerprint:
            self._bert = bert.fingerprint, Bert(bert, self._device, self._buckets.characters)
        runtime = TorchRuntime(voice, self._bert[1], self._device, self._buckets)
        return NeuralVoice(voice, runtime).levelled()

    def tidy(self) -> None:
        """It keeps nothing on disk."""
