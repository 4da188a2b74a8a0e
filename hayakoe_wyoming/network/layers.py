"""Layers that fetch their own weights from a checkpoint, by name and expected shape."""

from dataclasses import dataclass, replace
from typing import Generic

import numpy as np

from hayakoe_wyoming.network.ops import Ops, T, Weights
from hayakoe_wyoming.voices.checkpoint import Checkpoint
from hayakoe_wyoming.voices.config import Architecture


@dataclass(frozen=True)
class Layers(Generic[T]):
    """One module of the checkpoint; `layers["name"]` is a module inside it."""

    ops: Ops[T]
    checkpoint: Checkpoint
    sizes: Architecture
    prefix: str = ""

    def __getitem__(self, name: str | int) -> "Layers[T]":
        return replace(self, prefix=f"{self.prefix}{name}.")

    def tensor(self, name: str, *shape: int | None) -> Weights:
        return self.checkpoint.tensor(self.prefix + name, shape)

    def conv_weights(self, inputs: int, outputs: int, kernel: int) -> tuple[Weights, Weights]:
        return self.tensor("weight", outputs, inputs, kernel), self.tensor("bias", outputs)

    def pointwise_weights(self, inputs: int, outputs: int) -> tuple[Weights, Weights]:
        weight, bias = self.conv_weights(inputs, outputs, 1)
        return weight[:, :, 0], bias

    def linear_weights(self, inputs: int, outputs: int) -> tuple[Weights, Weights]:
        return self.tensor("weight", outputs, inputs), self.tensor("bias", outputs)

    def conv(self, x: T, inputs: int, outputs: int, kernel: int, dilation: int = 1) -> T:
        return self.ops.conv(x, *self.conv_weights(inputs, outputs, kernel), dilation)

    def pointwise(self, x: T, inputs: int, outputs: int) -> T:
        return self.ops.linear(x, *self.pointwise_weights(inputs, outputs))

    def norm(self, x: T, width: int) -> T:
        return self.ops.layer_norm(x, self.tensor("gamma", width), self.tensor("beta", width))

    def condition(self, speaker: T, weight: Weights, bias: Weights) -> T:
        """A projection of the speaker's embedding, worked out ahead for every speaker."""
        embeddings = self.checkpoint.tensor("emb_g.weight", (None, self.sizes.gin_channels))
        table = embeddings.astype(np.float64) @ weight.T + bias
        return self.ops.rows(self.ops.constant(table), speaker)

    def pointwise_condition(self, speaker: T, width: int) -> T:
        return self.condition(speaker, *self.pointwise_weights(self.sizes.gin_channels, width))
