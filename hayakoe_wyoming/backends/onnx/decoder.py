"""Decodes a stretch of a latent, each step on just the rows that the next one needs."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

from hayakoe_wyoming.audio.pcm import Samples
from hayakoe_wyoming.backends.neural import Floats
from hayakoe_wyoming.backends.onnx.sessions import Session
from hayakoe_wyoming.network.decoder import Step

_BLOCK_FLOATS = 420_000  # larger inputs fall out of the cache; smaller ones are mostly margin


def step_path(folder: Path, index: int) -> Path:
    return folder / f"decoder-{index}.onnx"


class Decoder:
    """Single-threaded: windows side by side scale far better than threads within one."""

    def __init__(self, folder: Path, steps: Sequence[Step]) -> None:
        self._steps = steps
        self._sessions = [Session(step_path(folder, index), 1) for index in range(len(steps))]

    def decode(self, latent: Floats, speaker: int, start: int, stop: int) -> Samples:
        lengths = np.cumprod([len(latent), *(step.rate for step in self._steps)]).tolist()
        hop = lengths[-1] // len(latent)

        def inputs_of(index: int, first: int, last: int) -> Floats:
            """Rows `first` to `last` of what step `index` reads."""
            if index == 0:
                return latent[first:last]
            step = self._steps[index - 1]
            low, high = first // step.rate, -(-last // step.rate)
            offset = max(low - step.reach, 0)
            x = inputs_of(index - 1, offset, min(high + step.reach, lengths[index - 1]))
            y = self._run(index - 1, x, speaker, low - offset, high - offset)
            return y[first - low * step.rate : last - low * step.rate]

        return inputs_of(len(self._steps), start * hop, stop * hop).ravel()

    def _run(self, index: int, x: Floats, speaker: int, start: int, stop: int) -> Floats:
        """The output for rows `start` to `stop`. Where `x` has no margin, the sentence ends."""
        step = self._steps[index]
        count = -(-(stop - start) * step.width // _BLOCK_FLOATS)
        blocks = []
        for low, high in pairwise(np.linspace(start, stop, count + 1, dtype=int).tolist()):
            offset = max(low - step.reach, 0)
            block = x[offset : high + step.reach]
            (y,) = self._sessions[index].run(
                {"x": block, "speaker": np.array([speaker])}, len(block)
            )
            blocks.append(y[(low - offset) * step.rate : (high - offset) * step.rate])
        return np.concatenate(blocks) if count > 1 else blocks[0]
