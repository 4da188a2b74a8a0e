"""The built-in voice, behind the same protocol as the neural ones."""

import os
import threading
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np
import pyopenjtalk
from pyopenjtalk.htsengine import HTSEngine

from hayakoe_wyoming.audio.pcm import Samples, silence
from hayakoe_wyoming.backends.base import Delivery, PhoneSpan, Rendering, Window
from hayakoe_wyoming.backends.open_jtalk.durations import DurationModel
from hayakoe_wyoming.text.utterance import Utterance

_SENTENCE_PAUSE = 0.4
_COMMA_PAUSE = 0.35
_EDGE_SECONDS = 0.05


class OpenJTalkVoice:
    sample_rate = 48_000
    threads = 1
    gain = 0.8  # by `steady_gain`

    def __init__(self) -> None:
        self._local = threading.local()

    def render(self, utterance: Utterance, delivery: Delivery) -> Rendering:
        phones = [label.partition("-")[2].partition("+")[0] for label in utterance.labels]
        means, variances = np.stack([*map(self._durations.states, utterance.labels)], axis=1)
        # HTS meets a speed mostly by stretching silence; ask for one that the speech itself gets.
        is_speech = ~np.isin(phones, ["sil", "pau"])
        stretch = (1 / delivery.speed - 1) * means[is_speech].sum() / variances[is_speech].sum()
        frames = np.maximum(np.round(means + stretch * variances), 1).sum(axis=1)
        sound = self._synthesize(utterance, means.sum() / frames.sum() if stretch else 1.0)
        cuts = np.cumsum([0, *frames]) * len(sound) / frames.sum()
        period = self._engine.get_fperiod()
        edge = round(_EDGE_SECONDS * self.sample_rate)
        parts, spans, position = [], [], 0
        for index, (start, stop) in enumerate(pairwise(cuts.astype(int))):
            phone, part = phones[index], sound[start:stop]
            if phone == "sil":
                part = part[:edge] if index else part[-edge:]
            elif phone == "pau":
                usual = means[index].sum() * period
                part = _resized_pause(part, round(usual * delivery.comma_scale / delivery.speed))
            else:
                symbol = {"cl": "q", "N": "N"}.get(phone, phone.lower())
                spans.append(PhoneSpan(symbol, position, position + len(part)))
            parts.append(part)
            position += len(part)
        samples = np.concatenate(parts)
        return Rendering(tuple(spans), (Window(len(samples), 0.0, lambda: samples),))

    def pause(self, before: Utterance, after: Utterance, delivery: Delivery) -> float:
        if before.kana.endswith(","):
            return _COMMA_PAUSE * delivery.comma_scale / delivery.speed
        return _SENTENCE_PAUSE / delivery.speed

    @cached_property
    def _durations(self) -> DurationModel:
        return DurationModel(Path(os.fsdecode(pyopenjtalk.DEFAULT_HTS_VOICE)))

    @property
    def _engine(self) -> HTSEngine:
        if not hasattr(self._local, "engine"):
            self._local.engine = HTSEngine(pyopenjtalk.DEFAULT_HTS_VOICE)
        engine: HTSEngine = self._local.engine
        return engine

    def _synthesize(self, utterance: Utterance, speed: float) -> Samples:
        self._engine.set_speed(speed)
        return (self._engine.synthesize(list(utterance.labels)) / 32768).astype(np.float32)


def _resized_pause(pause: Samples, length: int) -> Samples:
    """Its ends hold the neighbours' decay and onset, so the middle is what changes."""
    kept = min(len(pause), length) // 2
    return np.concatenate([pause[:kept], silence(length - 2 * kept), pause[len(pause) - kept :]])
