"""transformers' DeBERTa, cut to the layers that voices read."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from transformers import DebertaV2Config, DebertaV2Model

from hayakoe_wyoming.backends.torch.device import Device, first_line
from hayakoe_wyoming.backends.torch.stage import INTEGER, Stage
from hayakoe_wyoming.backends.vocabulary import Vocabulary
from hayakoe_wyoming.errors import ModelError
from hayakoe_wyoming.network.tokens import Integers
from hayakoe_wyoming.voices.bert import BertFiles
from hayakoe_wyoming.voices.checkpoint import Checkpoint

_UNUSED_LAYERS = 2  # voices were trained on hidden_states[-3]
_MOST_BATCH_TOKENS = 128  # few enough not to hold up the sentence whose turn it is


@dataclass(eq=False)
class Reading:
    ids: Integers
    features: Tensor | None = None


class Bert:
    def __init__(self, files: BertFiles, device: Device, buckets: Sequence[int]) -> None:
        self._vocabulary = Vocabulary(files.vocabulary)
        encoder = _Encoder(_load(files.model, device), device)
        self._stage = Stage(device, encoder, [INTEGER, INTEGER], buckets)
        self._waiting: list[Reading] = []

    def announce(self, text: str, *, may_batch: bool) -> Reading:
        """From any thread. In a batch the last bits of its features depend on the others."""
        reading = Reading(self._vocabulary.encode(text))
        if may_batch:
            self._waiting.append(reading)
        return reading

    def features(self, reading: Reading) -> Tensor:
        """Only on the device's thread. Sentences that wait behind this one are read with it."""
        if reading.features is None:
            batch = self._batch(reading)
            # They share one row, and so the graphs. A gap keeps them apart in the convolution.
            ids = np.concatenate([[*member.ids, 0] for member in batch])[:-1]
            owners = np.concatenate([[n] * len(m.ids) + [0] for n, m in enumerate(batch, 1)])[:-1]
            (features,) = self._stage(len(ids), ids, owners)
            starts = accumulate((len(member.ids) + 1 for member in batch), initial=0)
            for member, start in zip(batch, starts, strict=False):
                member.features = features[start : start + len(member.ids)]
        assert reading.features is not None
        return reading.features

    def _batch(self, first: Reading) -> list[Reading]:
        batch = [first]
        if first in self._waiting:
            self._waiting.remove(first)
            for other in self._waiting.copy():
                if sum(len(member.ids) + 1 for member in (*batch, other)) <= _MOST_BATCH_TOKENS:
                    self._waiting.remove(other)
                    batch.append(other)
        return batch


class _Encoder:
    """DeBERTa's own layers. Its loop over them takes no mask between sentences."""

    def __init__(self, model: Any, device: Device) -> None:
        self._model = model
        self._device = device
        self._positions: dict[int, Tensor] = {}

    def __call__(self, _mask: Tensor, ids: Tensor, owners: Tensor) -> list[Tensor]:
        encoder, is_real = self._model.encoder, (owners > 0).long()[None]
        same_sentence = (owners[:, None] == owners)[None, None]
        places = {
            "relative_pos": self._relative_positions(len(ids)),
            "rel_embeddings": encoder.get_rel_embedding(),
        }
        x = embedded = self._model.embeddings(ids[None], mask=is_real)
        for index, layer in enumerate(encoder.layer):
            x = layer(x, same_sentence, **places)[0]
            if index == 0 and encoder.conv is not None:
                x = encoder.conv(embedded, x, is_real)
        return [x[0]]

    def _relative_positions(self, length: int) -> Tensor:
        """Made on the host, so a graph needs them made by its warm-up and then kept."""
        size = 1 << (length - 1).bit_length()
        if size not in self._positions:
            positions = self._model.encoder.get_rel_pos(torch.empty(size, 0))
            self._positions[size] = positions.to(self._device.name)
        return self._positions[size][:, :length, :length]


def _load(folder: Path, device: Device) -> Any:
    """Not `from_pretrained`, which would invent any weights that the file lacks."""
    path = folder / "config.json"
    try:
        config = DebertaV2Config.from_json_file(path)
        config.num_hidden_layers -= _UNUSED_LAYERS
        with torch.device("meta"):
            model = DebertaV2Model(config)
    except Exception as error:  # whatever a damaged config makes transformers raise
        raise ModelError(
            f"{path} is not DeBERTa's config: {first_line(error)}. Copy or download it again."
        ) from error
    checkpoint = Checkpoint(folder / "model.safetensors")
    weights = {
        name: device.upload(
            checkpoint.tensor(f"deberta.{name}", blank.shape), device.fast_precision
        )
        for name, blank in model.state_dict().items()
    }
    model.load_state_dict(weights, assign=True)
    return model.eval().requires_grad_(False)
