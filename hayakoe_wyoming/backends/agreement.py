"""The trial that a faster decoder must pass before it replaces the exact one."""

import numpy as np

from hayakoe_wyoming.backends.neural import Floats
from hayakoe_wyoming.voices.config import Architecture

_PROBE_FRAMES = 64


def probe_latent(sizes: Architecture) -> Floats:
    shape = _PROBE_FRAMES, sizes.inter_channels
    return np.random.default_rng(0).standard_normal(shape, np.float32)


def agrees(sound: Floats, exact: Floats, decibels: float) -> bool:
    return bool(np.square(sound - exact).sum() <= np.square(exact).sum() * 10 ** (-decibels / 10))
