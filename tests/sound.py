"""Measurements of audio, made without the product's own code."""

import itertools
import wave

import numpy as np

STEADY = {"noise": 0.0, "noise_w": 0.0}


def agreement_db(got, wanted):
    assert len(got) == len(wanted)
    wanted = wanted.astype(np.float64)
    return 10 * np.log10(np.square(wanted).sum() / max(np.square(got - wanted).sum(), 1e-30))


def _loud(audio):
    return np.flatnonzero(np.abs(audio.samples) > 0.02 * np.abs(audio.samples).max())


def silence_at(audio, time):
    loud = _loud(audio) / audio.sample_rate
    return loud[loud > time][0] - loud[loud <= time][-1]


def silences(audio, least=0.1):
    """Seconds at or under 2% of the peak: before the speech, each long gap in it, and after it."""
    loud = _loud(audio)
    gaps = (np.diff(loud) - 1) / audio.sample_rate
    after = len(audio.samples) - 1 - loud[-1]
    return loud[0] / audio.sample_rate, gaps[gaps >= least].tolist(), after / audio.sample_rate


def gaps(audio, least=0.1):
    return silences(audio, least)[1]


def rms(audio):
    return float(np.sqrt(np.square(audio.samples).mean()))


def pitches(audio):
    """The fundamental frequency of each clearly voiced 40 ms, by autocorrelation."""
    size, rate = audio.sample_rate // 25, audio.sample_rate
    found = []
    for start, stop in itertools.pairwise(range(0, len(audio.samples), size)):
        frame = audio.samples[start:stop]
        match = np.fft.irfft(np.abs(np.fft.rfft(frame, 2 * size)) ** 2)
        lag = rate // 800 + match[rate // 800 : rate // 120].argmax()
        if frame.std() > 0.03 and match[lag] > 0.6 * match[0]:
            found.append(rate / lag)
    return np.array(found)


def read_wav(path):
    with wave.open(str(path)) as file:
        assert (file.getnchannels(), file.getsampwidth()) == (1, 2)
        return np.frombuffer(file.readframes(file.getnframes()), "<i2") / 32767, file.getframerate()
