"""Brings one sentence to the output's level and sample rate, piece by piece."""

import numpy as np
import soxr

from hayakoe_wyoming.audio.level import Limiter
from hayakoe_wyoming.audio.pcm import Samples


class Shaper:
    def __init__(self, gain: float, rate_in: int, rate_out: int) -> None:
        self._gain = np.float32(gain)
        self._resampler = soxr.ResampleStream(rate_in, rate_out, 1) if rate_in != rate_out else None
        self._limiter = Limiter()

    def feed(self, samples: Samples, *, is_last: bool) -> Samples:
        samples = samples * self._gain
        if self._resampler:
            samples = self._resampler.resample_chunk(samples, last=is_last)
        samples = self._limiter.feed(samples)
        return np.concatenate([samples, self._limiter.flush()]) if is_last else samples
