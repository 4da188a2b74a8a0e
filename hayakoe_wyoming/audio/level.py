"""One loudness for every voice, and a limiter for the rare sample that would clip."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from hayakoe_wyoming.audio.pcm import Samples, silence

SPEECH_RMS = 0.125  # -18 dBFS
USUAL_PEAK = 0.7
CEILING = 0.98
_MOST_GAIN = 30.0
_BLOCK = 1024
_SPEECH_SHARE = 0.1  # of the loudest block; quieter ones are pauses
_RAMP = 128  # samples: about 3 ms


def steady_gain(speech: Samples) -> float:
    """The gain that brings a voice to the common level, from a sample of its speech."""
    blocks = np.pad(speech, (0, -len(speech) % _BLOCK)).reshape(-1, _BLOCK)
    power = np.square(blocks).mean(axis=1)
    rms = np.sqrt(power[power >= power.max() * _SPEECH_SHARE**2].mean())
    return 1 / float(max(rms / SPEECH_RMS, np.abs(speech).max() / USUAL_PEAK, 1 / _MOST_GAIN))


class Limiter:
    """Dips the gain smoothly around samples over the ceiling, and changes no others.

    It holds back a few milliseconds to see them coming, so the result is the same however the
    sound is cut into pieces.
    """

    def __init__(self) -> None:
        self._held = silence(_RAMP)  # what was last let out, then what is held back

    def feed(self, samples: Samples) -> Samples:
        known = np.concatenate([self._held, samples])
        self._held = known[-2 * _RAMP :]
        ready = known[_RAMP:-_RAMP]
        size = np.abs(known)
        if not len(ready) or size.max() <= CEILING:
            return ready
        allowed = CEILING / np.maximum(size, CEILING)
        lowest_nearby = sliding_window_view(allowed, _RAMP + 1).min(axis=1)
        limited: Samples = ready * sliding_window_view(lowest_nearby, _RAMP + 1).mean(axis=1)
        return limited

    def flush(self) -> Samples:
        return self.feed(silence(_RAMP))
