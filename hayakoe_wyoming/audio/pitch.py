"""Changes pitch and intonation by WORLD analysis and resynthesis."""

import numpy as np

from hayakoe_wyoming.audio.pcm import Samples

_LOWEST_HZ, _HIGHEST_HZ = 40.0, 1600.0


def repitch(samples: Samples, sample_rate: int, pitch: float, intonation: float) -> Samples:
    """`pitch` multiplies the frequency; `intonation`, its swing around the mean in octaves."""
    import pyworld  # costs nothing until it is used

    signal = samples.astype(np.float64)
    # DIO is faster, but takes a third of the voiced frames for noise, which sounds hoarse.
    frequency, times = pyworld.harvest(signal, sample_rate)
    is_voiced = frequency > 0
    if not is_voiced.any():
        return samples
    envelope = pyworld.cheaptrick(signal, frequency, times, sample_rate)
    aperiodicity = pyworld.d4c(signal, frequency, times, sample_rate)
    logs = np.log(frequency[is_voiced])
    moved = pitch * np.exp(logs.mean() + (logs - logs.mean()) * intonation)
    frequency[is_voiced] = moved.clip(_LOWEST_HZ, _HIGHEST_HZ)
    result = pyworld.synthesize(frequency, envelope, aperiodicity, sample_rate)
    result = np.pad(result, (0, max(len(signal) - len(result), 0)))[: len(signal)]
    levelled: Samples = (result * (signal.std() / result.std())).astype(np.float32)
    return levelled
