"""Decodes a stretch of a latent, each step on just the rows that the next one needs."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from operator import mul
from pathlib import Path

import numpy as np

from hayakoe_wyoming.audio.pcm import Samples
from hayakoe_wyoming.backends.neural import Floats
from hayakoe_wyoming.backends.onnx.sessions import Session
from hayakoe_wyoming.network.decoder import Step

_WIDE_STEPS = 2  # these hold most of the weights and need most of the margin
# Larger blocks fall out of the cache; smaller ones are mostly margin.
_BLOCK_FLOATS = 420_000
_BLOCK_ROWS = 6000


def step_path(folder: Path, index: int) -> Path:
    return folder / f"decoder-{index}.onnx"


@dataclass
class Latent:
    """A sentence, and what the wide steps have made of it so far."""

    rows: Floats
    speaker: int
    span_ends: list[int]  # frames; those still to come
    widened: Floats
    lock: threading.Lock = field(default_factory=threading.Lock)


class Decoder:
    def __init__(self, folder: Path, steps: Sequence[Step], threads: int) -> None:
        self._steps = steps
        self._rows_per_frame = [*accumulate((step.rate for step in steps), mul, initial=1)]
        self._first_narrow = min(_WIDE_STEPS, len(steps) - 1)
        # In the narrow steps, windows side by side scale far better than threads within one.
        self._sessions = [
            Session(step_path(folder, index), threads if index < self._first_narrow else 1)
            for index in range(len(steps))
        ]

    def begin(self, rows: Floats, speaker: int, span_ends: Sequence[int]) -> Latent:
        """Runs the wide steps on the first span."""
        nothing = np.zeros((0, self._steps[self._first_narrow].width), np.float32)
        latent = Latent(rows, speaker, [*span_ends], nothing)
        self._widen(latent, 1)
        return latent

    def decode(self, latent: Latent, start: int, stop: int) -> Samples:
        hop = self._rows_per_frame[-1]
        return self._input(latent, len(self._steps), start * hop, stop * hop).ravel()

    def _input(self, latent: Latent, index: int, start: int, stop: int) -> Floats:
        """Rows `start` to `stop` of what step `index` reads."""
        if index == 0:
            return latent.rows[start:stop]
        if index == self._first_narrow:
            self._widen(latent, stop)
            return latent.widened[start:stop]
        return self._output(latent, index - 1, start, stop)

    def _widen(self, latent: Latent, rows: int) -> None:
        """A worker that waits here leaves its core to the threads that make the span."""
        while len(latent.widened) < rows:
            with latent.lock:
                if (start := len(latent.widened)) < rows:
                    stop = latent.span_ends[0] * self._rows_per_frame[self._first_narrow]
                    span = self._output(latent, self._first_narrow - 1, start, stop)
                    latent.widened = np.concatenate([latent.widened, span])
                    del latent.span_ends[0]

    def _output(self, latent: Latent, index: int, start: int, stop: int) -> Floats:
        """Margins stop at the sentence's ends, where each layer pads with zeros by itself."""
        step, length = self._steps[index], len(latent.rows) * self._rows_per_frame[index]
        first, last = start // step.rate, -(-stop // step.rate)
        offset = max(first - step.reach, 0)
        x = self._input(latent, index, offset, min(last + step.reach, length))
        count = -(-(last - first) // min(_BLOCK_FLOATS // step.width, _BLOCK_ROWS))
        cuts = np.linspace(first - offset, last - offset, count + 1, dtype=int).tolist()
        blocks = [self._block(index, x, latent.speaker, *bounds) for bounds in pairwise(cuts)]
        y = np.concatenate(blocks) if count > 1 else blocks[0]
        return y[start - first * step.rate : stop - first * step.rate]

    def _block(self, index: int, x: Floats, speaker: int, start: int, stop: int) -> Floats:
        step = self._steps[index]
        offset = max(start - step.reach, 0)
        block = x[offset : stop + step.reach]
        (y,) = self._sessions[index].run({"x": block, "speaker": np.array([speaker])}, len(block))
        return y[(start - offset) * step.rate : (stop - offset) * step.rate]
