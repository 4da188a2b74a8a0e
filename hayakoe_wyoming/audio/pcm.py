"""Sound as samples, as 16-bit PCM and as a WAV file."""

import wave
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.float32]  # mono, within ±1
SAMPLE_BYTES = 2


def silence(count: int) -> Samples:
    return np.zeros(max(count, 0), np.float32)


def to_pcm(samples: Samples) -> bytes:
    return np.rint(np.clip(samples, -1, 1) * 32767).astype("<i2").tobytes()


def open_wav(file: BinaryIO, sample_rate: int) -> wave.Wave_write:
    writer = wave.open(file, "wb")  # noqa: SIM115
    writer.setparams((1, SAMPLE_BYTES, sample_rate, 0, "NONE", ""))
    return writer
